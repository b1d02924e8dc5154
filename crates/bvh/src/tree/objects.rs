//! A tree's objects, and the one numbering of all their primitives.

use super::leaf::Leaf;
use super::link::Line;
use super::twins::FaceHashes;
use crate::collections::runs::Runs;
use lanecast_core::{Aabb, Error, ErrorKind, error};
use lanecast_scalar::{Kind, Primitive, Primitives, with_primitives};
use std::sync::Arc;

/// The most primitives in one tree, which then stays within the 8 GiB that links reach.
pub const MAX_PRIMITIVES: usize = 100_000_000;

/// Objects in order. A primitive's id is its index plus the sizes of all earlier objects, so the
/// order of ids is the order that breaks ties.
#[derive(Clone, Debug, Default)]
pub struct Objects {
    primitives: Vec<Arc<Primitives>>,
    /// The id of each one's first primitive.
    first_ids: Runs,
}

impl Objects {
    /// Numbers the objects' primitives.
    pub fn new(primitives: Vec<Arc<Primitives>>) -> Result<Self, Error> {
        let mut first_ids = Vec::with_capacity(primitives.len());
        let mut total = 0;
        for (object, primitives) in primitives.iter().enumerate() {
            first_ids.push(total as u32);
            total += primitives.count();
            if total > MAX_PRIMITIVES {
                let message = format!(
                    "object {object} brings the scene to {total} primitives; the limit is {MAX_PRIMITIVES}"
                );
                return Err(error(ErrorKind::LimitExceeded, message));
            }
        }
        Ok(Self { primitives, first_ids: Runs::new(first_ids)? })
    }

    /// How many objects there are.
    #[inline]
    pub fn count(&self) -> usize {
        self.primitives.len()
    }

    /// The same numbering, with some objects replaced by ones of the same size or none.
    pub fn replaced(&self, changes: Vec<(u32, &Arc<Primitives>)>) -> Self {
        let mut new = self.clone();
        changes
            .into_iter()
            .for_each(|(object, primitives)| new.primitives[object as usize] = primitives.clone());
        new
    }

    /// The primitives of one object, as it shares them.
    #[inline]
    pub fn shared(&self, object: u32) -> &Arc<Primitives> {
        &self.primitives[object as usize]
    }

    /// Each object, with the id of its first primitive.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (u32, &Primitives)> {
        self.first_ids
            .starts()
            .iter()
            .zip(&self.primitives)
            .map(|(&first, primitives)| (first, &**primitives))
    }

    /// The primitives of one object.
    #[inline]
    pub fn primitives(&self, object: u32) -> &Primitives {
        &self.primitives[object as usize]
    }

    /// The id of an object's first primitive.
    #[inline]
    pub fn first_id(&self, object: u32) -> u32 {
        self.first_ids.starts()[object as usize]
    }

    /// The id of an object's first primitive, and how many it has.
    #[inline]
    pub fn ids(&self, object: u32) -> (u32, u32) {
        (self.first_id(object), self.primitives(object).count() as u32)
    }

    /// The object that holds a primitive, and the primitive's index in it.
    #[inline]
    pub fn locate(&self, id: u32) -> (u32, u32) {
        let object = self.first_ids.find(id) as u32;
        (object, id - self.first_id(object))
    }

    /// The object that holds a primitive, if any does.
    pub(super) fn holder(&self, id: u32) -> Option<u32> {
        let (first, last) = self.ids(self.count().checked_sub(1)? as u32);
        let (object, index) = (id < first + last).then(|| self.locate(id))?;
        ((index as usize) < self.primitives(object).count()).then_some(object)
    }

    /// Whether any primitive is a solid whose box has no thickness on some axis.
    pub(super) fn has_flat_solid(&self) -> bool {
        let is_flat =
            |Aabb { min, max }| (min[0] == max[0]) | (min[1] == max[1]) | (min[2] == max[2]);
        let is_solid = |all: &&Primitives| all.kind().is_some_and(|kind| kind != Kind::Triangles);
        let mut solids = self.iter().map(|entry| entry.1).filter(is_solid);
        solids.any(|all| {
            with_primitives!(all, |get| (0..all.count()).any(|i| is_flat(get(i).bounds())))
        })
    }

    /// Writes the leaf that holds these primitives.
    pub(super) fn write_leaf(&self, kind: Kind, ids: &[u32], lines: &mut [Line]) {
        let words = lines.as_flattened_mut();
        let (mut lane, mut keys) = (0, FaceHashes::default());
        while let Some(&first) = ids.get(lane) {
            // Most leaves are of one object.
            let (object, index) = self.locate(first);
            let (primitives, first_id) = (self.primitives(object), first - index);
            let count = primitives.count();
            with_primitives!(primitives, |get| {
                while let Some(&id) = ids.get(lane)
                    && let index = id.wrapping_sub(first_id) as usize
                    && index < count
                {
                    let shape = get(index);
                    Leaf::write(words, ids.len(), lane, Leaf::marked(id, kind), &shape);
                    if let Ok(corners) = bytemuck::try_cast(shape) {
                        keys.add(lane, corners);
                    }
                    lane += 1;
                }
            });
        }
        if kind == Kind::Triangles {
            keys.mark(words, ids.len());
        }
    }
}
