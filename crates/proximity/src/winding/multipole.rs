//! A far surface's winding number, from the first two terms of its Taylor series: a dipole and a
//! quadrupole. See Barill and others, "Fast Winding Numbers for Soups and Clouds" (2018).

use lanecast_bvh::boxes::{EMPTY, around_points, union};
use lanecast_core::{Aabb, Vec3};
use lanecast_scalar::affine::Affine;
use lanecast_scalar::exact::power_of_two;
use lanecast_simd::winding::{BLOCK, Viewpoint};
use lanecast_simd::{Floats, Lanes, Simd, Vec3Floats, Vec3Lanes};
use std::f64::consts::PI;

/// The rounding of the series in `f32`, as a share of the area. That of 60 steps is under it.
const ROUNDING: f64 = power_of_two(-17);
/// Boxes grow by this share of their size and distance, to cover the rounding of both.
const PADDING: f32 = 1.0 / (1 << 20) as f32;

/// The moments of a surface about its centre of area. Areas are over 4π.
#[derive(Clone, Copy)]
pub(crate) struct Multipole {
    pub bounds: Aabb,
    center: Vec3<f64>,
    pub(super) area: f64,
    /// The integral of the normal.
    dipole: Vec3<f64>,
    /// The integrals of the normal times x, y and z.
    quadrupole: [Vec3<f64>; 3],
    /// The integral of the squared distance.
    inertia: f64,
    /// An area whose whole solid angle counts as error.
    slack: f64,
}

impl Default for Multipole {
    fn default() -> Self {
        let zero = Vec3::default();
        Self {
            bounds: EMPTY,
            center: zero,
            area: 0.0,
            dipole: zero,
            quadrupole: [zero; 3],
            inertia: 0.0,
            slack: 0.0,
        }
    }
}

impl Multipole {
    /// The multipole of the triangles from a loop's first point to its edges.
    pub fn fan(points: &[[f32; 3]]) -> Self {
        let Some((&first, rest)) = points.split_first() else { return Self::default() };
        let triangle = |ends: &[[f32; 3]]| {
            let [a, b] = [ends[0], ends[1]].map(|end| Vec3::from(end) - first.into());
            let (dipole, middle) = (a.cross(b) * (0.125 / PI), (a + b) * (1.0 / 3.0));
            // The second term covers the rounding of a sliver's normal.
            let area = dipole.length() + a.norm1() * b.norm1() * power_of_two(-36);
            let arms = [middle, a - middle, b - middle].map(|arm| arm.dot(arm));
            let inertia = area * arms.iter().sum::<f64>() / 12.0;
            let (center, slack) = (middle + first.into(), area * ROUNDING);
            Self { center, area, dipole, inertia, slack, ..Self::default() }
        };
        let bounds = around_points(points.iter().copied());
        Self { bounds, ..rest.windows(2).map(triangle).fold(Self::default(), Self::merged) }
    }

    /// The multipole of both surfaces together.
    pub fn merged(self, other: Self) -> Self {
        if self.area == 0.0 {
            return Self { bounds: union(&self.bounds, &other.bounds), ..other };
        }
        let area = self.area + other.area;
        let center = self.center + (other.center - self.center) * (other.area / area);
        let (a, b) = (self.about(center), other.about(center));
        Self {
            bounds: union(&a.bounds, &b.bounds),
            center,
            area,
            dipole: a.dipole + b.dipole,
            quadrupole: [0, 1, 2].map(|i| a.quadrupole[i] + b.quadrupole[i]),
            inertia: a.inertia + b.inertia,
            slack: a.slack + b.slack,
        }
    }

    fn about(self, center: Vec3<f64>) -> Self {
        let step = self.center - center;
        let quadrupole = [0, 1, 2].map(|i| self.quadrupole[i] + self.dipole * step.to_array()[i]);
        Self { center, quadrupole, inertia: self.inertia + self.area * step.dot(step), ..self }
    }

