use crate::broad_phase::Store;
use crate::volumes::{VOLUMES_PER_PART, with_shapes};
use crate::{Backend, Containment, Error, Frustum, Volumes};
use lanecast_accel::broad::cull::{self, Marks, Walk};
use lanecast_simd::{Isa, LANES, Portable, lanes_in};

/// Starts to cull volumes against one [`Frustum`], or against several in one pass.
///
/// ```
/// use lanecast::{Frustum, Pose, Sphere, Visible, cull};
///
/// let pose = Pose::look_at([0.0; 3], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0])?;
/// let cascades = [
///     Frustum::perspective(pose, 60.0, 1.5, 0.1, 10.0)?,
///     Frustum::perspective(pose, 60.0, 1.5, 10.0, 100.0)?,
/// ];
/// let spheres = [-5.0, 5.0, 10.0].map(|z| Sphere::new([0.0, 0.0, z], 1.0));
/// let mut visible = Visible::new();
/// cull(&cascades, &spheres).visible(&mut visible)?;
/// assert_eq!((visible.get(0), visible.get(1)), (&[1, 2][..], &[2][..]));
/// # Ok::<(), lanecast::Error>(())
/// ```
pub fn cull<'a>(
    frusta: &'a (impl AsRef<[Frustum]> + ?Sized),
    volumes: impl Into<Volumes<'a>>,
) -> Cull<'a> {
    Cull {
        frusta: frusta.as_ref(),
        volumes: volumes.into(),
        store: None,
        backend: Backend::Auto,
        threads: 0,
    }
}

/// Frustum culling. Chain the options, then call [`visible`](Self::visible) or
/// [`classify`](Self::classify).
#[derive(Clone, Debug)]
#[must_use = "culling does nothing until a result is asked for"]
pub struct Cull<'a> {
    pub(crate) frusta: &'a [Frustum],
    pub(crate) volumes: Volumes<'a>,
    /// The broad phase whose boxes `volumes` are. Its indexes, if it has any, must be current.
    pub(crate) store: Option<&'a Store>,
    pub(crate) backend: Backend,
    pub(crate) threads: usize,
}

