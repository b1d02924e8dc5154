//! A list of results for each pose.

use lanecast_core::{Error, memory};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Lists<T> {
    pub all: Vec<T>,
    /// Where each pose's list starts in those, and then where the last ends.
    pub offsets: Vec<usize>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { all: Vec::new(), offsets: vec![0] }
    }
}

impl<T: Copy> Lists<T> {
    /// That of one pose; an empty one if there is no such pose.
    pub fn get(&self, pose: usize) -> &[T] {
        match self.offsets.get(pose..) {
            Some(&[start, end, ..]) => &self.all[start..end],
            _ => &[],
        }
    }

    pub fn clear(&mut self) {
        self.all.clear();
        self.offsets.truncate(1);
    }

    /// Those that have been added since the last pose ended.
    pub fn pending(&mut self) -> &mut [T] {
        &mut self.all[self.offsets.last().copied().unwrap_or(0)..]
    }

    /// Ends a pose, and says how many results it has.
    pub fn end_pose(&mut self) -> Result<usize, Error> {
        let count = self.pending().len();
        memory::push(&mut self.offsets, self.all.len()).map(|()| count)
    }

    /// Adds those of later poses.
    pub fn append(&mut self, later: &Self) -> Result<(), Error> {
        let before = self.all.len();
        memory::append(&mut self.all, &later.all)?;
        memory::extend(&mut self.offsets, later.offsets[1..].iter().map(|end| before + end))
    }
}
