use crate::{Aabb, Bulk, Error, ErrorKind, Pose, Triangle};
use lanecast_core::{Validate, Vec3, error};
use lanecast_dispatch::float_mode;
use lanecast_scalar::convex::{self, Gap};
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::{hull::Hull, polyhedron::checked_vertices};
use lanecast_simd::{Isa, convex as lanes};
use std::sync::Arc;

/// A convex polyhedron under a rigid pose. It is cheap to clone.
///
/// ```
/// use lanecast::{Convex, Pose};
///
/// let cube = Convex::cuboid([0.5; 3])?;
/// let other = cube.clone().with_pose(Pose::from_position([0.75, 0.0, 0.0])?);
/// let contact = cube.contact(&other).unwrap();
/// assert_eq!((contact.depth(), contact.normal()), (0.25, [1.0, 0.0, 0.0]));
/// # Ok::<(), lanecast::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Convex(convex::Convex);

/// Keeps the inner type out of the interface, while lanes read a slice of shapes in place.
#[derive(bytemuck::TransparentWrapper)]
#[repr(transparent)]
struct Inner(Convex);

impl AsRef<convex::Convex> for Inner {
    #[inline(always)]
    fn as_ref(&self) -> &convex::Convex {
        &self.0.0
    }
}

/// The axis on which two convex shapes overlap least, or one that parts them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Separation {
    depth: f32,
    normal: [f32; 3],
}

/// Infinitely far apart.
impl Default for Separation {
    fn default() -> Self {
        Self { depth: f32::NEG_INFINITY, normal: [1.0, 0.0, 0.0] }
    }
}

impl Separation {
    /// Whether the shapes overlap or touch. If not, [`normal`](Self::normal) is a separating axis.
    pub fn is_contact(&self) -> bool {
        self.depth >= 0.0
    }

    /// The least distance that the second shape must move, along the normal, to only touch the
    /// first. If they are apart it is negative: minus their gap on that axis.
    pub fn depth(&self) -> f32 {
        self.depth
    }

    /// The unit axis, from the first shape towards the second.
    pub fn normal(&self) -> [f32; 3] {
        self.normal
    }

    fn new(gap: Gap) -> Self {
        // A gap too small for an f32 is still a gap.
        let depth = if gap.width > 0.0 {
            (-gap.width as f32).min(-f32::from_bits(1))
        } else {
            -gap.width as f32 + 0.0
        };
        Self { depth, normal: gap.axis.rounded() }
    }
}

impl Convex {
    /// A polyhedron from its vertices and its faces, which are polygons wound either way.
    ///
    /// It is taken as the hull of those vertices. The checks here take time in proportion to the
    /// faces times the vertices; a test hardly depends on either.
    ///
    /// # Errors
    /// A vertex that is not finite, an index out of range, a face that is not flat or has no area,
    /// or a shape that is open or not convex, beyond what rounding to `f32` or to five decimals explains.
    ///
    /// ```
    /// let corners = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    /// let faces = [[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]];
    /// assert!(lanecast::Convex::new(&corners, &faces).is_ok());
    /// assert!(lanecast::Convex::new(&corners, &faces[..3]).is_err()); // It is open.
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn new(
        vertices: &[impl Into<[f32; 3]> + Copy],
        faces: &[impl AsRef<[u32]>],
    ) -> Result<Self, Error> {
        let vertices: Vec<[f32; 3]> = vertices.iter().map(|&vertex| vertex.into()).collect();
        float_mode::in_default(|| {
            let faces: Vec<_> = faces.iter().map(AsRef::as_ref).collect();
            let (hull, _) = Hull::new(&checked_vertices(&vertices, &faces)?)?;
            let [min, max] = hull.bounds.map(|corner| corner.abs().rounded());
            let size = [0, 1, 2].map(|i| min[i].max(max[i]));
            Ok(Self::at_origin(size, Some(Arc::new(hull))))
        })
    }

    /// A box about the origin. With a pose, it is an oriented box.
    ///
    /// # Errors
    /// A half extent that is negative or not finite.
    pub fn cuboid(half_extents: impl Into<[f32; 3]>) -> Result<Self, Error> {
        let half = half_extents.into();
        if !half.iter().all(|x| x.is_finite() && *x >= 0.0) {
            let message = format!("the half extents {half:?} must be finite and not negative");
            return Err(error(ErrorKind::InvalidGeometry, message));
        }
        Ok(Self::at_origin(half, None))
    }

    /// A triangle.
    ///
    /// # Errors
    /// A vertex that is not finite, or no area.
    pub fn triangle(triangle: impl Into<Triangle>) -> Result<Self, Error> {
        let triangle: Triangle = triangle.into();
        triangle.validate(0)?;
        Self::new(&[triangle.a, triangle.b, triangle.c], &[[0, 1, 2], [2, 1, 0]])
    }

    /// The same shape in another pose, which replaces its own.
    #[must_use]
    pub fn with_pose(mut self, pose: Pose) -> Self {
        self.set_pose(pose);
        self
    }

    /// Replaces the pose.
    pub fn set_pose(&mut self, Pose { position, axes: [x, y, z] }: Pose) {
        self.0.rows = [x, y, z, position, self.0.rows[4]];
    }

