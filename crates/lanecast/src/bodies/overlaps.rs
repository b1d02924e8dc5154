use super::lists::Lists;

/// The objects that each pose touches, in a buffer that can be used again.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overlaps(pub(super) Lists<u32>);

impl Overlaps {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// The ids of all of them, by pose and then by id.
    pub fn as_slice(&self) -> &[u32] {
        &self.0.all
    }

    /// Where each pose's objects start in those, and then where the last end.
    pub fn offsets(&self) -> &[usize] {
        &self.0.offsets
    }

    /// Those of one pose; none if there is no such pose.
    pub fn get(&self, pose: usize) -> &[u32] {
        self.0.get(pose)
    }
}
