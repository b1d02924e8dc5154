//! Sending each query of a batch to the scene of the site nearest to it.

use super::extent::{SHARP, cell, distance, rounded_origin};
use super::objects::Objects;
use super::poses::{apply, undo};
use super::scenes::{Scenes, most_scenes};
use super::sites::Site;
use super::state::World;
use crate::{Error, ErrorKind, Origin, Scene};
use lanecast_core::{Vec3, error, memory};
use lanecast_dispatch::{float_mode::in_default, interrupt};
use std::collections::HashMap;

/// Queries in one cell of this size go to one site.
const CELL: f64 = 1024.0;

/// The scenes that a batch needs. It holds nothing of the world.
#[derive(Clone, Debug)]
pub(super) enum Routes {
    One(Scene),
    /// Each with its queries, in order.
    Several(Vec<(Scene, Vec<usize>)>),
}

impl Routes {
    pub fn are_about_zero(&self) -> bool {
        matches!(self, Self::One(scene) if scene.origin() == Origin::ZERO)
    }
}

/// Where a batch's queries are.
pub(super) struct Positions<F> {
    pub count: usize,
    /// They are exact about zero.
    pub are_f32: bool,
    /// That of one query. It may be NaN.
    pub get: F,
}

impl World {
    pub(super) fn route(
        &self,
        positions: Positions<impl Fn(usize) -> [f64; 3]>,
    ) -> Result<Routes, Error> {
        let Positions { count, are_f32, get } = positions;
        self.with_scenes(|scenes| {
            let home = scenes.sites.home();
            if are_f32 && self.is_about_zero() {
                return self.scene_at(scenes, Origin::ZERO).map(Routes::One);
            } else if scenes.sites.has_only_home() || (0..count).all(|index| home.holds(get(index)))
            {
                return self.scene_at(scenes, home.origin).map(Routes::One);
            }
            let origins = self.split(scenes, count, &get);
            match origins {
                Err(error)
                    if error.kind() == ErrorKind::LimitExceeded
                        && are_f32
                        && self.has_f32_placements() =>
                {
                    self.scene_at(scenes, Origin::ZERO).map(Routes::One)
                }
                origins => self.routes(scenes, origins?),
            }
        })
    }

    /// Whether a scene about zero would round nothing that the caller gave.
    fn has_f32_placements(&self) -> bool {
        self.objects.from(0).all(|(_, object)| {
            object.geometry.is_about_zero()
                && object.matrix[3].iter().all(|&x| f64::from(x as f32) == x)
        })
    }

    /// The origins that some queries need, each with its queries.
    fn split(
        &self,
        scenes: &mut Scenes,
        count: usize,
        position: &dyn Fn(usize) -> [f64; 3],
    ) -> Result<Vec<(Origin, Vec<usize>)>, Error> {
        let finder = Finder::new(scenes, &self.objects)?;
        let most = most_scenes(&self.objects);
        let mut groups: Vec<(Origin, Vec<usize>)> = Vec::new();
        let mut by_origin = HashMap::new();
        // No cell stands for the home, and for what is not finite.
        let mut by_cell = HashMap::<Option<[i64; 3]>, usize>::new();
        let mut last = None;
        let mut steps = interrupt::Every::<1024>::default();
        for index in 0..count {
            steps.check()?;
            let point = position(index);
            let is_far = !finder.home.holds(point) && point.iter().all(|&x| (x as f32).is_finite());
            let key = is_far.then(|| cell(point, CELL));
            let known = last.filter(|&(last, _)| last == key).map(|(_, group)| group);
            let group = match known.or_else(|| by_cell.get(&key).copied()) {
                Some(group) => group,
                None => {
                    let center = key.map(|key| key.map(|i| i as f64 * CELL));
                    let origin =
                        center.map_or(finder.home.origin, |center| finder.origin_near(center));
                    let bits = origin.position().map(f64::to_bits);
                    let group = *by_origin.entry(bits).or_insert(groups.len());
                    if group == most {
                        return Err(too_spread(most, self.objects.len()));
                    } else if group == groups.len() {
                        groups.push((origin, Vec::new()));
                    }
                    by_cell
                        .try_reserve(1)
                        .map_err(|_| memory::refused::<[i64; 5]>(by_cell.len()))?;
                    by_cell.insert(key, group);
                    group
                }
            };
            last = Some((key, group));
            memory::push(&mut groups[group].1, index)?;
        }
        Ok(groups)
    }

