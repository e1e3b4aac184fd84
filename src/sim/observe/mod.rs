//! The checks on what kernels do, one in each file, and the ledger that outlasts a launch.

mod byte_set;
mod coverage;
mod facts;
mod finite;
mod footprint;
mod ledger;
mod map;
mod members;
mod order;
mod races;
mod record;
mod reductions;
mod shadow;
mod shared;
mod stamps;
mod unwritten;
mod watch;
mod witness;
mod words;

pub use facts::{Fact, Sighting};
pub use footprint::{Footprint, Tracks};
pub use ledger::{Ledger, Occasion, Seen};
pub use record::Record;
pub use watch::{Objection, Plan, Watch, Wishes};
pub use witness::Witness;
