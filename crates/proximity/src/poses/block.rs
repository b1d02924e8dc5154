//! The poses and the boxes of a body's parts, in some configurations that are searched together.

use super::chain::{Chain, Frame, FrameLanes, mounted, moved};
use super::convex::{Columns, Convex, POSITION_SLACK, SLACK, place, turn};
use super::proxy::{Proxy, UnitShapes};
use super::simplex::along;
use lanecast_bvh::boxes::unclamped;
use lanecast_bvh::geometry::SharedGeometry;
use lanecast_core::{Error, Vec3, memory};
use lanecast_scalar::affine::Affine;
use lanecast_simd::{Floats, MAX_WIDTH, Simd, Vec3Lanes};

/// The most configurations of a block. It is enough to fill the lanes in the late rounds.
pub(super) const BLOCK: usize = 128;

/// The vectors of a record: a pose's columns, and the centre and half sides of a box around the part.
const CENTER: usize = 4;
const HALF: usize = 5;
const FIELDS: usize = 18;

/// A part in its own frame.
pub(super) struct PartShape<'a> {
    pub convex: Convex<'a>,
    /// Whether that one's columns are the identity.
    is_plain: bool,
    pub center: [f32; 3],
    pub half: [f32; 3],
    /// No point of it is farther from its origin.
    pub radius: f32,
}

impl<'a> PartShape<'a> {
    /// The sum of its half sides.
    pub fn size(&self) -> f32 {
        self.half.iter().sum()
    }

    /// None if it is empty. It is about to be placed so many times.
    pub fn new(
        units: &'a UnitShapes,
        geometry: &'a SharedGeometry,
        uses: usize,
    ) -> Result<Option<Self>, Error> {
        let Some(bounds) = geometry.bounds() else { return Ok(None) };
        let convex = match Convex::of_solid(units, geometry, None) {
            Some(solid) => solid,
            None => Convex::of_geometry(units, Proxy::of_part(geometry, uses)?, &bounds, None),
        };
        let bounds = unclamped(&bounds);
        let (low, high) = (Vec3::<f64>::from(bounds.min), Vec3::from(bounds.max));
        let (center, half) = ((low + high) * 0.5, (high - low) * 0.5);
        let radius = (center.abs() + half).length() as f32;
        Ok(Some(Self {
            convex: Convex { slack: convex.slack.max(2.0 * SLACK * radius), ..convex },
            is_plain: convex.columns == Affine::IDENTITY.columns,
            center: center.rounded(),
            half: half.rounded(),
            radius,
        }))
    }
}

/// For each vector of configurations, a record for each part.
#[derive(Default)]
pub(super) struct Block {
    records: Vec<f32>,
    joints: Vec<f32>,
    lengths: Vec<(f64, u32)>,
    parts: usize,
    pub count: usize,
    /// How far a pose may put a point from its true place.
    error: f32,
}

impl Block {
    fn start(&mut self, parts: usize, count: usize, error: f32) -> Result<(), Error> {
        (self.parts, self.count, self.error) = (parts, count, error);
        let length = count.next_multiple_of(MAX_WIDTH) * parts * FIELDS;
        if self.records.len() < length {
            memory::resize(&mut self.records, length, 0.0)
        } else {
            Ok(())
        }
    }

