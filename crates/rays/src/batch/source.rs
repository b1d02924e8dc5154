//! Where a batch's rays come from.

use lanecast_core::{Ray, Vec3};
use lanecast_scalar::camera::CameraBasis;
use lanecast_scalar::sensor::Sensor;
use lanecast_simd::{
    Floats, Isa, MAX_WIDTH, Mask, OCTET, RayLanes, Simd, Simd8, camera, sensor, vectorize,
};
use std::ops::Range;

/// How the caller holds the rays.
#[derive(Clone, Copy, Debug)]
pub enum Layout<'a> {
    /// Whole rays.
    Rays(&'a [Ray]),
    /// Rows of an origin and a direction.
    Rows(&'a [[f32; 6]]),
    /// Origins, and as many directions.
    Columns(&'a [[f32; 3]], &'a [[f32; 3]]),
    /// One origin, and directions.
    Fan([f32; 3], &'a [[f32; 3]]),
    /// A ray for each pixel, in row order.
    Pinhole(&'a CameraBasis),
    /// Any other sensor, or one in several poses.
    Sensor(&'a Sensor),
}

/// The rays of a batch.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// Their origins and directions.
    pub layout: Layout<'a>,
    /// A range that replaces their own.
    pub range: Option<[f32; 2]>,
}

impl Source<'_> {
    /// How many rays there are.
    pub fn count(&self) -> usize {
        match self.layout {
            Layout::Rays(rays) => rays.len(),
            Layout::Rows(rows) => rows.len(),
            Layout::Columns(_, directions) | Layout::Fan(_, directions) => directions.len(),
            Layout::Pinhole(camera) => camera.size[0] as usize * camera.size[1] as usize,
            Layout::Sensor(sensor) => sensor.count(),
        }
    }

    /// One ray.
    #[inline(always)]
    pub fn ray(&self, index: usize) -> Ray {
        let ray = match self.layout {
            Layout::Rays(rays) => rays[index],
            Layout::Rows(rows) => rows[index].into(),
            Layout::Columns(origins, directions) => Ray::new(origins[index], directions[index]),
            Layout::Fan(origin, directions) => Ray::new(origin, directions[index]),
            Layout::Pinhole(camera) => {
                let [x, y] = pixel(camera, index);
                camera.pinhole(camera.centered(x, y))
            }
            Layout::Sensor(sensor) => sensor.ray(index),
        };
        match self.range {
            Some([t_min, t_max]) => ray.with_range(t_min, t_max),
            None => ray,
        }
    }

    /// Adds some of the rays to a list.
    pub(crate) fn append(&self, isa: Option<Isa>, indices: Range<usize>, rays: &mut Vec<Ray>) {
        let first = rays.len();
        rays.resize(first + indices.len(), bytemuck::Zeroable::zeroed());
        vectorize!(isa.unwrap_or(Isa::PORTABLE) => |s| {
            for (ray, index) in rays[first..].iter_mut().zip(indices) {
                *ray = self.row(s, index).to_array().into();
            }
        })
    }

    /// One ray's eight numbers, made in a register: read back from memory, the pieces would stall.
    #[inline(always)]
    pub(crate) fn row<S: Simd8>(&self, s: S, index: usize) -> S::F {
        let join =
            |[x, y, z]: [f32; 3], [i, j, k]: [f32; 3]| [x, y, z, i, j, k, 0.0, f32::INFINITY];
        let row = match self.layout {
            Layout::Rays(rays) => {
                s.prefetch(rays.as_ptr().wrapping_add(index + 32));
                s.load(bytemuck::cast_ref(&rays[index]))
            }
            Layout::Rows(rows) => {
                let [x, y, z, i, j, k] = rows[index];
                s.load(&join([x, y, z], [i, j, k]))
            }
            Layout::Columns(origins, directions) => {
                s.load(&join(origins[index], directions[index]))
            }
            Layout::Fan(origin, directions) => s.load(&join(origin, directions[index])),
            Layout::Pinhole(camera) => {
                let [x, y] = pixel(camera, index);
                s.load(&bytemuck::cast(camera.pinhole(camera.centered(x, y))))
            }
            Layout::Sensor(sensor) => s.load(&bytemuck::cast(sensor.ray(index))),
        };
        match self.range {
            Some([t_min, t_max]) => {
                s.mask(0b1100_0000).select(s.load(&[0., 0., 0., 0., 0., 0., t_min, t_max]), row)
            }
            None => row,
        }
    }

    /// Starts to load the octets of rays from some on, which need not exist.
    #[inline(always)]
    pub(crate) fn prefetch<S: Simd>(&self, s: S, first: &[usize]) {
        match self.layout {
            Layout::Rays(rays) => prefetch_octets(s, rays, first),
            Layout::Rows(rows) => prefetch_octets(s, rows, first),
            Layout::Columns(origins, directions) => {
                prefetch_octets(s, origins, first);
                prefetch_octets(s, directions, first);
            }
            Layout::Fan(_, directions) => prefetch_octets(s, directions, first),
            Layout::Pinhole(_) | Layout::Sensor(_) => {}
        }
    }

    /// A vector of rays. Each octet takes every `step`th ray, from its entry in `starts` on.
    #[inline(always)]
    pub(crate) fn lanes<S: Simd>(
        &self,
        s: S,
        starts: [usize; MAX_WIDTH / OCTET],
        step: usize,
    ) -> RayLanes<S> {
        let (eight, used) = (s.eight(), &starts[..S::OCTETS]);
        let last = starts[0].max(starts[S::OCTETS - 1]);
        let is_in_a_row = |x: u32, width: u32| x + OCTET as u32 <= width;
        let mut rays = 'made: {
            match self.layout {
                Layout::Rays(rays) if step != 1 => {
                    break 'made RayLanes::from_rows(
                        s,
                        #[inline(always)]
                        |i, lane| eight.load(bytemuck::cast_ref(&rays[starts[i] + lane * step])),
                    );
                }
                _ if step != 1 => {}
                Layout::Rays(rays) => {
                    // Later packets read on from here, in too many places for the CPU to notice.
                    for start in used {
                        (0..4).for_each(|line| {
                            s.prefetch(rays.as_ptr().wrapping_add(start + 3 * OCTET + 2 * line))
                        });
                    }
                    let octets =
                        [&rays[starts[0]..][..OCTET], &rays[starts[S::OCTETS - 1]..][..OCTET]];
                    break 'made RayLanes::from_rows(
                        s,
                        #[inline(always)]
                        |i, lane| eight.load(bytemuck::cast_ref(&octets[i][lane])),
                    );
                }
                // A whole octet is read from each row on, of which the first lanes count.
                Layout::Rows(rows) if last + OCTET < rows.len() => {
                    let [x, y, z, i, j, k, ..] = transposed(s, rows, starts);
                    break 'made RayLanes::unbounded(s, Vec3::new(x, y, z), Vec3::new(i, j, k));
                }
                Layout::Columns(origins, directions) if last + OCTET + 1 < directions.len() => {
                    let ([x, y, z, ..], [i, j, k, ..]) =
                        (transposed(s, origins, starts), transposed(s, directions, starts));
                    break 'made RayLanes::unbounded(s, Vec3::new(x, y, z), Vec3::new(i, j, k));
                }
                Layout::Fan(origin, directions) if last + OCTET + 1 < directions.len() => {
                    let [i, j, k, ..] = transposed(s, directions, starts);
                    break 'made RayLanes::unbounded(s, s.splat3(origin), Vec3::new(i, j, k));
                }
                Layout::Pinhole(camera) => {
                    let pixels = [pixel(camera, starts[0]), pixel(camera, starts[S::OCTETS - 1])];
                    if pixels.iter().all(|&[x, _]| is_in_a_row(x, camera.size[0])) {
                        break 'made camera::pinhole(s, camera, pixels);
                    }
                }
                Layout::Sensor(sensor) => {
                    let ((pose, x, y), (other, i, j)) =
                        (sensor.locate(starts[0]), sensor.locate(starts[S::OCTETS - 1]));
                    if pose == other && is_in_a_row(x.max(i), sensor.size[0]) {
                        break 'made sensor::rays(s, sensor, pose, [[x, y], [i, j]]);
                    }
                }
                _ => {}
            }
            let mut rows = [[eight.splat(0.0); OCTET]; MAX_WIDTH / OCTET];
            for (rows, start) in rows.iter_mut().zip(used) {
                for (lane, row) in rows.iter_mut().enumerate() {
                    *row = self.row(eight, start + lane * step);
                }
            }
            RayLanes::from_rows(s, |i, lane| rows[i][lane])
        };
        if let Some([t_min, t_max]) = self.range {
            (rays.t_min, rays.t_max) = (s.splat(t_min), s.splat(t_max));
        }
        rays
    }
}

