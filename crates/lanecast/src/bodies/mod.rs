//! Bodies that are placed against a scene, and the searches for what touches within a scene or a mesh.

mod assembly;
mod clash_candidates;
mod clashes;
mod contacts;
mod listing;
mod lists;
mod many;
mod one;
mod overlaps;
mod query;
mod results;
mod self_intersections;

pub(crate) use assembly::sealed::Poses;
pub use assembly::{Assembly, Body};
pub(crate) use clashes::check_tolerance;
pub use clashes::{Clash, ClashQuery};
pub use contacts::{Contact, Contacts};
pub(crate) use lists::Lists;
pub use many::{Placeable, PlacedBodies};
pub use one::PlacedBody;
pub use overlaps::Overlaps;
pub(crate) use query::{Query, Question, check_margin, checked_motion, options, too_many};
pub use results::{BodyHit, Clearance, Slide};
pub use self_intersections::SelfIntersectionQuery;
pub(crate) use self_intersections::check_mesh;