    /// The pose. A new shape has [`Pose::IDENTITY`].
    pub fn pose(&self) -> Pose {
        let [x, y, z, position, _] = self.0.rows;
        Pose { position, axes: [x, y, z] }
    }

    /// A box around it, for the broad phase.
    pub fn bounds(&self) -> Aabb {
        float_mode::in_default_briefly(|| {
            let slack = power_of_two(-44) * Vec3::from(self.0.rows[4]).norm1();
            let [x, y, z] = Pose::IDENTITY.axes.map(|axis| {
                let (axis, shape) = (Vec3::from(axis), self.0.shape(self.0.position()));
                let (position, low, high) =
                    (self.0.position().dot(axis), -shape.extent(-axis), shape.extent(axis));
                [
                    ((position + low - slack) as f32).next_down().clamp(f32::MIN, f32::MAX),
                    ((position + high + slack) as f32).next_up().clamp(f32::MIN, f32::MAX),
                ]
            });
            Aabb::new([x[0], y[0], z[0]], [x[1], y[1], z[1]])
        })
    }

    /// The depth and direction of least penetration, or a separating axis. Touching counts.
    pub fn separation(&self, other: &Self) -> Separation {
        float_mode::in_default_briefly(|| {
            Separation::new(lanes::widest_gap(Some(Isa::best()), &self.0, &other.0))
        })
    }

    /// [`separation`](Self::separation), if the shapes overlap or touch.
    pub fn contact(&self, other: &Self) -> Option<Separation> {
        Some(self.separation(other)).filter(Separation::is_contact)
    }

    /// [`separation`](Self::separation) for each pair of indices, such as the broad phase lists. An
    /// index out of range is an error.
    ///
    /// ```
    /// use lanecast::{Convex, Pairs, Pose, overlapping_pairs};
    ///
    /// let cube = Convex::cuboid([0.5; 3])?;
    /// let mut cubes = Vec::new();
    /// for x in [0.0, 0.5, 9.0] {
    ///     cubes.push(cube.clone().with_pose(Pose::from_position([x, 0.0, 0.0])?));
    /// }
    /// let (mut pairs, mut results) = (Pairs::new(), Vec::new());
    /// overlapping_pairs(&cubes.iter().map(Convex::bounds).collect::<Vec<_>>()).collect(&mut pairs)?;
    /// Convex::separations(&cubes, pairs.as_slice()).collect(&mut results)?;
    /// assert_eq!((pairs.as_slice(), results[0].depth()), (&[[0, 1]][..], 0.5));
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn separations<'a>(shapes: &'a [Self], pairs: &'a [[u32; 2]]) -> Bulk<'a, Separation> {
        Bulk::new(pairs.len(), 512, move |isa, start, results: &mut [Separation]| {
            for (&[a, b], result) in
                checked(shapes, pairs, start, results.len())?.iter().zip(results)
            {
                *result = Separation::new(lanes::widest_gap(
                    isa,
                    &shapes[a as usize].0,
                    &shapes[b as usize].0,
                ));
            }
            Ok(())
        })
        .in_pieces_of(8)
    }

    /// [`Separation::is_contact`] alone for each pair. It is several times faster than
    /// [`separations`](Self::separations).
    ///
    /// ```
    /// use lanecast::{Convex, Pose};
    ///
    /// let cube = Convex::cuboid([0.5; 3])?;
    /// let at = |x| Pose::from_position([x, 0.0, 0.0]).map(|pose| cube.clone().with_pose(pose));
    /// let mut touching = Vec::new();
    /// Convex::overlaps(&[at(0.0)?, at(1.0)?, at(1.5)?], &[[0, 1], [0, 2]]).collect(&mut touching)?;
    /// assert_eq!(touching, [true, false]);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn overlaps<'a>(shapes: &'a [Self], pairs: &'a [[u32; 2]]) -> Bulk<'a, bool> {
        Bulk::new(pairs.len(), 4096, move |isa, start, results: &mut [bool]| {
            let inner = <Inner as bytemuck::TransparentWrapper<Self>>::wrap_slice(shapes);
            lanes::touching(isa, inner, checked(shapes, pairs, start, results.len())?, results);
            Ok(())
        })
        .in_pieces_of(256)
        .zeroed()
    }

    fn at_origin(size: [f32; 3], hull: Option<Arc<Hull>>) -> Self {
        Self(convex::Convex { rows: [size; 5], hull }).with_pose(Pose::IDENTITY)
    }
}

fn checked<'a>(
    shapes: &[Convex],
    pairs: &'a [[u32; 2]],
    start: usize,
    count: usize,
) -> Result<&'a [[u32; 2]], Error> {
    let indices = pairs[start..start + count].as_flattened();
    if indices.iter().fold(0, |most, &index| most.max(index)) as usize >= shapes.len()
        && let Some(at) = indices.iter().position(|&index| index as usize >= shapes.len())
    {
        let message = format!(
            "pair {}: it names shape {}, but there are {} shapes",
            start + at / 2,
            indices[at],
            shapes.len()
        );
        return Err(error(ErrorKind::InvalidArgument, message));
    }
    Ok(&pairs[start..start + count])
}
