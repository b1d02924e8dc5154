//! GJK in rounds, with another pair of convex shapes in each lane.
//!
//! A pair is free if a plane parts its outer shapes. It is a hit if its inner shapes come within its reach,
//! and neither can lie wholly inside the other's surface.

use super::convex::{self, Convex};
use super::cube_map::{CubeMap, Support};
use super::proxy::Proxy;
use super::queue::{CAPACITY, Queue};
use lanecast_core::{Error, Vec3, memory};
use lanecast_simd::{
    Fields, Floats, Lanes, MAX_WIDTH, Mask, OCTET, Simd, Vec3Floats, first_lanes, set_bits,
};

/// Pairs that last longer are in doubt.
const MOST_ROUNDS: usize = 16;
/// A round must lower the square of the distance to this share.
const PROGRESS: f32 = 0.999;
/// Keeps underflow from proving anything.
const FLOOR: f32 = 1e-30;
/// The square of the error of a triple product of a tetrahedron, over the sixth power of its largest corner.
const VOLUME_ERROR: f32 = 1.0 / (1u64 << 38) as f32;

// The numbers of a pair. Those up to `FIXED` go through the rounds.
const AXES: [usize; 2] = [0, 9];
/// From the first's origin to the second's.
const OFFSET: usize = 18;
const HIT_REACH: usize = 21;
const FREE_REACH: usize = 22;
const SLACK: usize = 23;
const FIXED: usize = 24;
const ANCHORS: [usize; 2] = [24, 27];
const RADII: [usize; 2] = [30, 31];
const NUMBERS: usize = 32;
// The other fields of a search: the second's points less the first's, newest first, and the pair's index.
const SIMPLEX: usize = FIXED;
const INDEX: usize = FIXED + 12;
const FIELDS: usize = INDEX + 1;

/// One test of one configuration of a block.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Check {
    pub configuration: u32,
    /// A part, which is tested against the scene, or the number of parts and then a pair.
    pub test: u32,
    /// It is a hit within this distance.
    pub margin: f32,
    /// It is free past this one, which is no less.
    pub reach: f32,
}

/// What the second shape of a pair belongs to.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    Body,
    Object(u32),
    /// By its id in the shared tree.
    Primitive(u32),
}

/// Why a check was not proved free.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Outcome {
    /// It seems to be past its margin, and within its reach.
    Near,
    Doubt,
}

/// Takes the results that are not "free".
pub(super) trait Results {
    fn is_hit(&self, configuration: u32) -> bool;
    fn hit(&mut self, check: &Check, owner: Owner);
    fn leave_open(&mut self, check: &Check, outcome: Outcome) -> Result<(), Error>;
}

