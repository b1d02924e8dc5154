use super::hits::{Columns, Hits};
use super::{batch::Batch, hit::Hit};
use crate::bulk::resize;
use lanecast_core::{Error, memory};
use lanecast_dispatch::interrupt::Every;
use lanecast_dispatch::{interrupt, try_run};
use lanecast_rays::Job;
use std::ops::Range;

/// One ray may cross every primitive.
const RAYS_PER_CHECK: u32 = 8;
/// This many are copied to the columns in a few milliseconds.
const HITS_PER_CHECK: usize = 1 << 20;

/// Every hit of every ray of a batch. Keep it from one batch to the next.
#[derive(Clone, Debug, Default)]
pub struct AllHits {
    offsets: Vec<usize>,
    hits: Hits,
    /// Each part's hits, before they are joined.
    parts: Vec<Vec<Hit>>,
}

impl AllHits {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// The hits of all rays as flat columns, by ray and then by `t`, object and primitive.
    pub fn hits(&self) -> &Hits {
        &self.hits
    }

    /// Where each ray's hits start in the columns, and then where the last ray's end.
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// The rows of one ray's hits; empty if there is no such ray.
    pub fn rows(&self, ray: usize) -> Range<usize> {
        self.offsets.get(ray..).and_then(|rest| Some(*rest.first()?..*rest.get(1)?)).unwrap_or(0..0)
    }

    /// How many rays failed [`Ray::is_valid`](crate::Ray::is_valid), and so have no hits.
    pub fn invalid_rays(&self) -> usize {
        self.hits.invalid_rays
    }
}

impl PartialEq for AllHits {
    fn eq(&self, other: &Self) -> bool {
        self.offsets == other.offsets && self.hits == other.hits
    }
}

/// How many hits each ray of a batch has. Keep it from one batch to the next.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HitCounts {
    counts: Vec<u32>,
    invalid_rays: usize,
}

impl HitCounts {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// The count for each ray.
    pub fn counts(&self) -> &[u32] {
        &self.counts
    }

    /// How many rays failed [`Ray::is_valid`](crate::Ray::is_valid), and so count none.
    pub fn invalid_rays(&self) -> usize {
        self.invalid_rays
    }
}

impl Batch<'_> {
    /// Finds every hit along each ray, and replaces the contents of `all`.
    ///
    /// A sphere or box gives its entry and its exit. A crossing through an edge or vertex that
    /// triangles of one object share is listed once.
    ///
    /// # Errors
    /// As for [`closest`](Self::closest).
    ///
    /// ```
    /// # use lanecast::{AllHits, Geometry, Ray, Scene};
    /// let mut builder = Scene::builder();
    /// builder.add(&Geometry::spheres(&[[0.0, 0.0, 5.0, 1.0]])?);
    /// let mut all = AllHits::new();
    /// builder.build()?.batch(&[Ray::new([0.0; 3], [0.0, 0.0, 1.0])]).all(&mut all)?;
    /// assert_eq!(all.hits().t()[all.rows(0)], [4.0, 6.0]);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn all(self, all: &mut AllHits) -> Result<(), Error> {
        self.check()?;
        let test = self.test();
        let (job, length) = self.plan(&test);
        self.list(&job, length, all).inspect_err(|_| *all = AllHits::default())
    }

    fn list(&self, job: &Job<'_>, length: usize, all: &mut AllHits) -> Result<(), Error> {
        let AllHits { offsets, hits, parts } = all;
        resize(offsets, self.source.count() + 1)?;
        parts.resize_with(self.source.count().div_ceil(length), Vec::new);
        let work = self.parts(length).zip(offsets[1..].chunks_mut(length)).zip(parts.iter_mut());
        let invalid =
            try_run(self.options.threads, work, Vec::new, |found, ((rays, counts), hits)| {
                hits.clear();
                let (mut invalid, mut steps) = (0, Every::<RAYS_PER_CHECK>::default());
                for (index, count) in rays.zip(counts) {
                    steps.check()?;
                    let ray = job.all_hits(index, found);
                    let normal = |hit| {
                        if self.columns.contains(Columns::NORMAL) {
                            job.scene.normal(&ray, hit)
                        } else {
                            [0.0; 3]
                        }
                    };
                    memory::extend(hits, found.iter().map(|hit| Hit::new(*hit, normal(hit))))?;
                    (*count, invalid) = (found.len(), invalid + usize::from(!ray.is_valid()));
                }
                Ok(invalid)
            })?;
        offsets[0] = 0;
        (1..offsets.len()).for_each(|i| offsets[i] += offsets[i - 1]);
        hits.resize(offsets[offsets.len() - 1], self.columns)?;
        let mut first = 0;
        for block in parts.iter().flat_map(|part| part.chunks(HITS_PER_CHECK)) {
            interrupt::check()?;
            (first..).zip(block).for_each(|(row, hit)| hits.set(row, hit));
            first += block.len();
        }
        hits.invalid_rays = invalid;
        Ok(())
    }

    /// Counts what [`all`](Self::all) would list, and replaces the contents of `counts`.
    ///
    /// # Errors
    /// As for [`closest`](Self::closest).
    pub fn count(self, counts: &mut HitCounts) -> Result<(), Error> {
        self.check()?;
        let test = self.test();
        let (job, length) = self.plan(&test);
        resize(&mut counts.counts, self.source.count())?;
        let work = self.parts(length).zip(counts.counts.chunks_mut(length));
        counts.invalid_rays =
            try_run(self.options.threads, work, Vec::new, |found, (rays, counts)| {
                let (mut invalid, mut steps) = (0, Every::<RAYS_PER_CHECK>::default());
                for (index, count) in rays.zip(counts) {
                    steps.check()?;
                    let ray = job.all_hits(index, found);
                    (*count, invalid) =
                        (found.len() as u32, invalid + usize::from(!ray.is_valid()));
                }
                Ok(invalid)
            })?;
        Ok(())
    }
}
