//! Turns a model's meshes and matrices into the objects of a scene.

use crate::space::check_affine;
use crate::world::{IDENTITY, Matrix, apply};
use crate::{Error, ErrorKind, Geometry, Origin, Transform};
use lanecast_core::{Vec3, error, memory};
use lanecast_dispatch::float_mode;
use std::collections::{HashMap, hash_map::Entry};

/// Unit axes that span less volume than this are too nearly flat to invert once rounded to `f32`.
/// It is wide enough for a singular matrix that was saved at five decimals.
const MIN_VOLUME: f64 = 1e-4;
/// Flattened placements cannot share their mesh, so a small file could ask for endless copies.
const MAX_COPIED: usize = 1 << 26;

/// One placement of a mesh, as [`place_meshes`] has prepared it for a
/// [`SceneBuilder`](crate::SceneBuilder).
#[derive(Clone, Debug)]
pub struct PlacedMesh {
    geometry: Geometry,
    geometry_origin: Origin,
    matrix: Matrix,
    transform: Transform,
    is_flattened: bool,
}

impl PlacedMesh {
    /// The triangles, numbered as in the mesh.
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// The map from the geometry into the scene's frame.
    pub fn transform(&self) -> Transform {
        self.transform
    }

    /// Whether the placement's matrix is singular, or too nearly so for `f32`.
    pub fn is_flattened(&self) -> bool {
        self.is_flattened
    }

    /// What was subtracted from the geometry's vertices before they were rounded.
    pub fn geometry_origin(&self) -> Origin {
        self.geometry_origin
    }

    /// The columns of the invertible map into the user's frame. It is the placement's own, unless
    /// that [is flattened](Self::is_flattened). For a scene with another origin, give it and the
    /// [`geometry_origin`](Self::geometry_origin) to [`Origin::transform`].
    pub fn matrix(&self) -> [[f64; 4]; 4] {
        self.matrix
    }
}

/// Prepares each placement of a model for a scene that has `origin`, in order.
///
/// A mesh is its vertices and its triangles. A placement is a mesh's index and the four columns of
/// an affine matrix, which may be singular.
///
/// Give a result whose transform is the identity to [`add`](crate::SceneBuilder::add), as the shared
/// tree is the fastest for rays. [`add_instance`](crate::SceneBuilder::add_instance) always makes an
/// instance.
///
/// | The matrix | The result |
/// |---|---|
/// | is invertible | The mesh and a transform. Placements of one mesh share its geometry. |
/// | flattens the mesh into a plane | A copy, which rays still hit. |
/// | shrinks it to a line or a point | Triangles of zero area, which rays never hit. |
///
/// # Errors
/// A mesh that is invalid or does not exist, a matrix that is not finite and affine, over 2²⁶
/// triangles or vertices to copy for placements that are flattened into a plane, or too little memory.
///
/// ```
/// use lanecast::{Origin, Ray, Scene, Transform, place_meshes};
///
/// let (vertices, faces) = ([[0.0, 0.0, 1.0], [1.0, 0.0, 2.0], [0.0, 1.0, 3.0]], [[0, 1, 2]]);
/// let no_depth = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0; 4], [0.0, 0.0, 5.0, 1.0]];
/// let mut builder = Scene::builder();
/// for placed in place_meshes([(vertices, &faces[..])], [(0, no_depth)], Origin::ZERO)? {
///     if placed.transform() == Transform::IDENTITY {
///         builder.add(placed.geometry());
///     } else {
///         builder.add_instance(placed.geometry(), placed.transform());
///     }
/// }
/// let hit = builder.build()?.cast(Ray::new([0.25, 0.25, 0.0], [0.0, 0.0, 1.0]));
/// assert_eq!(hit.unwrap().t(), 5.0);
/// # Ok::<(), lanecast::Error>(())
/// ```
pub fn place_meshes<'a>(
    meshes: impl IntoIterator<Item = (impl IntoIterator<Item = [f64; 3]> + Clone, &'a [[u32; 3]])>,
    placements: impl IntoIterator<Item = (usize, [[f64; 4]; 4])>,
    origin: Origin,
) -> Result<Vec<PlacedMesh>, Error> {
    float_mode::in_default(|| {
        let (mut placer, placements) = Placer::new(meshes, placements)?;
        let place = |(index, placement)| {
            placer.place(placement, origin).map_err(|cause| in_placement(index, cause))
        };
        try_collect(placements.iter().enumerate().map(place))
    })
}

