//! A built scene: one tree that the plain objects share, the planes, and the instances.
use super::instances::InstanceTree;
use super::object::Object;
use crate::bvh::geometry_tree::GeometryTree;
use crate::support::boxes::union;
use crate::winding::Interior;
use lanecast_core::{Aabb, Ray, SceneHit};
use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

/// Objects that are ready for queries.
pub struct SceneTree {
    /// By id.
    pub(super) objects: Vec<Option<Object>>,
    pub(crate) shared: Arc<GeometryTree>,
    pub(crate) instances: InstanceTree,
    /// The objects made of planes, which have no bounds and are in no tree.
    pub(crate) planes: Vec<u32>,
    /// Found by the first inside test.
    pub(crate) interior: OnceLock<Interior>,
}

impl SceneTree {
    /// The object that has an id.
    #[inline]
    pub fn get(&self, id: u32) -> Option<&Object> {
        self.objects.get(id as usize)?.as_ref()
    }

    /// Each object, with its id.
    pub fn objects(&self) -> impl Iterator<Item = (u32, &Object)> {
        (0..).zip(&self.objects).filter_map(|(id, object)| Some((id, object.as_ref()?)))
    }

    /// A box around all but the planes.
    pub fn bounds(&self) -> Option<Aabb> {
        [self.shared.tree.bounds(), self.instances.bounds]
            .into_iter()
            .flatten()
            .reduce(|a, b| union(&a, &b))
    }

    /// The memory that its trees and placements take.
    pub fn bytes(&self) -> usize {
        let (InstanceTree { list, tree, .. }, mut seen) = (&self.instances, HashSet::new());
        let unique = list.iter().filter(|instance| seen.insert(Arc::as_ptr(&instance.geometry)));
        let own_trees: usize = unique.map(|instance| instance.geometry.tree.bytes()).sum();
        self.shared.tree.bytes()
            + tree.bytes()
            + own_trees
            + size_of_val(&self.objects[..])
            + size_of_val(&list[..])
    }

    /// The normal at a hit; zero for a miss.
    #[inline]
    pub fn normal(&self, ray: &Ray, hit: &SceneHit) -> [f32; 3] {
        self.get(hit.object)
            .map_or([0.0; 3], |object| object.normal(hit.primitive, ray, hit.crossing.front))
    }

    pub(crate) fn plane_objects(&self) -> impl Iterator<Item = (u32, &Object)> {
        self.planes.iter().filter_map(|&id| Some((id, self.get(id)?)))
    }

    #[inline]
    pub(crate) fn is_all_shared(&self) -> bool {
        self.instances.list.is_empty() && self.planes.is_empty()
    }

    /// Checks that each object with any primitives is in just one place, as it is now. Each tree
    /// was checked against its own primitives when it was made.
    pub(super) fn validate(&self) -> Result<(), String> {
        let mut places = vec![0; self.objects.len()];
        let mut note = |id: u32, held: &Arc<_>, is_current: &dyn Fn(&Object) -> bool| {
            let object =
                self.get(id).filter(|object| Arc::ptr_eq(held, &object.geometry.primitives));
            object
                .filter(|object| is_current(object))
                .ok_or(format!("a tree has a stale object {id}"))?;
            places[id as usize] += 1;
            Ok::<_, String>(())
        };
        let shared = &self.shared.objects;
        for id in (0..shared.count() as u32).filter(|&id| shared.primitives(id).count() > 0) {
            note(id, shared.shared(id), &Object::is_plain)?;
        }
        for own in &self.instances.list {
            let is_current = |object: &Object| object.map == own.map && object.mask == own.mask;
            note(own.object, own.geometry.objects.shared(0), &is_current)?;
        }
        self.planes.iter().for_each(|&id| places[id as usize] += 1);
        match self
            .objects()
            .find(|&(id, object)| object.primitives().count() > 0 && places[id as usize] != 1)
        {
            Some((id, _)) => Err(format!("object {id} is in {} places", places[id as usize])),
            None => Ok(()),
        }
    }
}