struct Pair<'a> {
    numbers: [f32; NUMBERS],
    proxies: [&'a Proxy; 2],
    /// Those that it is searched by.
    maps: [&'a CubeMap; 2],
    check: Check,
    owner: Owner,
}

/// The memory of the rounds, which a thread keeps.
#[derive(Default)]
pub(super) struct Rounds {
    searches: Queue<FIELDS>,
    starting: Vec<u32>,
    overlapping: Vec<u32>,
}

/// Pairs that wait to be searched.
pub(super) struct Pairs<'a, 'r> {
    all: Vec<Pair<'a>>,
    rounds: &'r mut Rounds,
}

impl<'a, 'r> Pairs<'a, 'r> {
    pub fn new(rounds: &'r mut Rounds) -> Result<Self, Error> {
        rounds.searches.prepare()?;
        for list in [&mut rounds.starting, &mut rounds.overlapping] {
            list.clear();
            memory::reserve(list, CAPACITY)?;
        }
        Ok(Self { all: memory::with_capacity(CAPACITY)?, rounds })
    }

    /// How many more it takes before it must be run.
    #[inline(always)]
    pub fn room(&self) -> usize {
        CAPACITY - self.all.len()
    }

    #[inline(always)]
    pub fn add(&mut self, check: Check, a: &Convex<'a>, b: &Convex<'a>, owner: Owner) {
        let maps = [&a.proxy.outer, &b.proxy.outer];
        self.all.push(Pair {
            numbers: [0.0; NUMBERS],
            proxies: [a.proxy, b.proxy],
            maps,
            check,
            owner,
        });
        // They are written in place, as a copy would wait for each store.
        let Some(Pair { numbers, .. }) = self.all.last_mut() else { return };
        for (side, shape) in [a, b].into_iter().enumerate() {
            for field in 0..9 {
                numbers[AXES[side] + field] = shape.columns[field / 3][field % 3];
            }
            numbers[ANCHORS[side]..][..3].copy_from_slice(&shape.proxy.anchor);
            numbers[RADII[side]] = shape.radius;
        }
        for axis in 0..3 {
            numbers[OFFSET + axis] = b.columns[3][axis] - a.columns[3][axis];
        }
        numbers[HIT_REACH] = a.radius + b.radius + check.margin;
        numbers[FREE_REACH] = a.radius + b.radius + check.reach;
        numbers[SLACK] = a.slack + b.slack + convex::SLACK * check.reach;
    }

    /// Searches them all, and drops them.
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, s: S, results: &mut impl Results) -> Result<(), Error> {
        self.rounds.starting.extend(0..self.all.len() as u32);
        while !self.rounds.starting.is_empty() {
            let starting = std::mem::take(&mut self.rounds.starting);
            for indices in starting.chunks(S::WIDTH) {
                self.start(s, indices);
            }
            self.rounds.starting = starting;
            self.rounds.starting.clear();
            for round in 1..=MOST_ROUNDS {
                let count = self.rounds.searches.restart();
                for first in (0..count).step_by(S::WIDTH) {
                    let lanes = first_lanes(S::WIDTH.min(count - first));
                    self.step(s, first, lanes, round == MOST_ROUNDS, results)?;
                }
                let waiting = self.rounds.overlapping.len();
                if waiting >= S::WIDTH || (waiting > 0 && (count == 0 || round == MOST_ROUNDS)) {
                    for indices in self.rounds.overlapping.chunks(S::WIDTH) {
                        self.confirm(s, indices, results)?;
                    }
                    self.rounds.overlapping.clear();
                }
                if count == 0 {
                    break;
                }
            }
        }
        self.all.clear();
        Ok(())
    }

    /// Some pairs in lanes. The spare lanes repeat the last.
    #[inline(always)]
    fn gather<S: Simd>(&self, s: S, indices: &[u32]) -> ([&Pair<'a>; MAX_WIDTH], [S::F; NUMBERS]) {
        let mut pairs = [&self.all[0]; MAX_WIDTH];
        for (lane, pair) in pairs[..S::WIDTH].iter_mut().enumerate() {
            *pair = &self.all[indices[lane.min(indices.len() - 1)] as usize];
        }
        let mut numbers = [s.splat(0.0); NUMBERS];
        for (part, rows) in numbers.as_chunks_mut::<OCTET>().0.iter_mut().enumerate() {
            for (lane, row) in rows.iter_mut().enumerate() {
                *row = s.join(
                    #[inline(always)]
                    |octet| {
                        s.eight().load_from(&pairs[octet * OCTET + lane].numbers[part * OCTET..])
                    },
                );
            }
            *rows = S::F::transpose(*rows);
        }
        (pairs, numbers)
    }

    /// The first round needs no simplex, and the line between the anchors parts about half of the pairs.
    #[inline(always)]
    fn start<S: Simd>(&mut self, s: S, indices: &[u32]) {
        let (pairs, numbers) = self.gather(s, indices);
        let way = between_anchors(s, &numbers);
        let (point, gap) = extend(s, &pairs, &numbers, way);
        let is_free = (numbers[FREE_REACH] + numbers[SLACK]).lt(gap / length(s, way));
        let mut search = [gap; FIELDS];
        search[..FIXED].copy_from_slice(&numbers[..FIXED]);
        set_simplex(&mut search, [point, way, way, way]);
        let mut padded = [0; MAX_WIDTH];
        padded.iter_mut().zip(indices).for_each(|(lane, &index)| *lane = index);
        search[INDEX] = s.load_from(bytemuck::cast_slice(&padded));
        self.rounds.searches.push(s, &search, first_lanes(indices.len()) & !is_free.bits());
    }

    /// A step with no branches: it tries all three faces at the newest point, and keeps the nearest.
    #[inline(always)]
    fn step<S: Simd>(
        &mut self,
        s: S,
        first: usize,
        mut lanes: u32,
        is_last: bool,
        results: &mut impl Results,
    ) -> Result<(), Error> {
        let mut search = self.rounds.searches.load(s, first);
        let indices = search[INDEX].to_array();
        let index = |lane: usize| (indices[lane].to_bits() as usize).min(self.all.len() - 1);
        let mut pairs = [&self.all[0]; MAX_WIDTH];
        for (lane, pair) in pairs[..S::WIDTH].iter_mut().enumerate() {
            *pair = &self.all[index(lane)];
            lanes &= !(u32::from(results.is_hit(pair.check.configuration)) << lane);
        }
        let (hit_reach, free_reach, slack) = (search[HIT_REACH], search[FREE_REACH], search[SLACK]);
        let Reduced { way, face: [a, b, c], encloses } = reduce(s, &search);
        let (point, gap) = extend(s, &pairs, &search, way);
        let distance = length(s, way);
        let gap = gap / distance;
        let overlaps = (encloses | (distance + slack).lt(hit_reach)).bits() & lanes;
        lanes &= !overlaps & !(free_reach + slack).lt(gap).bits();
        let is_apart = (hit_reach + slack).lt(gap);
        // One that stalls is nearer to touching than the maps can tell.
        let advances = point.fast_dot(way).lt(way.fast_dot(way) * s.splat(PROGRESS));
        let going_on = advances.and_not(is_apart & distance.lt(free_reach)).bits()
            & if is_last { 0 } else { lanes };
        set_simplex(&mut search, [point, a, b, c]);
        self.rounds.searches.push(s, &search, going_on);
        for lane in set_bits::<MAX_WIDTH>(lanes & !going_on) {
            let outcome =
                if is_apart.bits() >> lane & 1 != 0 { Outcome::Near } else { Outcome::Doubt };
            results.leave_open(&pairs[lane].check, outcome)?;
        }
        for lane in set_bits::<MAX_WIDTH>(overlaps) {
            let index = indices[lane].to_bits();
            let pair = &mut self.all[index as usize];
            match (pair.proxies[0].inner(), pair.proxies[1].inner()) {
                (Some(a), Some(b))
                    if std::ptr::eq(a, pair.maps[0]) && std::ptr::eq(b, pair.maps[1]) =>
                {
                    self.rounds.overlapping.push(index);
                }
                (Some(a), Some(b)) => {
                    pair.maps = [a, b];
                    self.rounds.starting.push(index);
                }
                _ => results.leave_open(&pair.check, Outcome::Doubt)?,
            }
        }
        Ok(())
    }

    /// Shapes that overlap touch a surface if they also reach outside its hull.
    #[inline(always)]
    fn confirm<S: Simd>(
        &self,
        s: S,
        indices: &[u32],
        results: &mut impl Results,
    ) -> Result<(), Error> {
        let (pairs, numbers) = self.gather(s, indices);
        let forward = between_anchors(s, &numbers);
        let distance = length(s, forward);
        let mut reaches_out = [0; 2];
        for (holder, bits) in reaches_out.iter_mut().enumerate() {
            let way = if holder == 0 { forward } else { -forward };
            let inside = support(s, &pairs, &numbers, holder, way);
            let other = support(s, &pairs, &numbers, 1 - holder, way);
            let lead = ((other.point - inside.point).fast_dot(way) - inside.excess) / distance;
            *bits = numbers[SLACK].lt(lead + numbers[RADII[1 - holder]]).bits();
        }
        for (lane, pair) in pairs[..indices.len()].iter().enumerate() {
            match (0..2)
                .all(|side| pair.proxies[side].is_solid || reaches_out[side] >> lane & 1 != 0)
            {
                true => results.hit(&pair.check, pair.owner),
                false => results.leave_open(&pair.check, Outcome::Doubt)?,
            }
        }
        Ok(())
    }
}

/// From the first's anchor to the second's.
#[inline(always)]
fn between_anchors<S: Simd>(s: S, numbers: &[S::F; NUMBERS]) -> Vec3<S::F> {
    image(s, numbers, 1, numbers.vector(s, ANCHORS[1]))
        - image(s, numbers, 0, numbers.vector(s, ANCHORS[0]))
}

/// A point of one side, from the first's origin.
#[inline(always)]
fn image<S: Simd>(s: S, pair: &impl Fields<S>, side: usize, point: Vec3<S::F>) -> Vec3<S::F> {
    let mut sum = if side == 0 { s.splat3([0.0; 3]) } else { pair.vector(s, OFFSET) };
    for (axis, share) in point.to_array().into_iter().enumerate() {
        sum = along(sum, pair.vector(s, AXES[side] + 3 * axis), share);
    }
    sum
}

#[inline(always)]
fn support<S: Simd>(
    s: S,
    pairs: &[&Pair<'_>; MAX_WIDTH],
    pair: &impl Fields<S>,
    side: usize,
    way: Vec3<S::F>,
) -> Support<S::F> {
    let first = AXES[side];
    let local = Vec3::new(
        pair.vector(s, first).fast_dot(way),
        pair.vector(s, first + 3).fast_dot(way),
        pair.vector(s, first + 6).fast_dot(way),
    );
    let Support { point, excess } = CubeMap::support(s, |lane| pairs[lane].maps[side], local);
    Support { point: image(s, pair, side, point), excess }
}

/// The next point of a simplex, and the least gap along a way from the first to the second, times its length.
#[inline(always)]
fn extend<S: Simd>(
    s: S,
    pairs: &[&Pair<'_>; MAX_WIDTH],
    pair: &impl Fields<S>,
    way: Vec3<S::F>,
) -> (Vec3<S::F>, S::F) {
    let a = support(s, pairs, pair, 0, way);
    let b = support(s, pairs, pair, 1, -way);
    let point = b.point - a.point;
    // An overflow proves nothing.
    let gap = point.fast_dot(way) - a.excess - b.excess;
    (point, gap.nan_where(!gap.lt(s.splat(f32::INFINITY))))
}

/// What is kept of a simplex.
struct Reduced<S: Simd> {
    /// Its point that is nearest to zero, and the face that has that.
    way: Vec3<S::F>,
    face: [Vec3<S::F>; 3],
    /// Whether zero is well inside it.
    encloses: S::M,
}

#[inline(always)]
fn reduce<S: Simd>(s: S, search: &[S::F; FIELDS]) -> Reduced<S> {
    let [a, b] = [search.vector(s, SIMPLEX), search.vector(s, SIMPLEX + 3)];
    let [c, d] = [search.vector(s, SIMPLEX + 6), search.vector(s, SIMPLEX + 9)];
    let size = a.fast_dot(a).max(b.fast_dot(b)).max(c.fast_dot(c).max(d.fast_dot(d)));
    let error = (size * size * size).mul_add(s.splat(2.0 * VOLUME_ERROR), s.splat(FLOOR));
    let slack = search[SLACK] * search[SLACK] * s.splat(2.0);
    let base = (d - b).fast_cross(c - b);
    let side = s.signs(base.fast_dot(b));
    let mut encloses =
        is_clear(s, base.fast_dot(b) ^ side, base.fast_dot(base).mul_add(slack, error));
    let mut best = (a, [a, b, c], s.splat(f32::INFINITY));
    for (second, third) in [(b, c), (c, d), (d, b)] {
        let (ab, ac) = (second - a, third - a);
        let normal = ab.fast_cross(ac);
        let square = normal.fast_dot(normal);
        encloses = encloses & is_clear(s, normal.fast_dot(a) ^ side, square.mul_add(slack, error));
        // The weights of a point inside the face or, failing that, on its first edge.
        let across = normal.fast_cross(a);
        let inverse = s.splat(1.0) / square;
        let (u, v) = (-across.fast_dot(ac) * inverse, across.fast_dot(ab) * inverse);
        let (zero, one) = (s.splat(0.0), s.splat(1.0));
        let is_inside = zero.lt(u) & zero.lt(v) & (u + v).lt(one);
        let on_edge = (-a.fast_dot(ab) / ab.fast_dot(ab)).max(zero).min(one);
        let nearest =
            along(along(a, ab, is_inside.select(u, on_edge)), ac, v.zero_unless(is_inside));
        let is_nearer = nearest.fast_dot(nearest).lt(best.2);
        best = (
            choose(is_nearer, nearest, best.0),
            [a, choose(is_nearer, second, best.1[1]), choose(is_nearer, third, best.1[2])],
            nearest.fast_dot(nearest).min(best.2),
        );
    }
    Reduced { way: best.0, face: best.1, encloses }
}

/// Whether a volume is positive, by more than the root of a bound.
#[inline(always)]
fn is_clear<S: Simd>(s: S, volume: S::F, bound: S::F) -> S::M {
    s.splat(0.0).lt(volume) & bound.lt(volume * volume)
}

#[inline(always)]
fn set_simplex<F: Copy>(search: &mut [F; FIELDS], points: [Vec3<F>; 4]) {
    for (place, point) in search[SIMPLEX..INDEX].as_chunks_mut().0.iter_mut().zip(points) {
        *place = point.to_array();
    }
}

/// It is never too short.
#[inline(always)]
fn length<S: Simd>(s: S, way: Vec3<S::F>) -> S::F {
    (way.fast_dot(way) + s.splat(FLOOR)).sqrt()
}

/// A point, moved by a share of a step.
#[inline(always)]
pub(super) fn along<F: Floats>(point: Vec3<F>, step: Vec3<F>, share: F) -> Vec3<F> {
    Vec3::new(
        step.x.mul_add(share, point.x),
        step.y.mul_add(share, point.y),
        step.z.mul_add(share, point.z),
    )
}

#[inline(always)]
fn choose<F: Lanes>(mask: F::Mask, yes: Vec3<F>, no: Vec3<F>) -> Vec3<F> {
    Vec3::new(mask.select(yes.x, no.x), mask.select(yes.y, no.y), mask.select(yes.z, no.z))
}
