//! The triangles that a block of rays hit. Neighbouring rays often hit one, which is then fetched once.

use lanecast_bvh::scene::{Object, SceneTree};
use lanecast_core::Triangle;
use lanecast_scalar::Primitives;
use std::ops::Range;

/// Rays taken through each pass together. Enough to overlap their trips to memory.
pub(crate) const BLOCK: usize = 256;

/// A *run* is some consecutive rays that hit one primitive, or nothing.
pub(crate) struct HitFaces {
    /// Each ray's run.
    runs: [u8; BLOCK],
    /// Each run's first ray.
    firsts: [u8; BLOCK],
    /// How many runs there are.
    pub count: usize,
    /// Each run's triangle. That of a run on no mesh is any other.
    pub triangles: [Triangle; BLOCK],
}

impl HitFaces {
    pub fn new() -> Self {
        const ANY: Triangle = Triangle { a: [0.0; 3], b: [1.0, 0.0, 0.0], c: [0.0, 1.0, 0.0] };
        Self { runs: [0; BLOCK], firsts: [0; BLOCK], count: 0, triangles: [ANY; BLOCK] }
    }

    /// Takes the ids of up to [`BLOCK`] hits. Calls `found` with the runs that follow each other on one
    /// object: with that if the scene has it, and with whether their triangles were fetched.
    ///
    /// Each pass is a short loop with no branch that depends on a load, so the loads overlap.
    pub fn fetch<'a>(
        &mut self,
        scene: &'a SceneTree,
        objects: &[u32],
        ids: &[u32],
        mut found: impl FnMut(Range<usize>, Option<&'a Object>, bool),
    ) {
        let (mut count, mut last) = (0, None);
        for (i, (key, run)) in objects.iter().zip(ids).zip(&mut self.runs).enumerate() {
            let key = Some(u64::from(*key.0) << 32 | u64::from(*key.1));
            self.firsts[count % BLOCK] = i as u8;
            count += usize::from(key != last);
            (*run, last) = ((count - 1) as u8, key);
        }
        self.count = count;
        let (mut faces, mut start) = ([[0; 3]; BLOCK], 0);
        let object_of = |ray: &u8| objects[usize::from(*ray)];
        for firsts in self.firsts[..count].chunk_by(|a, b| object_of(a) == object_of(b)) {
            let (object, runs) = (scene.get(object_of(&firsts[0])), start..start + firsts.len());
            let mut is_fetched = false;
            if let Some(Primitives::Triangles { vertices, faces: all }) =
                object.map(Object::primitives)
            {
                is_fetched = true;
                for (face, &ray) in faces.iter_mut().zip(firsts) {
                    match all.get(ids[usize::from(ray)] as usize) {
                        Some(known) => *face = *known,
                        None => is_fetched = false,
                    }
                }
                let triangles = self.triangles[runs.clone()].iter_mut().zip(&faces);
                for (triangle, &face) in triangles.take_while(|_| is_fetched) {
                    *triangle = Primitives::triangle(vertices, face);
                }
            }
            start = runs.end;
            found(runs, object, is_fetched);
        }
    }

    /// A ray's run.
    #[inline(always)]
    pub fn run(&self, ray: usize) -> usize {
        self.runs[ray % BLOCK].into()
    }

    /// The rays of some runs, in a block of `count`.
    pub fn rays(&self, runs: Range<usize>, count: usize) -> Range<usize> {
        let first = |run: usize| if run < self.count { self.firsts[run].into() } else { count };
        first(runs.start)..first(runs.end)
    }
}
