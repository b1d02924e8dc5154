//! Convex solids as plain formulas that owe nothing to the library.

use crate::common::{narrow, vector, wide};
use glam::{DMat3, DMat4, DVec3};
use lanecast::{Aabb, Capsule, Cylinder, Geometry, Pose};
use lanecast_tests::Dice;

#[derive(Clone, Debug)]
enum Form {
    Capsule(DVec3, DVec3, f64),
    Cylinder(DVec3, DVec3, f64),
    Points(Vec<DVec3>),
}

/// A geometry, and its formula under a map.
#[derive(Clone, Debug)]
pub struct Solid {
    pub geometry: Geometry,
    form: Form,
    pub map: DMat4,
}

pub fn matrix(pose: Pose) -> DMat4 {
    let [x, y, z] = pose.axes().map(|axis| wide(axis).extend(0.0));
    DMat4::from_cols(x, y, z, wide(pose.position()).extend(1.0))
}

/// Often not turned, or turned by a quarter, so that faces and axes are parallel.
pub fn pose(dice: &mut Dice, position: DVec3) -> Pose {
    let ([x, y, z], w) = (narrow(vector(dice)), 0.1 + dice.signed().abs() as f32);
    let turn = dice.pick(&[[0.0, 0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 1.0], [x, y, z, w], [x, y, z, w]]);
    Pose::new(narrow(position), turn).unwrap()
}

impl Solid {
    fn new(geometry: Result<Geometry, lanecast::Error>, form: Form) -> Self {
        Self { geometry: geometry.unwrap(), form, map: DMat4::IDENTITY }
    }

    pub fn capsule(own: Capsule) -> Self {
        Self::new(
            Geometry::capsules(&[own]),
            Form::Capsule(wide(own.a), wide(own.b), own.radius.into()),
        )
    }

    pub fn cylinder(own: Cylinder) -> Self {
        Self::new(
            Geometry::cylinders(&[own]),
            Form::Cylinder(wide(own.a), wide(own.b), own.radius.into()),
        )
    }

    /// A body of any kind, of about this size.
    pub fn body(dice: &mut Dice, size: f64) -> Self {
        let point = |dice: &mut Dice| narrow(vector(dice) * size);
        let radius = (size * dice.pick(&[0.0, 0.125, 0.25, 0.5, 1.0])) as f32;
        let (a, mut b) = (point(dice), point(dice));
        if dice.one_in(2) || a == b {
            b = [a[0], a[1] + size as f32, a[2]];
        }
        match dice.below(6) {
            0 => Self::new(
                Geometry::spheres(&[[a[0], a[1], a[2], radius]]),
                Form::Capsule(wide(a), wide(a), radius.into()),
            ),
            1 => Self::capsule(Capsule::new(a, b, radius)),
            2 => Self::cylinder(Cylinder::new(a, b, radius)),
            3 => {
                let ends = [wide(a).min(wide(point(dice))), wide(a).max(wide(point(dice)))];
                let corners =
                    (0..8).map(|i| DVec3::new(ends[i & 1].x, ends[i >> 1 & 1].y, ends[i >> 2].z));
                Self::new(
                    Geometry::boxes(&[Aabb::new(narrow(ends[0]), narrow(ends[1]))]),
                    Form::Points(corners.collect()),
                )
            }
            _ => {
                let (count, is_round) = (dice.pick(&[1, 2, 3, 4, 12, 200]), dice.one_in(2));
                let on_ball = |dice: &mut Dice| narrow(vector(dice).normalize_or_zero() * size);
                let points: Vec<_> = (0..count)
                    .map(|_| if is_round { on_ball(dice) } else { point(dice) })
                    .collect();
                Self::new(
                    Geometry::hull(&points),
                    Form::Points(points.into_iter().map(wide).collect()),
                )
            }
        }
    }

    /// A body, or a triangle.
    pub fn obstacle(dice: &mut Dice, size: f64) -> Self {
        if !dice.one_in(3) {
            return Self::body(dice, size);
        }
        let corners = [(); 3].map(|()| narrow(vector(dice) * size));
        Self::new(
            Geometry::triangles(&corners, &[[0, 1, 2]]),
            Form::Points(corners.map(wide).into()),
        )
    }

    pub fn under(&self, map: DMat4) -> Self {
        Self { map, ..self.clone() }
    }

    /// Its farthest point in a direction.
    pub fn support(&self, direction: DVec3) -> DVec3 {
        let way = DMat3::from_mat4(self.map).transpose() * direction;
        let farthest =
            |all: &[DVec3]| *all.iter().max_by(|p, q| p.dot(way).total_cmp(&q.dot(way))).unwrap();
        self.map.transform_point3(match self.form {
            Form::Capsule(a, b, radius) => farthest(&[a, b]) + way.normalize() * radius,
            Form::Cylinder(a, b, radius) => {
                farthest(&[a, b]) + (b - a).cross(way.cross(b - a)).normalize_or_zero() * radius
            }
            Form::Points(ref all) => farthest(all),
        })
    }

    /// The gap between the shadows of two on a unit direction, which points towards this one.
    pub fn gap_along(&self, other: &Self, direction: DVec3) -> f64 {
        (self.support(-direction) - other.support(direction)).dot(direction)
    }

    /// The widest of those gaps that a random search finds. The true one is no narrower.
    pub fn widest_gap(&self, other: &Self, dice: &mut Dice, guess: DVec3) -> f64 {
        widest(dice, guess, |direction| self.gap_along(other, direction))
    }

    /// Likewise, a signed distance that a point's is not below.
    pub fn height(&self, point: DVec3, dice: &mut Dice, guess: DVec3) -> f64 {
        widest(dice, guess, |direction| (point - self.support(direction)).dot(direction))
    }

    /// Whether it is a cylinder that does not surely hold a point.
    pub fn is_cylinder_without(&self, point: DVec3) -> bool {
        let Form::Cylinder(a, b, radius) = self.form else { return false };
        let (step, axis) = (self.map.inverse().transform_point3(point) - a, (b - a).normalize());
        let height = step.dot(axis);
        (radius - step.reject_from(axis).length()).min(height).min(a.distance(b) - height) < 1e-3
    }
}

fn widest(dice: &mut Dice, guess: DVec3, gap: impl Fn(DVec3) -> f64) -> f64 {
    let (mut dice, mut best) =
        (Dice::plain(dice.below(1 << 30) as u64), (f64::NEG_INFINITY, guess));
    for step in 0..300 {
        let spread = if step == 0 { 0.0 } else { 30.0 * 0.95f64.powi(step) };
        let direction = (best.1 + vector(&mut dice) * spread).normalize_or(DVec3::X);
        let own = gap(direction);
        best = if own > best.0 { (own, direction) } else { best };
    }
    best.0
}
