//! A proxy in its place.

use super::proxy::{Proxy, UnitShapes};
use lanecast_bvh::boxes::unclamped;
use lanecast_bvh::geometry::SharedGeometry;
use lanecast_core::{Aabb, Vec3};
use lanecast_scalar::affine::Affine;
use lanecast_scalar::narrow::{Basis, Core, Frame, Shape};
use lanecast_scalar::{Primitive, with_primitive};

type V = Vec3<f64>;

/// The images of x, y and z, and of the origin.
pub type Columns = [[f32; 3]; 4];

/// As a share of the sizes of two shapes, this covers the few dozen roundings on the way to any proof. It also
/// covers how far the exact engine takes a pose's axes, or an instance's scale, to be even.
pub(super) const SLACK: f32 = 1.0 / (1 << 17) as f32;
/// The same for their positions, which are only added.
pub(super) const POSITION_SLACK: f32 = 1.0 / (1 << 21) as f32;

/// The points within a radius of a proxy's image.
#[derive(Clone, Copy)]
pub(super) struct Convex<'a> {
    pub proxy: &'a Proxy,
    pub columns: Columns,
    pub radius: f32,
    /// How far rounding may move its points.
    pub slack: f32,
}

impl<'a> Convex<'a> {
    /// A solid or a triangle. One that has no unit shape gets its box.
    #[inline(always)]
    pub fn of_shape(units: &'a UnitShapes, shape: &Shape<'_>) -> Self {
        let (proxy, basis) = match shape.core {
            Core::Point(_) | Core::Segment(_) | Core::Box(_) => (&units.cube, shape.enclosure()),
            Core::Cylinder(basis) => (&units.cylinder, basis),
            Core::Triangle(face) => (
                &units.triangle,
                Basis { center: face.a, axes: [face.b - face.a, face.c - face.a, V::default()] },
            ),
            _ => (&units.bounds, shape.enclosure()),
        };
        Self::of_basis(proxy, &basis, shape.radius)
    }

    #[inline(always)]
    pub fn of_basis(
        proxy: &'a Proxy,
        &Basis { center, axes: [x, y, z] }: &Basis,
        radius: f64,
    ) -> Self {
        let size = x.norm1() + y.norm1() + z.norm1() + radius;
        Self {
            proxy,
            columns: [x.rounded(), y.rounded(), z.rounded(), center.rounded()],
            radius: radius as f32,
            slack: SLACK * size as f32 + POSITION_SLACK * center.norm1() as f32,
        }
    }

    /// A whole geometry with these bounds, by its proxy if it has one, and otherwise by its box.
    #[inline]
    pub fn of_geometry(
        units: &'a UnitShapes,
        proxy: Option<&'a Proxy>,
        bounds: &Aabb,
        map: Option<&Affine>,
    ) -> Self {
        let bounds = unclamped(bounds);
        let Some(proxy) = proxy else {
            let around =
                Frame::of_object(map, V::default()).cuboid(bounds.min.into(), bounds.max.into());
            return Self::of_basis(&units.bounds, &around, 0.0);
        };
        let columns = map.unwrap_or(&Affine::IDENTITY).columns;
        let length = |column: [f32; 3]| column[0].abs() + column[1].abs() + column[2].abs();
        let reach = |axis: usize| {
            length(columns[axis]) * bounds.min[axis].abs().max(bounds.max[axis].abs())
        };
        let slack = SLACK * (reach(0) + reach(1) + reach(2)) + POSITION_SLACK * length(columns[3]);
        Self { proxy, columns, radius: 0.0, slack }
    }

    /// A geometry that is one solid, other than a hull.
    #[inline]
    pub fn of_solid(
        units: &'a UnitShapes,
        geometry: &SharedGeometry,
        map: Option<&Affine>,
    ) -> Option<Self> {
        let is_one = geometry.primitives.count() == 1 && geometry.mesh().is_empty();
        is_one.then(|| {
            let frame = Frame::of_object(map, V::default());
            Self::of_shape(
                units,
                &with_primitive!(&*geometry.primitives, 0, |shape| shape.to_shape(&frame)),
            )
        })
    }
}

/// The image of a step.
#[inline(always)]
pub(super) fn turn([x, y, z, _]: &Columns, step: [f32; 3]) -> [f32; 3] {
    let row = |i: usize| x[i] * step[0] + y[i] * step[1] + z[i] * step[2];
    [row(0), row(1), row(2)]
}

/// The image of a point.
#[inline(always)]
pub(super) fn place(columns: &Columns, point: [f32; 3]) -> [f32; 3] {
    let (step, origin) = (turn(columns, point), columns[3]);
    [step[0] + origin[0], step[1] + origin[1], step[2] + origin[2]]
}
