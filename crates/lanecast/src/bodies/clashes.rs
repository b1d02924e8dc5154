use super::clash_candidates::Candidates;
use super::listing::{Listing, listing_options};
use super::query::{check_margin, refuse};
use crate::{ClashKind, Error, Scene};
use lanecast_core::memory;
use lanecast_dispatch::float_mode::in_default;
use lanecast_proximity::bodies::{self, ClashPair, Clashes};
use lanecast_proximity::poses::PairProver;

/// So many pairs go through the lanes together.
const SIFTED: usize = 1 << 10;
/// Progress is reported in so many steps.
const STEPS: usize = 1 << 16;

/// Two objects of a scene that touch, lie within the margin of each other, or are nested.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clash(pub(crate) bodies::Clash);

impl Clash {
    /// Their ids, the lower first.
    pub fn objects(&self) -> [u32; 2] {
        self.0.objects
    }

    /// How they stand to each other.
    pub fn kind(&self) -> ClashKind {
        self.0.kind
    }

    /// How far one reaches into the other, or minus the distance if they are apart.
    ///
    /// For convex pieces, that is the shortest move that frees them. For others it is an estimate, which
    /// is exact where flat faces overlap a little. A depth that may be rounding is zero.
    pub fn depth(&self) -> f32 {
        self.0.depth
    }

    /// The primitive of each that its point is on. For nested pieces, it is the first of each.
    pub fn primitives(&self) -> [u32; 2] {
        self.0.primitives
    }

    /// How far apart they are. It is zero if they touch or are nested, or if the gap may be rounding.
    pub fn distance(&self) -> f32 {
        self.0.distance
    }

    /// The point of each that is nearest to the other. At a distance of zero, both are one point: where
    /// they touch, or on the piece that is inside.
    pub fn points(&self) -> [[f32; 3]; 2] {
        self.0.points
    }

    /// Whether they do not touch, and a piece of one lies wholly inside a closed mesh of the other.
    pub fn is_nested(&self) -> bool {
        self.0.is_nested
    }
}

/// A search for clashes. Chain the options, then call [`collect`](Self::collect).
#[derive(Clone, Copy, Debug)]
#[must_use = "a search does nothing until it is collected"]
pub struct ClashQuery<'a> {
    scene: &'a Scene,
    margin: f32,
    tolerance: f32,
    between: Option<[&'a [u32]; 2]>,
    listing: Listing<'a>,
}

impl Scene {
    /// Starts a search for the pairs of its objects that touch or are nested. Two objects of planes are
    /// never a pair. A [filtered](Self::filtered) scene pairs only the objects that it sees.
    ///
    /// ```
    /// use lanecast::{Geometry, Scene};
    ///
    /// let mut builder = Scene::builder();
    /// for x in [0.0, 2.5, 9.0] {
    ///     builder.add(&Geometry::spheres(&[[x, 0.0, 0.0, 1.0]])?);
    /// }
    /// let mut clashes = Vec::new();
    /// builder.build()?.clashes().margin(1.0).collect(&mut clashes)?;
    /// assert_eq!((clashes.len(), clashes[0].objects(), clashes[0].distance()), (1, [0, 1], 0.5));
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn clashes(&self) -> ClashQuery<'_> {
        ClashQuery {
            scene: self,
            margin: 0.0,
            tolerance: 0.0,
            between: None,
            listing: Listing::new(self.options()),
        }
    }
}

impl<'a> ClashQuery<'a> {
    /// Also lists the objects that are at most this far apart.
    pub fn margin(self, margin: f32) -> Self {
        Self { margin, ..self }
    }

    /// Sets how deep an overlap may be and still be a touch, and how far apart two duplicates' surfaces may be.
    pub fn tolerance(self, tolerance: f32) -> Self {
        Self { tolerance, ..self }
    }

    /// Lists only the pairs that have an object in each of two lists of ids. Those may share objects.
    pub fn between(self, first: &'a [u32], second: &'a [u32]) -> Self {
        Self { between: Some([first, second]), ..self }
    }

    listing_options!('a);
    crate::setters::options_setter!('a, listing.options);

    /// Replaces the contents of `clashes`, sorted by their objects.
    ///
    /// # Errors
    /// A margin or a tolerance that is negative or not finite, an id that no object has, more clashes than
    /// the limit, more than 1,024 threads, a back end that this CPU lacks, or too little memory. `clashes`
    /// is then empty.
    pub fn collect(self, clashes: &mut Vec<Clash>) -> Result<(), Error> {
        self.search(clashes, Clash::objects, |pair, is_within| {
            let witness = pair.witness(self.margin, is_within)?;
            witness.map(|witness| pair.judge(witness, self.tolerance).map(Clash)).transpose()
        })
    }

    /// The same for just their objects, which is several times as quick.
    ///
    /// # Errors
    /// As for [`collect`](Self::collect).
    pub fn pairs(self, pairs: &mut Vec<[u32; 2]>) -> Result<(), Error> {
        self.search(
            pairs,
            |&pair| pair,
            |pair, is_within| Ok((is_within || pair.clashes(self.margin)?).then(|| pair.objects())),
        )
    }

    /// `test` is told whether a pair is known to be within the margin.
    fn search<T: Clone + Send>(
        &self,
        results: &mut Vec<T>,
        objects_of: fn(&T) -> [u32; 2],
        test: impl Fn(&ClashPair<'_>, bool) -> Result<Option<T>, Error> + Sync,
    ) -> Result<(), Error> {
        let Self { scene, margin, listing, .. } = *self;
        results.clear();
        check_margin(margin).and(check_tolerance(self.tolerance))?;
        listing.options.check()?;
        let clashes = Clashes::new(&scene.tree, listing.options.get(0))?;
        let candidates =
            Candidates::new((scene, &clashes.objects), self.between, margin, listing.options)?;
        let outcome = candidates.for_each_batch(|pairs, shares| {
            let prover =
                in_default(|| PairProver::new(&clashes.objects, listing.options.isa(), pairs))?;
            let mut open = Vec::new();
            let sifting = Listing { limit: usize::MAX, ..Listing::new(listing.options) };
            sifting.run_in_pieces((pairs.len(), "pairs"), SIFTED, &mut open, |range, open| {
                prover.sift(&pairs[range], margin, open)
            })?;
            let progress = &|done: usize, count: usize| {
                let share =
                    shares.end - (shares.end - shares.start) * (count - done) as f64 / count as f64;
                (listing.progress)((share * STEPS as f64) as usize, STEPS);
            };
            Listing { progress, ..listing }.run((open.len(), "clashes"), results, |range, found| {
                for &(indices, is_within) in &open[range] {
                    let Some(pair) = clashes.pair(indices)? else { continue };
                    test(&pair, is_within)?.map_or(Ok(()), |clash| memory::push(found, clash))?;
                }
                Ok(())
            })
        });
        if self.between.is_some() {
            results.sort_unstable_by_key(objects_of);
        }
        outcome.inspect_err(|_| results.clear())
    }
}

pub(crate) fn check_tolerance(tolerance: f32) -> Result<(), Error> {
    match (0.0..f32::INFINITY).contains(&tolerance) {
        true => Ok(()),
        false => {
            refuse(format!("the tolerance is {tolerance}; it must be finite, and zero or more"))
        }
    }
}
