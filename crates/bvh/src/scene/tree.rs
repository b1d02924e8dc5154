//! A built scene: one tree that the plain objects share, the planes, and the instances.

use super::instances::InstanceTree;
use super::object::Object;
use super::pieces::Pieces;
use super::placed_tree::Instance;
use super::placement::Placement;
use super::table::ObjectTable;
use crate::boxes::{EMPTY, union};
use crate::collections::cache::Cache;
use crate::collections::paged::PagedArray;
use crate::collections::spares::Spares;
use crate::tree::{ARITY, GeometryTree, Labels, Link, TreeRef};
use lanecast_core::{Aabb, INVALID_ID, Ray, SceneHit};
use lanecast_dispatch::float_mode::in_default;
use lanecast_simd::{Isa, Simd8};
use std::collections::HashSet;
use std::fmt;
use std::hint::select_unpredictable;
use std::sync::{Arc, OnceLock};

/// By its number, how many objects were put in each group.
pub(super) type GroupSizes = PagedArray<u32, 16>;

/// An edit patches those of a scene that was dropped, and so need not copy its own scene's.
///
/// Flat arrays are the quickest for rays. A persistent tree would make the cost of an edit independent
/// of which scenes are kept, but following its pointers costs unrelated rays half as much again.
pub(super) type Arrays = (ObjectTable, InstanceTree);

/// Objects that are ready for queries.
pub struct SceneTree {
    pub(super) objects: ObjectTable,
    /// How many ids have been given out.
    pub(super) added: u64,
    /// How many ids are in use.
    pub(super) count: usize,
    pub(super) group_sizes: GroupSizes,
    pub(super) spares: Arc<Spares<Arrays>>,
    /// The tree that the objects with no transform share.
    pub shared: Arc<GeometryTree>,
    /// The masks and groups of the objects in the shared tree.
    pub labels: Arc<Labels>,
    /// The tree over the instances.
    pub instances: InstanceTree,
    /// The objects made of planes, which have no bounds and are in no tree.
    pub planes: Vec<u32>,
    /// Found when it is first asked for.
    bounds: OnceLock<Option<Aabb>>,
    /// Made once enough rays have come.
    pub(super) pieces: Pieces,
    /// Found by the first inside test.
    pub interior: Cache,
}

impl fmt::Debug for SceneTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SceneTree").field("objects", &self.count).finish_non_exhaustive()
    }
}

impl Drop for SceneTree {
    fn drop(&mut self) {
        self.spares.give((std::mem::take(&mut self.objects), std::mem::take(&mut self.instances)));
    }
}

impl SceneTree {
    pub(super) fn new(
        (objects, instances): Arrays,
        shared: Arc<GeometryTree>,
        labels: Arc<Labels>,
        planes: Vec<u32>,
        spares: Arc<Spares<Arrays>>,
    ) -> Self {
        let (added, count, group_sizes, bounds, pieces, interior) = Default::default();
        Self {
            objects,
            added,
            count,
            group_sizes,
            spares,
            shared,
            labels,
            instances,
            planes,
            bounds,
            pieces,
            interior,
        }
    }

    /// Forgets all that was worked out from where the objects were.
    pub(super) fn forget_places(&mut self) {
        (self.bounds, self.pieces, self.interior) = Default::default();
    }

    /// The object that has an id.
    #[inline]
    pub fn get(&self, id: u32) -> Option<&Object> {
        self.objects.get(id)
    }

    /// Each object, with its id.
    #[inline]
    pub fn objects(&self) -> impl Iterator<Item = (u32, &Object)> {
        self.objects.iter()
    }

