//! Whether two objects of one scene touch, are near each other, or are nested.

use super::Placed;
use super::part::{Against, Obstacle, Part, has_many_shapes};
use lanecast_bvh::options::WalkOptions;
use lanecast_bvh::scene::SceneTree;
use lanecast_bvh::tree::GeometryTree;
use lanecast_core::{Error, Quality, Vec3, memory};
use lanecast_simd::Isa;
use std::sync::{Arc, OnceLock};

/// Two objects, the one with the lower id first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clash {
    /// The ids of the two objects.
    pub objects: [u32; 2],
    /// Zero if they touch or are nested.
    pub distance: f32,
    /// The nearest point of each.
    pub points: [[f32; 3]; 2],
    /// Whether a piece of one is wholly inside the other.
    pub is_nested: bool,
}

/// The objects of a scene, ready to be tested in pairs.
pub struct Clashes<'a> {
    options: WalkOptions<'a>,
    objects: Vec<Obstacle<'a>>,
    /// Trees for the objects that are only in the scene's shared tree. Each is built by the first
    /// pair that needs it.
    trees: Vec<OnceLock<Result<Arc<GeometryTree>, Error>>>,
}

impl<'a> Clashes<'a> {
    /// Prepares to test some objects, given in the order of their ids.
    pub fn new(scene: &'a SceneTree, ids: &[u32], options: WalkOptions<'a>) -> Result<Self, Error> {
        let mut objects = memory::with_capacity(ids.len())?;
        objects.extend(ids.iter().filter_map(|&id| Some(Obstacle::of((id, scene.get(id)?)))));
        Ok(Self { options, objects, trees: memory::collect(ids.iter().map(|_| OnceLock::new()))? })
    }

    /// Tests the objects at two indices of that list, the lower first. Two objects of planes never
    /// clash.
    pub fn test(&self, [first, second]: [u32; 2], margin: f32) -> Result<Option<Clash>, Error> {
        let (first, second) = (self.obstacle(first as usize)?, self.obstacle(second as usize)?);
        let is_planes = |obstacle: &Obstacle<'_>| obstacle.geometry.primitives.kind().is_none();
        // Ties go to the lowest primitive of the first, unless only that can be the body.
        let is_swapped = is_planes(&second);
        let (other, body) = if is_swapped { (second, first) } else { (first, second) };
        if is_planes(&body) {
            return Ok(None);
        }
        let body = Part::of_obstacle(body);
        let placed =
            Placed { against: Against::One(other), options: self.options, touched: None, body };
        let nearest = placed.clearance(margin, None).map(|contact| contact.separation);
        let (objects, position) = ([first.id, second.id], placed.body.position);
        if nearest.is_none_or(|separation| separation.gap as f32 > 0.0)
            && let Some(point) = placed.nested_point()?.map(Vec3::rounded)
        {
            return Ok(Some(Clash { objects, distance: 0.0, points: [point; 2], is_nested: true }));
        }
        Ok(nearest.map(|separation| {
            let [a, b] = [separation.point, separation.flipped().point]
                .map(|separation| (position + separation).rounded());
            let points = if is_swapped { [b, a] } else { [a, b] };
            Clash { objects, distance: separation.gap as f32 + 0.0, points, is_nested: false }
        }))
    }

    fn obstacle(&self, index: usize) -> Result<Obstacle<'_>, Error> {
        let obstacle = self.objects[index];
        if obstacle.tree.is_some() || !has_many_shapes(obstacle.geometry) {
            return Ok(obstacle);
        }
        let isa = self.options.isa.unwrap_or(Isa::PORTABLE);
        // On the pool, a thread that waits within the build could take a pair that waits for the build.
        let build =
            || lanecast_dispatch::install(1, || obstacle.geometry.new_tree(isa, Quality::Fast))?;
        let tree = self.trees[index].get_or_init(build).as_ref().map_err(Error::clone)?;
        Ok(Obstacle { tree: Some(tree), ..obstacle })
    }
}
