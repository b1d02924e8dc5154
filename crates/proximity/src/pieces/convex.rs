//! The hull of a closed piece, and how nearly the piece fills it.

use super::{Piece, PieceKind, Pieces};
use lanecast_bvh::geometry::{Mesh, SharedGeometry};
use lanecast_core::{Error, Triangle, Vec3, memory};
use lanecast_scalar::Primitive;
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::half_spaces::HalfSpace;
use lanecast_scalar::hull::Hull;
use lanecast_scalar::narrow::{Core, Frame, Shape, Want, measure};
use lanecast_scalar::triangle::TriangleBody;
use std::sync::Arc;

type V = Vec3<f64>;

/// A vertex of a convex piece may be off by this share of its coordinates, as when they were written
/// with six digits.
const ROUNDING: f64 = power_of_two(-18);
/// How many faces are tried before a hull is made. Few concave pieces pass.
const SAMPLES: usize = 16;
/// A dent that is over this share of the piece's thickness may be a hole.
const DEEPEST_DENT: f64 = 1.0 / 16.0;
/// Dents are measured with so many tests of a plane for each face, and are then only bounded.
const TESTS_FOR_EACH: usize = 1024;

/// A larger open mesh is likely to be scenery, whose hull tells nothing.
const MOST_OPEN_FACES: usize = 1 << 17;

/// The hull around a piece.
pub(crate) struct Wrap {
    pub hull: Hull,
    /// How far the middle of a face lies below the hull, at most. It is infinite unless that is slight.
    pub dent: f64,
}

impl Wrap {
    /// Whether a point is clearly outside.
    pub fn excludes(&self, point: V) -> bool {
        let shape = Shape::hull(&Frame::of_object(None, V::default()), &self.hull);
        let reach = power_of_two(-20) * shape.size();
        measure(&Core::Point(point).into(), &shape, reach, Want::Flag)
            .is_none_or(|found| found.gap > reach)
    }
}

impl Pieces {
    /// That of the whole mesh, unless it is a height field or is large.
    pub fn wrap_all(&self, mesh: Mesh<'_>) -> Result<Option<&Wrap>, Error> {
        let wrap =
            || Ok(Wrap { hull: Hull::around(&corners(mesh, &self.order)?)?, dent: f64::INFINITY });
        (1..=MOST_OPEN_FACES)
            .contains(&mesh.faces.len())
            .then(|| self.wrap.get_or_make(wrap))
            .transpose()
    }

    /// A geometry that stands for a piece, if that is closed and convex and has no cavity.
    pub fn hull<'a>(
        &self,
        mesh: Mesh<'_>,
        piece: &'a Piece,
    ) -> Result<Option<&'a SharedGeometry>, Error> {
        if piece.kind != PieceKind::Closed || piece.is_cavity() || piece.has_cavities {
            return Ok(None);
        }
        Ok(piece.hull.get_or_make(|| self.new_hull(mesh, piece))?.as_deref())
    }

    /// That of a closed piece.
    pub fn wrap<'a>(&self, mesh: Mesh<'_>, piece: &'a Piece) -> Result<Option<&'a Wrap>, Error> {
        let wrap = || piece.wrap.get_or_make(|| self.new_wrap(mesh, piece));
        (piece.kind == PieceKind::Closed).then(wrap).transpose()
    }

    fn new_hull(
        &self,
        mesh: Mesh<'_>,
        piece: &Piece,
    ) -> Result<Option<Arc<SharedGeometry>>, Error> {
        let (faces, points) = (self.faces_of(piece), corners(mesh, self.faces_of(piece))?);
        let extent =
            |way: V| points.iter().map(|&point| way.dot(point.into())).fold(f64::MIN, f64::max);
        let mut samples = faces.iter().step_by(faces.len().div_ceil(SAMPLES));
        if !samples.all(|&face| {
            has_all_on_one_side(mesh.triangle(face), &extent, rounding(piece), piece.size())
        }) {
            return Ok(None);
        }
        let (hull, surface) = Hull::new(&points)?;
        let is_convex = self.dent(mesh, piece, &hull)? <= 4.0 * rounding(piece);
        Ok(is_convex.then(|| SharedGeometry::with_hull(surface, Some(hull))))
    }

    fn new_wrap(&self, mesh: Mesh<'_>, piece: &Piece) -> Result<Wrap, Error> {
        let hull = Hull::around(&corners(mesh, self.faces_of(piece))?)?;
        Ok(Wrap { dent: self.dent(mesh, piece, &hull)?, hull })
    }

    fn dent(&self, mesh: Mesh<'_>, piece: &Piece, hull: &Hull) -> Result<f64, Error> {
        let faces = self.faces_of(piece).iter().map(|&face| mesh.triangle(face).widen());
        let area: f64 = faces.clone().map(|face| 0.5 * normal_of(&face).length()).sum();
        let most = if piece.has_cavities { 0.0 } else { DEEPEST_DENT * piece.volume.abs() / area };
        deepest_dent(faces, hull, most)
    }
}