#[inline(always)]
fn pixel(camera: &CameraBasis, index: usize) -> [u32; 2] {
    // A camera has at most 2³⁰ pixels, and this division is the quicker.
    let (index, width) = (index as u32, camera.size[0]);
    [index % width, index / width]
}

#[inline(always)]
fn prefetch_octets<S: Simd, T>(s: S, rows: &[T], starts: &[usize]) {
    for &start in starts {
        for offset in (0..OCTET * size_of::<T>()).step_by(64) {
            s.prefetch(rows.as_ptr().wrapping_add(start).wrapping_byte_add(offset));
        }
    }
}

/// For the octets of rows from `starts` on, a vector of each of the eight numbers that begin a row.
#[inline(always)]
fn transposed<S: Simd, const N: usize>(
    s: S,
    rows: &[[f32; N]],
    starts: [usize; MAX_WIDTH / OCTET],
) -> [S::F; OCTET] {
    let numbers = |i: usize| &rows[starts[i]..].as_flattened()[..(OCTET - 1) * N + OCTET];
    let (octets, mut lanes) = ([numbers(0), numbers(S::OCTETS - 1)], [s.splat(0.0); OCTET]);
    for (row, lanes) in lanes.iter_mut().enumerate() {
        *lanes = s.join(
            #[inline(always)]
            |i| s.eight().load_from(&octets[i][row * N..]),
        );
    }
    S::F::transpose(lanes)
}
