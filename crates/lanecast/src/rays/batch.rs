use super::hits::{AnyHits, Columns, Hits};
use super::{hit::Hit, hits_mut::HitsMut, source::Rays};
use crate::setters::{filter_setters, options_setter, run_setters};
use crate::{bulk::resize, scene::Scene};
use lanecast_bvh::options::{QueryOptions, WalkOptions};
use lanecast_bvh::scene::SceneTree;
use lanecast_core::{Error, ErrorKind, SceneHit, error};
use lanecast_dispatch::{float_mode, take};
use lanecast_proximity::nearest_primitive;
use lanecast_rays::{Accept, FewRays, Grid, Job, Layout, Output, Source, Worker};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::{fmt, ops::Range};

/// Fewer rays take less time than it does to wake a thread for them.
const SMALLEST_PART: usize = 1024;

/// A query on many rays. Chain the options, then call [`closest`](Self::closest),
/// [`any`](Self::any), [`all`](Self::all) or [`count`](Self::count).
///
/// The engine finds the rays that run close together, such as a camera's or a lidar's, and casts
/// them together. It needs no hint, and results are in the order of the rays.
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
    pub(super) source: Source<'a>,
    pub(super) options: QueryOptions<'a>,
    is_leaving: bool,
    test: Option<Test<'a>>,
    pub(super) columns: Columns,
}

#[derive(Clone, Copy)]
enum Test<'a> {
    OfHit(&'a (dyn Fn(&Hit) -> bool + Sync)),
    OfRayAndHit(&'a (dyn Fn(usize, &Hit) -> bool + Sync)),
}

// A batch keeps no state that a panic in the test could break.
impl UnwindSafe for Test<'_> {}
impl RefUnwindSafe for Test<'_> {}

impl fmt::Debug for Test<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Test").finish_non_exhaustive()
    }
}

impl<'a> Batch<'a> {
    fn new(scene: &'a Scene, rays: Rays<'a>) -> Self {
        Self {
            scene,
            source: Source { layout: rays.0, range: None },
            options: scene.options(),
            is_leaving: false,
            test: None,
            columns: Columns::ALL,
        }
    }

    run_setters!(options);
    filter_setters!('a, "ray", options);
    options_setter!('a, options);

    /// Gives every ray this range, in place of its own.
    pub fn range(mut self, t_min: f32, t_max: f32) -> Self {
        self.source.range = Some([t_min, t_max]);
        self
    }

    /// Sets the columns that [`closest`](Self::closest) and [`all`](Self::all) compute.
    pub fn columns(self, columns: Columns) -> Self {
        Self { columns, ..self }
    }

    /// Starts each ray's range past the surface that its origin is on, as [`Scene::spawn`] does,
    /// unless it starts later anyway. For [`any`](Self::any), a finite range also ends before the
    /// surface that its end is on, as [`Scene::line_of_sight`] does.
    pub fn leaving(self) -> Self {
        Self { is_leaving: true, ..self }
    }

    /// Counts only the hits that a test accepts, as for alpha cut-outs. The test is given hits in no
    /// set order, some more than once, and on any thread.
    ///
    /// ```
    /// use lanecast::{Geometry, Hits, Ray, Scene};
    ///
    /// let mut builder = Scene::builder();
    /// builder.add(&Geometry::spheres(&[[0.0, 0.0, 3.0, 1.0], [0.0, 0.0, 7.0, 1.0]])?);
    /// let (scene, mut hits) = (builder.build()?, Hits::new());
    /// let rays = [Ray::new([0.0; 3], [0.0, 0.0, 1.0])];
    /// scene.batch(&rays).accept(&|hit| hit.primitive() != 0).closest(&mut hits)?;
    /// assert_eq!(hits.t(), [6.0]);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn accept(self, test: &'a (dyn Fn(&Hit) -> bool + Sync)) -> Self {
        Self { test: Some(Test::OfHit(test)), ..self }
    }

    /// As [`accept`](Self::accept), and in its place, for a test that also takes the index of the ray.
    ///
    /// ```
    /// use lanecast::{Geometry, Hits, Ray, Scene};
    ///
    /// let mut builder = Scene::builder();
    /// builder.add(&Geometry::spheres(&[[0.0, 0.0, 3.0, 1.0], [0.0, 0.0, 7.0, 1.0]])?);
    /// let (scene, mut hits) = (builder.build()?, Hits::new());
    /// let (rays, skipped) = ([Ray::new([0.0; 3], [0.0, 0.0, 1.0]); 2], [0, 1]);
    /// scene.batch(&rays).accept_each(&|ray, hit| hit.primitive() != skipped[ray]).closest(&mut hits)?;
    /// assert_eq!(hits.t(), [6.0, 2.0]);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn accept_each(self, test: &'a (dyn Fn(usize, &Hit) -> bool + Sync)) -> Self {
        Self { test: Some(Test::OfRayAndHit(test)), ..self }
    }