impl Cull<'_> {
    /// Sets the back end.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Sets the number of threads. Zero, the default, means the current rayon pool.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Lists the volumes that are not outside, and replaces the contents of `visible`.
    ///
    /// # Errors
    /// An invalid volume, over 2³⁰ volumes, over 1,024 threads, or a back end that this CPU lacks.
    /// The result is then left as it was.
    pub fn visible(self, visible: &mut Visible) -> Result<(), Error> {
        self.mark::<false>(&mut visible.marks)?;
        visible.lists.resize_with(self.frusta.len(), Vec::new);
        let parts = visible.lists.iter_mut().zip(&visible.marks.rows);
        lanecast_dispatch::run(
            self.finishing_threads(),
            parts,
            || (),
            |(), (list, marks)| {
                let isa =
                    Isa::select(self.backend).ok().flatten().unwrap_or(Isa::Portable(Portable));
                cull::list_visible(isa, marks, list);
                if let Some(store) = self.store.filter(|store| store.is_renumbered) {
                    list.iter_mut().for_each(|slot| *slot = store.ids[*slot as usize]);
                }
                0
            },
        )?;
        Ok(())
    }

    /// Finds where each volume lies, and replaces the contents of `classes`.
    ///
    /// # Errors
    /// As for [`visible`](Self::visible).
    pub fn classify(self, classes: &mut Classes) -> Result<(), Error> {
        self.mark::<true>(&mut classes.marks)?;
        classes.lists.resize_with(self.frusta.len(), Vec::new);
        let parts = classes.lists.iter_mut().zip(&classes.marks.rows);
        lanecast_dispatch::run(
            self.finishing_threads(),
            parts,
            || (),
            |(), (list, marks)| {
                list.clear();
                list.resize(self.volumes.count(), Containment::Outside);
                for (list, &[visible, inside]) in list.chunks_mut(LANES).zip(marks) {
                    for lane in lanes_in(visible.into()) {
                        list[lane] = [Containment::Intersecting, Containment::Inside]
                            [usize::from(inside >> lane & 1)];
                    }
                }
                0
            },
        )?;
        Ok(())
    }

    fn finishing_threads(&self) -> usize {
        if self.volumes.count() <= 4 * VOLUMES_PER_PART { 1 } else { self.threads }
    }

    fn mark<const INSIDE: bool>(&self, marks: &mut MarkRows) -> Result<(), Error> {
        self.volumes.check_count()?;
        let (isa, count) = (Isa::select(self.backend)?, self.volumes.count());
        let MarkRows { rows, waves } = marks;
        rows.resize_with(self.frusta.len(), Vec::new);
        rows.iter_mut().for_each(|row| row.resize(count.div_ceil(LANES), [0; 2]));
        let actual = self.store.and_then(Store::rounded);

        if let (Some(isa), Some(store)) = (isa, self.store.filter(|store| store.is_indexed())) {
            waves.resize_with(self.frusta.len(), Default::default);
            let parts = self.frusta.iter().zip(rows).zip(waves);
            lanecast_dispatch::run(
                self.threads,
                parts,
                || (),
                |(), ((Frustum(view), marks), waves)| {
                    marks.fill([0; 2]);
                    let mut walk = Walk { view, bounds: &store.bounds, actual, marks };
                    store.indexes().into_iter().for_each(|index| walk.run(isa, index, waves));
                    0
                },
            )?;
            return Ok(());
        }

        // Each frustum takes a part in turn while that is in the cache, so memory is read once.
        const PART: usize = VOLUMES_PER_PART;
        let shared = std::sync::Mutex::new(rows);
        let flawed = lanecast_dispatch::run(
            self.threads,
            (0..count).step_by(PART),
            || [[0; 2]; PART / LANES],
            |marks, start| {
                let range = start..count.min(start + PART);
                let (marks, actual) = (
                    &mut marks[..range.len().div_ceil(LANES)],
                    actual.map(|all| &all[range.clone()]),
                );
                let mut flawed = 0;
                for (row, Frustum(view)) in self.frusta.iter().enumerate() {
                    let valid = with_shapes!(self.volumes, |all| cull::flat::<_, INSIDE>(
                        isa,
                        view,
                        (&all[range.clone()], actual),
                        marks
                    ));
                    flawed += usize::from(!valid);
                    let mut rows = shared.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
                    rows[row][start / LANES..][..marks.len()].copy_from_slice(marks);
                }
                flawed
            },
        )?;
        if flawed > 0 || self.frusta.is_empty() { self.volumes.check_each() } else { Ok(()) }
    }
}

/// The working memory of culling.
#[derive(Clone, Debug, Default)]
struct MarkRows {
    /// One for each frustum.
    rows: Vec<Vec<Marks>>,
    waves: Vec<[Vec<u32>; 2]>,
}

/// The visible volumes of each frustum. Keep it from one frame to the next.
#[derive(Clone, Debug, Default)]
pub struct Visible {
    lists: Vec<Vec<u32>>,
    marks: MarkRows,
}

impl Visible {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// The sorted indices that one frustum sees; empty if there is no such frustum. From a
    /// [`BroadPhase`](crate::BroadPhase), they are ids, in the order of its `ids`.
    pub fn get(&self, frustum: usize) -> &[u32] {
        self.lists.get(frustum).map_or(&[], Vec::as_slice)
    }
}

/// Where each volume lies for each frustum. Keep it from one frame to the next.
#[derive(Clone, Debug, Default)]
pub struct Classes {
    lists: Vec<Vec<Containment>>,
    marks: MarkRows,
}

impl Classes {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// The classes for one frustum, in the order of the volumes or of
    /// [`BroadPhase::ids`](crate::BroadPhase::ids); empty if there is no such frustum.
    pub fn get(&self, frustum: usize) -> &[Containment] {
        self.lists.get(frustum).map_or(&[], Vec::as_slice)
    }
}
