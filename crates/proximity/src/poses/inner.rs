//! A large convex shape that a mesh surely encloses.

use lanecast_bvh::collections::disjoint_sets::SignedSets;
use lanecast_bvh::geometry::Mesh;
use lanecast_core::{Error, Vec3, memory};
use lanecast_dispatch::interrupt;
use lanecast_scalar::body::Body;
use lanecast_scalar::hull::Hull;
use lanecast_scalar::triangle::TriangleBody;
use lanecast_scalar::{Primitive, Primitives};

type V = Vec3<f64>;
type Face = TriangleBody<f64>;

/// So many faces each suggest a centre.
const TRIED_FACES: usize = 8;
/// So many of the hull's planes are tried as the cut for a face.
const TRIED_PLANES: usize = 512;
/// A mesh with more faces has its cuts moved in, so that each serves its neighbours too.
const FEW_FACES: usize = 600;

/// The shape and a point in it. None unless a connected part of the mesh has no opening at all.
pub(super) fn inner_hull(
    mesh: Mesh<'_>,
    hull: &Hull,
    surface: &Primitives,
) -> Result<Option<(Hull, V)>, Error> {
    let mut faces = largest_shell(mesh)?;
    let Some(center) = deep_point(&faces, hull)? else { return Ok(None) };
    for face in &mut faces {
        *face = moved(face, center);
    }
    let cuts = cuts(faces, &|way| way.dot(hull.support(way) - center), Mesh::of(surface))?;
    let rounded = memory::collect(cuts.iter().map(|cut| cut.rounded()))?;
    if !rounded.as_flattened().iter().all(|x| x.is_finite()) {
        return Ok(None);
    }
    // The corners of what the cuts leave are the faces of their hull. Each is put on its nearest cut again,
    // so no rounding in that hull matters.
    let (_, dual) = Hull::new(&rounded)?;
    let dual = Mesh::of(&dual);
    let corners = (0..dual.faces.len() as u32).filter_map(|face| {
        let face = dual.triangle(face).widen();
        let normal = face.normal().0;
        let way = normal * normal.dot(face.a).signum();
        let reach = cuts.iter().map(|cut| cut.dot(way)).fold(0.0, f64::max);
        Some((center + way * (1.0 / reach)).rounded())
            .filter(|corner| corner.iter().all(|x| x.is_finite()))
    });
    let corners = memory::gather(corners.chain([center.rounded()]))?;
    Ok(Some((Hull::new(&corners)?.0, center)))
}

/// The faces of the largest connected part whose every edge is crossed as often in each direction.
fn largest_shell(mesh: Mesh<'_>) -> Result<Vec<Face>, Error> {
    let position = |&vertex: &u32| mesh.vertices[vertex as usize].map(|x| (x + 0.0).to_bits());
    let mut order = memory::collect(0..mesh.vertices.len() as u32)?;
    order.sort_unstable_by_key(position);
    let mut welded = memory::zeroed::<u32>(order.len())?;
    for same in order.chunk_by(|a, b| position(a) == position(b)) {
        same.iter().for_each(|&vertex| welded[vertex as usize] = same[0]);
    }
    let mut sets = SignedSets::new(welded.len())?;
    let mut edges = memory::with_capacity(3 * mesh.faces.len())?;
    for face in mesh.faces {
        let [a, b, c] = face.map(|vertex| welded[vertex as usize]);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            sets.join(from, to, false);
            edges.push((from.min(to), from.max(to), from.cmp(&to) as i32));
        }
    }
    let roots = sets.into_roots();
    let shell = |vertex: u32| roots[welded[vertex as usize] as usize].to as usize;
    let face = |index: usize| mesh.triangle(index as u32).widen();
    let mut areas = memory::zeroed::<f64>(welded.len())?;
    for (index, corners) in mesh.faces.iter().enumerate() {
        areas[shell(corners[0])] += face(index).normal().1.sqrt();
    }
    edges.sort_unstable();
    for same in edges.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        if same.iter().map(|edge| edge.2).sum::<i32>() != 0 {
            areas[shell(same[0].0)] = 0.0;
        }
    }
    let largest =
        (0..areas.len()).max_by(|&a, &b| areas[a].total_cmp(&areas[b])).filter(|&i| areas[i] > 0.0);
    memory::gather(
        (0..mesh.faces.len())
            .filter(|&index| Some(shell(mesh.faces[index][0])) == largest)
            .map(face),
    )
}