fn corners(mesh: Mesh<'_>, faces: &[u32]) -> Result<Vec<[f32; 3]>, Error> {
    let mut corners = memory::gather(faces.iter().flat_map(|&face| mesh.face(face)))?;
    corners.sort_unstable();
    corners.dedup();
    memory::collect(corners.iter().map(|&vertex| mesh.vertex(vertex)))
}

fn rounding(piece: &Piece) -> f64 {
    ROUNDING * piece.bounds.coordinate_sizes(Vec3::default()).norm_max()
}

fn normal_of(&TriangleBody { a, b, c }: &TriangleBody<f64>) -> V {
    (b - a).cross(c - a)
}

/// It is infinite unless it is under `most`.
fn deepest_dent(
    faces: impl ExactSizeIterator<Item = TriangleBody<f64>>,
    hull: &Hull,
    most: f64,
) -> Result<f64, Error> {
    // Any plane that touches the hull bounds the depth of a point. Each face gives one.
    let mut planes = memory::with_capacity(faces.len())?;
    let mut middles = memory::with_capacity(faces.len())?;
    for face in faces {
        let (middle, normal) = ((face.a + face.b + face.c) * (1.0 / 3.0), normal_of(&face));
        if normal.length().is_normal() {
            let plane = |normal: V| HalfSpace { normal, offset: normal.dot(hull.support(normal)) };
            let (front, back) = (plane(normal.normalized()), plane(-normal.normalized()));
            let nearer =
                if front.violation(middle) <= back.violation(middle) { front } else { back };
            planes.push(nearer);
            middles.push((middle, nearer.violation(middle)));
        }
    }
    let (mut dent, mut tests) = (0.0, TESTS_FOR_EACH * planes.len());
    for (middle, mut depth) in middles {
        for index in 0..planes.len().min(tests) {
            if depth <= dent + most * power_of_two(-20) {
                // The next face is likely to be near the same plane.
                planes.swap(0, index.saturating_sub(1));
                break;
            }
            (depth, tests) = (depth.min(planes[index].violation(middle)), tests - 1);
        }
        dent = depth.max(dent);
        if dent >= most {
            break;
        }
    }
    Ok(if dent < most { dent } else { f64::INFINITY })
}

/// Whether a face's plane has a whole piece of some size on one side. `extent` gives the greatest dot
/// product of a vector with a point of that piece.
fn has_all_on_one_side(
    face: Triangle,
    extent: &dyn Fn(Vec3<f64>) -> f64,
    rounding: f64,
    size: f64,
) -> bool {
    let corners = face.widen();
    let (ab, ac) = (corners.b - corners.a, corners.c - corners.a);
    let normal = ab.cross(ac);
    // Rounding tilts a narrow face by more.
    let tolerance =
        (rounding * (ab.length() + ac.length()) * size).min(normal.length() * size / 64.0);
    let is_sliver = normal.length() <= 64.0 * rounding * (ab.length() + ac.length());
    is_sliver || [normal, -normal].iter().any(|&way| extent(way) - way.dot(corners.a) <= tolerance)
}
