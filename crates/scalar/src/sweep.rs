//! A moving sphere against a shape: its centre, as a ray, against the shape grown by its radius.
//!
//! The grown shape is a union of slabs, cylinders and balls. Each gives the time at which the ray
//! enters it, or NaN, and the earliest wins.

use crate::exact::power_of_two;
use crate::nearest::{Ball, Block, Body, Corners, Flat};
use crate::real::Real;
use lanecast_core::Vec3;

/// A sphere that moves by `step` as time runs from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub struct Motion<T> {
    /// Its centre at time 0.
    pub start: Vec3<T>,
    /// Its whole movement.
    pub step: Vec3<T>,
    /// Its radius.
    pub radius: T,
}

/// A shape that can stop a moving sphere.
pub trait Obstacle<T: Real>: Body<T> {
    /// When a sphere that starts clear first touches it; infinite or NaN if never. Rounding may put
    /// a time just below zero.
    fn entry(&self, motion: &Motion<T>) -> T;

    /// Whether a centre that starts on its surface moves into it. Only solids can be entered.
    #[inline(always)]
    fn is_entered(&self, motion: &Motion<T>) -> T::Mask {
        motion.radius.lt(motion.radius)
    }

    /// The time of contact, from 0 to 1, or infinity.
    ///
    /// A sphere that starts in contact hits at once if it moves closer, and otherwise never: the
    /// distance to a convex shape that does not fall at first never falls.
    #[inline(always)]
    fn contact_time(&self, motion: &Motion<T>) -> T {
        let (zero, never) = (motion.radius.like(0.0), motion.radius.like(f64::INFINITY));
        let (nearest, is_within) = (self.nearest(motion.start), self.contains(motion.start));
        let rate = nearest.offset.dot(motion.step);
        let closes = T::select(is_within, -rate, rate).lt(zero)
            | (nearest.square().le(zero) & self.is_entered(motion));
        let touches = is_within | nearest.square().sqrt().le(motion.radius);
        let time = T::select(touches, zero, self.entry(motion).lesser(never).greater(zero));
        T::select(closes & time.le(zero.like(1.0)), time, never)
    }
}

/// When a point that starts at `from`, measured from a centre, comes within `radius` of it.
#[inline(always)]
fn enter_ball<T: Real>(from: Vec3<T>, step: Vec3<T>, radius: T) -> T {
    let (moment, rate) = (from.cross(step), from.dot(step));
    let root = (step.dot(step) * (radius * radius) - moment.dot(moment)).sqrt();
    when(rate.lt(radius.like(0.0)), (from.dot(from) - radius * radius) / (root - rate))
}

/// The same for the side of a cylinder along `edge`.
#[inline(always)]
fn enter_cylinder<T: Real>(from: Vec3<T>, motion: &Motion<T>, edge: Vec3<T>) -> T {
    // Crossed with the edge, both lose their part along it, and scale by its length.
    let (square, zero) = (edge.dot(edge), edge.x.like(0.0));
    let (across, step) = (from.cross(edge), motion.step.cross(edge));
    let length = square.sqrt();
    let radius = motion.radius * length;
    // As for a ball, but with the edge's length outside the root. Under it, the eighth power of a
    // length would leave the range of `f64`.
    let (moment, rate) = (from.dot(step), across.dot(step));
    let root = (step.dot(step) * (motion.radius * motion.radius) - moment * moment).sqrt() * length;
    let time = when(rate.lt(zero), (across.dot(across) - radius * radius) / (root - rate));
    let along = (from + motion.step * time).dot(edge);
    when(zero.le(along) & along.le(square) & is_outside(across.dot(across), radius * radius), time)
}

/// When a point at a signed `height`, which changes by `rate`, comes within `radius` of zero.
#[inline(always)]
fn enter_slab<T: Real>(height: T, rate: T, radius: T) -> T {
    when(
        (height * rate).lt(rate.like(0.0)) & is_outside(height.abs(), radius),
        (height.abs() - radius) / rate.abs(),
    )
}

/// Whether a start is outside an endless slab or cylinder. It leans to yes, so that no sphere is
/// too far to touch at the start and yet too near to enter.
#[inline(always)]
fn is_outside<T: Real>(distance: T, radius: T) -> T::Mask {
    (radius * radius.like(1.0 - power_of_two(-30))).le(distance)
}

#[inline(always)]
fn when<T: Real>(condition: T::Mask, time: T) -> T {
    T::select(condition, time, time.like(f64::NAN))
}

impl<T: Real> Obstacle<T> for Flat<T> {
    #[inline(always)]
    fn entry(&self, motion: &Motion<T>) -> T {
        let (height, rate) = (self.0.dot(motion.start) + self.1, self.0.dot(motion.step));
        (height.abs() - motion.radius * self.0.dot(self.0).sqrt()) / rate.abs()
    }
}

impl<T: Real> Obstacle<T> for Ball<T> {
    #[inline(always)]
    fn entry(&self, motion: &Motion<T>) -> T {
        enter_ball(motion.start - self.0, motion.step, motion.radius + self.1)
    }

    /// Two spheres move closer when their centres do, which holds on the surface too.
    #[inline(always)]
    fn contact_time(&self, motion: &Motion<T>) -> T {
        let time = self.entry(motion).lesser(self.1.like(f64::INFINITY)).greater(self.1.like(0.0));
        let (from, reach) = (motion.start - self.0, motion.radius + self.1);
        let at_once = from.dot(from).le(reach * reach) & from.dot(motion.step).lt(reach.like(0.0));
        T::select(
            at_once,
            time.like(0.0),
            T::select(time.le(time.like(1.0)), time, time.like(f64::INFINITY)),
        )
    }
}

