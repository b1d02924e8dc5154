//! Bodies that are placed against a scene.

mod contacts;
mod many;
mod one;
mod query;
mod results;

pub use contacts::{Contact, Contacts};
pub use many::PlacedBodies;
pub use one::PlacedBody;
pub use results::{BodyHit, Clearance, Slide};
