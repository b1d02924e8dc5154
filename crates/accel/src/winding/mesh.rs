//! What the inside test keeps for a geometry.

use super::border::Border;
use super::dipoles::WindingTree;
use super::{TRIANGLE_PASSES, is_past_half};
use lanecast_core::Vec3;
use lanecast_scalar::{Primitives, orientation::Orientation, pieces::Pieces};
use std::sync::OnceLock;

/// Each part is made by the first inside test that needs it. It is empty for all but a mesh.
#[derive(Default)]
pub(crate) struct MeshWinding {
    orientation: OnceLock<Orientation>,
    border: OnceLock<Border>,
    tree: OnceLock<WindingTree>,
    pieces: OnceLock<Pieces>,
    /// The tree of the closed pieces alone.
    closed: OnceLock<WindingTree>,
}

impl MeshWinding {
    pub fn orientation(&self, mesh: &Primitives) -> &Orientation {
        self.orientation.get_or_init(|| match mesh {
            Primitives::Triangles { vertices, faces } => Orientation::new(vertices, faces),
            _ => Orientation::default(),
        })
    }

    pub fn border(&self, mesh: &Primitives) -> &Border {
        self.border.get_or_init(|| Border::new(std::iter::once((mesh, self.orientation(mesh)))))
    }

    pub fn tree(&self, mesh: &Primitives) -> &WindingTree {
        self.tree.get_or_init(|| self.tree_of(mesh, |_| true))
    }

    pub fn pieces(&self, mesh: &Primitives) -> &Pieces {
        self.pieces.get_or_init(|| match mesh {
            Primitives::Triangles { vertices, faces } => {
                Pieces::new(vertices, faces, self.orientation(mesh))
            }
            _ => Pieces::default(),
        })
    }

    /// Whether a point is inside the closed pieces.
    pub fn encloses(&self, mesh: &Primitives, point: Vec3<f64>) -> bool {
        let tree = self
            .closed
            .get_or_init(|| self.tree_of(mesh, |face| self.pieces(mesh).is_closed[face]));
        TRIANGLE_PASSES.iter().find_map(|&far| is_past_half(tree.winding(point, far), 0.0))
            == Some(true)
    }

    fn tree_of(&self, mesh: &Primitives, counts: impl Fn(usize) -> bool) -> WindingTree {
        let Primitives::Triangles { vertices, faces } = mesh else {
            return WindingTree::new(Vec::new());
        };
        let orientation = self.orientation(mesh);
        let faces = faces.iter().enumerate().filter(|own| counts(own.0));
        let faces = faces.filter_map(|(i, &[a, b, c])| match orientation.sign(i) {
            0 => None,
            1 => Some([a, b, c]),
            _ => Some([a, c, b]),
        });
        WindingTree::new(faces.map(|face| Primitives::triangle(vertices, face)).collect())
    }
}