impl<T: Real> Obstacle<T> for Corners<T> {
    #[inline(always)]
    fn entry(&self, motion: &Motion<T>) -> T {
        let ([a, b, c], (normal, square)) = (self.0, self.normal());
        let (height, rate) = (normal.dot(motion.start - a), normal.dot(motion.step));
        let mut face = enter_slab(height, rate, motion.radius * square.sqrt());
        let mut time = face.like(f64::INFINITY);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let (start, edge) = (motion.start - from, to - from);
            // The slack closes the seam between two faces, where a radius is too small to.
            let (inward, travel) = (normal.cross(edge), motion.step * face);
            let slack =
                sizes(inward).dot(sizes(start) + sizes(travel)) * face.like(power_of_two(-46));
            face = when((-slack).le(inward.dot(start + travel)), face);
            time = enter_cylinder(start, motion, edge)
                .lesser(enter_ball(start, motion.step, motion.radius).lesser(time));
        }
        // Past the tip of a needle, that slack reaches far. No contact lies outside its box.
        let reach = sizes(motion.start) + sizes(motion.step);
        let room = motion.radius
            + (reach.x + reach.y + reach.z + motion.radius) * face.like(power_of_two(-22));
        let [a, b, c, center] = [
            a.to_array(),
            b.to_array(),
            c.to_array(),
            (motion.start + motion.step * face).to_array(),
        ];
        for i in 0..3 {
            let (low, high) = (a[i].lesser(b[i]).lesser(c[i]), a[i].greater(b[i]).greater(c[i]));
            let room = room + (high - low) * face.like(power_of_two(-46));
            face = when((low - room).le(center[i]) & center[i].le(high + room), face);
        }
        face.lesser(time)
    }
}

#[inline(always)]
fn sizes<T: Real>(v: Vec3<T>) -> Vec3<T> {
    Vec3::new(v.x.abs(), v.y.abs(), v.z.abs())
}

impl<T: Real> Obstacle<T> for Block<T> {
    #[inline(always)]
    fn is_entered(&self, motion: &Motion<T>) -> T::Mask {
        let (above, below) = (motion.start - self.0, self.1 - motion.start);
        let (step, zero) = (motion.step, motion.radius.like(0.0));
        let clears = |room: T, rate: T| zero.lt(room) | zero.lt(rate);
        clears(above.x, step.x)
            & clears(above.y, step.y)
            & clears(above.z, step.z)
            & clears(below.x, -step.x)
            & clears(below.y, -step.y)
            & clears(below.z, -step.z)
    }

    #[inline(always)]
    fn entry(&self, motion: &Motion<T>) -> T {
        let (zero, step) = (motion.radius.like(0.0), motion.step.to_array());
        let faces = [(motion.start - self.0).to_array(), (motion.start - self.1).to_array()];
        let mut time = zero.like(f64::INFINITY);
        for i in 0..3 {
            let (j, k) = ((i + 1) % 3, (i + 2) % 3);
            let nearer = T::select(faces[0][i].lt(zero), faces[0][i], faces[1][i].greater(zero));
            let mut face = enter_slab(nearer, step[i], motion.radius);
            for axis in [j, k] {
                let travel = step[axis] * face;
                let slack = travel.abs() * zero.like(power_of_two(-46));
                face = when(
                    (-slack).le(faces[0][axis] + travel) & (faces[1][axis] + travel).le(slack),
                    face,
                );
            }
            time = face.lesser(time);
            // With the axes turned so that these four edges lie along x.
            let turned = Motion { step: Vec3::new(step[i], step[j], step[k]), ..*motion };
            let edge = Vec3::new((self.1 - self.0).to_array()[i], zero, zero);
            for corner in 0..4 {
                let from = Vec3::new(faces[0][i], faces[corner & 1][j], faces[corner >> 1][k]);
                time = enter_cylinder(from, &turned, edge).lesser(time);
            }
        }
        for corner in 0..8 {
            let from =
                Vec3::new(faces[corner & 1][0], faces[corner >> 1 & 1][1], faces[corner >> 2][2]);
            time = enter_ball(from, motion.step, motion.radius).lesser(time);
        }
        time
    }
}

/// Where a sphere touches a shape.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    /// The time, from 0 to 1.
    pub time: f64,
    /// The point of the shape.
    pub point: Vec3<f64>,
    /// The unit normal there, towards the sphere.
    pub normal: Vec3<f64>,
}

impl Motion<f64> {
    /// The contact with a shape, at the time that `contact_time` gave.
    pub fn touch(&self, shape: &impl Body<f64>, time: f64) -> Touch {
        let center = self.start + self.step * time;
        let point = center - shape.nearest(center).offset;
        // A radius that is lost in rounding shows no normal, so look from a little earlier.
        let lost = self.radius <= power_of_two(-30) * (center.norm1() + self.step.norm1());
        let from = if lost && time > 0.0 {
            center - self.step * (time * power_of_two(-20))
        } else if shape.nearest(center).square() == 0.0 {
            // Nor does a centre that starts on the surface.
            center - self.step * (power_of_two(-30) * (1.0 + center.norm1() / self.step.norm1()))
        } else {
            center
        };
        let out = shape.nearest(from).offset * if shape.contains(from) { -1.0 } else { 1.0 };
        Touch {
            time,
            point,
            normal: if out.norm1() > 0.0 { out } else { self.step * -1.0 }.normalized(),
        }
    }

    /// The end position and the velocity, once the rest of the movement is reflected.
    pub fn respond(&self, touch: &Touch, restitution: f64) -> [Vec3<f64>; 2] {
        let velocity =
            self.step - touch.normal * ((1.0 + restitution) * self.step.dot(touch.normal).min(0.0));
        [self.start + self.step * touch.time + velocity * (1.0 - touch.time), velocity]
    }
}
