//! A picture of an array for a terminal or a pipe.

use super::{Colouring, View, draw, legend, title};
use crate::engine::Replayed;
use crate::replay::Picture;
use crate::report::text::{MUTED, STRONG, wrapped};
use crate::run::units::printable;

const ROWS: usize = 16;

pub fn picture(picture: &Picture, replayed: &Replayed, width: usize) -> String {
    let colouring = Colouring::for_picture(picture)[0];
    let view = View { colouring, zoom: 0, centre: 0, width: None };
    let drawing = draw(picture, replayed, view, ROWS, width);
    let heading =
        printable(&format!("{}: {} · simulated", replayed.outcome.label, title(picture, None)));
    let legend = wrapped(&legend(picture, view), "", width);
    let mut text =
        format!("\n{STRONG}{heading}{STRONG:#}\n{legend}{MUTED}{}{MUTED:#}\n", drawing.across);
    for (_, label, cells) in drawing.rows {
        text += (label + &cells.into_iter().map(|cell| cell.0).collect::<String>()).trim_end();
        text.push('\n');
    }
    text
}
