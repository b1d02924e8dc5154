//! What the inside test keeps for a geometry.

use super::border::Border;
use super::dipoles::WindingTree;
use lanecast_scalar::{Primitives, orientation::Orientation};
use std::sync::OnceLock;

/// Each part is made by the first inside test that needs it. It is empty for all but a mesh.
#[derive(Default)]
pub(crate) struct MeshWinding {
    orientation: OnceLock<Orientation>,
    border: OnceLock<Border>,
    tree: OnceLock<WindingTree>,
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
        self.tree.get_or_init(|| {
            let Primitives::Triangles { vertices, faces } = mesh else {
                return WindingTree::new(Vec::new());
            };
            let orientation = self.orientation(mesh);
            let faces =
                faces.iter().enumerate().filter_map(|(i, &[a, b, c])| match orientation.sign(i) {
                    0 => None,
                    1 => Some([a, b, c]),
                    _ => Some([a, c, b]),
                });
            WindingTree::new(faces.map(|face| Primitives::triangle(vertices, face)).collect())
        })
    }
}
