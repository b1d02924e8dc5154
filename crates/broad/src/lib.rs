//! Internal to [lanecast](https://docs.rs/lanecast): which volumes overlap, and which are in view.
//!
//! Nothing here is a stable interface. Depend on `lanecast` instead.
#![forbid(unsafe_code)]

mod cull;
mod find_pairs;
mod index;
mod options;
mod pairs;
mod persistent;
mod sink;
mod volumes;

pub use cull::{CullLists, CullQuery, PreparedFrustum};
pub use find_pairs::{Against, Workspace};
pub use options::{DEFAULT_LIMIT, Options};
pub use pairs::Out;
pub use persistent::{Lists, Store, Tracker};
pub use volumes::VolumeSlice;
