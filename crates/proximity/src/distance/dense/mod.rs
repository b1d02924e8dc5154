//! The nearest primitives of many points, where neighbours share the work.
//!
//! The points are sorted into ever smaller boxes. A box that has many for the triangles around it gets a
//! list of those, and each box within it drops the ones that cannot be nearest there. The few that are left
//! meet the points in lanes, by the formula of a single point. Any other point searches the tree.

mod bounds;

mod gather;
mod list;

use super::nearest::{Nearest, nearest_primitive};
use crate::cells::{Cell, Points};
use bounds::ROUNDING;
use lanecast_bvh::options::WalkOptions;
use lanecast_bvh::scene::SceneTree;
use lanecast_core::paths::Path;
use lanecast_core::{Error, Vec3, memory};
use lanecast_dispatch::interrupt;
use lanecast_scalar::body::Body;
use lanecast_simd::real::RealLanes;
use lanecast_simd::{Isa, Lanes, Mask, OCTET, Simd8, lanes_in, vectorize};
use list::{Candidate, Lists};
use std::ops::Range;

/// A box with no more points tries for a list. If that fails, one with an eighth as many tries again.
const MOST_POINTS: usize = 1 << 14;
const FEWEST_POINTS: usize = 64;
/// A box is measured once it has no more points than this, or no more triangles than that.
const LEAF_POINTS: usize = 16;
const SHORT_LIST: usize = 4;
/// The tree is quicker than a longer list.
const LONGEST_LIST: usize = 200;
/// A list is pruned again for a box whose radius has shrunk to this share.
const SHRINKING: f32 = 0.6;

/// Some points that wait.
struct Task {
    points: Range<usize>,
    /// With the radius of the box that it was pruned for.
    list: Option<(Range<usize>, f32)>,
    /// The most points with which it tries for a list.
    most_points: usize,
}

struct Search<'a> {
    scene: &'a SceneTree,
    options: WalkOptions<'a>,
    most: f32,
    given: &'a [[f32; 3]],
    points: Points,
    lists: Lists,
    results: &'a mut [Nearest],
}

/// [`nearest_primitive`] for each point. One that has none, or is not finite, is not [found](Nearest::found).
pub fn nearest_primitives(
    scene: &SceneTree,
    points: &[[f32; 3]],
    options: WalkOptions<'_>,
    most: f32,
) -> Result<Vec<Nearest>, Error> {
    let mut results = memory::filled(Nearest::within(most), points.len())?;
    let mut search = Search {
        scene,
        options,
        most,
        given: points,
        points: Points::new(points)?,
        lists: Lists::default(),
        results: &mut results,
    };
    vectorize!(options.isa.unwrap_or(Isa::PORTABLE) => |s| search.run(s))?;
    Ok(results)
}

