//! The two sides of a question: a geometry that is placed, and what it is placed against.

use lanecast_bvh::geometry::SharedGeometry;
use lanecast_bvh::scene::{Object, SceneTree};
use lanecast_bvh::tree::GeometryTree;
use lanecast_core::Vec3;
use lanecast_scalar::affine::Affine;
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::narrow::{Frame, Shape};
use lanecast_scalar::{Primitive, with_primitive};

/// A body, or one part of an assembly, at one pose.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub(super) index: u32,
    pub(super) geometry: &'a SharedGeometry,
    pub(super) tree: Option<&'a GeometryTree>,
    /// Its own x, y and z.
    pub(super) axes: [[f32; 3]; 3],
    /// The factor by which those scale every length, if there is one.
    pub(super) scale: Option<f64>,
    /// Where its own origin is.
    pub position: Vec3<f64>,
}

/// A geometry in the place of a scene's object.
#[derive(Clone, Copy)]
pub struct Obstacle<'a> {
    pub(crate) id: u32,
    pub(crate) geometry: &'a SharedGeometry,
    pub(crate) tree: Option<&'a GeometryTree>,
    pub(crate) map: Option<&'a Affine>,
}

#[derive(Clone, Copy)]
pub(super) enum Against<'a> {
    Scene(&'a SceneTree),
    One(Obstacle<'a>),
}

impl<'a> Part<'a> {
    /// The geometry is not planes, and the axes are those of a rotation.
    #[inline]
    pub fn new(
        index: u32,
        geometry: &'a SharedGeometry,
        axes: [[f32; 3]; 3],
        position: [f32; 3],
    ) -> Self {
        Self {
            index,
            geometry,
            tree: geometry.tree(),
            axes,
            scale: Some(1.0),
            position: position.into(),
        }
    }

    /// An object of a scene, where that puts it.
    pub(super) fn of_obstacle(Obstacle { geometry, tree, map, .. }: Obstacle<'a>) -> Self {
        let [x, y, z, position] = map.unwrap_or(&Affine::IDENTITY).columns;
        let scale = map.map_or(Some(1.0), Affine::uniform_scale);
        Self { index: 0, geometry, tree, axes: [x, y, z], scale, position: position.into() }
    }

    /// From its own frame to that of the narrow phase, whose origin is its position.
    #[inline]
    pub(super) fn frame(&self) -> Frame {
        Frame::of_pose(self.axes, Vec3::default()).with_scale(self.scale)
    }

    /// From its own frame to the scene's, before any slide.
    #[inline]
    pub(super) fn map(&self) -> Option<Affine> {
        let [x, y, z] = self.axes;
        Affine::new([x, y, z, self.position.rounded()])
    }

    /// The local stretch of that map.
    #[inline]
    pub(super) fn stretch(&self, map: &Affine) -> f64 {
        // A scale is given if lengths keep to it within 2⁻¹⁹.
        self.scale.map_or_else(|| map.local_stretch(), |scale| (1.0 + power_of_two(-17)) / scale)
    }

    #[inline]
    pub(super) fn mesh_tree(&self) -> Option<&'a GeometryTree> {
        self.tree.filter(|_| self.geometry.is_mesh())
    }

    /// Its convex shapes, with their indices.
    pub(super) fn shapes(&self) -> impl Iterator<Item = (u32, Shape<'a>)> + use<'a> {
        let (geometry, frame) = (self.geometry, self.frame());
        convex_indices(geometry).map(move |index| (index, convex(geometry, index, &frame)))
    }

    /// The convex shape at an index.
    #[inline]
    pub(super) fn shape(&self, index: u32) -> Shape<'a> {
        convex(self.geometry, index, &self.frame())
    }
}

impl<'a> Obstacle<'a> {
    /// With the geometry's tree, if it has one.
    #[inline]
    pub fn new(id: u32, geometry: &'a SharedGeometry, map: Option<&'a Affine>) -> Self {
        Self { id, geometry, tree: geometry.tree(), map }
    }

    /// The same, for the reference, which searches no tree.
    pub fn without_tree(self) -> Self {
        Self { tree: None, ..self }
    }

    /// Its id in its scene.
    pub fn id(&self) -> u32 {
        self.id
    }

    #[inline]
    pub(super) fn of((id, object): (u32, &'a Object)) -> Self {
        Self::new(id, &object.geometry, object.map.as_ref())
    }
}

impl<'a> Against<'a> {
    #[inline]
    pub fn get(self, id: u32) -> Option<Obstacle<'a>> {
        match self {
            Self::Scene(scene) => Some(Obstacle::of((id, scene.get(id)?))),
            Self::One(obstacle) => Some(obstacle),
        }
    }
}

/// Whether it is made of convex solids.
pub(super) fn is_solid(geometry: &SharedGeometry) -> bool {
    !geometry.is_mesh() && geometry.primitives.kind().is_some()
}

/// Whether it is a hull, or just one other convex solid.
pub(super) fn is_one_solid(geometry: &SharedGeometry) -> bool {
    geometry.hull.is_some() || is_solid(geometry) && convex_count(geometry) == 1
}

/// Whether a tree over it would spare any tests.
pub fn has_many_shapes(geometry: &SharedGeometry) -> bool {
    geometry.primitives.kind().is_some() && convex_count(geometry) > 1
}

/// How many convex shapes it is made of.
pub(super) fn convex_count(geometry: &SharedGeometry) -> u32 {
    if geometry.hull.is_some() { 1 } else { geometry.primitives.count() as u32 }
}

/// The index of each of those, less the holes of a height field.
pub(super) fn convex_indices(geometry: &SharedGeometry) -> impl Iterator<Item = u32> {
    (0..convex_count(geometry)).filter(|&index| !geometry.primitives.is_hole(index as usize))
}

/// The convex shape at an index.
#[inline]
pub(super) fn convex<'a>(geometry: &'a SharedGeometry, index: u32, frame: &Frame) -> Shape<'a> {
    match &geometry.hull {
        Some(hull) => Shape::hull(frame, hull),
        None => {
            with_primitive!(&*geometry.primitives, index as usize, |shape| shape.to_shape(frame))
        }
    }
}