    /// What stands in the scene's frame for the winding number in its own.
    ///
    /// Only a similarity keeps solid angles. Any other map changes each by a factor from `1 / k` to
    /// `k²`, where `k` is the volume's scale over the cube of the least scale of a length.
    pub fn placed(&self, map: &Affine) -> Self {
        let [x, y, z, shift] = map.columns.map(Vec3::from);
        let (volume, stretch) = (map.determinant().abs(), map.local_stretch());
        let (area_scale, length_scale) = (volume * stretch, volume * stretch * stretch);
        let k = length_scale * stretch;
        let normals = self.quadrupole.map(|row| map.normal(row) * volume);
        let row = |i: usize| {
            let [x, y, z] = [x, y, z].map(|column| column.to_array()[i]);
            normals[0] * x + normals[1] * y + normals[2] * z
        };

        let (min, max) = (Vec3::from(self.bounds.min), Vec3::from(self.bounds.max));
        let size = map.reach(min.abs() + max.abs()).norm1() + shift.norm1();
        // A point outside this box is outside the other, however it rounds in that frame.
        let room = size * map.condition() * power_of_two(-24);
        let middle = map.point((min + max) * 0.5);
        let half = map.reach((max - min) * 0.5).map(|x| x + room);
        let (min, max) = ((middle - half).rounded(), (middle + half).rounded());
        let (bounds, center) =
            (Aabb::new(min.map(f32::next_down), max.map(f32::next_up)), map.point(self.center));
        let (distortion, longest_square) =
            ((k * k - 1.0).abs() * area_scale, x.dot(x) + y.dot(y) + z.dot(z));
        if longest_square < distortion {
            // The series would err by more than the most that the surface can add.
            let (area, slack) =
                (self.area * longest_square, (self.area + self.slack) * longest_square);
            return Self { bounds, center, area, slack, ..Self::default() };
        }
        Self {
            bounds,
            center,
            area: self.area * area_scale,
            dipole: map.normal(self.dipole) * volume,
            quadrupole: [0, 1, 2].map(row),
            inertia: self.inertia * area_scale * length_scale * length_scale,
            slack: self.slack * area_scale + self.area * distortion,
        }
    }
}

type Row = [f32; BLOCK];

/// A multipole in each lane. Each has a unit of length of its own, so that no power overflows.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Multipoles {
    center: [Row; 3],
    /// One over the unit, which is the distance to the box's farthest corner.
    scale: Row,
    /// The box's corners, from the centre.
    corners: [[Row; 3]; 2],
    dipole: [Row; 3],
    /// The second term as a quadratic form: xx, yy and zz, then xy, yz and zx.
    form: [[Row; 3]; 2],
    inertia: Row,
    slack: Row,
}

impl Multipoles {
    pub fn set(&mut self, lane: usize, multipole: &Multipole) {
        let Aabb { min, max } = multipole.bounds;
        let center = [0, 1, 2].map(|i| multipole.center.rounded()[i].max(min[i]).min(max[i]));
        let multipole = multipole.about(center.into());
        let corners = [min, max].map(|corner| Vec3::from(corner) - multipole.center);
        let [low, high] = corners.map(Vec3::to_array);
        let [x, y, z] = [0, 1, 2].map(|i| high[i].max(-low[i]));
        let scale = f64::from(Vec3::new(x, y, z).length().recip() as f32);
        let (square, [x, y, z]) = (scale * scale, multipole.quadrupole);
        let diagonal = Vec3::new(x.x, y.y, z.z).map(|term| x.x + y.y + z.z - 3.0 * term);
        let mixed = Vec3::new(x.y + y.x, y.z + z.y, z.x + x.z) * -3.0;

        let put = |rows: &mut [Row; 3], v: Vec3<f64>| {
            rows.iter_mut().zip(v.rounded()).for_each(|(row, x)| row[lane] = x);
        };
        put(&mut self.center, multipole.center);
        put(&mut self.dipole, multipole.dipole * square);
        for (i, terms) in [diagonal, mixed].into_iter().enumerate() {
            put(&mut self.corners[i], corners[i] * (scale * f64::from(1.0 + PADDING)));
            put(&mut self.form[i], terms * (square * scale));
        }
        self.scale[lane] = scale as f32;
        self.inertia[lane] = (multipole.inertia * square * square * 1.001) as f32;
        self.slack[lane] = ((multipole.slack * square) as f32).max(f32::EPSILON.powi(3));
    }