    /// Finds each ray's closest hit, and replaces the contents of `hits`.
    ///
    /// # Errors
    /// Origins or masks too few or too many, more than 1,024 threads, a back end that this CPU
    /// lacks, or too little memory, which leaves `hits` empty. An invalid ray is no error: see
    /// [`Hits::invalid_rays`].
    pub fn closest(self, hits: &mut Hits) -> Result<(), Error> {
        self.check()?;
        hits.resize(self.source.count(), self.columns)?;
        let Hits { t, object, primitive, uv, normal, front, invalid_rays } = hits;
        *invalid_rays = self.fill(HitsMut { t, object, primitive, uv, normal, front })?;
        Ok(())
    }

    /// As [`closest`](Self::closest), into the caller's own columns. Returns how many rays were invalid.
    ///
    /// # Errors
    /// As for [`closest`](Self::closest), or a column of the wrong length.
    pub fn closest_into(self, hits: HitsMut<'_>) -> Result<usize, Error> {
        self.check()?;
        hits.check(self.source.count())?;
        self.fill(hits)
    }

    /// Finds the closest hits, once the options and the columns have been checked.
    #[inline]
    fn fill(&self, hits: HitsMut<'_>) -> Result<usize, Error> {
        let HitsMut { mut t, mut object, primitive: mut id, mut uv, mut normal, mut front } = hits;
        if let Some(few) = self.few() {
            return few.closest(&mut Output { t, object, id, uv, front, hit: &mut [] }, normal);
        }
        let test = self.test();
        let (job, length) = self.plan(&test);
        let parts = self.parts(length).map(|rays| {
            let n = rays.len();
            let (t, id, uv, front) =
                (take(&mut t, n), take(&mut id, n), take(&mut uv, n), take(&mut front, n));
            let out = Output { t, object: take(&mut object, n), id, uv, front, hit: &mut [] };
            (rays, out, take(&mut normal, n))
        });
        lanecast_dispatch::run(
            self.options.threads,
            parts,
            Worker::default,
            |worker, (rays, out, normals)| worker.closest(&job, rays, out, normals),
        )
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
        self.check()?;
        resize(&mut hits.hit, self.source.count())?;
        if let Some(few) = self.few() {
            hits.invalid_rays = few.any(&mut hits.hit)?;
            return Ok(());
        }
        let test = self.test();
        let (job, length) = self.plan(&test);
        let parts = self.parts(length).zip(hits.hit.chunks_mut(length));
        hits.invalid_rays = lanecast_dispatch::run(
            self.options.threads,
            parts,
            Worker::default,
            |worker, (rays, hit)| worker.any(&job, rays, hit),
        )?;
        Ok(())
    }

    #[inline]
    fn few(&self) -> Option<FewRays<'_>> {
        let is_plain = self.test.is_none() && !self.is_leaving;
        FewRays::new(&self.scene.tree, &self.source, &self.options).filter(|_| is_plain)
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let count = self.source.count();
        let same_number = |name: &str, number: usize| {
            let message = || format!("there are {number} {name} but {count} directions");
            (number == count)
                .then_some(())
                .ok_or_else(|| error(ErrorKind::InvalidArgument, message()))
        };
        if let Layout::Columns(origins, _) = self.source.layout {
            same_number("origins", origins.len())?;
        }
        self.options.filters.check(count, "directions")?;
        self.options.check()
    }

    /// The job and the length of a part, once the options have been checked.
    pub(super) fn plan<'b>(&'b self, test: &'b Accept<'b>) -> (Job<'b>, usize) {
        let count = self.source.count();
        let grid = float_mode::in_default(|| Grid::of(&self.source));
        let threads = self.options.threads;
        let unit = grid.part_unit(count, || match count {
            ..=SMALLEST_PART => 1,
            _ => lanecast_dispatch::thread_count(threads),
        });
        let length = lanecast_dispatch::part_length(threads, count, unit, SMALLEST_PART);
        let (scene, accept) = (&*self.scene.tree, self.test.map(|_| test));
        let Self { source, options, is_leaving, .. } = *self;
        let find_nearest = |scene: &SceneTree, isa, point| {
            let options = WalkOptions::unfiltered(Some(isa));
            let found = nearest_primitive(scene, point, options, f32::INFINITY)?;
            Some((found.object, found.primitive))
        };
        (Job { scene, source, options, is_leaving, accept, grid, find_nearest }, length)
    }

    /// The caller's test, in the engine's terms.
    pub(super) fn test(&self) -> impl Fn(usize, &SceneHit, [f32; 3]) -> bool + Sync {
        |ray, hit, normal| match self.test {
            None => true,
            Some(Test::OfHit(test)) => test(&Hit::new(*hit, normal)),
            Some(Test::OfRayAndHit(test)) => test(ray, &Hit::new(*hit, normal)),
        }
    }

    pub(super) fn parts(
        &self,
        length: usize,
    ) -> impl ExactSizeIterator<Item = Range<usize>> + Send + use<> {
        let count = self.source.count();
        (0..count).step_by(length).map(move |start| start..count.min(start + length))
    }
}

impl Scene {
    /// Starts a query on many rays. See [`Batch`].
    pub fn batch<'a>(&'a self, rays: impl Into<Rays<'a>>) -> Batch<'a> {
        Batch::new(self, rays.into())
    }
}
