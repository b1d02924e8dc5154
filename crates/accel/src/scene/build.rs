//! Deciding which objects share a tree, and using the trees of an earlier scene again.

use super::instances::InstanceTree;
use super::object::Object;
use super::tree::SceneTree;
use crate::bvh::{geometry_tree::GeometryTree, objects::Objects};
use lanecast_core::{Error, Quality, memory};
use lanecast_scalar::Primitives;
use lanecast_simd::Isa;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

/// The objects of a scene that is yet to be built.
#[derive(Clone, Default)]
pub struct SceneDraft {
    /// By id. A removed object leaves a gap.
    pub objects: Vec<Option<Object>>,
    /// The shared tree of the scene that is being edited.
    shared: Option<Arc<GeometryTree>>,
}

impl From<&SceneTree> for SceneDraft {
    fn from(scene: &SceneTree) -> Self {
        Self { objects: scene.objects.clone(), shared: Some(scene.shared.clone()) }
    }
}

impl SceneDraft {
    /// Builds its trees, on the current rayon pool.
    pub fn build(&self, isa: Isa, quality: Quality) -> Result<SceneTree, Error> {
        let (shared, mut objects) = (self.shared_tree(isa, quality)?, memory::copy(&self.objects)?);
        self.give_own_trees(isa, quality, &shared.objects, &mut objects)?;
        let is_planes = |object: &Option<Object>| object.as_ref().is_some_and(Object::is_planes);
        let planes = (0..).zip(&objects).filter(|own| is_planes(own.1)).map(|own| own.0).collect();
        let instances = InstanceTree::new(isa, &objects)?;
        let scene = SceneTree { objects, shared, instances, planes, interior: OnceLock::new() };
        if cfg!(feature = "testing") {
            assert_eq!(scene.validate(), Ok(()));
        }
        Ok(scene)
    }

    /// The shared tree. Objects that are not in it count as empty there.
    fn shared_tree(&self, isa: Isa, quality: Quality) -> Result<Arc<GeometryTree>, Error> {
        let nothing = Arc::new(Primitives::Planes(Vec::new()));
        let plain = |id: usize| {
            let object =
                self.objects[id].as_ref().filter(|object| object.is_plain() && !object.is_planes());
            object.map(|object| &object.geometry.primitives)
        };
        let Some(old) = &self.shared else {
            // Memory grows only with the unique geometry, so a second copy is an instance.
            let mut seen = HashSet::new();
            let all = (0..self.objects.len()).map(|id| {
                plain(id).filter(|all| seen.insert(Arc::as_ptr(all))).unwrap_or(&nothing).clone()
            });
            return GeometryTree::new(isa, Objects::new(all.collect())?, quality);
        };
        let changes =
            (0..old.objects.count() as u32).filter(|&id| old.objects.primitives(id).count() > 0);
        let changes = changes.map(|id| (id, plain(id as usize).unwrap_or(&nothing)));
        let changes: Vec<_> =
            changes.filter(|(id, new)| !Arc::ptr_eq(old.objects.shared(*id), new)).collect();
        if changes.is_empty() { Ok(old.clone()) } else { old.refit(old.objects.replaced(changes)) }
    }

    /// Gives each object that is not in the shared tree the tree of its geometry.
    fn give_own_trees(
        &self,
        isa: Isa,
        quality: Quality,
        shared: &Objects,
        objects: &mut [Option<Object>],
    ) -> Result<(), Error> {
        let is_current = |object: &Object| {
            object.tree.as_ref().is_some_and(|tree| {
                Arc::ptr_eq(tree.objects.shared(0), &object.geometry.primitives)
            })
        };
        let is_shared = |id: usize| id < shared.count() && shared.primitives(id as u32).count() > 0;
        let mut known = None;
        for (id, object) in objects.iter_mut().enumerate() {
            let Some(object) = object
                .as_mut()
                .filter(|object| !is_shared(id) && !is_current(object) && !object.is_planes())
            else {
                continue;
            };
            let known = known.get_or_insert_with(|| {
                let current = self.objects.iter().flatten().filter(|object| is_current(object));
                current
                    .map(|object| (Arc::as_ptr(&object.geometry.primitives), object.tree.clone()))
                    .collect::<HashMap<_, _>>()
            });
            let tree = known.entry(Arc::as_ptr(&object.geometry.primitives)).or_default();
            if tree.is_none() {
                let own = Objects::new(vec![object.geometry.primitives.clone()])?;
                *tree = Some(match &object.tree {
                    Some(stale) => stale.refit(own)?,
                    None => GeometryTree::new(isa, own, quality)?,
                });
            }
            object.tree.clone_from(tree);
        }
        Ok(())
    }
}
