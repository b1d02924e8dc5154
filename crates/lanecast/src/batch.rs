use crate::{AnyHits, Backend, Columns, Error, ErrorKind, Hits, INVALID_ID, Rays, Scene};
use lanecast_accel::cast::{Caster, Layout, Output, Source, TILE, row_length};
use lanecast_core::{Crossing, Found, error};
use lanecast_dispatch::take;
use lanecast_simd::Isa;
use std::ops::Range;

/// Fewer rays take less time than it does to wake a thread for them.
const SMALLEST_PART: usize = 1024;

/// A query on many rays. Chain the options, then call [`closest`](Self::closest) or
/// [`any`](Self::any).
///
/// The engine finds the rays that run close together, such as a camera's or a lidar's, and casts
/// them as packets. It needs no hint, and results are in the order of the rays.
///
/// ```
/// use lanecast::{Columns, Geometry, Hits, Ray, Scene};
///
/// let mut builder = Scene::builder();
/// builder.add(&Geometry::boxes(&[[0.0, 0.0, 2.0, 500.0, 1.0, 3.0]])?);
/// let scene = builder.build()?;
///
/// let rays: Vec<_> = (0..1000).map(|x| Ray::new([x as f32, 0.5, 0.0], [0.0, 0.0, 1.0])).collect();
/// let mut hits = Hits::new();
/// scene.batch(&rays).columns(Columns::T).threads(2).closest(&mut hits)?;
/// assert_eq!(hits.t().iter().filter(|&&t| t == 2.0).count(), 501);
/// # Ok::<(), lanecast::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a batch does nothing until a query is called"]
pub struct Batch<'a> {
    scene: &'a Scene,
    source: Source<'a>,
    backend: Backend,
    threads: usize,
    columns: Columns,
}

impl<'a> Batch<'a> {
    pub(crate) fn new(scene: &'a Scene, rays: Rays<'a>) -> Self {
        let source = Source { layout: rays.0, range: None };
        Self { scene, source, backend: scene.backend(), threads: 0, columns: Columns::ALL }
    }

    /// Sets the back end, in place of the scene's.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Sets the number of threads. Zero, the default, means the current rayon pool, and one means
    /// the calling thread.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Gives every ray this range, in place of its own.
    pub fn range(mut self, t_min: f32, t_max: f32) -> Self {
        self.source.range = Some([t_min, t_max]);
        self
    }

    /// Sets the columns that [`closest`](Self::closest) computes.
    pub fn columns(self, columns: Columns) -> Self {
        Self { columns, ..self }
    }

    /// Finds each ray's closest hit, and replaces the contents of `hits`.
    ///
    /// # Errors
    /// Origins and directions that differ in number, more than 1,024 threads, or a back end that
    /// this CPU lacks. An invalid ray is no error: see [`Hits::invalid_rays`].
    pub fn closest(self, hits: &mut Hits) -> Result<(), Error> {
        let plan = self.plan()?;
        hits.resize(self.source.count(), self.columns);
        let (mut t, mut id, mut uv) = (&mut hits.t[..], &mut hits.primitive[..], &mut hits.uv[..]);
        let (mut object, mut normal) = (&mut hits.object[..], &mut hits.normal[..]);
        let mut front = &mut hits.front[..];
        let parts = plan.parts().map(|part| {
            let n = part.len();
            let (t, id, uv, front) =
                (take(&mut t, n), take(&mut id, n), take(&mut uv, n), take(&mut front, n));
            (
                part,
                Output { t, id, uv, front, hit: &mut [] },
                take(&mut object, n),
                take(&mut normal, n),
            )
        });
        let state = || (plan.caster(&self), Vec::new());
        hits.invalid_rays =
            lanecast_dispatch::run(self.threads, parts, state, |(caster, ids), part| {
                let (part, mut out, object, normal) = part;
                // Normals and ties with planes need the ids, even if the caller does not.
                let needs_ids = !normal.is_empty() || !self.scene.planes.is_empty();
                if out.id.is_empty() && needs_ids {
                    ids.resize(part.len(), 0);
                    out.id = ids;
                }
                let invalid = caster.cast::<false>(part.clone(), &mut out);
                self.add_planes(part.clone(), &mut out);
                self.add_normals(part, &out, normal);
                self.split_ids(out.id, object);
                invalid
            })?;
        Ok(())
    }

