//! The architectures that a `// nvcc-flags:` comment asks for.

use serde::{Deserialize, Serialize};

use crate::source::Program;

const COMMENT: &str = "// nvcc-flags:";

/// The words of the comment, as nvcc would take them.
pub fn nvcc_flags(program: &Program) -> Vec<&str> {
    let comments =
        program.main().text.lines().filter_map(|line| line.trim_start().strip_prefix(COMMENT));
    comments.flat_map(str::split_whitespace).collect()
}

/// Machine code for one architecture, or PTX that the driver compiles for any later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Image {
    Cubin(u32),
    Ptx(u32),
}

impl Image {
    pub fn runs_on(self, compute: u32) -> bool {
        match self {
            Self::Cubin(sm) => sm / 10 == compute / 10 && sm <= compute,
            Self::Ptx(sm) => sm <= compute,
        }
    }
}

/// With no images, the program is built for the card at hand.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Target(Vec<Image>);

impl Target {
    pub fn of(program: &Program) -> Self {
        let flags = nvcc_flags(program).join(" ");
        // `-gencode arch=compute_75,code=sm_75` names its images after `code`; a bare `-arch` gives both kinds.
        let names_code = flags.contains("code=") || flags.contains("-code ");
        let (mut images, mut in_code) = (Vec::new(), false);
        for word in flags.split(|letter: char| !letter.is_alphanumeric() && letter != '_') {
            let number = |prefix| {
                word.strip_prefix(prefix)?.trim_end_matches(char::is_alphabetic).parse().ok()
            };
            match (word, number("sm_"), number("compute_")) {
                ("native", ..) => return Self::default(),
                ("arch" | "code", ..) => in_code = word == "code",
                (_, Some(sm), _) if !names_code => {
                    images.extend([Image::Cubin(sm), Image::Ptx(sm)])
                }
                (_, Some(sm), _) if in_code => images.push(Image::Cubin(sm)),
                (_, _, Some(sm)) if in_code || !names_code => images.push(Image::Ptx(sm)),
                _ => {}
            }
        }
        Self(images)
    }

    /// The image that a card would use. If none fits, the first, for the driver to refuse.
    pub fn image_for(&self, compute: u32) -> Image {
        let fitting = self.0.iter().find(|image| image.runs_on(compute));
        fitting.or(self.0.first()).copied().unwrap_or(Image::Cubin(compute))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_decide_what_a_card_can_run() {
        let image = |flags| {
            Target::of(&Program::from_text("a.cu", &format!("{COMMENT} {flags}"))).image_for(90)
        };
        assert_eq!(image("-arch=native"), Image::Cubin(90));
        assert_eq!(image("-arch=sm_75"), Image::Ptx(75));
        assert_eq!(image("-gencode arch=compute_75,code=[sm_75,compute_75]"), Image::Ptx(75));
        assert_eq!(
            image("-gencode arch=compute_75,code=sm_75 -gencode arch=compute_90,code=sm_90"),
            Image::Cubin(90)
        );
        assert!(!image("-gencode arch=compute_75,code=sm_75").runs_on(90));
        assert!(!image("-arch=sm_100").runs_on(90));
    }
}
