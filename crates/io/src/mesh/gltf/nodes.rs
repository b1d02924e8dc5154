//! The node hierarchy and its matrices.

use std::array::from_fn;

use super::document::{Document, Node, item};
use crate::error::{Error, Result, refuse};
use crate::memory::{self, filled};
use crate::mesh::model::{IDENTITY, Matrix};

#[derive(Clone, Copy)]
pub(super) struct Located {
    pub world: Matrix,
    pub in_scene: bool,
    pub hidden: bool,
    /// The nearest node that has a name, from this one upwards.
    pub named: Option<usize>,
}

/// Locates every node, without recursion. No node may have two parents, so none is met twice.
pub(super) fn locate(document: &Document) -> Result<Vec<Located>> {
    let nodes = &document.nodes;
    let mut parents = filled(None, nodes.len())?;
    for (index, node) in nodes.iter().enumerate() {
        for &child in &node.children {
            item(nodes, "node", child).map_err(|error| error.at("node", index))?;
            if let Some(first) = parents[child].replace(index) {
                let cause = format!(
                    "it is a child of both node {first} and node {index}; \
                     nodes may be neither shared nor in a cycle"
                );
                return Err(Error::invalid(cause).at("node", child));
            }
        }
    }

    let no_scene = document.scenes.is_empty() && document.scene.is_none();
    let unmoved = Located { world: IDENTITY, in_scene: no_scene, hidden: false, named: None };
    let mut located = filled(unmoved, nodes.len())?;
    if !no_scene {
        let scene = document.scene.unwrap_or(0);
        for &root in &item(&document.scenes, "scene", scene)?.nodes {
            item(nodes, "node", root).map_err(|error| error.at("scene", scene))?;
            located[root].in_scene = true;
        }
    }
    let mut reached = filled(false, nodes.len())?;
    let mut pending = memory::with_capacity(nodes.len())?;
    pending.extend((0..nodes.len()).filter(|&index| parents[index].is_none()));
    while let Some(index) = pending.pop() {
        let own = local(&nodes[index]).map_err(|error| error.at("node", index))?;
        let above = parents[index].map(|parent| located[parent]);
        located[index].world = above.map_or(own, |above| multiply(&above.world, &own));
        located[index].in_scene |= above.is_some_and(|above| above.in_scene);
        let visible = nodes[index].extensions.visibility.as_ref().and_then(|own| own.visible);
        located[index].hidden = visible == Some(false) || above.is_some_and(|above| above.hidden);
        located[index].named =
            nodes[index].name.get().map_or(above.and_then(|a| a.named), |_| Some(index));
        reached[index] = true;
        pending.extend(&nodes[index].children);
    }
    match reached.iter().position(|reached| !reached) {
        Some(index) => Err(Error::invalid("its ancestors form a cycle").at("node", index)),
        None => Ok(located),
    }
}

fn local(node: &Node) -> Result<Matrix> {
    let parts = compose(node.translation, node.rotation, node.scale)?;
    let Some(numbers) = &node.matrix else { return Ok(parts) };
    let matrix = affine(numbers)?;
    if matrix == IDENTITY {
        return Ok(parts);
    } else if parts != IDENTITY {
        refuse!("it has both a matrix and a translation, rotation or scale");
    }
    Ok(matrix)
}

pub(super) fn affine(numbers: &[f64; 16]) -> Result<Matrix> {
    /// A matrix that was inverted in `f32` has rounding errors in its bottom row.
    const SLACK: f64 = 1e-5;
    let bottom: [f64; 4] = from_fn(|column| numbers[4 * column + 3]);
    if !(0..4).all(|column| (bottom[column] - IDENTITY[column][3]).abs() <= SLACK) {
        refuse!("a matrix has the bottom row {bottom:?}, not 0, 0, 0, 1");
    }
    Ok(from_fn(|c| [numbers[4 * c], numbers[4 * c + 1], numbers[4 * c + 2], IDENTITY[c][3]]))
}

pub(super) fn compose(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> Result<Matrix> {
    let [x, y, z, w] = rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]);
    // Stored quaternions are only roughly of unit length.
    let s = 2.0 / (x * x + y * y + z * z + w * w);
    if !s.is_normal() {
        refuse!("the rotation {:?} is not a unit quaternion", [x, y, z, w]);
    }
    let axes = [
        [1.0 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w), 0.0],
        [s * (x * y - z * w), 1.0 - s * (x * x + z * z), s * (y * z + x * w), 0.0],
        [s * (x * z + y * w), s * (y * z - x * w), 1.0 - s * (x * x + y * y), 0.0],
    ];
    let scale = scale.unwrap_or([1.0; 3]);
    let [a, b, c] = from_fn(|axis| axes[axis].map(|entry| entry * scale[axis]));
    let [x, y, z] = translation.unwrap_or_default();
    Ok([a, b, c, [x, y, z, 1.0]])
}

pub(super) fn multiply(left: &Matrix, right: &Matrix) -> Matrix {
    right.map(|column| apply(left, column))
}

pub(super) fn apply(matrix: &Matrix, vector: [f64; 4]) -> [f64; 4] {
    from_fn(|row| (0..4).map(|k| matrix[k][row] * vector[k]).sum())
}

/// Whether a matrix turns a mesh inside out.
pub(super) fn mirrors([a, b, c, _]: &Matrix) -> bool {
    let cofactor = |i: usize| b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3];
    (0..3).map(|i| a[i] * cofactor(i)).sum::<f64>() < 0.0
}
