use super::listing::{Listing, listing_options};
use super::query::check_margin;
use crate::{Aabb, DEFAULT_PAIR_LIMIT, Error, Pairs, Scene, overlapping_pairs};
use lanecast_bvh::options::WalkOptions;
use lanecast_core::{Vec3, memory};
use lanecast_dispatch::float_mode::in_default;
use lanecast_proximity::bodies::{self, Clashes};
use lanecast_scalar::exact::power_of_two;

/// Two objects of a scene that touch, lie within the margin of each other, or are nested.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clash(pub(crate) bodies::Clash);

impl Clash {
    /// Their ids, the lower first.
    pub fn objects(&self) -> [u32; 2] {
        self.0.objects
    }

    /// How far apart they are. It is zero if they touch or are nested.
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
        ClashQuery { scene: self, margin: 0.0, listing: Listing::new(self.options()) }
    }
}

impl<'a> ClashQuery<'a> {
    /// Also lists the objects that are at most this far apart.
    pub fn margin(self, margin: f32) -> Self {
        Self { margin, ..self }
    }

    listing_options!('a);
    crate::setters::options_setter!('a, listing.options);

    /// Replaces the contents of `clashes`, sorted by their objects.
    ///
    /// # Errors
    /// A margin that is negative or not finite, more clashes than the limit, more than 1,024 threads, a
    /// back end that this CPU lacks, or too little memory. `clashes` is then empty.
    pub fn collect(self, clashes: &mut Vec<Clash>) -> Result<(), Error> {
        let Self { scene, margin, listing } = self;
        clashes.clear();
        check_margin(margin)?;
        listing.options.check()?;
        let options =
            WalkOptions { isa: listing.options.isa(), filter: listing.options.filters.common };
        let mut ids = Vec::new();
        for (id, object) in scene.tree.objects() {
            if options.filter.sees(object) && object.primitives().count() > 0 {
                memory::push(&mut ids, id)?;
            }
        }
        let (objects, pairs) = (Clashes::new(&scene.tree, &ids, options)?, self.candidates(&ids)?);
        listing.run((pairs.len(), "clashes"), clashes, |range, found| {
            pairs.as_slice()[range].iter().try_for_each(|&pair| {
                objects.test(pair, margin)?.map_or(Ok(()), |own| memory::push(found, Clash(own)))
            })
        })
    }

    /// The indices of the objects whose boxes are within the margin.
    fn candidates(&self, ids: &[u32]) -> Result<Pairs, Error> {
        let Listing { options, limit, .. } = self.listing;
        let mut pairs = Pairs::new();
        let widened = |&id: &u32| match self.scene.object_bounds(id) {
            Some(bounds) => widened(bounds, self.margin),
            None => Aabb::new([f32::MIN; 3], [f32::MAX; 3]),
        };
        let boxes = in_default(|| memory::collect(ids.iter().map(widened)))?;
        let search = overlapping_pairs(&boxes).with_options(options.unfiltered());
        search.limit(limit.max(DEFAULT_PAIR_LIMIT)).collect(&mut pairs)?;
        pairs.sort();
        Ok(pairs)
    }
}

/// By half a margin, and by what covers the tolerances of the narrow phase.
fn widened(Aabb { min, max }: Aabb, margin: f32) -> Aabb {
    let (min, max, margin) = (Vec3::from(min), Vec3::from(max), f64::from(margin));
    let room = ((max - min).norm1() + margin) * power_of_two(-16) + min.norm1() * power_of_two(-30);
    let reach = min.map(|_| 0.5 * margin + room);
    let min = (min - reach).rounded().map(|x| x.next_down().max(f32::MIN));
    Aabb::new(min, (max + reach).rounded().map(|x| x.next_up().min(f32::MAX)))
}
