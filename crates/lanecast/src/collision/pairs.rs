use super::volumes::Volumes;
use crate::setters::{options_setter, run_setters};
use lanecast_broad::{Against, Options, Out, Workspace};
use lanecast_core::{Error, ErrorKind, error};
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
    PairQuery::new(first.into(), Against::Set(second.into().0), Options::default())
}

/// A search for overlapping pairs. Chain the options, then call [`collect`](Self::collect) or
/// [`for_each`](Self::for_each).
///
/// Overlap is decided exactly, and touching counts. Each pair comes once. Their order depends on
/// the input, but not on the back end or the number of threads; [`Pairs::sort`] sorts them.
///
/// The search has no scalar form but [brute force](crate::scalar), so
/// [`Backend::Scalar`](crate::Backend::Scalar) runs the portable one.
#[derive(Clone, Debug)]
#[must_use = "a search does nothing until it is collected or visited"]
pub struct PairQuery<'a> {
    first: Volumes<'a>,
    against: Against<'a>,
    options: Options,
    /// An option that does not suit it, or why a broad phase could not bring its index up to date.
    pub(super) failure: Option<Error>,
}

impl<'a> PairQuery<'a> {
    pub(crate) fn new(first: Volumes<'a>, against: Against<'a>, options: Options) -> Self {
        Self { first, against, options, failure: None }
    }

    run_setters!(options.query);
    options_setter!('static, options.query);

    /// Sets the most pairs that [`collect`](Self::collect) stores. The default is 2²⁷, or 1 GiB.
    pub fn limit(mut self, pairs: usize) -> Self {
        self.options.limit = pairs;
        self
    }

    /// In a [`BroadPhase::query`](crate::BroadPhase::query), finds only the objects whose
    /// [group](crate::BroadPhase::set_filter) shares a bit with this mask. In any other search it is
    /// an error.
    pub fn mask(mut self, mask: u32) -> Self {
        if let Against::Objects { store, .. } = self.against {
            self.against = Against::Objects { store, mask: Some(mask) };
        } else {
            let message = "`mask` is not an option of this query";
            self.failure = Some(error(ErrorKind::InvalidArgument, message));
        }
        self
    }

    /// Replaces the contents of `pairs`.
    ///
    /// # Errors
    /// An invalid volume, more pairs than the limit, over 2³⁰ volumes, over 1,024 threads, a back
    /// end that this CPU lacks, or too little memory. `pairs` is then empty.
    pub fn collect(self, pairs: &mut Pairs) -> Result<(), Error> {
        pairs.pairs.clear();
        self.failure.map_or(Ok(()), Err)?;
        pairs
            .workspace
            .find(self.first.0, self.against, self.options, Out::List(&mut pairs.pairs))
            .inspect_err(|_| pairs.pairs.clear())
    }

    /// Calls `visit` with each pair, on this thread, in the order of [`collect`](Self::collect).
    /// Memory does not grow with the number of pairs, and no limit applies.
    ///
    /// # Errors
    /// Those of [`collect`](Self::collect) but the limit. Only a lack of memory can come after a
    /// pair has been visited.
    pub fn for_each(self, mut visit: impl FnMut([u32; 2])) -> Result<(), Error> {
        self.failure.map_or(Ok(()), Err)?;
        Workspace::default().find(
            self.first.0,
            self.against,
            self.options,
            Out::Visit(&mut |pairs| pairs.iter().copied().for_each(&mut visit)),
        )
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
        let result = self.workspace.sort(&mut self.pairs);
        if result.is_err_and(|error| error.kind() == ErrorKind::OutOfMemory) {
            // This is slower, but needs no second list.
            self.pairs.sort_unstable();
        }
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
