//! All the pairs of primitives between a body and some objects.

use crate::{Pose, Scene};
use lanecast_bvh::filter::Filter;
use lanecast_bvh::geometry::SharedGeometry;
use lanecast_bvh::options::WalkOptions;
use lanecast_core::Vec3;
use lanecast_proximity::bodies::Obstacle;
use lanecast_scalar::affine::Affine;
use lanecast_scalar::narrow::{Frame, Shape, Want, measure};
use lanecast_scalar::seams::{Contact, PairIds};
use lanecast_scalar::{Primitive, with_primitives};

/// A geometry that a body is placed against.
#[derive(Clone, Copy)]
pub(super) struct Object<'a> {
    pub id: u32,
    pub geometry: &'a SharedGeometry,
    pub map: Option<Affine>,
}

impl Object<'_> {
    /// For the formulas of depth, which then test each of its primitives.
    pub fn obstacle(&self) -> Obstacle<'_> {
        Obstacle::new(self.id, self.geometry, self.map.as_ref()).without_tree()
    }
}

/// The options of those formulas.
pub(super) const BRUTE_FORCE: WalkOptions<'static> =
    WalkOptions { isa: None, filter: Filter::NONE };

/// The objects that a scene's filters pass, by id.
pub(super) fn objects_of(scene: &Scene) -> Vec<Object<'_>> {
    let seen = scene.tree.objects().filter(|(_, object)| scene.filter().sees(object));
    seen.map(|(id, object)| Object { id, geometry: &object.geometry, map: object.map }).collect()
}

/// A body, or one part of an assembly, in its place.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub index: u32,
    pub geometry: &'a SharedGeometry,
    /// Its x, y and z axes, and its position.
    pub columns: [[f32; 3]; 4],
    /// The factor by which the axes scale every length, if there is one.
    pub scale: Option<f64>,
}

impl<'a> Part<'a> {
    pub fn at(index: u32, geometry: &'a SharedGeometry, pose: Pose) -> Self {
        let [x, y, z] = pose.axes;
        Self { index, geometry, columns: [x, y, z, pose.position], scale: Some(1.0) }
    }

    pub fn of_object(Object { geometry, map, .. }: Object<'a>) -> Self {
        let columns = map.unwrap_or(Affine::IDENTITY).columns;
        Self {
            index: 0,
            geometry,
            columns,
            scale: map.map_or(Some(1.0), |map| map.uniform_scale()),
        }
    }

    /// The same part, for another to be placed against.
    pub fn to_object(self) -> Object<'a> {
        Object { id: self.index, geometry: self.geometry, map: Affine::new(self.columns) }
    }
}

/// The convex shapes of a part and of some objects, with the part's position as the origin.
pub(super) struct AllPairs<'a> {
    pub part: Part<'a>,
    pub position: Vec3<f64>,
    pub shapes: Vec<Shape<'a>>,
    /// By id, each with its shapes.
    pub objects: Vec<(Object<'a>, Vec<Shape<'a>>)>,
}

impl<'a> AllPairs<'a> {
    pub fn new(part: Part<'a>, objects: &[Object<'a>]) -> Self {
        let [x, y, z, position] = part.columns;
        let position = Vec3::from(position);
        let frame = Frame::of_pose([x, y, z], Vec3::default()).with_scale(part.scale);
        let with_shapes = |object: &Object<'a>| {
            (*object, shapes_of(object.geometry, &Frame::of_object(object.map.as_ref(), position)))
        };
        let objects = objects.iter().map(with_shapes).collect();
        Self { part, position, shapes: shapes_of(part.geometry, &frame), objects }
    }

    /// Each pair in the order of its ids, with the part's shape and then the object's.
    pub fn iter(&self) -> impl Iterator<Item = (PairIds, &Shape<'a>, &Shape<'a>)> {
        let part = self.part.index;
        self.objects.iter().flat_map(move |(object, others)| {
            present(object.geometry, others).flat_map(move |(primitive, other)| {
                present(self.part.geometry, &self.shapes).map(move |(body_primitive, shape)| {
                    (PairIds { object: object.id, primitive, part, body_primitive }, shape, other)
                })
            })
        })
    }

    /// How each pair stands, in the same order.
    pub fn measured(&self, want: Want) -> impl Iterator<Item = Contact> {
        self.iter().filter_map(move |(ids, shape, other)| {
            Some(Contact { ids, separation: measure(shape, other, f64::INFINITY, want)? })
        })
    }

    /// The object's shape in a pair.
    pub fn other(&self, ids: PairIds) -> Option<Shape<'a>> {
        let (_, shapes) = self.objects.iter().find(|(object, _)| object.id == ids.object)?;
        shapes.get(ids.primitive as usize).copied()
    }

    /// The first of the pairs whose distance, as an `f32`, is the least.
    pub fn nearest(&self) -> Option<Contact> {
        let nearer = |best, next| if distance(&next) < distance(&best) { next } else { best };
        self.measured(Want::Distance).reduce(nearer)
    }
}

/// A pair's gap as it is reported, which is what margins and ties go by.
pub(super) fn distance(contact: &Contact) -> f32 {
    contact.separation.gap as f32 + 0.0
}

/// The shapes of a geometry with their indices, less the holes of a height field.
fn present<'s, 'a>(
    geometry: &'s SharedGeometry,
    shapes: &'s [Shape<'a>],
) -> impl Iterator<Item = (u32, &'s Shape<'a>)> {
    (0..).zip(shapes).filter(|&(index, _)| !geometry.primitives.is_hole(index as usize))
}

/// A hull is one shape, and any other geometry has one for each primitive.
fn shapes_of<'a>(geometry: &'a SharedGeometry, frame: &Frame) -> Vec<Shape<'a>> {
    if let Some(hull) = &geometry.hull {
        return vec![Shape::hull(frame, hull)];
    }
    let all = &*geometry.primitives;
    with_primitives!(all, |get| (0..all.count()).map(|i| get(i).to_shape(frame)).collect())
}
