//! How far two surfaces pass through each other, where they have no inside or only a thin one.
//!
//! From a point where they cross, each is followed both ways until it turns aside or ends. The least
//! height that one of those four walks gains over the other surface is the depth.

use super::depth::Penetration;
use super::field::Field;
use super::seeds::Seed;
use lanecast_core::Vec3;

type V = Vec3<f64>;

/// As shares of a walk's length, how far the surface may be from its line for the walk to go on, and
/// for the surface's height there to count.
const STRAIGHT: f64 = 0.25;
const OVERSHOT: f64 = 0.6;

pub(super) fn pierce(fields: &[Field<'_>; 2], seed: &Seed, rounding: f64) -> Penetration {
    let Seed { point, normals, through, .. } = *seed;
    if !fields.iter().all(Field::is_mesh) || normals[1].norm1() == 0.0 {
        return Penetration { depth: through, normal: normals[0], point };
    }
    let mut least = Penetration { depth: f64::INFINITY, normal: V::default(), point };
    for (side, sign) in [(0, -1.0), (1, -1.0), (0, 1.0), (1, 1.0)] {
        let up = normals[1 - side] * sign;
        let way = (up - normals[side] * normals[side].dot(up)).normalized();
        let mut length = (0.25 * through).max(2.0 * rounding);
        let mut height = 0.0;
        while height < least.depth && way.norm1().is_finite() && length.is_normal() {
            let Some(found) = fields[side].nearest(point + way * length, OVERSHOT * length) else {
                break;
            };
            height = f64::max(height, up.dot(way * length - found.offset));
            if found.distance > STRAIGHT * length {
                break;
            }
            length *= 2.0;
        }
        if height < least.depth {
            least = Penetration { depth: height, normal: if side == 0 { -up } else { up }, point };
        }
    }
    least
}
