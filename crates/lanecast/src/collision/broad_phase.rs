use super::cull::Cull;
use super::frustum::{Frustum, Prepared};
use super::pairs::PairQuery;
use super::volumes::{Volume, Volumes};
use bytemuck::TransparentWrapper;
use lanecast_broad::{Against, CullQuery, Lists, Options, Store, Tracker, VolumeSlice};
use lanecast_bvh::options::QueryOptions;
use lanecast_core::{Backend, Error, ErrorKind, error};
use lanecast_dispatch::float_mode::{in_default, in_default_briefly};
use std::fmt;

/// Boxes and spheres that stay from frame to frame, under the caller's ids.
///
/// Change any of them, then [`step`](Self::step) to get the overlapping pairs and how they changed.
/// Queries and culling always see the latest changes, with or without a step. They take `&mut self`
/// to bring an index up to date. A call that returns an error changes nothing, and any
/// that can may do so for lack of memory.
///
/// ```
/// use lanecast::{Aabb, BroadPhase, Sphere};
///
/// let mut world = BroadPhase::new();
/// world.insert(70, Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]))?;
/// world.insert(12, Sphere::new([0.0, 5.0, 0.0], 1.0))?;
/// assert!(world.step()?.pairs().is_empty());
///
/// world.update(12, Sphere::new([0.0, 1.0, 0.0], 1.0))?;
/// assert_eq!(world.step()?.began(), [[12, 70]]);
/// world.remove(70)?;
/// assert_eq!(world.step()?.ended(), [[12, 70]]);
/// # Ok::<(), lanecast::Error>(())
/// ```
#[derive(Default)]
pub struct BroadPhase {
    store: Store,
    tracker: Tracker,
    options: Options,
}

impl BroadPhase {
    /// One with no objects.
    pub fn new() -> Self {
        Self::default()
    }

    /// One with no objects, and with this back end and these threads.
    pub(crate) fn with_options(query: QueryOptions<'static>) -> Self {
        Self { options: Options { query, ..Options::default() }, ..Self::default() }
    }

    /// Sets the back end, as [`PairQuery::backend`] does.
    pub fn set_backend(&mut self, backend: Backend) {
        self.options.query.set_backend(backend);
    }

    /// Sets the number of threads. Zero, the default, means the current rayon pool.
    pub fn set_threads(&mut self, threads: usize) {
        self.options.query.threads = threads;
    }

    /// Sets the most pairs that a step or a query stores. The default is 2²⁷.
    pub fn set_limit(&mut self, pairs: usize) {
        self.options.limit = pairs;
    }

    /// Adds an object, with all of its group and mask bits set.
    ///
    /// # Errors
    /// An invalid volume, an id that is in use, or over 2³⁰ objects.
    pub fn insert(&mut self, id: u32, volume: impl Into<Volume>) -> Result<(), Error> {
        let shape = volume.into().checked(id as usize)?;
        in_default_briefly(|| self.store.insert(id, shape))
    }

