//! A geometry, and what all its instances share: its tree, its bounds and its seam edges.

mod border;
mod mesh;
mod seam_edges;
mod shared;

pub use mesh::Mesh;
pub use seam_edges::{ALONG, EdgeTree, SeamEdges};
pub use shared::SharedGeometry;
