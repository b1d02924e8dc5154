//! The node hierarchy and its matrices.

use super::document::{Document, Node, item};
use crate::error::{Error, Result, refuse};
use crate::memory::{self, filled};
use crate::mesh::matrix::{affine, compose, multiply};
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
