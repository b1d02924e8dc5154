//! What a world holds, and its scenes.

use super::extent::Extent;
use super::geometry::Geometry;
use super::routes::{Positions, Routes};
use super::state::World;
use crate::{Aabb, Error, Origin, Scene};
use lanecast_core::memory;
use std::ops::Range;

impl World {
    /// The number of objects.
    pub fn len(&self) -> usize {
        self.objects.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The ids of the objects, in order.
    pub fn ids(&self) -> impl Iterator<Item = u32> + '_ {
        self.objects.from(0).map(|(id, _)| id)
    }

    /// An object's geometry, if there is one with the id.
    pub fn geometry(&self, id: u32) -> Option<&Geometry> {
        Some(&self.objects.get(id)?.geometry)
    }

    /// The columns of an object's transform, if there is one with the id.
    pub fn transform(&self, id: u32) -> Option<[[f64; 4]; 4]> {
        Some(self.objects.get(id)?.matrix)
    }

    /// An object's mask, if there is one with the id.
    pub fn mask(&self, id: u32) -> Option<u32> {
        Some(self.objects.get(id)?.mask)
    }

    /// Each run of an object's primitives that has a name in the file that it came from, in order.
    pub fn parts(&self, id: u32) -> impl Iterator<Item = (&str, Range<u32>)> {
        self.runs(id).iter().map(|(name, run)| (name.as_str(), run.clone()))
    }

    /// The name of the part that a primitive is in, if it has one.
    pub fn part_name(&self, id: u32, primitive: u32) -> Option<&str> {
        let runs = self.runs(id);
        let (name, run) = runs.get(runs.partition_point(|(_, run)| run.end <= primitive))?;
        run.contains(&primitive).then_some(name)
    }

    fn runs(&self, id: u32) -> &[(String, Range<u32>)] {
        self.objects.get(id).and_then(|object| object.parts.as_deref()).map_or(&[], |runs| runs)
    }

    /// Whether it holds only `f32` data that has not been moved, which `f32` queries take as it is.
    pub(super) fn is_about_zero(&self) -> bool {
        self.given_origin.is_none() && self.objects.are_about_zero()
    }

    /// The origin of most of the objects. It is zero for data near zero, and for `f32` data that has
    /// not been moved.
    ///
    /// # Errors
    /// Too little memory.
    pub fn origin(&self) -> Result<Origin, Error> {
        if self.is_about_zero() {
            Ok(Origin::ZERO)
        } else {
            self.with_scenes(|scenes| Ok(scenes.sites.home().origin))
        }
    }

    /// Whether `f32` holds the positions in the results of queries, wherever they are. `inputs_are_f32`
    /// says what the queries will be given.
    ///
    /// # Errors
    /// Too little memory.
    pub fn has_f32_results(&self, inputs_are_f32: bool) -> Result<bool, Error> {
        self.with_scenes(|scenes| {
            let sites = &scenes.sites;
            Ok(inputs_are_f32 && self.is_about_zero()
                || sites.has_only_home() && sites.home().origin == Origin::ZERO)
        })
    }

    /// Whether `f32` holds the corners of its [`bounds`](Self::bounds), and those of its objects.
    ///
    /// # Errors
    /// Too little memory.
    pub fn has_f32_bounds(&self) -> Result<bool, Error> {
        self.with_scenes(|scenes| {
            let sites = &scenes.sites;
            Ok(self.is_about_zero()
                || sites.strays.is_empty() && sites.home().origin == Origin::ZERO)
        })
    }

    /// Builds what has changed, and returns a snapshot about [`origin`](Self::origin).
    ///
    /// # Errors
    /// Those of [`SceneBuilder::build`](crate::SceneBuilder::build).
    pub fn scene(&self) -> Result<Scene, Error> {
        self.scene_for(true)
    }

    /// The snapshot that most queries use. It differs between `f32` and `f64` inputs only for `f32` data
    /// that lies far from zero.
    ///
    /// # Errors
    /// Those of [`scene`](Self::scene).
    pub fn scene_for(&self, inputs_are_f32: bool) -> Result<Scene, Error> {
        self.with_scenes(|scenes| {
            let is_as_it_is = inputs_are_f32 && self.is_about_zero();
            self.scene_at(
                scenes,
                if is_as_it_is { Origin::ZERO } else { scenes.sites.home().origin },
            )
        })
    }

    /// A snapshot for queries near a point. Convert their positions with its [`origin`](Scene::origin).
    ///
    /// # Errors
    /// Those of [`scene`](Self::scene).
    pub fn scene_near(&self, point: impl Into<[f64; 3]>) -> Result<Scene, Error> {
        let point = point.into();
        match self.route(Positions { count: 1, are_f32: false, get: |_| point })? {
            Routes::One(scene) => Ok(scene),
            Routes::Several(_) => self.scene(),
        }
    }

    /// The lowest and the highest corner of a box around all objects but planes, if there are any.
    ///
    /// # Errors
    /// Those of [`scene`](Self::scene).
    pub fn bounds(&self) -> Result<Option<[[f64; 3]; 2]>, Error> {
        if self.is_about_zero() || self.with_scenes(|scenes| Ok(scenes.sites.strays.is_empty()))? {
            let scene = self.scene()?;
            return Ok(scene.bounds().map(|bounds| restored(bounds, scene.origin())));
        }
        let each = self.object_bounds(&memory::gather(self.ids())?)?.into_iter().flatten();
        let Extent { min, max } = Extent::around(each.map(|[min, max]| Extent { min, max }));
        Ok(Some([min, max]))
    }

    /// The same for each of some objects. A box may be loose if its object is turned.
    ///
    /// # Errors
    /// No object has one of the ids, or those of [`scene`](Self::scene).
    pub fn object_bounds(&self, ids: &[u32]) -> Result<Vec<Option<[[f64; 3]; 2]>>, Error> {
        ids.iter().try_for_each(|&id| self.objects.require(id).map(drop))?;
        let scene = self.scene()?;
        self.with_scenes(|scenes| {
            memory::collect(ids.iter().map(|&id| {
                if scenes.sites.strays.contains(&id) && !self.is_about_zero() {
                    let Extent { min, max } = Extent::around(self.objects.get(id)?.extents());
                    return Some([min, max]);
                }
                scene.object_bounds(id).map(|bounds| restored(bounds, scene.origin()))
            }))
        })
    }
}

fn restored(bounds: Aabb, origin: Origin) -> [[f64; 3]; 2] {
    [bounds.min, bounds.max].map(|corner| origin.to_user(corner))
}
