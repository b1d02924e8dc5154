use super::results::pair_ids;
use lanecast_core::{Error, Vec3, memory};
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
    /// The scene's point that is nearest to the body, or deepest in it.
    pub fn point(&self) -> [f32; 3] {
        self.point
    }

    /// The unit direction that moves the body out. At a seam in a flat surface, it is that surface's.
    /// Two faces of meshes that touch have no way out: their normal and their depth are zero, unless
    /// one mesh is closed and the query is [`solid`](crate::PlacedBodies::solid).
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
#[derive(Clone, Debug, PartialEq)]
pub struct Contacts {
    pub(crate) all: Vec<Contact>,
    pub(crate) offsets: Vec<usize>,
}

impl Default for Contacts {
    fn default() -> Self {
        Self::new()
    }
}

impl Contacts {
    /// An empty buffer.
    pub fn new() -> Self {
        Self { all: Vec::new(), offsets: vec![0] }
    }

    /// All of them, by pose, then object, primitive, part and body primitive.
    pub fn as_slice(&self) -> &[Contact] {
        &self.all
    }

    /// Where each pose's contacts start in those, and then where the last end.
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// Those of one pose; none if there is no such pose.
    pub fn get(&self, pose: usize) -> &[Contact] {
        match self.offsets.get(pose..) {
            Some(&[start, end, ..]) => &self.all[start..end],
            _ => &[],
        }
    }

    pub(super) fn clear(&mut self) {
        self.all.clear();
        self.offsets.truncate(1);
    }

    /// Adds some of the next pose.
    pub(super) fn add(
        &mut self,
        found: &[seams::Contact],
        position: Vec3<f64>,
    ) -> Result<(), Error> {
        let reported = found.iter().map(|&seams::Contact { ids, separation }| Contact {
            point: (position + separation.point).rounded(),
            normal: separation.normal.rounded(),
            depth: -separation.gap as f32 + 0.0,
            ids,
        });
        memory::extend(&mut self.all, reported)
    }

    /// How many have been added since the last pose ended.
    pub(super) fn pending(&self) -> usize {
        self.all.len() - self.offsets.last().copied().unwrap_or(0)
    }

    /// Ends a pose, whose parts were added in turn.
    pub(super) fn end_pose(&mut self) -> Result<(), Error> {
        let start = self.all.len() - self.pending();
        self.all[start..].sort_unstable_by_key(|own| own.ids);
        memory::push(&mut self.offsets, self.all.len())
    }

    /// Adds those of later poses.
    pub(super) fn append(&mut self, later: &Self) -> Result<(), Error> {
        let before = self.all.len();
        memory::append(&mut self.all, &later.all)?;
        memory::extend(&mut self.offsets, later.offsets[1..].iter().map(|end| before + end))
    }
}
