//! One of two objects that meet.

use crate::bodies::Placed;
use crate::bodies::candidates::SearchVolume;
use crate::bodies::nearby::{Limit, Nearby, Report, Role};
use crate::bodies::part::{Obstacle, convex};
use lanecast_core::Vec3;
use lanecast_scalar::Primitive;
use lanecast_scalar::narrow::{Core, Frame, Shape, Want};
use lanecast_scalar::seams::Contact;
use lanecast_scalar::triangle::TriangleBody;

type V = Vec3<f64>;

/// An object. Its points are measured from the body's position.
#[derive(Clone, Copy)]
pub(in crate::bodies) struct Side<'a> {
    pub object: Obstacle<'a>,
    pub(super) frame: Frame,
    /// A search of what this is placed against finds the object.
    pub(super) placed: Placed<'a>,
}

impl<'a> Side<'a> {
    pub fn new(object: Obstacle<'a>, placed: Placed<'a>) -> Self {
        Self { object, frame: Frame::of_object(object.map, placed.body.position), placed }
    }

    pub fn shape(&self, primitive: u32) -> Shape<'a> {
        convex(self.object.geometry, primitive, &self.frame)
    }

    pub fn triangle(&self, face: u32) -> TriangleBody<f64> {
        self.frame.triangle(&self.object.geometry.mesh().triangle(face).widen())
    }

    /// A point, in the geometry's own frame.
    pub fn local(&self, point: V) -> V {
        let point = self.placed.body.position + point;
        self.object.map.map_or(point, |map| map.local_point(point))
    }

    /// Of the solids within reach of a point, the nearest, or the one that it is deepest in.
    pub fn nearest_solid(&self, point: V, reach: f64) -> Option<Contact> {
        let mut best: Option<Contact> = None;
        let key = |contact: &Contact| (contact.separation.gap, contact.ids);
        let found = &mut |found: &Contact| {
            if found.ids.object == self.object.id
                && found.separation.gap <= reach
                && best.is_none_or(|best| key(found) < key(&best))
            {
                best = Some(*found);
            }
            Limit::new(best.map_or(reach, |best| best.separation.gap.max(0.0)))
        };

        let report = &mut Report {
            limit: Limit::new(reach),
            want: Want::Depth,
            part: 0,
            touched: None,
            found,
        };
        let shape = Core::Point(point).into();
        self.placed
            .search(SearchVolume::of(&shape), &mut Nearby::new(&shape, Role::Body(0), report));
        best
    }
}
