use bytemuck::TransparentWrapper;
use lanecast_bvh::geometry::SharedGeometry;
use lanecast_core::{
    Aabb, Backend, Capsule, Cylinder, Error, ErrorKind, Plane, Quality, Sphere, Validate, error,
    memory,
};
use lanecast_dispatch::float_mode;
use lanecast_scalar::{Primitives, hull::Hull};
use lanecast_simd::Isa;
use std::{fmt, sync::Arc};

/// A checked list of primitives of one kind, a convex hull or a height field. It is immutable and cheap to clone.
///
/// A hit names a primitive by its index in the list that was given here. Each constructor copies
/// that list, and gives an error if there is no memory for it.
#[derive(Clone, TransparentWrapper)]
#[repr(transparent)]
pub struct Geometry(Inner);

/// Keeps the engine's type out of the interface, while a scene lends its own as a [`Geometry`].
#[derive(Clone, TransparentWrapper)]
#[repr(transparent)]
struct Inner(Arc<SharedGeometry>);

impl Geometry {
    /// A mesh. A triangle of zero area is never hit, but keeps its index. A vertex that no face
    /// uses need not be finite.
    ///
    /// # Errors
    /// A face with a vertex that is not finite, or with an index out of range.
    ///
    /// ```
    /// let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
    /// let square = lanecast::Geometry::triangles(&corners, &[[0, 1, 2], [0, 2, 3]])?;
    /// assert_eq!(square.len(), 2);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn triangles(
        vertices: &[impl Into<[f32; 3]> + Copy],
        faces: &[[u32; 3]],
    ) -> Result<Self, Error> {
        // The copies are checked, as another thread may be writing to a Python array.
        Self::of_arrays(copied(vertices)?, memory::copy(faces)?)
    }

    /// [`triangles`](Self::triangles), with no copy.
    pub(crate) fn of_arrays(vertices: Vec<[f32; 3]>, faces: Vec<[u32; 3]>) -> Result<Self, Error> {
        check_faces(&faces, vertices.len())?;
        Self::mesh(vertices, Arc::new(faces))
    }

    /// This mesh's faces, with as many other vertices. Any other kind gives no faces.
    pub(crate) fn with_vertices(
        &self,
        vertices: &[impl Into<[f32; 3]> + Copy],
    ) -> Result<Self, Error> {
        match &*self.shared().primitives {
            Primitives::Triangles { faces, .. } => Self::mesh(copied(vertices)?, faces.clone()),
            _ => Self::mesh(copied(vertices)?, Arc::default()),
        }
    }

    /// From faces that were checked for so many vertices.
    fn mesh(mut vertices: Vec<[f32; 3]>, faces: Arc<Vec<[u32; 3]>>) -> Result<Self, Error> {
        fill_gaps(&mut vertices, &faces)?;
        Ok(Self::new(Primitives::Triangles { vertices, faces }))
    }

    /// Spheres, or rows of `[x, y, z, radius]`.
    ///
    /// # Errors
    /// A number that is not finite, or a negative radius.
    ///
    /// ```
    /// let error = lanecast::Geometry::spheres(&[[0.0, 0.0, 0.0, -1.0]]).unwrap_err();
    /// assert_eq!(error.to_string(), "sphere 0: the radius -1 is negative");
    /// ```
    pub fn spheres(spheres: &[impl Into<Sphere> + Copy]) -> Result<Self, Error> {
        Self::of_shapes(Primitives::Spheres, spheres)
    }

    /// Axis-aligned boxes, or rows of the lowest corner and then the highest.
    ///
    /// # Errors
    /// A number that is not finite, or a minimum above its maximum.
    ///
    /// ```
    /// use lanecast::{Aabb, Geometry};
    /// let cube = Geometry::boxes(&[Aabb::new([0.0; 3], [1.0; 3])])?;
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn boxes(boxes: &[impl Into<Aabb> + Copy]) -> Result<Self, Error> {
        Self::of_shapes(Primitives::Boxes, boxes)
    }

    /// Capsules, or rows of the two ends and then the radius.
    ///
    /// # Errors
    /// A number that is not finite, or a negative radius.
    ///
    /// ```
    /// use lanecast::{Capsule, Geometry};
    /// let walker = Geometry::capsules(&[Capsule::new([0.0, 0.3, 0.0], [0.0, 1.5, 0.0], 0.3)])?;
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn capsules(capsules: &[impl Into<Capsule> + Copy]) -> Result<Self, Error> {
        Self::of_shapes(Primitives::Capsules, capsules)
    }

    /// Cylinders, or rows of the two ends and then the radius.
    ///
    /// # Errors
    /// A number that is not finite, a negative radius, or equal ends.
    pub fn cylinders(cylinders: &[impl Into<Cylinder> + Copy]) -> Result<Self, Error> {
        Self::of_shapes(Primitives::Cylinders, cylinders)
    }

    /// The convex hull of any points. It may be flat, a segment or a point.
    ///
    /// To a [placed body](crate::Scene::place) it is one solid, whose primitive index is 0. Every other
    /// query sees its surface, which [`as_triangles`](Self::as_triangles) gives.
    ///
    /// # Errors
    /// No points, or one that is not finite.
    ///
    /// ```
    /// let points = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.1; 3]];
    /// assert_eq!(lanecast::Geometry::hull(&points)?.len(), 4);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn hull(points: &[impl Into<[f32; 3]> + Copy]) -> Result<Self, Error> {
        let points: Vec<[f32; 3]> = checked(points)?;
        let (hull, surface) = float_mode::in_default(|| Hull::new(&points))?;
        Ok(Self(Inner(SharedGeometry::with_hull(surface, Some(hull)))))
    }

    /// Infinite planes, or rows of the normal and then the offset. Every ray is tested against
    /// every plane, so keep them few.
    ///
    /// # Errors
    /// A number that is not finite, or a zero normal.
    ///
    /// ```
    /// use lanecast::{Geometry, Plane};
    /// let ground = Geometry::planes(&[Plane::new([0.0, 1.0, 0.0], 0.0)])?;
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn planes(planes: &[impl Into<Plane> + Copy]) -> Result<Self, Error> {
        Self::of_shapes(Primitives::Planes, planes)
    }

    /// Builds its tree now, on the current rayon pool, so that the first scene to place it need not.
    /// The tree lasts as long as any clone of the geometry, and serves scenes of up to this quality.
    ///
    /// # Errors
    /// More than 100 million primitives, a tree over 8 GiB, or too little memory.
    pub fn build_tree(&self, quality: Quality) -> Result<(), Error> {
        self.shared().build_tree(Isa::select(Backend::Auto)?.unwrap_or(Isa::PORTABLE), quality, 0)
    }

    /// Checks some shapes, and keeps them in a variant of [`Primitives`].
    pub(crate) fn of_shapes<T: Validate>(
        variant: fn(Vec<T>) -> Primitives,
        shapes: &[impl Into<T> + Copy],
    ) -> Result<Self, Error> {
        Ok(Self::new(variant(checked(shapes)?)))
    }

    pub(super) fn new(primitives: Primitives) -> Self {
        Self(Inner(SharedGeometry::new(primitives)))
    }

    #[inline]
    pub(crate) fn shared(&self) -> &Arc<SharedGeometry> {
        &self.0.0
    }

    #[inline]
    pub(super) fn from_shared(shared: &Arc<SharedGeometry>) -> &Self {
        Self::wrap_ref(Inner::wrap_ref(shared))
    }

    /// The vertices and faces, if it is a mesh or a hull.
    #[expect(clippy::type_complexity, reason = "the two arguments of `triangles`")]
    pub fn as_triangles(&self) -> Option<(&[[f32; 3]], &[[u32; 3]])> {
        if let Primitives::Triangles { vertices, faces } = &*self.shared().primitives {
            Some((vertices, faces))
        } else {
            None
        }
    }

    /// The spheres, if it is made of those.
    pub fn as_spheres(&self) -> Option<&[Sphere]> {
        if let Primitives::Spheres(all) = &*self.shared().primitives { Some(all) } else { None }
    }

    /// The boxes, if it is made of those.
    pub fn as_boxes(&self) -> Option<&[Aabb]> {
        if let Primitives::Boxes(all) = &*self.shared().primitives { Some(all) } else { None }
    }

    /// The capsules, if it is made of those.
    pub fn as_capsules(&self) -> Option<&[Capsule]> {
        if let Primitives::Capsules(all) = &*self.shared().primitives { Some(all) } else { None }
    }

    /// The cylinders, if it is made of those.
    pub fn as_cylinders(&self) -> Option<&[Cylinder]> {
        if let Primitives::Cylinders(all) = &*self.shared().primitives { Some(all) } else { None }
    }

    /// Whether it is a [hull](Self::hull).
    pub fn is_hull(&self) -> bool {
        self.shared().hull.is_some()
    }

    /// The planes, if it is made of those.
    pub fn as_planes(&self) -> Option<&[Plane]> {
        if let Primitives::Planes(all) = &*self.shared().primitives { Some(all) } else { None }
    }

    /// The number of primitives.
    pub fn len(&self) -> usize {
        self.shared().primitives.count()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl fmt::Debug for Geometry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Geometry").field("len", &self.len()).finish_non_exhaustive()
    }
}