/// Of a few points, the one that a shell encloses and is farthest from.
fn deep_point(faces: &[Face], hull: &Hull) -> Result<Option<V>, Error> {
    let [low, high] = hull.bounds;
    let width = (high - low).to_array().into_iter().fold(f64::INFINITY, f64::min);
    let middle = |face: &Face| (face.a + face.b + face.c) * (1.0 / 3.0);
    let mean = faces.iter().map(middle).fold(V::default(), |sum, point| sum + point)
        * (1.0 / faces.len() as f64);
    let beside = faces.iter().step_by(faces.len().div_ceil(TRIED_FACES).max(1)).flat_map(|face| {
        let (normal, square) = face.normal();
        [-0.3, -0.1, 0.2].map(|share| middle(face) + normal * (share * width / square.sqrt()))
    });
    // A shape that is much thinner would prove little, and its winding number would be in doubt.
    let mut best = (None, 1e-3 * (high - low).norm_max());
    for point in [(low + high) * 0.5, mean].into_iter().chain(beside) {
        interrupt::check()?;
        let distances = faces.iter().map(|face| face.nearest(point).square());
        let distance = distances.fold(f64::INFINITY, f64::min).sqrt();
        if distance > best.1 && solid_angle(faces, point).abs() > std::f64::consts::TAU {
            best = (Some(point), distance);
        }
    }
    Ok(best.0)
}

/// By the formula of Van Oosterom and Strackee.
fn solid_angle(faces: &[Face], point: V) -> f64 {
    let half_angle = |face: &Face| {
        let Face { a, b, c } = moved(face, point);
        let [x, y, z] = [a, b, c].map(|corner| corner.length());
        a.dot(b.cross(c)).atan2(x * y * z + a.dot(b) * z + b.dot(c) * x + c.dot(a) * y)
    };
    2.0 * faces.iter().map(half_angle).sum::<f64>()
}

/// Planes about zero that have every face beyond one of them. Each is where a vector's dot product is 1.
fn cuts(
    mut faces: Vec<Face>,
    extent: &dyn Fn(V) -> f64,
    surface: Mesh<'_>,
) -> Result<Vec<V>, Error> {
    // With the hull's extent scaled to 1, a cut's height is the share of it that stays.
    let scaled = |way: V| way * (1.0 / extent(way));
    let count = surface.faces.len();
    let normals = (0..count as u32).step_by(count.div_ceil(TRIED_PLANES).max(1));
    let planes =
        memory::collect(normals.map(|face| scaled(surface.triangle(face).widen().normal().0)))?;
    let kept = if faces.len() > FEW_FACES { 0.99 } else { 0.9999 };
    faces.sort_unstable_by(|a, b| a.a.dot(a.a).total_cmp(&b.a.dot(b.a)));
    let mut cuts: Vec<V> = Vec::new();
    for face in &faces {
        let height = |way: V| -face.extent(-way);
        if cuts.iter().rev().any(|&cut| height(cut) >= 1.0) {
            continue;
        }
        interrupt::check()?;
        let (normal, nearest) = (face.normal().0, face.nearest(V::default()).offset);
        let ways = [normal, -normal, nearest, -nearest]
            .map(scaled)
            .into_iter()
            .chain(planes.iter().copied());
        let best = ways
            .map(|way| (way, height(way)))
            .fold((nearest, 0.0), |a, b| if b.1 > a.1 { b } else { a });
        memory::push(&mut cuts, best.0 * (1.0 / (kept * best.1)))?;
    }
    Ok(cuts)
}

/// A face as it is seen from a point.
fn moved(face: &Face, point: V) -> Face {
    Face { a: face.a - point, b: face.b - point, c: face.c - point }
}
