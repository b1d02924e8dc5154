//! What the inside test keeps for a scene.

use super::border::Border;
use super::multipole_tree::{Item, MultipoleTree};
use crate::scene::SceneTree;
use lanecast_scalar::Primitives;
use lanecast_simd::winding::BLOCK;

/// What the first inside test learns about a scene.
pub(crate) struct Interior {
    /// Of the meshes that have no transform. Where they meet, their borders cancel.
    pub(super) border: Border,
    /// Whether any of those has a tree of its own, as one with a mask does.
    pub(super) has_unplaced_instances: bool,
    /// The ids of the open meshes that have a transform. Only those wind about a point outside their boxes.
    pub(super) open: Vec<u32>,
    /// Over those. Each leaf is one of them.
    pub(super) open_tree: MultipoleTree,
}

impl Interior {
    pub fn new(scene: &SceneTree) -> Self {
        let unplaced = || scene.objects().filter(|(_, own)| own.map.is_none());
        let border = Border::new(unplaced().map(|(_, own)| (own.primitives(), own.orientation())));
        let has_unplaced_instances = unplaced().any(|(id, own)| {
            !scene.shared.holds(id) && matches!(own.primitives(), Primitives::Triangles { .. })
        });

        let placed_border = |id: u32| {
            let map = scene.get(id)?.map.as_ref()?;
            Some((id, scene.border_of(id).filter(|own| !own.is_empty())?.whole.placed(map)))
        };
        let (open, wholes): (Vec<u32>, Vec<_>) =
            scene.objects().map(|own| own.0).filter_map(placed_border).unzip();
        let items = wholes.iter().enumerate().map(|(i, own)| Item::new(i, own.bounds, BLOCK));
        let leaf =
            |items: &[Item]| (open[items[0].index as usize], wholes[items[0].index as usize]);
        let (open_tree, _) = MultipoleTree::new(items.collect(), leaf);
        Self { border, has_unplaced_instances, open, open_tree }
    }
}

impl SceneTree {
    /// The border of one object, in its own frame.
    pub(crate) fn border_of(&self, id: u32) -> Option<&Border> {
        self.get(id).map(|object| object.geometry.winding.border(object.primitives()))
    }
}