fn copied<T>(values: &[impl Into<T> + Copy]) -> Result<Vec<T>, Error> {
    memory::collect(values.iter().map(|&value| value.into()))
}

/// A copy of the caller's values, or an error that names the first bad one.
fn checked<T: Validate>(values: &[impl Into<T> + Copy]) -> Result<Vec<T>, Error> {
    let values: Vec<T> = copied(values)?;
    values.iter().enumerate().try_for_each(|(index, value)| value.validate(index))?;
    Ok(values)
}

/// Scanners mark gaps with vertices that are not finite. Each becomes a copy of one in use.
fn fill_gaps(vertices: &mut [[f32; 3]], faces: &[[u32; 3]]) -> Result<(), Error> {
    let is_gap = |vertex: &[f32; 3]| !vertex.iter().all(|x| x.is_finite());
    // A loop with no early exit runs in lanes.
    if vertices.as_flattened().iter().fold(false, |found, x| found | !x.is_finite()) {
        let mut used = faces.as_flattened().iter().map(|&index| index as usize);
        used.clone().try_for_each(|index| vertices[index].validate(index))?;
        let filler = used.next().map_or([0.0; 3], |index| vertices[index]);
        vertices.iter_mut().filter(|vertex| is_gap(vertex)).for_each(|vertex| *vertex = filler);
    }
    Ok(())
}

fn check_faces(faces: &[[u32; 3]], vertices: usize) -> Result<(), Error> {
    let indices = faces.as_flattened();
    // A loop with no early exit runs in lanes.
    if (indices.iter().fold(0, |most, &index| index.max(most)) as usize) < vertices {
        return Ok(());
    }
    match indices.iter().position(|&index| index as usize >= vertices) {
        Some(at) => Err(error(
            ErrorKind::InvalidGeometry,
            format!(
                "triangle {}: it names vertex {}, but there are {vertices} vertices",
                at / 3,
                indices[at]
            ),
        )),
        None => Ok(()),
    }
}
