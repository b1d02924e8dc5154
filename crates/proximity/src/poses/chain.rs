//! Forward kinematics: in `f64`, which defines a robot's poses, and in `f32` lanes, with a bound on the error.

use super::convex::Columns;
use super::simplex::along;
use lanecast_core::Vec3;
use lanecast_scalar::exact::power_of_two;
use lanecast_simd::{Floats, MAX_WIDTH, Simd};
use std::f64::consts::TAU;

type V = Vec3<f64>;

/// In lanes, what each joint adds to the error of an axis.
const JOINT_ERROR: f64 = power_of_two(-19);
/// Past this many radians, the reduction of an angle for the lanes is not trusted.
const LARGEST_ANGLE: f64 = 1e6;

/// A rigid map: the images of x, y and z, and of the origin.
#[derive(Clone, Copy, Debug)]
pub struct Frame(pub [V; 4]);

impl Frame {
    /// It moves nothing.
    pub const IDENTITY: Self = {
        const fn at(x: f64, y: f64, z: f64) -> V {
            Vec3 { x, y, z }
        }
        Self([at(1.0, 0.0, 0.0), at(0.0, 1.0, 0.0), at(0.0, 0.0, 1.0), at(0.0, 0.0, 0.0)])
    };

    /// It only moves the origin to a point.
    pub fn at(origin: V) -> Self {
        let [x, y, z, _] = Self::IDENTITY.0;
        Self([x, y, z, origin])
    }

    /// The map that undoes it.
    pub fn inverse(&self) -> Self {
        let [x, y, z, origin] = self.0;
        let back = |point: V| Vec3::new(x.dot(point), y.dot(point), z.dot(point));
        let [a, b, c, _] = Self::IDENTITY.0;
        Self([a, b, c, -origin].map(back))
    }

    /// The image of a step.
    #[inline]
    pub fn step(&self, step: V) -> V {
        self.0[0] * step.x + self.0[1] * step.y + self.0[2] * step.z
    }

    /// The map that applies another first.
    #[inline]
    pub fn after(&self, &Self([x, y, z, origin]): &Self) -> Self {
        Self([self.step(x), self.step(y), self.step(z), self.step(origin) + self.0[3]])
    }

    /// The nearest `f32` numbers.
    #[inline]
    pub fn rounded(&self) -> Columns {
        let [x, y, z, origin] = self.0;
        [x.rounded(), y.rounded(), z.rounded(), origin.rounded()]
    }
}

/// A fixed place on the frame that a joint moves, or on the base.
#[derive(Clone, Copy, Debug)]
pub struct Mount {
    /// None for the base.
    pub joint: Option<u32>,
    /// From that one's frame.
    pub offset: Frame,
}

/// It turns about the z of its mount, or slides along that.
#[derive(Clone, Copy, Debug)]
pub struct Joint {
    /// On an earlier joint.
    pub mount: Mount,
    /// Otherwise it turns.
    pub is_sliding: bool,
    /// The index of the value that drives it.
    pub source: u32,
    /// What that is multiplied by.
    pub multiplier: f64,
    /// What is then added.
    pub bias: f64,
}

impl Joint {
    /// Its angle or its travel, in a configuration.
    #[inline(always)]
    pub fn position(&self, values: &[f64]) -> f64 {
        values[self.source as usize] * self.multiplier + self.bias
    }
}

/// A robot's movable joints, and where its parts are on them.
#[derive(Clone, Debug, Default)]
pub struct Chain {
    /// Each comes after the one that it is mounted on.
    pub joints: Vec<Joint>,
    /// Each part's.
    pub parts: Vec<Mount>,
    /// How many values make a configuration.
    pub value_count: usize,
}

impl Mount {
    /// Its frame, from those of the joints.
    #[inline]
    pub fn frame(&self, joints: &[Frame]) -> Frame {
        self.joint.map_or(self.offset, |joint| joints[joint as usize].after(&self.offset))
    }
}

impl Chain {
    /// Replaces `frames` with those of the joints, from the base.
    pub fn frames(&self, values: &[f64], frames: &mut Vec<Frame>) {
        frames.clear();
        for joint in &self.joints {
            let [x, y, z, origin] = joint.mount.frame(frames).0;
            let position = joint.position(values);
            frames.push(Frame(if joint.is_sliding {
                [x, y, z, origin + z * position]
            } else {
                let (sin, cos) = libm::sincos(position);
                [x * cos + y * sin, y * cos - x * sin, z, origin]
            }));
        }
    }