impl Search<'_> {
    #[inline(always)]
    fn run<S: Simd8>(&mut self, s: S) -> Result<(), Error> {
        let mut tasks = Vec::new();
        let mut steps = interrupt::Every::<64>::default();
        memory::push(
            &mut tasks,
            Task { points: 0..self.points.count, list: None, most_points: MOST_POINTS },
        )?;
        while let Some(Task { points, mut list, mut most_points }) = tasks.pop() {
            steps.check()?;
            if list.is_none() && points.len() < FEWEST_POINTS {
                self.search_each(points)?;
                continue;
            }
            let cell = self.points.cell(s, &points);
            let radius = cell.radius();
            if list.is_none() && points.len() <= most_points {
                most_points = points.len() / 8;

                if gather::gather(
                    (self.scene, self.options),
                    &cell,
                    self.most,
                    points.len(),
                    &mut self.lists,
                )? {
                    Path::SharedList.count();
                    list = Some((self.lists.start()?, radius));
                }
            }
            let mut is_leaf = points.len() <= LEAF_POINTS
                || list.as_ref().is_some_and(|list| list.0.len() <= SHORT_LIST);
            let middle = if is_leaf { points.start } else { self.points.split(s, &points, &cell) };
            // Points that are all but equal cannot be parted.
            is_leaf = middle == points.start || middle == points.end;
            if let Some((old, _)) =
                list.clone().filter(|list| is_leaf || radius <= SHRINKING * list.1)
            {
                let (new, nearest) = self.lists.prune(s, old, &cell, self.most)?;
                if is_leaf && new.len() <= LONGEST_LIST {
                    self.measure(s, points, &cell, new, nearest);
                    continue;
                }
                list = Some((new, radius));
            }
            if is_leaf {
                self.search_each(points)?;
                continue;
            }
            memory::push(
                &mut tasks,
                Task { points: middle..points.end, list: list.clone(), most_points },
            )?;
            memory::push(&mut tasks, Task { points: points.start..middle, list, most_points })?;
        }
        Ok(())
    }

    #[inline(never)]
    fn search_each(&mut self, points: Range<usize>) -> Result<(), Error> {
        let mut steps = interrupt::Every::<16>::default();
        for index in points.map(|place| self.points.index(place)) {
            steps.check()?;
            let found =
                nearest_primitive(self.scene, self.given[index].into(), self.options, self.most);
            self.results[index] = found.unwrap_or(self.results[index]);
        }
        Ok(())
    }

    /// Measures points against a list that was just pruned for their cell, from a near candidate on.
    #[inline(always)]
    fn measure<S: Simd8>(
        &mut self,
        s: S,
        points: Range<usize>,
        cell: &Cell,
        list: Range<usize>,
        nearest: Option<usize>,
    ) {
        let Some(first_tried) = nearest
            .and_then(|index| self.lists.candidates.get(index))
            .filter(|_| !list.is_empty())
            .or_else(|| list.clone().next().map(|place| self.lists.candidate(place)))
        else {
            return;
        };
        let none = Nearest::within(self.most);
        let may_reach = self.most.is_finite();
        for first in points.clone().step_by(OCTET) {
            let lanes = self.points.load(s, first, points.end);
            let steps = lanes - s.splat3(cell.center);
            let wide = s.widen3(lanes);
            let wide = Vec3::new(
                RealLanes::new(s, wide.x),
                RealLanes::new(s, wide.y),
                RealLanes::new(s, wide.z),
            );
            let mut best = Best::<S> {
                squares: s.splat64(none.value),
                reach: s.splat(f32::INFINITY),
                found: [none; OCTET],
            };
            best.offer(s, first_tried, wide);
            for place in list.clone() {
                let candidate = self.lists.candidate(place);
                let is_past = best.reach.lt(self.lists.lower(s, place, steps)).bits();
                if is_past != 0xff
                    && !std::ptr::eq(candidate, first_tried)
                    && is_past | best.reach.lt(self.lists.view(s, place, lanes).lower).bits()
                        != 0xff
                {
                    best.offer(s, candidate, wide);
                }
            }
            for (place, found) in (first..points.end).zip(best.found) {
                if !may_reach || found.is_within(self.most) {
                    self.results[self.points.index(place)] = found;
                }
            }
        }
    }
}

/// The nearest so far to the point in each lane.
struct Best<S: Simd8> {
    squares: S::D,
    /// At least their roots.
    reach: S::F,
    found: [Nearest; OCTET],
}

impl<S: Simd8> Best<S> {
    #[inline(always)]
    fn offer(
        &mut self,
        s: S,
        &Candidate { ref triangle, object, primitive }: &Candidate,
        points: Vec3<RealLanes<S>>,
    ) {
        let squares = triangle.like(points.x).nearest(points).square();
        let close = squares.lanes.le(self.squares);
        let values = squares.to_array();
        for lane in lanes_in(close.bits()) {
            self.found[lane].lower_to(Nearest { value: values[lane], object, primitive });
        }
        self.squares = close.select(squares.lanes, self.squares);
        self.reach = s.narrow(self.squares).sqrt() * s.splat(1.0 + ROUNDING) + s.splat(1e-18);
    }
}
