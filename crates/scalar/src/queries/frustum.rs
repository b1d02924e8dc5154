//! Boxes and spheres against a frustum.
//!
//! A shape is outside only if a half-space that holds the frustum excludes it by more than any
//! rounding, so a visible one is never culled.

use crate::Rounded;
use crate::exact::power_of_two;
use lanecast_core::{Containment, Vec3};

/// A height is rounded fewer than 32 times, counting the making of its half-space.
pub const SLACK: f64 = power_of_two(-48);

/// The points `x` with `normal · x + offset >= 0`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HalfSpace {
    /// Points inwards, with a 1-norm of 1. It may instead be zero, as for a far plane at infinity.
    pub normal: Vec3<f64>,
    /// The constant term.
    pub offset: f64,
    /// What the normal's terms summed to before they cancelled.
    normal_size: Vec3<f64>,
    /// The same for the offset.
    pub offset_size: f64,
}

impl HalfSpace {
    /// From its coefficients. They are scaled so that products of many stay in range.
    pub fn new(normal: Vec3<f64>, offset: f64) -> Self {
        let scale = if normal.norm1() > 0.0 { 1.0 / normal.norm1() } else { 1.0 };
        let (normal, offset) = (normal * scale, offset * scale);
        Self { normal, offset, normal_size: normal.abs(), offset_size: offset.abs() }
    }

    /// The same half-space, moved by `step`.
    pub fn moved(self, step: Vec3<f64>) -> Self {
        let offset_size = self.offset_size + self.normal_size.dot(step.abs());
        Self { offset: self.offset - self.normal.dot(step), offset_size, ..self }
    }

    /// A sum with weights that are not negative, which holds whatever all its parts hold.
    fn blend(parts: &[(&Self, f64)]) -> Option<Self> {
        let total: f64 = parts.iter().map(|part| part.1).sum();
        if !total.is_normal() || parts.iter().any(|part| part.1 < 0.0) {
            return None;
        }
        Some(parts.iter().fold(Self::new(Vec3::default(), 0.0), |sum, &(part, weight)| {
            let share = weight / total;
            Self {
                normal: sum.normal + part.normal * share,
                offset: sum.offset + part.offset * share,
                normal_size: sum.normal_size + part.normal_size * share,
                offset_size: sum.offset_size + part.offset_size * share,
            }
        }))
    }

    fn classify(&self, shape: &Rounded) -> Containment {
        let (min, max) = (Vec3::from(shape.core.min), Vec3::from(shape.core.max));
        let (center, half, radius) =
            ((min + max) * 0.5, (max - min) * 0.5, f64::from(shape.radius));
        let height = self.normal.dot(center) + self.offset;
        let reach = self.normal.abs().dot(half) + radius * self.normal.dot(self.normal).sqrt();
        let size = self.normal_size.dot(center.abs() + half) + radius * self.normal_size.norm1();
        let slack = SLACK * (size + self.offset_size);
        if height + reach < -slack {
            Containment::Outside
        } else if height - reach < -slack {
            Containment::Intersecting
        } else {
            Containment::Inside
        }
    }
}

/// Six half-spaces. They need not enclose a finite volume.
#[derive(Clone, Debug, PartialEq)]
pub struct Frustum {
    /// The sides.
    pub sides: [HalfSpace; 6],
    /// In exact mode, the other half-spaces that can part the frustum from a box.
    separators: Option<Vec<HalfSpace>>,
}

impl Frustum {
    /// A frustum that tests its sides alone.
    pub fn new(sides: [HalfSpace; 6]) -> Self {
        Self { sides, separators: None }
    }

    /// Whether it also culls shapes that pass every side but lie beyond an edge or corner.
    pub fn is_exact(&self) -> bool {
        self.separators.is_some()
    }

    /// Turns exact mode on.
    ///
    /// By Farkas' lemma, some blend of the sides excludes any box that is outside. It is enough
    /// to try the blends of two that are parallel to an axis (the cross products of the separating
    /// axis test), and the blends of three that are normal to one (the box's own faces).
    pub fn exact(self) -> Self {
        let mut separators = Vec::new();
        let along = |side: &HalfSpace, axis: usize| side.normal.to_array()[axis];
        for axis in 0..3 {
            for [a, b] in self.twos().filter(|[a, b]| along(a, axis) * along(b, axis) < 0.0) {
                separators.extend(HalfSpace::blend(&[
                    (a, along(b, axis).abs()),
                    (b, along(a, axis).abs()),
                ]));
            }
            for [a, b, c] in self.threes() {
                let minor =
                    |p: &HalfSpace, q: &HalfSpace| p.normal.cross(q.normal).to_array()[axis];
                let parts = [(a, minor(b, c)), (b, minor(c, a)), (c, minor(a, b))];
                separators.extend(HalfSpace::blend(&parts));
                separators.extend(HalfSpace::blend(&parts.map(|(side, weight)| (side, -weight))));
            }
        }
        Self { separators: Some(separators), ..self }
    }

    /// Where a valid box or sphere lies.
    pub fn classify(&self, shape: &Rounded) -> Containment {
        let mut class = Containment::Inside;
        for side in &self.sides {
            match side.classify(shape) {
                Containment::Outside => return Containment::Outside,
                Containment::Intersecting => class = Containment::Intersecting,
                Containment::Inside => {}
            }
        }
        let excludes = |half: &HalfSpace| half.classify(shape) == Containment::Outside;
        let is_outside = match &self.separators {
            Some(_) if class == Containment::Inside => false,
            Some(_) if shape.radius > 0.0 => {
                self.facing(shape.core.min.into()).any(|half| excludes(&half))
            }
            Some(separators) => separators.iter().any(excludes),
            None => false,
        };
        if is_outside { Containment::Outside } else { class }
    }

    /// For each edge and corner, the half-space through it that faces away from a point.
    ///
    /// The weights solve the normal equations of the point's projection, up to a positive factor.
    fn facing(&self, point: Vec3<f64>) -> impl Iterator<Item = HalfSpace> {
        let depth = move |side: &HalfSpace| -(side.normal.dot(point) + side.offset);
        let edges = self.twos().filter_map(move |[a, b]| {
            let (edge, pull) =
                (a.normal.cross(b.normal), b.normal * depth(a) - a.normal * depth(b));
            let step = pull.cross(edge);
            let weights = [step.cross(b.normal).dot(edge), a.normal.cross(step).dot(edge)];
            HalfSpace::blend(&[(a, weights[0]), (b, weights[1])])
        });
        let corners = self.threes().filter_map(move |[a, b, c]| {
            let duals =
                [b.normal.cross(c.normal), c.normal.cross(a.normal), a.normal.cross(b.normal)];
            let step = duals[0] * depth(a) + duals[1] * depth(b) + duals[2] * depth(c);
            HalfSpace::blend(&[
                (a, step.dot(duals[0])),
                (b, step.dot(duals[1])),
                (c, step.dot(duals[2])),
            ])
        });
        edges.chain(corners)
    }

    fn twos(&self) -> impl Iterator<Item = [&HalfSpace; 2]> {
        (0..6).flat_map(move |i| (0..i).map(move |j| [&self.sides[i], &self.sides[j]]))
    }

    fn threes(&self) -> impl Iterator<Item = [&HalfSpace; 3]> {
        let triples = (0..6).flat_map(|i| (0..i).flat_map(move |j| (0..j).map(move |k| [i, j, k])));
        triples.map(|triple| triple.map(|i| &self.sides[i]))
    }
}