/// What stands for a placement whose matrix is singular.
pub(crate) struct Flattening {
    pub geometry: Geometry,
    pub origin: Origin,
    /// It is invertible.
    pub matrix: Matrix,
}

/// Checks a model as [`place_meshes`] does, and makes geometry for just its singular placements.
pub(crate) fn flatten<'a>(
    meshes: impl IntoIterator<Item = (impl IntoIterator<Item = [f64; 3]> + Clone, &'a [[u32; 3]])>,
    placements: impl IntoIterator<Item = (usize, Matrix)>,
) -> Result<Vec<Option<Box<Flattening>>>, Error> {
    float_mode::in_default(|| {
        let (mut placer, placements) = Placer::new(meshes, placements)?;
        let flatten = |(index, placement): (usize, &Placement)| {
            let flattening =
                placement.is_singular().then(|| placer.flatten(placement).map(Box::new));
            flattening.transpose().map_err(|cause| in_placement(index, cause))
        };
        try_collect(placements.iter().enumerate().map(flatten))
    })
}

fn try_collect<T>(items: impl Iterator<Item = Result<T, Error>>) -> Result<Vec<T>, Error> {
    let mut list = memory::with_capacity(items.size_hint().0)?;
    for item in items {
        memory::push(&mut list, item?)?;
    }
    Ok(list)
}

/// The eight corners of each placed mesh's box, in the user's frame, for [`Origin::for_points`].
///
/// A mesh is the vertices that its triangles use, or the corners of their box. Placements are as for
/// [`place_meshes`]. One gives no corners if its mesh has no vertices or does not exist.
///
/// ```
/// let far = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [5e6, 0.0, 0.0, 1.0]];
/// let corners = lanecast::placed_corners([[[-1.0; 3], [1.0; 3]]], [(0, far)]);
/// assert_eq!(lanecast::Origin::for_points(corners).position(), [5e6, 0.0, 0.0]);
/// ```
pub fn placed_corners(
    meshes: impl IntoIterator<Item = impl IntoIterator<Item = [f64; 3]>>,
    placements: impl IntoIterator<Item = (usize, [[f64; 4]; 4])>,
) -> impl Iterator<Item = [f64; 3]> {
    let boxes = Vec::from_iter(meshes.into_iter().map(bounds));
    let corners = move |(mesh, matrix): (usize, Matrix)| {
        let ends = (*boxes.get(mesh)?)?;
        let corner = |i: usize| [0, 1, 2].map(|axis| ends[i >> axis & 1][axis]);
        Some([0, 1, 2, 3, 4, 5, 6, 7].map(|i| apply(&matrix, corner(i))))
    };
    placements.into_iter().filter_map(corners).flatten()
}

fn bounds(points: impl IntoIterator<Item = [f64; 3]>) -> Option<[[f64; 3]; 2]> {
    points.into_iter().map(|point| [point; 2]).reduce(|[min, max], [point, _]| {
        [[0, 1, 2].map(|i| min[i].min(point[i])), [0, 1, 2].map(|i| max[i].max(point[i]))]
    })
}

fn in_placement(index: usize, cause: Error) -> Error {
    error(cause.kind(), format!("placement {index}: {cause}"))
}

/// What a matrix does to a mesh.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Effect {
    Nothing,
    Moves,
    ToPlane,
    ToLine,
    ToPoint,
}

struct Placement {
    mesh: usize,
    matrix: Matrix,
    effect: Effect,
}

