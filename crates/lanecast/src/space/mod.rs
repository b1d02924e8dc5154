//! Where things are: poses, transforms, and the origin of a scene.

mod origin;
mod pose;
mod transform;

pub use origin::Origin;
pub use pose::Pose;
pub use transform::Transform;

pub(crate) use origin::NEAR;
pub(crate) use transform::check_affine;
