//! What a camera's depth image hides.
//!
//! A box or sphere in the frustum is hidden if, at every pixel of its rectangle grown by one, an occluder
//! has a lower *z* than its nearest point. That is the distance along the line of sight.

use crate::Rounded;
use crate::camera::CameraBasis;
use crate::exact::power_of_two;
use lanecast_core::{Ray, Vec3};

type V = Vec3<f64>;

/// A ray's numbers and its `t` are rounded a few times each. This share of their sizes covers that.
const ROUNDING: f64 = power_of_two(-20);

/// A camera, as it projects points.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// Its rays see past their greatest range, which only ends the frustum.
    pub camera: CameraBasis,
    /// Whether it is orthographic.
    pub is_parallel: bool,
    /// They take a step from the eye to x, y and z. The first two, over z for a pinhole, are in pixels from
    /// the middle of the image.
    pub rows: [V; 3],
    /// On each axis, the sum of the sizes of the terms of a ray's direction or, if parallel, of its origin.
    pub terms: V,
}

/// Where a shape may be seen.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// The first and the last column, and the same for rows.
    pub pixels: [[u32; 2]; 2],
    /// No hit on it has a lower z. Unless this is positive, nothing hides it.
    pub near: f64,
}

/// The points within a radius of a box, from the eye. It is a box or a sphere.
#[derive(Clone, Copy)]
struct Shape {
    center: V,
    half: V,
    radius: f64,
}

impl Shape {
    /// Its least and its greatest product with a vector.
    #[inline]
    fn span(&self, along: V) -> [f64; 2] {
        let round = if self.radius > 0.0 { self.radius * along.length() } else { 0.0 };
        let middle = along.dot(self.center);
        let reach = along.abs().dot(self.half) + round;
        [middle - reach, middle + reach]
    }
}

impl View {
    /// From a pinhole's basis, or an orthographic camera's.
    pub fn new(camera: CameraBasis, is_parallel: bool) -> Self {
        let [right, down, forward] = [camera.right, camera.down, camera.forward].map(V::from);
        let factor = 1.0 / right.dot(down.cross(forward));
        let rows = [down.cross(forward), forward.cross(right), right.cross(down)];
        let [x, y] = camera.size.map(|side| 0.5 * f64::from(side));
        let middle = if is_parallel { camera.eye.into() } else { forward };
        let terms = middle.abs() + right.abs() * x + down.abs() * y;
        Self { camera, is_parallel, rows: rows.map(|row| row * factor), terms }
    }

    /// The ray of a pixel of the depth image.
    #[inline]
    pub fn ray(&self, column: u32, row: u32) -> Ray {
        let camera = &self.camera;
        let point = self.camera.centered(column, row);
        let ray = if self.is_parallel { camera.orthographic(point) } else { camera.pinhole(point) };
        ray.with_range(camera.range[0], f32::INFINITY)
    }

    /// The z of a hit of such a ray. That of a miss is infinite.
    #[inline]
    pub fn z(&self, ray: &Ray, t: f32) -> f64 {
        let slope = if self.is_parallel { 1.0 } else { self.rows[2].dot(ray.direction().into()) };
        if t.is_finite() { f64::from(t) * slope } else { f64::INFINITY }
    }

    /// The greatest size of the coordinates of a ray's origin.
    #[inline]
    pub fn origin_size(&self) -> f64 {
        if self.is_parallel { self.terms } else { self.camera.eye.into() }.norm_max()
    }

    /// How far a hit may lie from its pixel's true line: a length, and a share of the 1-norm of its step
    /// from the eye.
    #[inline]
    pub fn rounding(&self) -> [f64; 2] {
        let least = f64::from(f32::MIN_POSITIVE);
        let terms = ROUNDING * self.terms.norm_max();
        if self.is_parallel { [least + terms, ROUNDING] } else { [least, terms.max(ROUNDING)] }
    }

    /// None if a shape is outside the frustum. Hits on it may lie outside it by `margin` on each axis.
    pub fn footprint(&self, shape: &Rounded, margin: f64) -> Option<Footprint> {
        let mut shape = self.seen(shape);
        let [length, share] = self.rounding();
        let distance = (shape.center.abs() + shape.half).norm1() + 3.0 * shape.radius;
        let margin = margin + length + share * distance;
        match shape.radius > 0.0 {
            true => shape.radius += margin,
            false => shape.half = shape.half.map(|half| half + margin),
        }
        let [near, far] = shape.span(self.rows[2]);
        if far < 0.0 || self.is_out_of_range(&shape) || self.is_beside(&shape, near) {
            return None;
        }
        let extents = self.extents(&shape).unwrap_or([[f64::NAN; 2]; 2]);
        let pixels = [0, 1].map(|axis| {
            let [low, high] = extents[axis];
            let side = f64::from(self.camera.size[axis]);
            // A NaN gives the edge of the image.
            let first = (low + 0.5 * side - 1.0).max(0.0).min(side - 1.0);
            [first as u32, (high + 0.5 * side + 1.0).min(side - 1.0).max(first) as u32]
        });
        Some(Footprint { pixels, near: if near > 0.0 { near } else { 0.0 } })
    }

