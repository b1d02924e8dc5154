//! The separation of two shapes along a normal that is not their own, as at a seam.

use super::cast::Cast;
use super::pair::Separation;
use super::shape::{Core, Shape};
use lanecast_core::Vec3;

type V = Vec3<f64>;

/// How far the first shape must move along a unit normal to only touch the second, and where it then
/// does. None if it passes by, or if the gap is over `reach`. `own` is their true separation.
///
/// Heights that differ by `tolerance` count as level.
#[inline]
pub fn separation_along(
    [first, second]: [&Shape<'_>; 2],
    own: &Separation,
    normal: V,
    reach: f64,
    tolerance: f64,
) -> Option<Separation> {
    let top = second.extent(normal);
    let bottom = -first.extent(-normal);
    // A ball that is lowest along the normal comes to rest on a point that is highest.
    let to_center = own.normal * (own.gap + first.radius);
    let height = to_center.dot(normal);
    if matches!(first.core, Core::Point(_) | Core::Segment(_))
        && own.gap > -first.radius
        && top - normal.dot(own.point) <= tolerance
        && normal.dot(own.point) + height - first.radius - bottom <= tolerance
    {
        let aside = to_center.dot(to_center) - height * height;
        let gap = height - (first.radius * first.radius - aside).sqrt();
        // After a drop the ball leans further than it did, and another point may have met first.
        let meets_first = || {
            let lean = (to_center - normal * gap) * (1.0 / first.radius);
            let past_point = second.extent(lean) - lean.dot(own.point);
            let past_ball = first.extent(-lean) + lean.dot(own.point + to_center) - first.radius;
            past_point.max(past_ball) <= tolerance
        };
        if gap <= tolerance || meets_first() {
            return (gap <= reach).then_some(Separation { gap, normal, point: own.point });
        }
    }

    // Otherwise it is lifted clear, and dropped.
    let lift = (top - bottom).max(0.0) + tolerance;
    let lifted = first.moved(normal * lift);
    let fall = lift + reach + tolerance;
    let cast = Cast { shape: &lifted, step: normal * -fall, margin: 0.0 };
    let time = cast.time(second, 1.0);
    (time <= 1.0).then(|| Separation {
        gap: (time * fall - lift).min(reach),
        normal,
        point: cast.point_at(second, time),
    })
}
