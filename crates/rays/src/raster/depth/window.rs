//! A camera's map to a part of its image, and the depths that it gives.

use crate::raster::boxes::{BoxProjection, ProjectedBoxes};
use crate::raster::fit::{EXTENT, Fit, ROUNDOFF, Shared, TileView};
use crate::raster::matrix::reach;
use crate::raster::rectangle::{PixelGrid, Rectangle};
use lanecast_core::{Aabb, Vec3};
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::occlusion::View;
use lanecast_simd::{Floats, Floats8, Lanes, Mask, OCTET, Simd8, Vec3Lanes};

/// A pinhole's depth is within this share of the inverse of z.
const DEPTH_ERROR: f64 = power_of_two(-11);
/// The roundings of a camera's ray, and of the map.
const RAY_ROUNDINGS: f64 = 8.0;
/// Rays that may stray farther, in a window's units, are left to be cast.
const MOST_BLUR: f32 = 0.05;
/// A box's rectangle takes in the pixels whose centres are this near to it.
const GROWN_BY: f64 = 1.5;
/// Boxes grow by this many times their [rounding](View::rounding), which then covers that of their test too.
const MARGINS: f64 = 4.0;

/// A camera, and how its z becomes a depth.
pub(crate) struct DepthView<'a> {
    pub view: &'a View,
    /// For parallel rays, the z that has no depth, and the error of a depth.
    far: f64,
    error: f64,
}

impl<'a> DepthView<'a> {
    /// For occluders within some bounds.
    pub fn new(view: &'a View, bounds: Option<Aabb>) -> Self {
        let to_z = view.rows[2].abs();
        let sizes = bounds.map_or(view.terms, |bounds| reach(&bounds, view.camera.eye));
        let start = RAY_ROUNDINGS * ROUNDOFF * to_z.dot(view.terms);
        let far = f64::from((1.25 * to_z.dot(sizes) + 2.0 * start).min(power_of_two(60)) as f32);
        Self { view, far, error: 2.0 * start + far * power_of_two(-20) }
    }

    /// Whatever the raster finds to be deeper than this has a lower z. It never rises with z.
    #[inline]
    pub fn depth(&self, z: f64) -> f32 {
        match self.view.is_parallel {
            _ if z <= 0.0 => f32::INFINITY,
            true => (self.far - z + self.error).max(0.0) as f32,
            false => ((1.0 + DEPTH_ERROR) / z) as f32,
        }
    }

    /// A depth under that of anything in the frustum, and one under that of anything before the rays' ranges.
    fn range(&self) -> [f32; 2] {
        let [min, max] = self.view.camera.range.map(f64::from);
        [max, min].map(|t| match self.view.is_parallel {
            true => (self.far - t - 4.0 * self.error).max(0.0) as f32,
            false => ((1.0 - 4.0 * DEPTH_ERROR) / (t * self.view.rows[2].length()))
                .min(power_of_two(60)) as f32,
        })
    }

    /// The map to up to 32 × 32 units of some pixels each, from a pixel on.
    pub fn window(&self, first: [usize; 2], unit: [usize; 2], count: [usize; 2]) -> Window {
        let View { camera, is_parallel, rows, terms } = *self.view;
        let unit = unit.map(|side| side as f64);
        // The middle of the first unit, from that of the image.
        let middle = [0, 1].map(|i| first[i] as f64 + 0.5 * (unit[i] - f64::from(camera.size[i])));
        let [right, down] = [camera.right, camera.down].map(Vec3::<f64>::from);
        let mut origin = Vec3::from(camera.eye);
        let mut span = Vec3::default();
        let mut map = rows;
        let mut sizes = terms;
        if is_parallel {
            origin = origin + right * middle[0] + down * middle[1];
            span = right.abs() * (unit[0] * count[0] as f64)
                + down.abs() * (unit[1] * count[1] as f64);
            sizes = sizes + span;
        }
        for i in 0..2 {
            map[i] =
                (rows[i] - rows[2] * if is_parallel { 0.0 } else { middle[i] }) * (1.0 / unit[i]);
        }
        let blur = [0, 1].map(|i| {
            let row = map[i].abs() + map[2].abs() * if is_parallel { 0.0 } else { EXTENT };
            (RAY_ROUNDINGS * ROUNDOFF * row.dot(sizes)) as f32
        });
        let slack = unit.map(|side| (0.5 + (GROWN_BY - 0.5) / side) as f32 + MOST_BLUR);
        let last = count.map(|count| count as f32 - 1.0);
        let far = self.far as f32;
        let parallel = is_parallel.then_some(Shared { direction: camera.forward, far });
        let fit = Fit { origin: origin.rounded(), last, to_tile: map.map(Vec3::rounded), parallel };
        let grid = PixelGrid { last, inset: slack.map(|slack| 0.5 - slack) };
        let is_moderate =
            map.iter().all(|row| (power_of_two(-40)..power_of_two(40)).contains(&row.norm1()));
        let [length, share] = self.view.rounding().map(|x| MARGINS * x);
        let start = if is_parallel { MARGINS * ROUNDOFF * sizes.norm_max() } else { 0.0 };
        Window {
            tile: TileView { fit, slack, span: span.rounded() },
            blur: (is_moderate && blur[0].max(blur[1]) < MOST_BLUR).then_some(blur),
            boxes: BoxProjection::of_map(
                (fit.origin, fit.to_tile),
                grid,
                is_parallel.then_some([0.0, far]),
                0.0,
            ),
            range: self.range(),
            eye: camera.eye,
            margin: [if is_moderate { length + start } else { f64::INFINITY }, share]
                .map(|x| x as f32),
            error: if is_parallel {
                [1.0, 2.0 * self.error]
            } else {
                [1.0 + 2.0 * DEPTH_ERROR, 0.0]
            }
            .map(|x| x as f32),
            whole: Rectangle::of_size(count[0], count[1]),
        }
    }
}