    /// The longer side of a shape's rectangle in pixels, whether or not all of that is in the image. It is at
    /// most the image's longer side, which a shape that reaches a pinhole's own plane has.
    pub fn size(&self, shape: &Rounded) -> f32 {
        let most = self.largest_size();
        let longer =
            |[[left, right], [top, bottom]]: [[f64; 2]; 2]| (right - left).max(bottom - top);
        self.extents(&self.seen(shape)).map_or(most, |extents| (longer(extents) as f32).min(most))
    }

    /// The image's longer side.
    pub fn largest_size(&self) -> f32 {
        self.camera.size[0].max(self.camera.size[1]) as f32
    }

    #[inline]
    fn seen(&self, &Rounded { core, radius }: &Rounded) -> Shape {
        let min = V::from(core.min);
        let max = V::from(core.max);
        let center = (min + max) * 0.5 - self.camera.eye.into();
        Shape { center, half: (max - min) * 0.5, radius: radius.into() }
    }

    fn is_out_of_range(&self, shape @ &Shape { center, half, radius }: &Shape) -> bool {
        let [min, max] = self.camera.range.map(f64::from);
        if self.is_parallel {
            let [near, far] = shape.span(self.rows[2]);
            return far < min || max < near;
        }
        let gap = (center.abs() - half).map(|x| x.max(0.0));
        let reach = center.abs() + half;
        (radius < min && reach.dot(reach) < (min - radius) * (min - radius))
            || (max + radius) * (max + radius) < gap.dot(gap)
    }

    /// Whether it is wholly past one edge of the image.
    fn is_beside(&self, shape: &Shape, near: f64) -> bool {
        let is_around_eye = !self.is_parallel && near <= 0.0;
        (0..2).any(|axis| {
            let row = self.rows[axis];
            let edge = 0.5 * f64::from(self.camera.size[axis]);
            let (slope, offset) = if self.is_parallel { (0.0, edge) } else { (edge, 0.0) };
            [row, -row].iter().map(|&out| out - self.rows[2] * slope).any(|out| {
                shape.span(out)[0] > offset || (is_around_eye && self.is_past_ahead(shape, out))
            })
        })
    }

    /// Whether all of its box that is ahead of a pinhole lies past a side of the frustum. That side, turned
    /// outwards, then has the whole box past it, and does best where it is parallel to an axis.
    fn is_past_ahead(&self, shape: &Shape, out: V) -> bool {
        let around =
            Shape { half: shape.half.map(|half| half + shape.radius), radius: 0.0, ..*shape };
        let turns = out.to_array().into_iter().zip(self.rows[2].to_array()).map(|(a, b)| a / b);
        let mut turns = turns.filter(|&turn| turn > 0.0 && turn.is_finite());
        turns.any(|turn| around.span(out - self.rows[2] * turn)[0] > 0.0)
    }

    /// Its least and greatest x, and the same for y. None if it reaches a pinhole's own plane.
    fn extents(&self, shape @ &Shape { center, half, radius }: &Shape) -> Option<[[f64; 2]; 2]> {
        let [to_x, to_y, to_z] = self.rows;
        if self.is_parallel {
            return Some([shape.span(to_x), shape.span(to_y)]);
        }
        let z = Some(to_z.dot(center)).filter(|_| shape.span(to_z)[0] > 0.0)?;
        if radius > 0.0 {
            // The planes through the eye that touch it are the roots of a quadratic.
            let square = radius * radius;
            return Some([to_x, to_y].map(|row| {
                let x = row.dot(center);
                let a = z * z - square * to_z.dot(to_z);
                let across = row * z - to_z * x;
                let normal = row.cross(to_z);
                let root =
                    radius * (across.dot(across) - square * normal.dot(normal)).max(0.0).sqrt();
                let b = x * z - square * row.dot(to_z);
                [(b - root) / a, (b + root) / a]
            }));
        }
        let corners = |row: V| -> [f64; 8] {
            let middle = row.dot(center);
            let [x, y, z] = [row.x * half.x, row.y * half.y, row.z * half.z];
            let low = middle - z;
            let high = middle + z;
            let a = x + y;
            let b = x - y;
            [low - a, low - b, low + b, low + a, high - a, high - b, high + b, high + a]
        };
        let inverses = corners(to_z).map(|z| 1.0 / z);
        Some([to_x, to_y].map(|row| {
            let each = corners(row).into_iter().zip(inverses).map(|(x, inverse)| x * inverse);
            each.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], x| {
                [if x < low { x } else { low }, if x > high { x } else { high }]
            })
        }))
    }
}
