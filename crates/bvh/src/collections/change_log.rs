//! An array that knows which values each of its last few versions wrote, so that an old copy can be
//! brought up to date at the cost of what has changed.

use lanecast_core::{Error, memory};
use std::ops::Deref;
use std::sync::Arc;

/// How many versions a copy may be behind, or to one side, and still be patched.
const REMEMBERED: usize = 16;

#[derive(Default)]
pub(crate) struct ChangeLog<T> {
    values: Vec<T>,
    /// The indices that each version wrote, the newest last. A version is known by the address of its list.
    versions: Vec<Arc<Vec<u32>>>,
    /// The indices that the current version has written so far.
    written: Vec<u32>,
    /// A bit for each index, set if it is in `written`.
    marks: Vec<u64>,
}

impl<T> From<Vec<T>> for ChangeLog<T> {
    fn from(values: Vec<T>) -> Self {
        let marks = vec![0; values.len().div_ceil(64)];
        Self { values, versions: vec![Arc::default()], written: Vec::new(), marks }
    }
}

impl<T> Deref for ChangeLog<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.values
    }
}

impl<T: Clone + Default> ChangeLog<T> {
    /// A value, to be changed. The array grows to hold it.
    #[inline(always)]
    pub fn get_mut(&mut self, index: u32) -> &mut T {
        let (place, bit) = (index as usize, 1 << (index % 64));
        if place >= self.values.len() {
            self.grow_to_hold(index);
        }
        if self.marks[place / 64] & bit == 0 {
            self.marks[place / 64] |= bit;
            self.written.push(index);
        }
        &mut self.values[place]
    }

    #[cold]
    fn grow_to_hold(&mut self, index: u32) {
        (self.values.len() as u32..index).for_each(|skipped| _ = self.get_mut(skipped));
        self.values.push(T::default());
        self.marks.resize(self.values.len().div_ceil(64), 0);
    }

    pub fn into_values(self) -> Vec<T> {
        self.values
    }

    /// Ends a version.
    pub fn seal(&mut self) {
        self.written.iter().for_each(|&index| self.marks[index as usize / 64] = 0);
        self.versions.drain(..self.versions.len().saturating_sub(REMEMBERED));
        self.versions.push(Arc::new(std::mem::take(&mut self.written)));
    }

    /// Makes one sealed array equal to another.
    pub fn catch_up(&mut self, other: &Self) -> Result<(), Error> {
        let common = self.versions.iter().enumerate().rev().find_map(|(i, mine)| {
            Some((i, other.versions.iter().position(|version| Arc::ptr_eq(mine, version))?))
        });
        match common {
            Some((mine, others)) => {
                self.values.truncate(other.len());
                for version in self.versions[mine + 1..].iter().chain(&other.versions[others + 1..])
                {
                    for &index in version.iter() {
                        if let Some(value) = self.values.get_mut(index as usize) {
                            value.clone_from(&other[index as usize]);
                        }
                    }
                }
            }
            None => self.values.clear(),
        }
        let rest = &other[self.values.len()..];
        memory::extend(&mut self.values, rest.iter().cloned())?;
        memory::resize(&mut self.marks, other.marks.len(), 0)?;
        self.versions.clone_from(&other.versions);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_copy_catches_up_with_any_other() {
        let mut all: Vec<ChangeLog<u32>> = (0..5).map(|_| ChangeLog::default()).collect();
        all[0] = vec![7; 40].into();
        for step in 1..3000u32 {
            let random = step.wrapping_mul(0x9e37_79b1);
            // Now and then a copy falls too far behind.
            let count = if step / 50 % 2 == 0 { 5 } else { 2 };
            let (from, to) = ((random >> 8) as usize % count, (random >> 20) as usize % count);
            let Ok([from, to]) = all.get_disjoint_mut([from, to]) else { continue };
            to.catch_up(from).unwrap();
            assert_eq!(**to, **from);
            for shift in [3, 9, 17] {
                *to.get_mut((random >> shift) % (to.len() as u32 + 3)) = step;
            }
            to.seal();
        }
    }
}