impl Placement {
    fn new(mesh: usize, matrix: Matrix, meshes: usize) -> Result<Self, Error> {
        if mesh >= meshes {
            let message = format!("it names mesh {mesh}, but there are {meshes} meshes");
            return Err(error(ErrorKind::InvalidGeometry, message));
        }
        let rounded = matrix.map(|column| column.map(|x| x as f32));
        check_affine(rounded)?;
        let [x, y, z, _] = rounded.map(|[x, y, z, _]| {
            let axis = Vec3::<f64>::from([x, y, z]);
            if axis.norm1() == 0.0 { axis } else { axis.normalized() }
        });
        let are_zero = |vectors: [Vec3<f64>; 3]| vectors.iter().all(|v| v.norm1() == 0.0);
        let effect = if matrix == IDENTITY {
            Effect::Nothing
        } else if x.dot(y.cross(z)).abs() > MIN_VOLUME {
            Effect::Moves
        } else if are_zero([x, y, z]) {
            Effect::ToPoint
        } else if are_zero([x.cross(y), y.cross(z), z.cross(x)]) {
            Effect::ToLine
        } else {
            Effect::ToPlane
        };
        Ok(Self { mesh, matrix, effect })
    }

    fn is_singular(&self) -> bool {
        !matches!(self.effect, Effect::Nothing | Effect::Moves)
    }
}

struct Mesh<'a, V> {
    vertices: V,
    faces: &'a [[u32; 3]],
    /// The number of vertices.
    count: usize,
    /// An origin that suits its own coordinates, once a placement has needed it.
    origin: Option<Origin>,
}

impl<'a, V: IntoIterator<Item = [f64; 3]> + Clone> Mesh<'a, V> {
    fn new(vertices: V, faces: &'a [[u32; 3]]) -> Self {
        Self { count: vertices.clone().into_iter().count(), vertices, faces, origin: None }
    }

    /// What a copy counts towards [`MAX_COPIED`].
    fn size(&self) -> usize {
        self.count.max(self.faces.len())
    }

    /// An origin for it under a matrix. A vertex that no face uses has no say.
    fn origin_under(&self, matrix: &Matrix) -> Result<Origin, Error> {
        let mut used = memory::zeroed::<bool>(self.count)?;
        for &index in self.faces.as_flattened() {
            // An index out of range is refused when the geometry is made.
            if let Some(is_used) = used.get_mut(index as usize) {
                *is_used = true;
            }
        }
        let vertices = self.vertices.clone().into_iter().zip(used).filter(|&(_, is_used)| is_used);
        Ok(Origin::for_points(vertices.map(|(point, _)| apply(matrix, point))))
    }

    fn geometry(&self, to_local: impl Fn([f64; 3]) -> [f32; 3]) -> Result<Geometry, Error> {
        let mut vertices = memory::with_capacity(self.count)?;
        vertices.extend(self.vertices.clone().into_iter().map(to_local));
        Geometry::triangles(&vertices, self.faces)
    }
}

/// What placements must agree on to share a geometry.
#[derive(PartialEq, Eq, Hash)]
struct SharingKey {
    mesh: usize,
    /// The bits of the geometry's origin, or `None` for a mesh that is shrunk to a point.
    origin: Option<[u64; 3]>,
}

struct Placer<'a, V> {
    meshes: Vec<Mesh<'a, V>>,
    copies_lines: bool,
    shared: HashMap<SharingKey, Geometry>,
}