    /// The winding numbers from a lane on, and bounds on their errors. A bound is infinite or NaN
    /// if the box holds the point, or is met by a ray whose direction has these reciprocals.
    #[inline(always)]
    pub fn estimate<S: Simd>(
        &self,
        s: S,
        lane: usize,
        view: &Viewpoint,
        ray: Option<[f32; 3]>,
    ) -> [S::F; 2] {
        let (zero, one) = (s.splat(0.0), s.splat(1.0));
        let step = view.steps(s, self.center.each_ref(), lane) * s.load_from(&self.scale[lane..]);
        let padding = step.abs() * s.splat(PADDING);
        let low = step + load3(s, &self.corners[0], lane) - padding;
        let high = step + load3(s, &self.corners[1], lane) + padding;

        let closeness = one / step.fast_dot(step).sqrt();
        let unit = step * closeness;
        let second = load3(s, &self.form[0], lane).fast_dot(product(unit, unit))
            + load3(s, &self.form[1], lane)
                .fast_dot(product(unit, Vec3::new(unit.y, unit.z, unit.x)));
        let first = load3(s, &self.dipole, lane).fast_dot(unit);
        let value = second.mul_add(closeness, first) * (closeness * closeness);

        // The third derivative of `1 / r` is at most `6 / r⁴` along any unit vectors. Towards the
        // box, the centre is at a depth `d` and no point is nearer than `g`. So the series' remainder
        // is at most the inertia times `(d + 2 g) / (d³ g²)`.
        let gap = Vec3::new(
            low.x.max(high.x.min(zero)),
            low.y.max(high.y.min(zero)),
            low.z.max(high.z.min(zero)),
        );
        let (square, inverse) = (gap.fast_dot(gap), one / gap.fast_dot(step));
        let remainder = (square + square).mul_add(inverse, one) * (inverse * square * inverse);
        let slack = s.load_from(&self.slack[lane..]) * (one + closeness);
        let error = s.load_from(&self.inertia[lane..]).mul_add(remainder, slack) / square;

        let Some(ray) = ray else { return [value, error] };
        let (a, b) = (product(low, s.splat3(ray)), product(high, s.splat3(ray)));
        let entry = a.x.min(b.x).max(a.y.min(b.y)).max(a.z.min(b.z).max(zero));
        let exit = a.x.max(b.x).min(a.y.max(b.y)).min(a.z.max(b.z));
        [value, error.nan_where(entry.le(exit * s.splat(1.0 + PADDING)))]
    }
}

#[inline(always)]
fn load3<S: Simd>(s: S, [x, y, z]: &[Row; 3], lane: usize) -> Vec3<S::F> {
    Vec3::new(s.load_from(&x[lane..]), s.load_from(&y[lane..]), s.load_from(&z[lane..]))
}

#[inline(always)]
fn product<F: Floats>(a: Vec3<F>, b: Vec3<F>) -> Vec3<F> {
    Vec3::new(a.x * b.x, a.y * b.y, a.z * b.z)
}

#[cfg(test)]
mod tests {
    use super::*;
    use lanecast_core::Triangle;
    use lanecast_scalar::winding::of_triangle;
    use lanecast_simd::{Isa, Simd8, vectorize};

    #[test]
    fn error_bound_holds_at_any_scale_and_under_any_map() {
        let mut state = 1u64;
        let mut signed = move || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 32) as i32 as f32 / i32::MAX as f32
        };
        let mut tight = 0;
        for round in 0..6000 {
            let (scale, flatness) = (1e25f32.powf(signed()), 1e-6f32.powf(signed().abs()));
            let middle = [(); 3].map(|()| signed() * [0.0, 1e4][round % 2]);
            let mut near =
                |reach: [f32; 3]| [0, 1, 2].map(|i| (middle[i] + signed() * reach[i]) * scale);
            let loops = [(); 2].map(|()| [(); 5].map(|()| near([1.0, 1.0, flatness])));
            let local = Vec3::from(near([[1.5, 4.0, 30.0, 1e3][round / 2 % 4]; 3]));
            let mut multipole = Multipole::fan(&loops[0]).merged(Multipole::fan(&loops[1]));

            // No map, a mirrored turn with a scale, and a shear.
            let (sine, cosine) = (signed(), signed());
            let [height, shear] =
                [[-sine.hypot(cosine), 0.0], [0.7, 0.3 * signed()]][round / 8 % 2];
            let columns =
                [[cosine, sine, 0.0], [-sine, cosine, 0.0], [shear, 0.0, height], [scale; 3]];
            let map = Affine::new(columns).filter(|_| round % 3 > 0);
            multipole = map.map_or(multipole, |map| multipole.placed(&map));
            let point = map.map_or(local, |map| map.point(local));

            let fans = loops
                .iter()
                .flat_map(|all| (1..4).map(|i| Triangle::new(all[0], all[i], all[i + 1])));
            let right: f64 = fans.map(|triangle| of_triangle(&triangle, local)).sum();
            let (mut lanes, view) = (Multipoles::default(), Viewpoint::new(point, Vec3::default()));
            lanes.set(0, &multipole);
            for isa in Isa::available() {
                let [value, error] = vectorize!(isa => |s| {
                    let [value, error] = lanes.estimate(s.wide(), 0, &view, None);
                    [value.to_array()[0], error.to_array()[0]].map(f64::from)
                });
                assert!(
                    (value - right).abs() <= error + 1e-15 || !error.is_finite(),
                    "round {round}"
                );
                tight += usize::from(error < 0.1 * right.abs());
            }
        }
        assert!(tight > 1500 * Isa::available().count(), "{tight}");
    }
}