    /// Takes the pose of each part of each configuration.
    #[inline(always)]
    pub fn take_poses<S: Simd>(
        &mut self,
        s: S,
        shapes: &[Option<PartShape<'_>>],
        count: usize,
        pose: &dyn Fn(usize) -> Columns,
    ) -> Result<(), Error> {
        self.start(shapes.len(), count, 0.0)?;
        for first in (0..count).step_by(S::WIDTH) {
            for (part, shape) in shapes.iter().enumerate() {
                let mut rows = [0.0; 12 * MAX_WIDTH];
                for lane in 0..S::WIDTH.min(count - first) {
                    for (field, &number) in
                        pose((first + lane) * shapes.len() + part).as_flattened().iter().enumerate()
                    {
                        rows[field * S::WIDTH + lane] = number;
                    }
                }
                self.store(s, first, part, shape, &load_frame(s, &rows));
            }
        }
        Ok(())
    }

    /// Works the poses out from `count` configurations of joint values.
    #[inline(always)]
    pub fn take_values<S: Simd>(
        &mut self,
        s: S,
        shapes: &[Option<PartShape<'_>>],
        (chain, base): (&Chain, &Frame),
        count: usize,
        values: &[f64],
    ) -> Result<(), Error> {
        memory::reserve(&mut self.lengths, chain.joints.len())?;
        let (reach, depth) = chain.reach(values, &mut self.lengths);
        let radius = shapes.iter().flatten().map(|shape| shape.radius).fold(0.0, f32::max);
        self.start(
            shapes.len(),
            count,
            Chain::lane_error(base, reach + f64::from(radius), depth) as f32,
        )?;
        // The base comes first.
        let size = 12 * S::WIDTH;
        memory::resize(&mut self.joints, (1 + chain.joints.len()) * size, 0.0)?;
        for (axis, column) in base.rounded().into_iter().enumerate() {
            store_vector::<S>(&mut self.joints, axis, s.splat3(column));
        }
        let start = |joint: Option<u32>| joint.map_or(0, |joint| (1 + joint as usize) * size);
        for first in (0..count).step_by(S::WIDTH) {
            let values =
                &values[first * chain.value_count..count.min(first + S::WIDTH) * chain.value_count];
            for (index, joint) in chain.joints.iter().enumerate() {
                let parent = load_frame(s, &self.joints[start(joint.mount.joint)..]);
                let mount = mounted(s, &parent, &joint.mount.offset.rounded());
                let rows = &mut self.joints[(1 + index) * size..][..size];
                for (axis, column) in
                    moved(s, joint, mount, values, chain.value_count).into_iter().enumerate()
                {
                    store_vector::<S>(rows, axis, column);
                }
            }
            for (part, (shape, mount)) in shapes.iter().zip(&chain.parts).enumerate() {
                let parent = load_frame(s, &self.joints[start(mount.joint)..]);
                self.store(s, first, part, shape, &mounted(s, &parent, &mount.offset.rounded()));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn store<S: Simd>(
        &mut self,
        s: S,
        first: usize,
        part: usize,
        shape: &Option<PartShape<'_>>,
        pose: &FrameLanes<S::F>,
    ) {
        let Some(shape) = shape else { return };
        let slack = pose[3]
            .norm1()
            .mul_add(s.splat(POSITION_SLACK), s.splat(shape.convex.slack + self.error));
        let (mut center, mut half) = (pose[3], Vec3::new(slack, slack, slack));
        let start = self.record::<S>(first, part);
        let record = &mut self.records[start..][..FIELDS * S::WIDTH];
        for (axis, &column) in pose[..3].iter().enumerate() {
            center = along(center, column, s.splat(shape.center[axis]));
            half = along(half, column.abs(), s.splat(shape.half[axis]));
        }
        for (index, vector) in
            [pose[0], pose[1], pose[2], pose[3], center, half].into_iter().enumerate()
        {
            store_vector::<S>(record, index, vector);
        }
    }

    /// Where a part's numbers start, for the vector that has a configuration.
    #[inline(always)]
    fn record<S: Simd>(&self, configuration: usize, part: usize) -> usize {
        (configuration / S::WIDTH * self.parts + part) * FIELDS * S::WIDTH
    }

    /// The centres and the half sides of a part's boxes, from a configuration that starts a vector.
    #[inline(always)]
    pub fn boxes<S: Simd>(&self, s: S, first: usize, part: usize) -> [Vec3<S::F>; 2] {
        let record = &self.records[self.record::<S>(first, part)..][..FIELDS * S::WIDTH];
        [load_vector(s, record, CENTER), load_vector(s, record, HALF)]
    }

    #[inline(always)]
    fn vector<S: Simd>(&self, configuration: u32, part: usize) -> impl Fn(usize) -> [f32; 3] {
        let record =
            &self.records[self.record::<S>(configuration as usize, part)..][..FIELDS * S::WIDTH];
        let lane = configuration as usize % S::WIDTH;
        #[inline(always)]
        move |index| {
            let first = 3 * index * S::WIDTH + lane;
            [record[first], record[first + S::WIDTH], record[first + 2 * S::WIDTH]]
        }
    }

    /// Whether the boxes of two parts are surely over a distance apart.
    #[inline(always)]
    pub fn are_apart<S: Simd>(&self, configuration: u32, parts: [usize; 2], distance: f32) -> bool {
        let (a, b) =
            (self.vector::<S>(configuration, parts[0]), self.vector::<S>(configuration, parts[1]));
        let is_past = |i: usize| {
            (a(CENTER)[i] - b(CENTER)[i]).abs() > a(HALF)[i] + b(HALF)[i] + padded(distance)
        };
        is_past(0) | is_past(1) | is_past(2)
    }

    /// A part's pose, and how far rounding may move its points.
    #[inline(always)]
    pub fn pose<S: Simd>(
        &self,
        configuration: u32,
        part: usize,
        shape: &PartShape<'_>,
    ) -> (Columns, f32) {
        let vector = self.vector::<S>(configuration, part);
        let origin @ [x, y, z] = vector(3);
        let slack =
            shape.convex.slack + self.error + POSITION_SLACK * (x.abs() + y.abs() + z.abs());
        ([vector(0), vector(1), vector(2), origin], slack)
    }

    /// A part's proxy, in its place.
    #[inline(always)]
    pub fn convex<'a, S: Simd>(
        &self,
        configuration: u32,
        part: usize,
        shape: &PartShape<'a>,
    ) -> Convex<'a> {
        let (pose, slack) = self.pose::<S>(configuration, part, shape);
        let [x, y, z, origin] = shape.convex.columns;
        let columns = match shape.is_plain {
            true => pose,
            false => [turn(&pose, x), turn(&pose, y), turn(&pose, z), place(&pose, origin)],
        };
        Convex { columns, slack, ..shape.convex }
    }
}

/// A distance, with room for the rounding of a sum that it is in.
#[inline(always)]
pub(super) fn padded(distance: f32) -> f32 {
    distance * (1.0 + SLACK)
}

/// The lanes whose boxes, as centres and half sides, are surely over a distance apart.
#[inline(always)]
pub(super) fn apart<F: Floats>(
    [a, a_half]: &[Vec3<F>; 2],
    [b, b_half]: &[Vec3<F>; 2],
    distance: F,
) -> F::Mask {
    let gap = (*a - *b).abs() - (*a_half + *b_half);
    distance.lt(gap.x) | distance.lt(gap.y) | distance.lt(gap.z)
}

#[inline(always)]
fn load_frame<S: Simd>(s: S, rows: &[f32]) -> FrameLanes<S::F> {
    let rows = &rows[..12 * S::WIDTH];
    [
        load_vector(s, rows, 0),
        load_vector(s, rows, 1),
        load_vector(s, rows, 2),
        load_vector(s, rows, 3),
    ]
}

#[inline(always)]
fn load_vector<S: Simd>(s: S, rows: &[f32], index: usize) -> Vec3<S::F> {
    let rows = &rows[3 * index * S::WIDTH..];
    Vec3::new(s.load_from(rows), s.load_from(&rows[S::WIDTH..]), s.load_from(&rows[2 * S::WIDTH..]))
}

#[inline(always)]
fn store_vector<S: Simd>(rows: &mut [f32], index: usize, vector: Vec3<S::F>) {
    for (axis, lanes) in vector.to_array().into_iter().enumerate() {
        lanes.store(&mut rows[(3 * index + axis) * S::WIDTH..]);
    }
}
