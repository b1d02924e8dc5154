//! The columns that every engine fills, and the check that engines agree.

use lanecast::INVALID_ID;

/// Distances this close, as a share of the scene's diagonal, are the same hit.
pub const TOLERANCE: f32 = 1e-4;
/// Rounding loses a few rays at edges. A larger share means that somebody is doing other work.
const MOST_DIFFERING: f64 = 0.002;

#[derive(Clone, Copy, PartialEq)]
pub enum Query {
    Closest,
    Any,
}

/// A closest-hit query fills all but `blocked`; where it misses, only `object` need be set, to
/// `INVALID_ID`. An any-hit query fills only `blocked`.
pub struct Answers {
    t: Vec<f32>,
    object: Vec<u32>,
    primitive: Vec<u32>,
    uv: Vec<[f32; 2]>,
    blocked: Vec<bool>,
}

/// A run of [`Answers`] for one call to write.
pub struct Slots<'a> {
    pub t: &'a mut [f32],
    pub object: &'a mut [u32],
    pub primitive: &'a mut [u32],
    pub uv: &'a mut [[f32; 2]],
    pub blocked: &'a mut [bool],
}

/// How two engines' answers compare.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Agreement {
    pub total: usize,
    /// A hit against a miss, or hits at different distances.
    pub differing: usize,
    /// Hits at the same distance on different primitives, as on an edge or coplanar faces.
    pub ties: usize,
}

impl Agreement {
    /// From whether each answer is the same.
    pub fn of_each(same: impl ExactSizeIterator<Item = bool>) -> Self {
        Self { total: same.len(), differing: same.filter(|same| !same).count(), ties: 0 }
    }

    /// From two lists in any order. An item agrees if each list has it exactly once.
    pub fn of_sets<T: Ord>(ours: &[T], theirs: &[T]) -> Self {
        let mut all: Vec<_> = ours.iter().map(|item| (item, true)).collect();
        all.extend(theirs.iter().map(|item| (item, false)));
        all.sort_unstable();
        let same =
            all.chunk_by(|a, b| a.0 == b.0).map(|run| matches!(run, [(_, false), (_, true)]));
        Self::of_each(same.collect::<Vec<_>>().into_iter())
    }

    pub fn is_beyond_rounding(&self) -> bool {
        self.differing as f64 > MOST_DIFFERING * self.total as f64
    }
}

impl Answers {
    /// No column starts as zeros, so every page is touched here rather than on somebody's clock.
    pub fn new(count: usize) -> Self {
        Self {
            t: vec![f32::NAN; count],
            object: vec![INVALID_ID; count],
            primitive: vec![INVALID_ID; count],
            uv: vec![[f32::NAN; 2]; count],
            blocked: vec![true; count],
        }
    }

    pub fn slots(&mut self) -> Slots<'_> {
        let Self { t, object, primitive, uv, blocked } = self;
        Slots { t, object, primitive, uv, blocked }
    }

    fn is_hit(&self, query: Query, ray: usize) -> bool {
        match query {
            Query::Closest => self.object[ray] != INVALID_ID,
            Query::Any => self.blocked[ray],
        }
    }

    pub fn hit_share(&self, query: Query) -> f64 {
        (0..self.t.len()).filter(|&ray| self.is_hit(query, ray)).count() as f64
            / self.t.len() as f64
    }

    /// Compares the answers to the same rays, whose directions have unit length if `t` matters.
    pub fn compare(&self, other: &Self, query: Query, diagonal: f32) -> Agreement {
        let mut agreement = Agreement { total: self.t.len(), ..Agreement::default() };
        for ray in 0..self.t.len() {
            let hit = self.is_hit(query, ray);
            if hit != other.is_hit(query, ray) {
                agreement.differing += 1;
            } else if hit && query == Query::Closest {
                if (self.t[ray] - other.t[ray]).abs() <= TOLERANCE * diagonal {
                    agreement.ties += usize::from(self.primitive[ray] != other.primitive[ray]);
                } else {
                    agreement.differing += 1;
                }
            }
        }
        agreement
    }
}

impl<'a> Slots<'a> {
    /// The same slots, for one of several calls that write them.
    pub fn reborrow(&mut self) -> Slots<'_> {
        let Self { t, object, primitive, uv, blocked } = self;
        Slots { t, object, primitive, uv, blocked }
    }

    /// Splits off the first `count` slots.
    pub fn take(&mut self, count: usize) -> Slots<'a> {
        fn front<'a, T>(column: &mut &'a mut [T], count: usize) -> &'a mut [T] {
            column.split_off_mut(..count).expect("there is a slot for each ray")
        }
        Slots {
            t: front(&mut self.t, count),
            object: front(&mut self.object, count),
            primitive: front(&mut self.primitive, count),
            uv: front(&mut self.uv, count),
            blocked: front(&mut self.blocked, count),
        }
    }

    /// Stores one ray's `t`, primitive and u, v in a scene of one object.
    #[inline]
    pub fn set(&mut self, ray: usize, hit: Option<(f32, u32, [f32; 2])>) {
        self.object[ray] = if hit.is_some() { 0 } else { INVALID_ID };
        (self.t[ray], self.primitive[ray], self.uv[ray]) =
            hit.unwrap_or((f32::INFINITY, INVALID_ID, [0.0; 2]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answers(hits: [Option<(f32, u32)>; 5]) -> Answers {
        let mut answers = Answers::new(hits.len());
        for (ray, hit) in hits.into_iter().enumerate() {
            answers.slots().set(ray, hit.map(|(t, primitive)| (t, primitive, [0.0; 2])));
        }
        answers
    }

    #[test]
    fn lost_and_moved_hits_differ_but_ties_do_not() {
        let ours = answers([None, Some((1.0, 0)), Some((1.0, 0)), Some((1.0, 0)), Some((1.0, 0))]);
        let theirs = answers([None, Some((1.00001, 0)), Some((1.0, 7)), Some((1.1, 0)), None]);
        let expected = Agreement { total: 5, differing: 2, ties: 1 };
        assert_eq!(ours.compare(&theirs, Query::Closest, 1.0), expected);
    }
}
