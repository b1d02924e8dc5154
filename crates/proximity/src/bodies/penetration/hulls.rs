//! The shortest move that frees two pieces' hulls, where that stands for the pieces' own.

use super::depth::Penetration;
use super::field::Field;
use super::meeting::Meeting;
use lanecast_core::{Error, Vec3};
use lanecast_scalar::narrow::{Core, Separation, Shape, separation};

type V = Vec3<f64>;

/// The hulls' depth is that of nearly convex pieces if it is so many times their dents.
const DENTS: f64 = 32.0;
/// As shares of that depth, how far a hull's deepest point may be from a concave piece, and by how much
/// the pieces must be seen to overlap there.
const STANDOFF: f64 = 1.0 / 8.0;
const PROVEN: f64 = 1.0 / 3.0;
/// Two faces are parallel if the cosine between their normals is under this.
const OPPOSED: f64 = -0.9999;

impl Meeting<'_> {
    /// None if the hulls cannot tell.
    pub(super) fn by_hulls(&self, fields: &[Field<'_>; 2]) -> Result<Option<Penetration>, Error> {
        if !fields.iter().any(Field::has_inside) {
            return Ok(None);
        }
        let (Some((body, own_dent)), Some((other, dent))) = (fields[0].hull()?, fields[1].hull()?)
        else {
            return Ok(None);
        };
        if self.are_flush(&body, &other) {
            return Ok(Some(Penetration::default()));
        }
        let found = separation(&body, &other);
        let (depth, dents) = (-found.gap, own_dent + dent);
        let is_sure = depth <= self.rounding
            || dents <= self.rounding
            || depth > (DENTS * dents).max(self.allowed + 4.0 * dents)
            || depth > self.allowed && self.is_borne_out(fields, found, dents)?;
        Ok(is_sure.then(|| Penetration::of(found)))
    }

    /// Whether two convex shapes only meet across an axis of the scene, as most parts of a building do.
    fn are_flush(&self, body: &Shape<'_>, other: &Shape<'_>) -> bool {
        let between = other.enclosure().center - body.enclosure().center;
        [
            V::new(between.x.signum(), 0.0, 0.0),
            V::new(0.0, between.y.signum(), 0.0),
            V::new(0.0, 0.0, between.z.signum()),
        ]
        .into_iter()
        .any(|axis| {
            body.extent(axis) + other.extent(-axis) <= self.rounding
                && !matches!(other.core, Core::Plane { .. })
        })
    }

    /// Whether the hulls' deepest points are near the pieces, and those overlap there by much of that depth.
    fn is_borne_out(
        &self,
        fields: &[Field<'_>; 2],
        found: Separation,
        dents: f64,
    ) -> Result<bool, Error> {
        let (ends, depth) = ([found.flipped().point, found.point], -found.gap);
        let are_within = |reach: f64| {
            (0..2).all(|side| {
                !fields[side].is_mesh() || fields[side].nearest(ends[side], reach).is_some()
            })
        };
        if depth > self.allowed + 4.0 * dents {
            return Ok(are_within(depth / DENTS));
        } else if !are_within(STANDOFF * depth) {
            return Ok(false);
        }
        for point in [(ends[0] + ends[1]) * 0.5, ends[0], ends[1]] {
            let [body, other] =
                [fields[0].sample(point, 2.0 * depth)?, fields[1].sample(point, 2.0 * depth)?];
            let proven = body.depth + other.depth;
            if proven > self.allowed.max(PROVEN * depth) {
                // Between parallel faces, what is proven is exact.
                return Ok(
                    body.gradient.dot(other.gradient) > OPPOSED || proven >= depth - self.rounding
                );
            }
        }
        Ok(false)
    }
}
