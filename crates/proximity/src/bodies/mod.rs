//! A body that is placed against a scene: collisions, overlaps, clearance, contacts, casts and slides.
//!
//! Each convex primitive of the body searches the scene in turn, and a mesh walks its own tree beside
//! the scene's. Pairs are measured with the body's position as the origin.

mod candidates;
mod cast;
mod clashes;
mod clearance;
mod connected_part;
mod contacts;
mod containment;
mod deepest;
mod escape;
mod first_touch;
mod mesh;
mod moving_faces;
mod nearby;
mod nested;
mod overlaps;
mod part;
mod penetration;
mod rounding;
mod skin;
mod slabs;
mod slide;
mod solid;
mod solid_pair;
mod swept_box;
mod touched;

pub(crate) use candidates::bounds_of;
pub use cast::Arrival;
pub use clashes::{Clash, ClashPair, Clashes, Witness};
pub use contacts::Workspace;
pub use part::{Obstacle, Part, has_many_shapes};
pub use rounding::Rounding;
pub use slide::{MOST_NORMALS, SlideEnd};
pub use touched::ObjectSet;

use lanecast_bvh::options::WalkOptions;
use lanecast_bvh::scene::SceneTree;
use lanecast_core::Vec3;
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::narrow::{Frame, Shape};
use lanecast_scalar::seams::{Contact, PairIds};
use part::{Against, convex};
use touched::Touched;

/// A body at one pose, and what it is placed against.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    against: Against<'a>,
    options: WalkOptions<'a>,
    /// In a search for overlaps, the objects that need no more tests.
    touched: Option<&'a Touched<'a>>,
    /// The body.
    pub body: Part<'a>,
}

impl<'a> Placed<'a> {
    /// A body against what the filter leaves of a scene.
    #[inline]
    pub fn in_scene(body: Part<'a>, scene: &'a SceneTree, options: WalkOptions<'a>) -> Self {
        Self { against: Against::Scene(scene), options, touched: None, body }
    }

    /// One object as the body, against another. Either may be scaled.
    #[inline]
    pub fn pair(body: Obstacle<'a>, other: Obstacle<'a>, options: WalkOptions<'a>) -> Self {
        Self { against: Against::One(other), options, touched: None, body: Part::of_obstacle(body) }
    }

    /// Asks a question of one part against another, which stands for the object that has its index.
    /// Gives none if they are surely more than `reach` apart.
    #[inline]
    pub fn between<R>(
        [body, other]: [Part<'_>; 2],
        options: WalkOptions<'_>,
        reach: f32,
        ask: impl FnOnce(&Placed<'_>) -> R,
    ) -> Option<R> {
        let ((from, body_radius), (to, radius)) = (body.ball()?, other.ball()?);
        let reach = (body_radius + radius + f64::from(reach.next_up())) * (1.0 + power_of_two(-16));
        let apart = (other.position - body.position) + (to - from);
        let rounding = (from.norm1() + to.norm1()) * power_of_two(-30);
        if apart.dot(apart) > (reach + rounding).powi(2) {
            return None;
        }
        let (Part { index: id, geometry, tree, .. }, map) = (other, other.map()?);
        let against = Against::One(Obstacle { id, geometry, tree, map: Some(&map) });
        Some(ask(&Placed { against, options, touched: None, body }))
    }
}

impl Part<'_> {
    /// The centre, from its position, and the radius of a ball around it.
    #[inline(always)]
    fn ball(&self) -> Option<(Vec3<f64>, f64)> {
        let (center, radius) = self.geometry.ball()?;
        Some((self.frame().step(center), radius))
    }
}

impl<'a> Placed<'a> {
    /// The scene's primitive of a pair.
    fn shape_of(&self, ids: PairIds) -> Option<Shape<'a>> {
        let Obstacle { geometry, map, .. } = self.against.get(ids.object)?;
        Some(convex(geometry, ids.primitive, &Frame::of_object(map, self.body.position)))
    }
}

/// A margin applies to the distance as it is reported.
fn is_within(contact: &Contact, margin: f32) -> bool {
    contact.separation.gap as f32 <= margin
}
