//! What the inside test keeps for a scene.

use super::border::Border;
use super::multipole_tree::{Item, MultipoleTree};
use crate::scene::{Filter, Object, SceneTree};
use lanecast_core::INVALID_ID;
use lanecast_scalar::Primitives;
use lanecast_simd::winding::BLOCK;
use std::{collections::BTreeSet, sync::OnceLock};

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
    /// The distinct masks and groups, in order, of the meshes that those two borders come from.
    masks: Vec<u32>,
    groups: Vec<u32>,
    /// The ids of the open meshes that have no transform. Only a filter needs them.
    open_unplaced: OnceLock<Vec<u32>>,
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
        let bordered = || {
            unplaced()
                .map(|own| own.1)
                .filter(|own| !own.orientation().border.is_empty())
                .chain(open.iter().filter_map(|&id| scene.get(id)))
        };
        let masks = Vec::from_iter(BTreeSet::from_iter(bordered().map(|own| own.mask)));
        let groups = Vec::from_iter(BTreeSet::from_iter(bordered().map(|own| own.group)));
        let open_unplaced = OnceLock::new();
        Self { border, has_unplaced_instances, open, open_tree, masks, groups, open_unplaced }
    }

    /// Whether a filter may leave out an open mesh, so that the joined borders do not hold for it.
    pub(super) fn is_cut_by(&self, filter: Filter) -> bool {
        filter.mask.is_some_and(|mask| self.masks.iter().any(|own| own & mask == 0))
            || (filter.ignored != INVALID_ID && self.groups.binary_search(&filter.ignored).is_ok())
    }

    pub(super) fn open_unplaced(&self, scene: &SceneTree) -> &[u32] {
        self.open_unplaced.get_or_init(|| {
            let is_open = |own: &Object| own.map.is_none() && !own.orientation().border.is_empty();
            scene.objects().filter(|own| is_open(own.1)).map(|own| own.0).collect()
        })
    }
}

impl SceneTree {
    /// The border of one object, in its own frame.
    pub(crate) fn border_of(&self, id: u32) -> Option<&Border> {
        self.get(id).map(|object| object.geometry.winding.border(object.primitives()))
    }
}