    fn routes(
        &self,
        scenes: &mut Scenes,
        groups: Vec<(Origin, Vec<usize>)>,
    ) -> Result<Routes, Error> {
        if let [(origin, _)] = groups[..] {
            return self.scene_at(scenes, origin).map(Routes::One);
        }
        let route = |(origin, queries)| {
            interrupt::check()?;
            Ok((self.scene_at(scenes, origin)?, queries))
        };
        groups.into_iter().map(route).collect::<Result<_, _>>().map(Routes::Several)
    }

    /// Runs `work` on scenes whose sites are up to date.
    pub(super) fn with_scenes<R>(
        &self,
        work: impl FnOnce(&mut Scenes) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let mut scenes = interrupt::lock(&self.scenes)?;
        in_default(|| {
            scenes.settle(&self.objects)?;
            work(&mut scenes)
        })
    }

    pub(super) fn scene_at(&self, scenes: &mut Scenes, origin: Origin) -> Result<Scene, Error> {
        scenes.get(origin, &self.objects, &self.empty, Default::default())
    }
}

#[cold]
fn too_spread(most: usize, objects: usize) -> Error {
    let message = format!(
        "these queries lie so far apart that they need over {most} origins to keep their precision, \
         which is the limit for {objects} objects; ask about fewer places at a time, or give distant \
         parts their own scenes"
    );
    error(ErrorKind::LimitExceeded, message)
}

/// Finds the origin for a place that the home does not hold.
struct Finder {
    home: Site,
    others: Vec<Origin>,
    /// A point and the unit normal of each.
    planes: Vec<[Vec3<f64>; 2]>,
}

impl Finder {
    fn new(scenes: &mut Scenes, objects: &Objects) -> Result<Self, Error> {
        let mut planes = Vec::new();
        for object in scenes.sites.planes.iter().filter_map(|&id| objects.get(id)) {
            for &[x, y, z, offset] in object.geometry.to_rows()?.as_chunks::<4>().0 {
                let normal = Vec3::new(x, y, z);
                let foot =
                    apply(&object.matrix, (normal * (-offset / normal.dot(normal))).to_array());
                let mut linear = object.matrix;
                linear[3] = [0.0, 0.0, 0.0, 1.0];
                let placed = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]
                    .map(|axis| normal.dot(vector(undo(&linear, axis))));
                memory::push(&mut planes, [vector(foot), vector(placed).normalized()])?;
            }
        }
        let others = memory::copy(scenes.sites.others(objects))?;
        Ok(Self { home: scenes.sites.home(), others, planes })
    }

    fn origin_near(&self, point: [f64; 3]) -> Origin {
        let origin = nearest(self.home.origin, &self.others, point);
        let gap = distance(origin.position(), point);
        if gap <= SHARP {
            return origin;
        }
        // A plane has no place of its own, so it gets a site wherever a query comes near it.
        let height = |[foot, normal]: &[Vec3<f64>; 2], point| normal.dot(vector(point) - *foot);
        let heights = self.planes.iter().map(|plane| (height(plane, point).abs(), plane));
        match heights.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((above, plane)) if above < CELL.max(gap / 8.0) => {
                let grid = rounded_origin(point, SHARP).position();
                rounded_origin((vector(grid) - plane[1] * height(plane, grid)).to_array(), 1.0)
            }
            _ => origin,
        }
    }
}

/// The first of the origins that are nearest to a point.
pub(super) fn nearest(home: Origin, others: &[Origin], point: [f64; 3]) -> Origin {
    let gap = |origin: Origin| distance(origin.position(), point);
    others.iter().fold(home, |best, &other| if gap(other) < gap(best) { other } else { best })
}

fn vector([x, y, z]: [f64; 3]) -> Vec3<f64> {
    Vec3::new(x, y, z)
}
