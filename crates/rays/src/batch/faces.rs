//! The triangles that a block of rays hit. Neighbouring rays often hit one, which is then fetched once.

use lanecast_bvh::geometry::Mesh;
use lanecast_bvh::scene::{Object, SceneTree};
use lanecast_core::Triangle;
use lanecast_scalar::Primitives;
use std::ops::Range;

/// Rays taken through each pass together. Enough to overlap their trips to memory.
pub(crate) const BLOCK: usize = 256;

static NO_MESH: Primitives = Primitives::Planes(Vec::new());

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
        // A *stretch* is some consecutive runs on one object.
        let (mut stretch_of, mut starts, mut stretches) = ([0u8; BLOCK], [0u16; BLOCK + 1], 0);
        let (firsts, mut last) = (&self.firsts[..count], None);
        for (run, (&ray, stretch)) in (0..).zip(firsts.iter().zip(&mut stretch_of)) {
            let object = Some(objects[usize::from(ray)]);
            starts[stretches] = run;
            stretches += usize::from(object != last);
            (*stretch, last) = ((stretches - 1) as u8, object);
        }
        starts[stretches] = count as u16;

        let mut owners = [None; BLOCK];
        for (owner, &start) in owners.iter_mut().zip(&starts[..stretches]) {
            *owner = scene.get(objects[usize::from(firsts[usize::from(start)])]);
        }
        let mut all = [&NO_MESH; BLOCK];
        for (primitives, owner) in all.iter_mut().zip(&owners[..stretches]) {
            *primitives = owner.map_or(&NO_MESH, Object::primitives);
        }
        let mut lists: [&[[u32; 3]]; BLOCK] = [&[]; BLOCK];
        for (list, primitives) in lists.iter_mut().zip(&all[..stretches]) {
            *list = Mesh::of(primitives).faces;
        }
        let (mut faces, mut is_fetched) = ([[0; 3]; BLOCK], [true; BLOCK]);
        for ((face, &ray), &stretch) in faces.iter_mut().zip(firsts).zip(&stretch_of) {
            match lists[usize::from(stretch)].get(ids[usize::from(ray)] as usize) {
                Some(known) => *face = *known,
                None => is_fetched[usize::from(stretch)] = false,
            }
        }
        for ((triangle, &face), &stretch) in
            self.triangles.iter_mut().zip(&faces[..count]).zip(&stretch_of)
        {
            if is_fetched[usize::from(stretch)] {
                *triangle =
                    Primitives::triangle(Mesh::of(all[usize::from(stretch)]).vertices, face);
            }
        }
        for i in 0..stretches {
            let runs = usize::from(starts[i])..usize::from(starts[i + 1]);
            if let Some(field) = all[i].height_field() {
                is_fetched[i] = true;
                for run in runs.clone() {
                    match ids[usize::from(firsts[run])] as usize {
                        index if field.has(index) => self.triangles[run] = field.triangle(index),
                        _ => is_fetched[i] = false,
                    }
                }
            }
            found(runs, owners[i], is_fetched[i]);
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