impl<'a, V: IntoIterator<Item = [f64; 3]> + Clone> Placer<'a, V> {
    fn new(
        meshes: impl IntoIterator<Item = (V, &'a [[u32; 3]])>,
        placements: impl IntoIterator<Item = (usize, Matrix)>,
    ) -> Result<(Self, Vec<Placement>), Error> {
        let meshes =
            memory::gather(meshes.into_iter().map(|(points, faces)| Mesh::new(points, faces)))?;
        let check = |(index, (mesh, matrix))| {
            Placement::new(mesh, matrix, meshes.len()).map_err(|cause| in_placement(index, cause))
        };
        let placements = try_collect(placements.into_iter().enumerate().map(check))?;

        let copied = |effects: &[Effect]| {
            let copies = placements.iter().filter(|placement| effects.contains(&placement.effect));
            copies.map(|placement| meshes[placement.mesh].size()).fold(0, usize::saturating_add)
        };
        if copied(&[Effect::ToPlane]) > MAX_COPIED {
            let message = format!("flattened placements pass the limit of {MAX_COPIED} triangles");
            return Err(error(ErrorKind::LimitExceeded, message));
        }
        // No ray can tell a line from a point, so past the limit lines shrink to points.
        let copies_lines = copied(&[Effect::ToPlane, Effect::ToLine]) <= MAX_COPIED;
        Ok((Self { meshes, copies_lines, shared: HashMap::new() }, placements))
    }

    fn place(&mut self, placement: &Placement, scene: Origin) -> Result<PlacedMesh, Error> {
        let &Placement { mesh, matrix, effect } = placement;
        let is_flattened = placement.is_singular();
        let Flattening { geometry, origin, matrix } = if is_flattened {
            self.flatten(placement)?
        } else {
            let origin = match self.meshes[mesh].origin {
                // About the scene's origin it needs no transform.
                _ if effect == Effect::Nothing => scene,
                Some(known) => known,
                None => {
                    let own = self.meshes[mesh].origin_under(&IDENTITY)?;
                    *self.meshes[mesh].origin.insert(own)
                }
            };
            Flattening { geometry: self.share(mesh, Some(origin))?, origin, matrix }
        };
        let transform = scene.transform(matrix, origin)?;
        Ok(PlacedMesh { geometry, geometry_origin: origin, matrix, transform, is_flattened })
    }

    fn flatten(&mut self, placement: &Placement) -> Result<Flattening, Error> {
        let &Placement { mesh, matrix, effect } = placement;
        if effect == Effect::ToPlane || effect == Effect::ToLine && self.copies_lines {
            let mesh = &self.meshes[mesh];
            let origin = mesh.origin_under(&matrix)?;
            let copy = mesh.geometry(|point| origin.to_scene(apply(&matrix, point)))?;
            let geometry = if effect == Effect::ToLine { to_segments(copy)? } else { copy };
            return Ok(Flattening { geometry, origin, matrix: IDENTITY });
        }
        let matrix = [IDENTITY[0], IDENTITY[1], IDENTITY[2], matrix[3]];
        Ok(Flattening { geometry: self.share(mesh, None)?, origin: Origin::ZERO, matrix })
    }

    /// A mesh about an origin, or with none, shrunk to a point at zero.
    fn share(&mut self, mesh: usize, origin: Option<Origin>) -> Result<Geometry, Error> {
        let key = SharingKey { mesh, origin: origin.map(|at| at.position().map(f64::to_bits)) };
        let to_local = |point| origin.map_or([0.0; 3], |origin| origin.to_scene(point));
        Ok(match self.shared.entry(key) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(self.meshes[mesh].geometry(to_local)?).clone(),
        })
    }
}

/// Replaces each triangle by its longest edge. Rounding moves vertices off their line, and rays
/// would hit the slivers between them.
fn to_segments(mesh: Geometry) -> Result<Geometry, Error> {
    let Some((vertices, faces)) = mesh.as_triangles() else { return Ok(mesh) };
    let length = |[a, b, _]: [u32; 3]| {
        (Vec3::<f64>::from(vertices[a as usize]) - Vec3::from(vertices[b as usize])).norm1()
    };
    let longer = |p, q| if length(q) > length(p) { q } else { p };
    let segment = |&[a, b, c]: &[u32; 3]| longer(longer([a, b, b], [b, c, c]), [c, a, a]);
    Geometry::triangles(vertices, &memory::collect(faces.iter().map(segment))?)
}
