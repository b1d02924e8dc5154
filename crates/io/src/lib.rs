//! Mesh and table files for `lanecast`.
//!
//! | To | Use |
//! |---|---|
//! | add a mesh file or a stored scene to a `World` | [`load_into`] |
//! | store a `World` with its trees | [`save`] |
//! | read OBJ, PLY, STL, OFF, glTF, GLB, COLLADA or 3MF | [`Model`] |
//! | read a robot from URDF and SRDF | [`RobotFile`] |
//! | read a PLY, XYZ, PTS, PCD, OFF, LAS or LAZ point cloud | [`read_points`], or [`PointReader`] for a block at a time |
//! | read CSV or NPY, a block at a time | [`TableReader`] |
//! | write CSV or NPY | [`TableWriter`] |
//! | write any file whole or not at all | [`OutputFile`] |
//!
//! Numbers come back as plain arrays. One that the file holds as an `f32` is returned exactly, and
//! any other is rounded once, to the nearest. A broken or ambiguous file gives an [`Error`] that
//! names the file, the place and the cause. So does a file that does not fit in memory.

#![forbid(unsafe_code)]

mod cloud;
mod error;
mod fixed_rows;
mod memory;
mod mesh;
mod number;
mod output;
mod robot;
mod stored;
mod table;
mod text;
mod window;
mod xml;

pub use cloud::{PointReader, is_cloud, read_points};
pub use error::{Error, ErrorKind};
pub use mesh::{Mesh, MeshArrays, Model, Placement, is_mesh, load_into};
pub use output::OutputFile;
pub use robot::RobotFile;
pub use stored::{is_stored, save};
pub use table::{Layout, TableReader, TableWriter, Value, ValueType, write_field};
