//! A summary of a mesh's open pieces, by which a scene tells whether several objects enclose a space.

use super::{Outline, PieceKind, Pieces};
use lanecast_bvh::geometry::Mesh;
use lanecast_core::{Error, Vec3, memory};
use lanecast_scalar::Primitive;

type V = Vec3<f64>;

/// The most faces, and the most edges, that stand for all.
const SAMPLES: usize = 16;

impl Outline {
    fn new(mesh: Mesh<'_>, pieces: &Pieces, kind: PieceKind) -> Result<Self, Error> {
        let of_kind = pieces.all.iter().filter(|piece| piece.kind == kind);
        let faces = of_kind.clone().flat_map(|piece| pieces.faces_of(piece)).map(|&face| {
            let triangle = mesh.triangle(face).widen();
            (triangle.b - triangle.a).cross(triangle.c - triangle.a)
                * (0.5 * f64::from(pieces.face(face).sign()))
        });
        let edges = of_kind.flat_map(|piece| pieces.border_of(piece)).filter(|edge| edge.is_free());
        let sampled = sample(faces.clone(), |face| face.length())?;
        Ok(Self {
            area_vector: faces.fold(V::default(), |sum, face| sum + face),
            faces: sampled.iter().map(|(face, area)| face.normalized() * *area).collect(),
            border: sample(edges.copied(), |border| border.edge(mesh).length())?,
        })
    }
}

/// Some items at even steps of their weight, each with the weight that it stands for.
fn sample<T>(
    items: impl Iterator<Item = T> + Clone,
    weight: impl Fn(&T) -> f64,
) -> Result<Vec<(T, f64)>, Error> {
    let step = items.clone().map(|item| weight(&item)).sum::<f64>() / SAMPLES as f64;
    let mut passed = 0.5;
    memory::gather(items.filter_map(|item| {
        let before = f64::floor(passed);
        passed += weight(&item) / step;
        let steps = passed.floor() - before;
        (steps > 0.0).then_some((item, steps * step))
    }))
}

impl Pieces {
    /// The outline of the enclosing pieces, or of the sheets.
    pub fn outline(&self, mesh: Mesh<'_>, kind: PieceKind) -> Result<&Outline, Error> {
        let outline = &self.outlines[usize::from(kind == PieceKind::Sheet)];
        outline.get_or_make(|| Outline::new(mesh, self, kind))
    }
}
