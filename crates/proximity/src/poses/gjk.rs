//! GJK in rounds, with another pair of convex shapes in each lane.
//!
//! A pair is free if a plane parts its outer shapes. It is a hit if its inner shapes come within its reach,
//! and neither can lie wholly inside the other's surface.

use super::convex::{self, Convex};
use super::cube_map::{CubeMap, Support};
use super::proxy::Proxy;
use super::queue::{CAPACITY, Queue};
use super::simplex::{FLOOR, Reduced, along, reduce};
use lanecast_core::{Error, Vec3, memory};
use lanecast_simd::{
    Fields, Floats, Lanes, MAX_WIDTH, Mask, OCTET, Simd, Vec3Floats, first_lanes, set_bits,
};

/// Pairs that last longer are in doubt.
const MOST_ROUNDS: usize = 16;
/// A round must lower the square of the distance to this share.
const PROGRESS: f32 = 0.999;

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
// The other fields of a search. Its points are the second's less the first's.
/// The point of its face that is nearest to zero.
const WAY: usize = FIXED;
const FACE: usize = WAY + 3;
/// Where that is in each map.
const CELLS: usize = FACE + 9;
/// The pair's.
const INDEX: usize = CELLS + 4;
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

    /// The first way is the line between the anchors, which parts about half of the pairs.
    #[inline(always)]
    fn start<S: Simd>(&mut self, s: S, indices: &[u32]) {
        let (pairs, numbers) = self.gather(s, indices);
        let way = between_anchors(s, &numbers);
        let mut search = [way.x; FIELDS];
        search[..FIXED].copy_from_slice(&numbers[..FIXED]);
        let mut padded = [0; MAX_WIDTH];
        padded.iter_mut().zip(indices).for_each(|(lane, &index)| *lane = index);
        search[INDEX] = s.load_from(bytemuck::cast_slice(&padded));
        aim(s, &pairs, &mut search, [way; 4]);
        self.rounds.searches.push(s, &search, first_lanes(indices.len()));
    }

    /// A step with no branches. It adds the point along the way, and finds the next way.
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
        let way = search.vector(s, WAY);
        let a = support(s, &pairs, &search, 0, [search[CELLS], search[CELLS + 1]]);
        let b = support(s, &pairs, &search, 1, [search[CELLS + 2], search[CELLS + 3]]);
        let point = b.point - a.point;
        let gap = (point.fast_dot(way) - a.excess - b.excess) / length(s, way);
        // An overflow proves nothing.
        let gap = gap.nan_where(!gap.lt(s.splat(f32::INFINITY)));
        lanes &= !(free_reach + slack).lt(gap).bits();
        let is_apart = (hit_reach + slack).lt(gap);
        // One that stalls is nearer to touching than the maps can tell.
        let advances = point.fast_dot(way).lt(way.fast_dot(way) * s.splat(PROGRESS));

        let simplex =
            [point, search.vector(s, FACE), search.vector(s, FACE + 3), search.vector(s, FACE + 6)];
        let Reduced { way, face: [a, b, c], encloses } = reduce(s, simplex, slack);
        let distance = length(s, way);
        let overlaps = (encloses | (distance + slack).lt(hit_reach)).bits() & lanes;
        lanes &= !overlaps;
        let going_on = advances.and_not(is_apart & distance.lt(free_reach)).bits()
            & if is_last { 0 } else { lanes };
        aim(s, &pairs, &mut search, [way, a, b, c]);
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
        let mut touching = first_lanes(indices.len());
        for holder in 0..2 {
            let is_surface = |lane: usize| u32::from(!pairs[lane].proxies[holder].is_solid) << lane;
            let mut may_hold =
                (0..S::WIDTH).fold(0, |bits, lane| bits | is_surface(lane)) & touching;
            // The line between them is tried first, and then each of the holder's axes, both ways.
            for attempt in 1..8 {
                if may_hold == 0 {
                    break;
                }
                let line = if attempt == 1 {
                    forward
                } else {
                    numbers.vector(s, AXES[holder] + 3 * (attempt / 2 - 1))
                };
                let way = if (attempt + holder) % 2 == 1 { line } else { -line };
                let inside = support(s, &pairs, &numbers, holder, locate(s, &numbers, holder, way));
                let other =
                    support(s, &pairs, &numbers, 1 - holder, locate(s, &numbers, 1 - holder, way));
                let lead =
                    ((other.point - inside.point).fast_dot(way) - inside.excess) / length(s, way);
                may_hold &= !numbers[SLACK]
                    .lt(lead + numbers[RADII[1 - holder]])
                    .and_not(way.fast_dot(way).lt(s.splat(1e6 * FLOOR)))
                    .bits();
            }
            touching &= !may_hold;
        }
        for (lane, pair) in pairs[..indices.len()].iter().enumerate() {
            match touching >> lane & 1 != 0 {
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

/// Where a way is in one side's map.
#[inline(always)]
fn locate<S: Simd>(s: S, pair: &impl Fields<S>, side: usize, way: Vec3<S::F>) -> [S::F; 2] {
    let first = AXES[side];
    let [x, y, z] = [pair.vector(s, first), pair.vector(s, first + 3), pair.vector(s, first + 6)];
    CubeMap::locate(s, Vec3::new(x.fast_dot(way), y.fast_dot(way), z.fast_dot(way)))
}

#[inline(always)]
fn support<S: Simd>(
    s: S,
    pairs: &[&Pair<'_>; MAX_WIDTH],
    pair: &impl Fields<S>,
    side: usize,
    located: [S::F; 2],
) -> Support<S::F> {
    let Support { point, excess } = CubeMap::support(s, |lane| pairs[lane].maps[side], located);
    Support { point: image(s, pair, side, point), excess }
}

/// Notes a search's way and face. Its cells start to load, as waiting for them would take half of a round.
#[inline(always)]
fn aim<S: Simd>(
    s: S,
    pairs: &[&Pair<'_>; MAX_WIDTH],
    search: &mut [S::F; FIELDS],
    points: [Vec3<S::F>; 4],
) {
    for (place, point) in search[WAY..CELLS].as_chunks_mut().0.iter_mut().zip(points) {
        *place = point.to_array();
    }
    for (side, way) in [points[0], -points[0]].into_iter().enumerate() {
        let [cells, major] = locate(s, &*search, side, way);
        (search[CELLS + 2 * side], search[CELLS + 2 * side + 1]) = (cells, major);
        let cells = cells.to_array();
        for (lane, pair) in pairs[..S::WIDTH].iter().enumerate() {
            s.prefetch(pair.maps[side].at(cells[lane]).as_ptr());
        }
    }
}

/// It is never too short.
#[inline(always)]
fn length<S: Simd>(s: S, way: Vec3<S::F>) -> S::F {
    (way.fast_dot(way) + s.splat(FLOOR)).sqrt()
}
