pub(crate) mod search;

use crate::broad_phase::Store;
use crate::{Backend, Error, Volumes};
use lanecast_core::error;
use search::{Out, Workspace};
use std::fmt;

/// Starts a search for every pair of volumes that overlap or touch, as `[lower, higher]` indices.
///
/// ```
/// use lanecast::{Pairs, Sphere, overlapping_pairs};
///
/// let spheres = [0.0, 2.0, 9.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0));
/// let mut pairs = Pairs::new();
/// overlapping_pairs(&spheres).collect(&mut pairs)?;
/// assert_eq!(pairs.as_slice(), [[0, 1]]);
/// # Ok::<(), lanecast::Error>(())
/// ```
pub fn overlapping_pairs<'a>(volumes: impl Into<Volumes<'a>>) -> PairQuery<'a> {
    PairQuery::new(volumes.into(), Against::Itself, Options::default())
}

/// Starts a search for the pairs between two sets, as `[index in first, index in second]`.
///
/// ```
/// use lanecast::{Aabb, Sphere, overlapping_pairs_between};
///
/// let balls = [Sphere::new([1.8, 1.8, 0.0], 1.0), Sphere::new([2.0, 0.0, 0.0], 1.0)];
/// let walls = [Aabb::new([-1.0; 3], [1.0; 3])];
/// let mut found = Vec::new();
/// overlapping_pairs_between(&balls, &walls).for_each(|pair| found.push(pair))?;
/// assert_eq!(found, [[1, 0]]);
/// # Ok::<(), lanecast::Error>(())
/// ```
pub fn overlapping_pairs_between<'a>(
    first: impl Into<Volumes<'a>>,
    second: impl Into<Volumes<'a>>,
) -> PairQuery<'a> {
    PairQuery::new(first.into(), Against::Set(second.into()), Options::default())
}

/// What the first set is paired with.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Against<'a> {
    Itself,
    Set(Volumes<'a>),
    /// The objects whose groups meet a mask. Their indexes must be current.
    Objects(&'a Store, Option<u32>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Options {
    pub backend: Backend,
    pub threads: usize,
    pub limit: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { backend: Backend::Auto, threads: 0, limit: crate::DEFAULT_PAIR_LIMIT }
    }
}

/// A search for overlapping pairs. Chain the options, then call [`collect`](Self::collect) or
/// [`for_each`](Self::for_each).
///
/// Overlap is decided exactly, and touching counts. Each pair comes once. Their order depends on
/// the input, but not on the back end or the number of threads; [`Pairs::sort`] sorts them.
#[derive(Clone, Debug)]
#[must_use = "a search does nothing until it is collected or visited"]
pub struct PairQuery<'a> {
    first: Volumes<'a>,
    against: Against<'a>,
    options: Options,
}

impl<'a> PairQuery<'a> {
    pub(crate) fn new(first: Volumes<'a>, against: Against<'a>, options: Options) -> Self {
        Self { first, against, options }
    }

    /// Sets the back end. The search has no scalar form but [brute force](crate::scalar), so
    /// [`Backend::Scalar`] runs the portable one.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.options.backend = backend;
        self
    }

    /// Sets the number of threads. Zero, the default, means the current rayon pool.
    pub fn threads(mut self, threads: usize) -> Self {
        self.options.threads = threads;
        self
    }

    /// Sets the most pairs that [`collect`](Self::collect) stores. The default is 2²⁷, or 1 GiB.
    pub fn limit(mut self, pairs: usize) -> Self {
        self.options.limit = pairs;
        self
    }

    /// Replaces the contents of `pairs`.
    ///
    /// # Errors
    /// An invalid volume, more pairs than the limit, over 2³⁰ volumes, over 1,024 threads, or a back
    /// end that this CPU lacks. `pairs` is then empty.
    pub fn collect(self, pairs: &mut Pairs) -> Result<(), Error> {
        pairs.pairs.clear();
        self.run(&mut pairs.workspace, Out::List(&mut pairs.pairs))
            .inspect_err(|_| pairs.pairs.clear())
    }

    /// Calls `visit` with each pair, on this thread, in the order of [`collect`](Self::collect).
    /// Memory does not grow with the number of pairs, and no limit applies.
    ///
    /// # Errors
    /// Those of [`collect`](Self::collect) but the limit, before any pair is visited.
    pub fn for_each(self, mut visit: impl FnMut([u32; 2])) -> Result<(), Error> {
        self.run(
            &mut Workspace::default(),
            Out::Visit(&mut |pairs| pairs.iter().copied().for_each(&mut visit)),
        )
    }

    fn run(self, workspace: &mut Workspace, out: Out<'_>) -> Result<(), Error> {
        let Self { first, against, options } = self;
        let Workspace { bounds: [first_bounds, second_bounds], engine } = workspace;
        let (isa, threads) = (options.isa()?, options.threads);
        let in_set =
            |name: &'static str| move |e: Error| error(e.kind(), format!("{name} set, {e}"));
        match against {
            Against::Itself => {
                first.check(isa, threads)?;
                let sets = [first.bounds(threads, first_bounds)?];
                engine.search(options, &sets, out, |pairs| confirm(pairs, first, first))
            }
            Against::Set(second) => {
                first.check(isa, threads).map_err(in_set("first"))?;
                second.check(isa, threads).map_err(in_set("second"))?;
                let sets =
                    [first.bounds(threads, first_bounds)?, second.bounds(threads, second_bounds)?];
                engine.search(options, &sets, out, |pairs| confirm(pairs, first, second))
            }
            Against::Objects(store, mask) => {
                first.check(isa, threads)?;
                let queries = first.bounds(threads, first_bounds)?;
                engine.probe(options, store.indexes(), queries, out, |pairs| {
                    store.confirm_queries(pairs, first, mask)
                })
            }
        }
    }
}

/// Keeps the pairs that overlap, of those whose boxes do.
fn confirm(pairs: &mut Vec<[u32; 2]>, first: Volumes<'_>, second: Volumes<'_>) {
    if first.is_round() || second.is_round() {
        search::keep(pairs, |[a, b]| {
            (first.get(a as usize).overlaps(&second.get(b as usize)), [a, b])
        });
    }
}

/// The result of a [`PairQuery`], and its working memory. Keep it from one frame to the next.
#[derive(Default)]
pub struct Pairs {
    pairs: Vec<[u32; 2]>,
    workspace: Workspace,
}

impl Pairs {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// The pairs.
    pub fn as_slice(&self) -> &[[u32; 2]] {
        &self.pairs
    }

    /// The pairs, without the working memory.
    pub fn into_vec(self) -> Vec<[u32; 2]> {
        self.pairs
    }

    /// The number of pairs.
    pub fn len(&self) -> usize {
        self.pairs.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    /// Sorts the pairs by their first number, then by their second.
    pub fn sort(&mut self) {
        self.workspace.engine.sort(&mut self.pairs);
    }
}

impl<'a> IntoIterator for &'a Pairs {
    type Item = &'a [u32; 2];
    type IntoIter = std::slice::Iter<'a, [u32; 2]>;

    fn into_iter(self) -> Self::IntoIter {
        self.pairs.iter()
    }
}

impl Clone for Pairs {
    fn clone(&self) -> Self {
        Self { pairs: self.pairs.clone(), ..Self::default() }
    }
}

impl fmt::Debug for Pairs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pairs").field(&self.pairs).finish()
    }
}
