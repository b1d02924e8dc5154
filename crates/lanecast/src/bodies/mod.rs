//! Bodies that are placed against a scene, and the searches for what touches within a scene or a mesh.

mod assembly;
mod clashes;
mod contacts;
mod listing;
mod many;
mod one;
mod query;
mod results;
mod self_intersections;

pub(crate) use assembly::sealed::Poses;
pub use assembly::{Assembly, Body};
pub use clashes::{Clash, ClashQuery};
pub use contacts::{Contact, Contacts};
pub use many::PlacedBodies;
pub use one::PlacedBody;
pub(crate) use query::{Query, Question, check_margin, checked_motion, options};
pub use results::{BodyHit, Clearance, Slide};
pub use self_intersections::SelfIntersectionQuery;
pub(crate) use self_intersections::check_mesh;