/// A part of the image.
pub(crate) struct Window {
    pub(super) tile: TileView,
    /// How far a ray's own coordinates lie from those of its pixel. None if that is too far to draw.
    pub(super) blur: Option<[f32; 2]>,
    pub(super) boxes: BoxProjection,
    /// See [`DepthView::range`].
    pub(super) range: [f32; 2],
    eye: [f32; 3],
    /// What a box grows by: a length, and a share of its distance.
    margin: [f32; 2],
    /// The factor and the term that raise a box's depth past [`DepthView::depth`].
    error: [f32; 2],
    whole: Rectangle,
}

/// Where some boxes lie in a window.
pub(crate) struct Located {
    /// The bits of those whose footprints may be in it.
    pub lanes: u32,
    /// The bits of those of them that may reach a pinhole's own plane.
    pub at_eye: u32,
    rectangles: [u32; OCTET],
}

impl Located {
    /// The first and the last unit of one, across and then down.
    #[inline(always)]
    pub fn units(&self, lane: usize) -> [u32; 4] {
        Rectangle(self.rectangles[lane]).sides()
    }
}

impl Window {
    /// Bounds on the [footprints](View::footprint) of whatever is in some boxes, with margins of up to `margin`.
    #[inline(always)]
    pub(super) fn project<S: Simd8>(
        &self,
        s: S,
        [low, high]: [Vec3<S::F>; 2],
        margin: f32,
    ) -> ProjectedBoxes<S> {
        let eye = s.splat3(self.eye);
        let half = s.splat(0.5);
        let distance = ((low + high) * half - eye).abs().norm1() + (high - low).norm1() * half;
        let size = low.abs().norm_max().max(high.abs().norm_max());
        let margin = size.mul_add(s.splat(4.0 * ROUNDOFF as f32), s.splat(self.margin[0] + margin));
        let margin = distance.mul_add(s.splat(self.margin[1]), margin);
        let grown = Vec3::new(margin, margin, margin);
        let found = self.boxes.test(s, [low - grown, high + grown]);
        // The test of such a box might overflow.
        let is_extreme = low.x.le(high.x).and_not(margin.lt(s.splat((1 << 30) as f32)));
        let depths =
            found.depths.max(s.splat(0.0)).mul_add(s.splat(self.error[0]), s.splat(self.error[1]));
        ProjectedBoxes {
            meets: found.meets | is_extreme,
            rectangles: is_extreme.select(s.splat(f32::from_bits(self.whole.0)), found.rectangles),
            depths: is_extreme.select(s.splat(f32::INFINITY), depths),
            ..found
        }
    }

    /// The same, in whole units.
    #[inline(always)]
    pub fn locate<S: Simd8>(&self, s: S, boxes: [Vec3<S::F>; 2], margin: f32) -> Located {
        let ProjectedBoxes { meets, rectangles, depths, .. } = self.project(s, boxes, margin);
        let at_eye = (meets & depths.eq(s.splat(f32::INFINITY))).bits();
        Located { lanes: meets.bits(), at_eye, rectangles: rectangles.to_bits() }
    }
}