    /// The joints from a mount's down to the base, with their indices.
    #[inline]
    pub fn below(&self, mount: &Mount) -> impl Iterator<Item = (u32, &Joint)> + Clone {
        let indices =
            std::iter::successors(mount.joint, |&index| self.joints[index as usize].mount.joint);
        indices.map(|index| (index, &self.joints[index as usize]))
    }

    /// No part's origin is farther from the base in any of some configurations. Also the most joints under a part.
    pub(super) fn reach(&self, values: &[f64], lengths: &mut Vec<(f64, u32)>) -> (f64, u32) {
        let of_mount = |mount: &Mount, lengths: &[(f64, u32)]| {
            let (length, depth) = mount.joint.map_or((0.0, 0), |joint| lengths[joint as usize]);
            (length + mount.offset.0[3].length(), depth)
        };
        lengths.clear();
        for joint in &self.joints {
            let (length, depth) = of_mount(&joint.mount, lengths);
            let positions =
                values.chunks(self.value_count).map(|values| joint.position(values).abs());
            let travel = if joint.is_sliding { positions.fold(0.0, f64::max) } else { 0.0 };
            lengths.push((length + travel, depth + 1));
        }
        let each = self.parts.iter().map(|mount| of_mount(mount, lengths));
        each.fold((0.0, 0), |most, (length, depth)| (length.max(most.0), depth.max(most.1)))
    }

    /// How far the lanes may put a point from its true place, if it is within `reach` of a base.
    pub(super) fn lane_error(base: &Frame, reach: f64, depth: u32) -> f64 {
        f64::from(depth + 2) * (JOINT_ERROR * reach + power_of_two(-22) * base.0[3].norm1())
    }
}

/// A rigid map in each lane.
pub(super) type FrameLanes<F> = [Vec3<F>; 4];

/// [`Frame::after`], in lanes.
#[inline(always)]
pub(super) fn mounted<S: Simd>(
    s: S,
    [x, y, z, origin]: &FrameLanes<S::F>,
    offset: &Columns,
) -> FrameLanes<S::F> {
    let mut frame = [*origin; 4];
    for (image, column) in frame.iter_mut().zip(offset) {
        *image =
            along(along(*x * s.splat(column[0]), *y, s.splat(column[1])), *z, s.splat(column[2]));
    }
    frame[3] = frame[3] + *origin;
    frame
}

/// A joint's frame in each of some configurations, from its mount's. The spare lanes repeat the last.
#[inline(always)]
pub(super) fn moved<S: Simd>(
    s: S,
    joint: &Joint,
    [x, y, z, origin]: FrameLanes<S::F>,
    values: &[f64],
    width: usize,
) -> FrameLanes<S::F> {
    const WHOLE: f64 = (3u64 << 51) as f64;
    let mut positions = [0.0; MAX_WIDTH];
    for (lane, position) in positions[..S::WIDTH].iter_mut().enumerate() {
        *position = joint.position(&values[(lane * width).min(values.len() - width)..]);
    }
    let mut lanes = [0.0; MAX_WIDTH];
    if joint.is_sliding {
        lanes
            .iter_mut()
            .zip(&positions[..S::WIDTH])
            .for_each(|(lane, &travel)| *lane = travel as f32);
        return [x, y, z, along(origin, z, s.load_from(&lanes))];
    }
    for (lane, &angle) in lanes.iter_mut().zip(&positions[..S::WIDTH]) {
        let turns = angle * (1.0 / TAU) + WHOLE - WHOLE;
        // A NaN leaves every test in doubt.
        *lane = if angle.abs() < LARGEST_ANGLE {
            (0.5 * (angle - turns * TAU)) as f32
        } else {
            f32::NAN
        };
    }
    // Taylor series serve half the angle, to within 6 × 10⁻⁸.
    let half = s.load_from(&lanes);
    let (square, one) = (half * half, s.splat(1.0));
    let (mut sin, mut cos) = (one, one);
    for k in [12.0, 10.0, 8.0, 6.0, 4.0, 2.0] {
        sin = (square * s.splat(-1.0 / (k * (k + 1.0)))).mul_add(sin, one);
        cos = (square * s.splat(-1.0 / (k * (k - 1.0)))).mul_add(cos, one);
    }
    let sin = sin * half;
    let (sin, cos) = ((sin + sin) * cos, cos.mul_sub(cos, sin * sin));
    [along(x * cos, y, sin), along(y * cos, x, -sin), z, origin]
}