    /// Adds an object for each id and volume.
    ///
    /// # Errors
    /// As for [`insert`](Self::insert), or ids and volumes that differ in number.
    pub fn insert_many<'a>(
        &mut self,
        ids: &[u32],
        volumes: impl Into<Volumes<'a>>,
    ) -> Result<(), Error> {
        let volumes = self.checked(ids, volumes.into())?;
        in_default(|| self.store.insert_many(ids, volumes))
    }

    /// Moves an object, by giving it a new box or sphere. If that is the old one, nothing changes.
    ///
    /// # Errors
    /// An invalid volume, or an id that is not in use.
    pub fn update(&mut self, id: u32, volume: impl Into<Volume>) -> Result<(), Error> {
        let shape = volume.into().checked(id as usize)?;
        in_default_briefly(|| self.store.update(self.store.slot(id)?, shape))
    }

    /// Moves many objects. It is fastest with ids in the order of [`ids`](Self::ids). Of an id that
    /// is given twice, the last volume counts.
    ///
    /// # Errors
    /// As for [`update`](Self::update), or ids and volumes that differ in number.
    pub fn update_many<'a>(
        &mut self,
        ids: &[u32],
        volumes: impl Into<Volumes<'a>>,
    ) -> Result<(), Error> {
        let volumes = self.checked(ids, volumes.into())?;
        in_default(|| self.store.update_many(ids, volumes))
    }

    /// Removes an object. Its pairs end at the next step, unless its id is in use again by then.
    ///
    /// # Errors
    /// An id that is not in use.
    pub fn remove(&mut self, id: u32) -> Result<(), Error> {
        self.store.remove(self.store.slot(id)?)
    }

    /// Sets an object's bits. Two objects pair only if each one's group meets the other's mask.
    ///
    /// # Errors
    /// An id that is not in use.
    pub fn set_filter(&mut self, id: u32, group: u32, mask: u32) -> Result<(), Error> {
        self.store.set_filter(self.store.slot(id)?, group, mask)
    }

    /// Finds the pairs that overlap now. If few objects have changed, only those are searched for.
    ///
    /// # Errors
    /// More pairs than the limit, over 1,024 threads, or a back end that this CPU lacks.
    pub fn step(&mut self) -> Result<Step<'_>, Error> {
        let Self { store, tracker, options } = self;
        in_default(|| tracker.step(store, *options)).map(Step)
    }

    /// Starts a search for the objects that each volume overlaps, as `[index of volume, id]`.
    ///
    /// ```
    /// # use lanecast::{BroadPhase, Pairs, Sphere};
    /// let mut world = BroadPhase::new();
    /// world.insert(7, Sphere::new([0.0; 3], 1.0))?;
    /// let blasts = [Sphere::new([9.0, 0.0, 0.0], 2.0), Sphere::new([3.0, 0.0, 0.0], 2.0)];
    /// let mut struck = Pairs::new();
    /// world.query(&blasts).collect(&mut struck)?;
    /// assert_eq!(struck.as_slice(), [[1, 7]]);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn query<'a>(&'a self, volumes: impl Into<Volumes<'a>>) -> PairQuery<'a> {
        let failure = self.store.index(self.options.query.threads).err();
        let against = Against::Objects { store: &self.store, mask: None };
        let mut query = PairQuery::new(volumes.into(), against, self.options);
        query.failure = failure;
        query
    }

    /// Starts to cull the objects, as [`cull`](crate::cull()) does. Once most of them have kept
    /// still for a step or a few frames, whole regions are accepted or rejected at once.
    pub fn cull<'a>(&'a self, frusta: &'a (impl AsRef<[Frustum]> + ?Sized)) -> Cull<'a> {
        self.store.prepare_to_cull(self.options.query.threads);
        let query = CullQuery::in_store(Prepared::wrap_slice(frusta.as_ref()), &self.store);
        Cull(query).with_options(self.options.query)
    }

    /// The ids in use, in order of insertion, except that the last takes a removed one's place.
    pub fn ids(&self) -> &[u32] {
        &self.store.ids
    }

    /// Whether an id is in use.
    pub fn contains(&self, id: u32) -> bool {
        self.store.find(id).is_some()
    }

    /// The number of objects.
    pub fn len(&self) -> usize {
        self.store.ids.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn shape(&self, id: u32) -> Option<lanecast_scalar::Rounded> {
        self.store.find(id).map(|slot| self.store.shape(slot))
    }

    fn checked<'a>(
        &self,
        ids: &[u32],
        Volumes(volumes): Volumes<'a>,
    ) -> Result<VolumeSlice<'a>, Error> {
        if ids.len() != volumes.count() {
            let message = format!("there are {} ids but {} volumes", ids.len(), volumes.count());
            return Err(error(ErrorKind::InvalidArgument, message));
        }
        // An error names the object by its id, not by its place in the slice.
        let by_id = |by_place| volumes.check_each(|index| ids[index] as usize).and(Err(by_place));
        volumes.check(self.options.isa()?, self.options.query.threads).or_else(by_id)?;
        Ok(volumes)
    }
}

impl fmt::Debug for BroadPhase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BroadPhase").field("len", &self.len()).finish_non_exhaustive()
    }
}

/// The result of [`BroadPhase::step`]. Each list is sorted, and each pair
/// is `[lower id, higher id]`.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a>(&'a Lists);

impl<'a> Step<'a> {
    /// The pairs that overlap now.
    pub fn pairs(&self) -> &'a [[u32; 2]] {
        &self.0.pairs
    }

    /// Those of them that did not at the step before.
    pub fn began(&self) -> &'a [[u32; 2]] {
        &self.0.began
    }

    /// The pairs of the step before that have parted, been filtered out, or lost an object.
    pub fn ended(&self) -> &'a [[u32; 2]] {
        &self.0.ended
    }
}
