//! The broad phase: which volumes overlap, and which are in view.

mod cull;
mod index;
mod options;
mod pairs;
mod persistent;
mod query;
mod sink;
mod volumes;

pub use cull::{CullLists, CullQuery, PreparedFrustum};
pub use options::{DEFAULT_LIMIT, Options};
pub use pairs::Out;
pub use persistent::{Lists, Store, Tracker};
pub use query::{Against, Workspace};
pub use volumes::VolumeSlice;
