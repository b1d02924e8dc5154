//! How deep a point is in one piece.

use super::nearest_face::NearestFace;
use super::side::Side;
use crate::bodies::connected_part::ConnectedPart;

use lanecast_bvh::boxes::holds;
use lanecast_core::{Error, Vec3};
use lanecast_scalar::affine::Affine;
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::narrow::{Core, Shape, separation};
use lanecast_scalar::triangle::TriangleBody;

type V = Vec3<f64>;

impl<'a> Side<'a> {
    /// The piece that a primitive is in.
    pub fn field(&self, primitive: u32) -> Result<Field<'_>, Error> {
        Ok(self.field_of(ConnectedPart::of(self.object.geometry, primitive)?))
    }

    pub fn field_of(&self, part: ConnectedPart<'a>) -> Field<'_> {
        let mirror = self.object.map.map_or(1.0, Affine::determinant).signum();
        Field { side: self, part, diameter: part.diameter(&self.frame), mirror }
    }
}

/// The signed distance from one piece.
pub(in crate::bodies) struct Field<'a> {
    pub side: &'a Side<'a>,
    pub part: ConnectedPart<'a>,
    diameter: f64,
    /// -1 if its transform mirrors, and otherwise 1.
    mirror: f64,
}

/// The field at a point.
#[derive(Clone, Copy, Default)]
pub(in crate::bodies) struct Sample {
    /// It is negative outside, and on both sides of a surface that has no inside.
    pub depth: f64,
    pub gradient: V,
}

impl<'a> Field<'a> {
    pub fn is_mesh(&self) -> bool {
        self.side.object.geometry.is_mesh()
    }

    pub fn has_inside(&self) -> bool {
        !self.is_mesh() || self.part.is_closed_mesh()
    }

    pub fn diameter(&self) -> f64 {
        self.diameter
    }

    /// Its hull, and how far its surface dips below that. Most open pieces have none.
    pub fn hull(&self) -> Result<Option<(Shape<'a>, f64)>, Error> {
        if !self.is_mesh() {
            return Ok(Some((self.side.shape(self.part.first), 0.0)));
        }
        let scale = self.side.object.map.map_or(1.0, |map| {
            map.columns[..3].iter().map(|&axis| V::from(axis).length()).fold(0.0, f64::max)
        });
        let wrap = self.part.wrap()?;
        Ok(wrap.map(|wrap| (Shape::hull(&self.side.frame, &wrap.hull), wrap.dent * scale)))
    }

    /// Whether it has an inside, and that holds a point.
    pub fn holds(&self, point: V) -> Result<bool, Error> {
        let local = self.side.local(point);
        let is_in_box =
            self.side.object.geometry.bounds().is_some_and(|bounds| holds(&bounds, local));
        if !is_in_box
            || !self.has_inside()
            || self.part.wrap()?.is_some_and(|wrap| wrap.excludes(local))
        {
            return Ok(false);
        }
        Ok(self.sample(point, f64::MAX)?.depth > 0.0)
    }

    /// A face's unit normal, and whether that leads out of the piece. It is zero if there is no area.
    pub fn normal(&self, face: u32, &TriangleBody { a, b, c }: &TriangleBody<f64>) -> (V, bool) {
        let normal = (b - a).cross(c - a);
        let outward = self.outward(face);
        match normal.length().is_normal() {
            true if outward != 0.0 => (normal.normalized() * outward, true),
            true => (normal.normalized(), false),
            false => (V::default(), false),
        }
    }

    /// The nearest face of a mesh's piece.
    pub fn nearest(&self, point: V, reach: f64) -> Option<NearestFace> {
        self.side
            .nearest_face(point, reach, &|face| self.part.has(face).then(|| self.outward(face)))
    }

    fn outward(&self, face: u32) -> f64 {
        f64::from(self.part.outward(face)) * self.mirror
    }

    /// The surface is known to be within `reach`.
    pub fn sample(&self, point: V, reach: f64) -> Result<Sample, Error> {
        if !self.is_mesh() {
            let found = separation(&Core::Point(point).into(), &self.side.shape(self.part.first));
            return Ok(Sample { depth: -found.gap, gradient: -found.normal });
        }
        let Some(NearestFace { face, distance, offset, is_behind }) = self.nearest(point, reach)
        else {
            return Ok(Sample { depth: -reach, gradient: V::default() });
        };
        if distance <= power_of_two(-36) * (point.norm1() + self.diameter) {
            return Ok(Sample {
                depth: 0.0,
                gradient: -self.normal(face, &self.side.triangle(face)).0,
            });
        }
        let is_inside = is_behind.map_or_else(|| self.part.holds(self.side.local(point)), Ok)?;
        let depth = if is_inside { distance } else { -distance };
        Ok(Sample { depth, gradient: offset * (1.0 / depth) })
    }
}
