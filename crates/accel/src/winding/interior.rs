//! What the inside test keeps for a scene.

use super::border::Border;
use super::multipole_tree::{Item, MultipoleTree};
use crate::scene::{Instance, SceneTree};
use lanecast_simd::winding::BLOCK;

/// What the first inside test learns about a scene.
pub(crate) struct Interior {
    /// Of the meshes in the shared tree.
    pub(super) border: Border,
    /// The ids of the instances that are open meshes. Only those wind about a point outside their boxes.
    pub(super) open: Vec<u32>,
    /// Over those. Each leaf is one of them.
    pub(super) open_tree: MultipoleTree,
}

impl Interior {
    pub fn new(scene: &SceneTree) -> Self {
        let objects = &scene.shared.objects;
        let shared = (0..objects.count() as u32).filter(|&id| objects.primitives(id).count() > 0);
        let shared = shared.filter_map(|id| scene.get(id));
        let border = Border::new(shared.map(|own| (own.primitives(), own.orientation())));

        let placed_border = |instance: &Instance| {
            let own = scene.border_of(instance.object).filter(|own| !own.is_empty())?;
            Some(instance.map.as_ref().map_or(own.whole, |map| own.whole.placed(map)))
        };
        let all = scene.instances.list.iter();
        let (open, wholes): (Vec<u32>, Vec<_>) =
            all.filter_map(|instance| Some((instance.object, placed_border(instance)?))).unzip();
        let items = wholes.iter().enumerate().map(|(i, own)| Item::new(i, own.bounds, BLOCK));
        let leaf =
            |items: &[Item]| (open[items[0].index as usize], wholes[items[0].index as usize]);
        let (open_tree, _) = MultipoleTree::new(items.collect(), leaf);
        Self { border, open, open_tree }
    }
}

impl SceneTree {
    /// The border of one object, in its own frame.
    pub(crate) fn border_of(&self, id: u32) -> Option<&Border> {
        self.get(id).map(|object| object.geometry.winding.border(object.primitives()))
    }
}
