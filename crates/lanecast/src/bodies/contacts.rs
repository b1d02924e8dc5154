use super::lists::Lists;
use super::results::pair_ids;
use lanecast_core::Vec3;
use lanecast_scalar::seams::{self, PairIds};

/// A primitive of a body that touches one of a scene, or is within the margin of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    pub(crate) point: [f32; 3],
    pub(crate) normal: [f32; 3],
    pub(crate) depth: f32,
    pub(crate) ids: PairIds,
}

impl Contact {
    /// From a contact about the body's position.
    pub(super) fn new(
        &seams::Contact { ids, separation }: &seams::Contact,
        position: Vec3<f64>,
    ) -> Self {
        Self {
            point: (position + separation.point).rounded(),
            normal: separation.normal.rounded(),
            depth: -separation.gap as f32 + 0.0,
            ids,
        }
    }

    /// The scene's point that is nearest to the body, or deepest in it.
    pub fn point(&self) -> [f32; 3] {
        self.point
    }

    /// The unit direction that moves the body out. At a seam in a flat surface, it is that surface's.
    /// Two faces of meshes that touch have the normal and the [depth](crate::Clash::depth) of the two
    /// pieces that they are in. Both are zero if those only touch.
    pub fn normal(&self) -> [f32; 3] {
        self.normal
    }

    /// How far the body must move along the normal to only touch, which it then does at the point. It
    /// is negative for a gap.
    pub fn depth(&self) -> f32 {
        self.depth
    }

    pair_ids!();

    /// The index of the assembly's part; zero for a geometry.
    pub fn body_part(&self) -> u32 {
        self.ids.part
    }
}

/// The contacts of each pose, in a buffer that can be used again.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contacts(pub(crate) Lists<Contact>);

impl Contacts {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// All of them, by pose, then object, primitive, part and body primitive.
    pub fn as_slice(&self) -> &[Contact] {
        &self.0.all
    }

    /// Where each pose's contacts start in those, and then where the last end.
    pub fn offsets(&self) -> &[usize] {
        &self.0.offsets
    }

    /// Those of one pose; none if there is no such pose.
    pub fn get(&self, pose: usize) -> &[Contact] {
        self.0.get(pose)
    }
}
