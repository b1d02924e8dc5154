//! The connected pieces of a mesh, and which of them enclose a volume.

use crate::numeric::sets::SignedSets;
use crate::{first_at_each_position, orientation::Orientation};
use lanecast_core::Vec3;

/// A piece is closed if its holes come to less than this share of its area. That forgives the
/// T-junctions of an export and the gaps of a scan, but not a missing lid.
const HOLE_SHARE: f64 = 1.0 / 64.0;

/// Faces that share a position are in one piece.
#[derive(Debug, Default)]
pub struct Pieces {
    /// The first face of each, in order.
    pub firsts: Vec<u32>,
    /// For each face, whether its piece is closed.
    pub is_closed: Vec<bool>,
}

impl Pieces {
    /// Those of a mesh.
    pub fn new(vertices: &[[f32; 3]], faces: &[[u32; 3]], orientation: &Orientation) -> Self {
        let first = first_at_each_position(vertices);
        let welded = |face: &[u32; 3]| face.map(|i| first[i as usize]);
        let edges = faces.iter().map(welded).flat_map(|[a, b, c]| [[a, b], [a, c]]);
        let pieces = components(vertices.len(), edges);
        let piece_of = |face: &[u32; 3]| pieces[first[face[0] as usize] as usize] as usize;
        let area = |corners: [u32; 3]| {
            let [a, b, c] = corners.map(|i| Vec3::from(vertices[i as usize]));
            (b - a).cross(c - a)
        };

        // What each piece may still have in holes, kept with its lowest vertex.
        let (mut allowances, mut firsts) = (vec![None; vertices.len()], Vec::new());
        for (index, face) in (0..).zip(faces) {
            let own = allowances[piece_of(face)].get_or_insert_with(|| {
                firsts.push(index);
                0.0
            });
            *own += HOLE_SHARE
                * f64::from(orientation.sign(index as usize).abs())
                * area(*face).length();
        }
        let loops = components(vertices.len(), orientation.border.iter().copied());
        let mut holes = std::collections::BTreeMap::<u32, Vec3<f64>>::new();
        for &[from, to] in &orientation.border {
            let lowest = loops[from as usize];
            let own = holes.entry(lowest).or_default();
            *own = *own + area([lowest, from, to]);
        }
        for (vertex, hole) in holes {
            let own = &mut allowances[pieces[vertex as usize] as usize];
            *own = own.map(|left| left - hole.length());
        }
        let is_closed = |face| allowances[piece_of(face)].is_some_and(|left| left > 0.0);
        Self { firsts, is_closed: faces.iter().map(is_closed).collect() }
    }
}

/// For each vertex, the lowest that edges lead to.
fn components(count: usize, edges: impl Iterator<Item = [u32; 2]>) -> Vec<u32> {
    let mut sets = SignedSets::new(count);
    edges.for_each(|[a, b]| sets.join(a, b, false));
    sets.into_roots().iter().map(|link| link.to).collect()
}