    /// The instance that a link of the tree over them leads to.
    #[inline(always)]
    pub fn instance_at(&self, link: Link) -> Option<Instance<'_>> {
        self.objects.at(link.item_id() as u32).and_then(Instance::new)
    }

    /// Starts to load a node of a tree over the instances, or the object that it leads to.
    #[inline(always)]
    pub fn prefetch_child<S: Simd8>(&self, s: S, tree: TreeRef<'_>, link: Link) {
        tree.without_patches().prefetch(s, select_unpredictable(link.is_node(), link, Link::ROOT));
        self.objects.prefetch(s, select_unpredictable(link.is_node(), 0, link.item_id() as u32));
    }

    /// The best tree over the instances for so many more rays. An instance may be in it several times.
    pub fn instances_for_rays(&self, isa: Option<Isa>, count: usize) -> TreeRef<'_> {
        let (isa, whole) = (isa.unwrap_or(Isa::PORTABLE), &self.instances.tree);
        self.pieces.get(isa, &self.objects, whole, count).unwrap_or(whole).view()
    }

    /// The objects that have their own trees, in the order of their ids.
    #[inline]
    pub(crate) fn all_instances(&self) -> impl Iterator<Item = Instance<'_>> {
        self.objects().filter(|entry| !self.shared.holds(entry.0)).filter_map(Instance::new)
    }

    /// Its trees, each with the id of the first instance that has it. The shared one has [`INVALID_ID`].
    pub fn trees(&self) -> impl Iterator<Item = (u32, &GeometryTree)> {
        let mut seen = HashSet::new();
        let distinct = self
            .all_instances()
            .filter(move |instance| seen.insert(std::ptr::from_ref(instance.tree)));
        distinct.map(|instance| (instance.id, instance.tree)).chain([(INVALID_ID, &*self.shared)])
    }

    /// A box around all but the planes.
    pub fn bounds(&self) -> Option<Aabb> {
        *self.bounds.get_or_init(|| {
            let mut all = self.shared.tree.bounds().unwrap_or(EMPTY);
            in_default(|| self.include_instances(Link::ROOT, &mut all));
            (all.min[0] <= all.max[0]).then_some(all)
        })
    }

    /// Grows `all` by each instance's tight box. The tree's boxes are padded, so they only rule
    /// instances out.
    fn include_instances(&self, link: Link, all: &mut Aabb) {
        let node = self.instances.tree.view().stored_node(link);
        for (lane, link) in (0..ARITY).map(|lane| (lane, node.link(lane))) {
            if union(all, &node.bounds(lane)) == *all {
            } else if link.is_node() {
                self.include_instances(link, all);
            } else {
                *all = union(all, &self.instances.records()[link.item_id()].bounds);
            }
        }
    }

    /// The memory that its trees and placements take.
    pub fn bytes(&self) -> usize {
        let trees: usize = self.trees().map(|(_, tree)| tree.tree.bytes()).sum();
        let tables = self.objects.bytes() + self.labels.bytes() + self.group_sizes.bytes();
        trees + self.instances.bytes() + self.pieces.bytes() + tables
    }

    /// The normal at a hit; zero for a miss.
    #[inline]
    pub fn normal(&self, ray: &Ray, hit: &SceneHit) -> [f32; 3] {
        self.get(hit.object)
            .map_or([0.0; 3], |object| object.normal(hit.primitive, ray, hit.crossing.front))
    }

    /// The objects that are made of planes, with their ids.
    #[inline]
    pub fn plane_objects(&self) -> impl Iterator<Item = (u32, &Object)> {
        self.planes.iter().filter_map(|&id| Some((id, self.get(id)?)))
    }

    /// Whether every object is in the shared tree.
    #[inline]
    pub fn is_all_shared(&self) -> bool {
        self.instances.is_empty() && self.planes.is_empty()
    }

    /// Checks that each object with any primitives is in just one place, as it is now. Each static
    /// tree was checked against its own primitives when it was made.
    pub(super) fn validate(&self) -> Result<(), String> {
        self.instances
            .tree
            .validate(|slot| Some(Placement::new(self.objects.at(slot)?.1)?.padded))?;
        self.instances.validate_records(&self.objects)?;
        let shared = &self.shared.objects;
        for id in (0..shared.count() as u32).filter(|&id| self.shared.holds(id)) {
            let is_current = |object: &Object| {
                object.can_share() && Arc::ptr_eq(shared.shared(id), &object.geometry.primitives)
            };
            if !self.get(id).is_some_and(is_current) {
                return Err(format!("the shared tree has a stale object {id}"));
            }
        }
        for (id, _) in
            self.objects().filter(|(_, object)| object.primitives().indices().next().is_some())
        {
            let places = usize::from(self.shared.holds(id))
                + usize::from(
                    self.objects.slot(id).is_some_and(|slot| self.instances.tree.contains(slot)),
                )
                + self.planes.iter().filter(|&&plane| plane == id).count();
            if places != 1 {
                return Err(format!("object {id} is in {places} places"));
            }
        }
        Ok(())
    }
}