    /// Finds whether each ray hits anything, and replaces the contents of `hits`. This is faster
    /// than [`closest`](Self::closest), and suits shadows and lines of sight.
    ///
    /// # Errors
    /// As for [`closest`](Self::closest).
    ///
    /// ```
    /// # use lanecast::{AnyHits, Geometry, Rays, Scene};
    /// # let mut builder = Scene::builder();
    /// # builder.add(&Geometry::spheres(&[[0.0, 0.0, 5.0, 1.0]])?);
    /// # let scene = builder.build()?;
    /// let targets = [[0.0, 0.0, 3.0], [0.0, 0.0, 9.0]];
    /// let mut blocked = AnyHits::new();
    /// scene.batch(Rays::from_origin([0.0; 3], &targets)).range(0.0, 1.0).any(&mut blocked)?;
    /// assert_eq!(blocked.hit(), [false, true]);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn any(self, hits: &mut AnyHits) -> Result<(), Error> {
        let plan = self.plan()?;
        crate::hits::resize(&mut hits.hit, self.source.count());
        let parts = plan.parts().zip(hits.hit.chunks_mut(plan.part_length));
        hits.invalid_rays = lanecast_dispatch::run(
            self.threads,
            parts,
            || plan.caster(&self),
            |caster, (part, hit)| {
                let mut out = Output { hit, ..Output::default() };
                let invalid = caster.cast::<true>(part.clone(), &mut out);
                if !self.scene.planes.is_empty() {
                    for (index, hit) in part.zip(out.hit) {
                        *hit = *hit || self.scene.hits_any_plane(&self.source.ray(index));
                    }
                }
                invalid
            },
        )?;
        Ok(())
    }

    fn plan(&self) -> Result<Plan, Error> {
        if let Layout::Columns(origins, directions) = self.source.layout
            && origins.len() != directions.len()
        {
            let message =
                format!("there are {} origins but {} directions", origins.len(), directions.len());
            return Err(error(ErrorKind::InvalidArgument, message));
        }
        lanecast_dispatch::check_threads(self.threads)?;
        let (count, row_length) = (self.source.count(), row_length(&self.source));
        let part_length =
            lanecast_dispatch::part_length(self.threads, count, TILE * row_length, SMALLEST_PART);
        Ok(Plan { isa: Isa::select(self.backend)?, count, row_length, part_length })
    }

    fn add_planes(&self, part: Range<usize>, out: &mut Output<'_>) {
        if self.scene.planes.is_empty() {
            return;
        }
        for (i, index) in part.enumerate() {
            let before =
                Found { crossing: Crossing { t: out.t[i], ..Crossing::MISS }, id: out.id[i] };
            let mut best = before;
            self.scene.hit_planes(&self.source.ray(index), &mut best);
            if best.id != before.id {
                out.set::<false>(i, &best);
            }
        }
    }

    fn add_normals(&self, part: Range<usize>, out: &Output<'_>, normals: &mut [[f32; 3]]) {
        let objects = &self.scene.objects;
        // Neighbouring rays often hit one triangle, whose normal is the same everywhere.
        let mut known = (INVALID_ID, [0.0; 3]);
        for (i, (index, normal)) in part.zip(normals).enumerate() {
            *normal = match out.id[i] {
                INVALID_ID => [0.0; 3],
                id if id == known.0 => known.1,
                id => {
                    let (object, primitive) = objects.locate(id);
                    let primitives = objects.primitives(object);
                    let normal = primitives.normal(
                        primitive as usize,
                        &self.source.ray(index),
                        out.front[i],
                    );
                    if matches!(primitives, lanecast_scalar::Primitives::Triangles { .. }) {
                        known = (id, normal);
                    }
                    normal
                }
            };
        }
    }

    /// Turns ids in the scene into objects and indices within them.
    fn split_ids(&self, ids: &mut [u32], objects: &mut [u32]) {
        let pairs = ids.iter_mut().zip(objects);
        if self.scene.objects.count() == 1 {
            pairs.for_each(|(id, object)| *object = if *id == INVALID_ID { INVALID_ID } else { 0 });
        } else {
            for (id, object) in pairs {
                (*object, *id) =
                    if *id == INVALID_ID { (*id, *id) } else { self.scene.objects.locate(*id) };
            }
        }
    }
}

/// How a batch is cut up.
struct Plan {
    isa: Option<Isa>,
    count: usize,
    row_length: usize,
    part_length: usize,
}

impl Plan {
    fn parts(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Send {
        (0..self.count)
            .step_by(self.part_length)
            .map(|start| start..self.count.min(start + self.part_length))
    }

    fn caster<'a>(&self, batch: &'a Batch<'a>) -> Caster<'a> {
        Caster::new(&batch.scene.tree, self.isa, &batch.source, self.row_length)
    }
}
