//! A body that is placed against a scene: collisions, clearance, contacts, casts and slides.
//!
//! Each primitive of the body searches the scene in turn. Pairs are measured with the body's position
//! as the origin.

mod cast;
mod contacts;
mod nearby;
mod search;
mod slide;

pub use cast::Arrival;
pub use contacts::Workspace;
pub use slide::{MOST_NORMALS, Slid};

use crate::query::InsideTest;
use crate::scene::{Filter, SceneTree, SharedGeometry};
use lanecast_core::Vec3;
use lanecast_scalar::narrow::{Frame, Shape, Want};
use lanecast_scalar::seams::{Contact, PairIds};
use lanecast_scalar::{Primitive, with_primitive};
use lanecast_simd::Isa;
use nearby::Limit;

/// A body at one pose.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    /// What it is placed against.
    pub scene: &'a SceneTree,
    /// None for the scalar back end.
    pub isa: Option<Isa>,
    /// Whether every primitive is tested, and no tree is used.
    pub by_brute_force: bool,
    /// What it sees of the scene.
    pub filter: Filter,
    /// Anything but planes.
    pub body: &'a SharedGeometry,
    /// Its own x, y and z.
    pub axes: [[f32; 3]; 3],
    /// Where its own origin is.
    pub position: Vec3<f64>,
}

impl<'a> Placed<'a> {
    /// Whether it is within a margin of anything.
    pub fn collides(&self, margin: f32) -> bool {
        let (mut collides, limit) = (false, Limit::within(margin));
        self.each_nearby(limit, Want::Flag, &mut |found| {
            collides |= is_within(found, margin);
            if collides { Limit::STOP } else { limit }
        });
        collides
    }

    /// Whether any of its primitives, which touch no surface, is inside the scene.
    pub fn is_nested(&self) -> bool {
        let mut inside = InsideTest::new(self.scene, self.isa);
        self.parts().any(|(_, shape)| {
            let point = (self.position + shape.support(Vec3::new(1.0, 0.0, 0.0))).rounded();
            point.iter().all(|x| x.is_finite()) && inside.holds(point.into(), self.filter)
        })
    }

    /// The nearest pair, unless its distance is over `most`.
    pub fn clearance(&self, most: f32) -> Option<Contact> {
        let key = |own: &Contact| (own.separation.gap as f32, own.ids);
        let (mut best, mut limit) = (None::<Contact>, Limit::within(most));
        self.each_nearby(limit, Want::Distance, &mut |found| {
            if is_within(found, most) && best.is_none_or(|best| key(found) < key(&best)) {
                (best, limit) = (Some(*found), Limit::within(key(found).0));
                if key(found).0 == 0.0 {
                    limit.last = found.ids;
                }
            }
            limit
        });
        best
    }

    /// Its convex parts, with their indices.
    fn parts(&self) -> impl Iterator<Item = (u32, Shape<'a>)> + use<'a> {
        let (body, frame) = (self.body, Frame::of_pose(self.axes, Vec3::default()));
        (0..body.convex_count()).map(move |index| (index, body.convex(index, &frame)))
    }

    /// The scene's primitive of a pair.
    fn shape_of(&self, ids: PairIds) -> Option<Shape<'a>> {
        let object = self.scene.get(ids.object)?;
        let frame = Frame::of_object(object.map.as_ref(), self.position);
        Some(object.geometry.convex(ids.primitive, &frame))
    }
}

/// A margin applies to the distance as it is reported.
fn is_within(contact: &Contact, margin: f32) -> bool {
    contact.separation.gap as f32 <= margin
}

impl SharedGeometry {
    /// How many convex shapes it is made of.
    fn convex_count(&self) -> u32 {
        if self.hull.is_some() { 1 } else { self.primitives.count() as u32 }
    }

    /// One of those.
    #[inline]
    fn convex(&self, index: u32, frame: &Frame) -> Shape<'_> {
        match &self.hull {
            Some(hull) => Shape::hull(frame, hull),
            None => with_primitive!(&*self.primitives, index as usize, |own| own.to_shape(frame)),
        }
    }
}
