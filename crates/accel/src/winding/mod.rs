//! Two ways to a winding number, each with a bound on its error: from a ray and the meshes' border,
//! which is quick, and from the triangles, which always works.

mod border;
mod dipoles;
mod interior;
mod loops;
mod mesh;

pub use border::Border;
pub(crate) use interior::Interior;
pub(crate) use mesh::MeshWinding;
