//! Deciding which objects share a tree, and using the trees of an earlier scene again.

use super::instances::InstanceTree;
use super::moves;
use super::object::Object;
use super::pending_edits::{Change, PendingEdits};
use super::table::ObjectTable;
use super::tree::SceneTree;
use crate::filter::Label;
use crate::tree::{GeometryTree, Labels, Objects, TreePlan};
use lanecast_core::{Error, ErrorKind, INVALID_ID, Quality, error, memory};
use lanecast_dispatch::float_mode::in_default;
use lanecast_dispatch::{check_threads, install};
use lanecast_scalar::Primitives;
use lanecast_simd::Isa;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

/// An edit of more than one object in this many builds the tree over the instances again, which is then quicker.
const REBUILD_SHARE: usize = 4;

/// How a scene's trees are built.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the fields are the options of a builder")]
pub struct BuildOptions {
    pub isa: Isa,
    pub quality: Quality,
    pub threads: usize,
}

/// The plans of a scene's trees. Each is under the id of the first instance that has it, and that of
/// the shared tree is under [`INVALID_ID`].
pub type Plans = BTreeMap<u32, TreePlan>;

impl SceneTree {
    /// Whether its shared tree has the objects that a new scene's would.
    pub fn is_as_built(&self) -> bool {
        let is_as_built = |(id, object, is_shared): (u32, &Object, bool)| {
            object.primitives().count() == 0 || self.shared.holds(id) == is_shared
        };
        // An object that has left keeps its primitives' ids.
        let mut ids = self.shared.objects.iter();
        let end =
            ids.try_fold(0, |end, (first, all)| (first == end).then(|| end + all.count() as u32));
        end.is_some() && sharing(&self.objects).all(is_as_built)
    }
}

/// Each object, and whether a new scene has it in the shared tree.
fn sharing(objects: &ObjectTable) -> impl Iterator<Item = (u32, &Object, bool)> {
    let is_alone = objects.iter().filter(|entry| entry.1.can_share()).nth(1).is_none();
    let mut seen = HashSet::new();
    objects.iter().map(move |(id, object)| {
        // A height field's tree can hold nothing else.
        let may_share =
            object.can_share() && (is_alone || object.primitives().height_field().is_none());
        // Memory grows only with the unique geometry, so a second copy is an instance.
        (id, object, may_share && seen.insert(Arc::as_ptr(&object.geometry)))
    })
}

impl PendingEdits {
    /// Builds the scene. Only whole trees are built on other threads.
    pub fn build(&self, options: BuildOptions) -> Result<SceneTree, Error> {
        self.build_from(Plans::default(), options)
    }

    /// The same, with the trees that a new scene of the same objects had.
    pub fn build_from(&self, plans: Plans, options: BuildOptions) -> Result<SceneTree, Error> {
        check_threads(options.threads)?;
        if self.added > INVALID_ID.into() {
            let message = "all 2³² - 1 ids are used; start again from `Scene::builder`";
            return Err(error(ErrorKind::LimitExceeded, message));
        }
        in_default(|| {
            let mut scene = match &self.base {
                None => self.build_anew(plans, options),
                Some(base) => self.update(base, options),
            }?;
            (scene.added, scene.count) = (self.added, self.count());
            scene.group_sizes = self.group_sizes.clone();
            check(&scene);
            Ok(scene)
        })
    }

    /// Makes a scene the one that [`build`](Self::build) would give. If the edits only move instances of
    /// that scene, and nothing else holds it, this works in place.
    pub fn apply(mut self, scene: &mut Arc<SceneTree>, options: BuildOptions) -> Result<(), Error> {
        check_threads(options.threads)?;
        let is_base = self.base.as_ref().is_some_and(|base| Arc::ptr_eq(base, scene));
        if is_base && self.changes.is_empty() && self.added == scene.added {
            self.base = None;
            if let Some(scene) = Arc::get_mut(scene) {
                in_default(|| {
                    self.finish((&mut scene.objects, &mut scene.instances), options);
                    scene.forget_places();
                    check(scene);
                });
                return Ok(());
            }
            self.base = Some(scene.clone());
        }
        self.build(options).map(|next| *scene = Arc::new(next))
    }

    /// Makes the moves, and ends the edit.
    fn finish(
        &self,
        (objects, instances): (&mut ObjectTable, &mut InstanceTree),
        options: BuildOptions,
    ) {
        moves::apply(&self.moves, (objects, instances), options.isa, options.threads);
        objects.seal();
        instances.seal();
    }

    fn build_anew(&self, mut plans: Plans, options: BuildOptions) -> Result<SceneTree, Error> {
        let BuildOptions { isa, quality, threads } = options;
        let objects = ObjectTable::default()
            .refilled(self.count(), self.changes.iter().filter_map(present))?;
        let (mut plain, nothing) = (Vec::new(), nothing());
        for (id, object, is_shared) in sharing(&objects) {
            if is_shared {
                plain.resize(id as usize, nothing.clone());
                plain.push(object.geometry.primitives.clone());
            } else {
                if let Some(plan) = plans.remove(&id) {
                    object.geometry.restore_tree(isa, plan, quality, threads)?;
                }
                object.geometry.build_tree(isa, quality, threads)?;
                object.find_seam_edges()?;
            }
        }
        let shared = install(threads, || match plans.remove(&INVALID_ID) {
            Some(plan) => GeometryTree::from_plan(isa, plan, Objects::new(plain)?),
            None => GeometryTree::new(isa, Objects::new(plain)?, quality),
        })??;
        let instances = InstanceTree::new(isa, threads, &objects, &shared)?;
        let planes =
            objects.iter().filter(|entry| entry.1.is_planes()).map(|entry| entry.0).collect();
        let labels = labels(&shared, &objects)?;
        Ok(SceneTree::new((objects, instances), shared, labels, planes, Arc::default()))
    }

    fn update(&self, base: &SceneTree, options: BuildOptions) -> Result<SceneTree, Error> {
        let BuildOptions { isa, quality, threads } = options;
        let mut changes = memory::collect(self.changes.iter())?;
        changes.sort_unstable_by_key(|change| change.0);
        let (shared, mut planes) =
            (refit_shared(isa, &base.shared, &changes, threads)?, base.planes.clone());
        planes.retain(|&id| self.get(id).is_some());
        for (id, object) in changes.iter().copied().filter_map(present) {
            object.find_seam_edges()?;
            if object.is_planes() {
                planes.extend((u64::from(id) >= base.added).then_some(id));
            } else if object.geometry.tree().is_none() && !shared.holds(id) {
                // An id's geometry changes only in its vertices.
                match base.get(id).and_then(|old| old.geometry.tree()) {
                    Some(stale) => object.geometry.refit_tree(isa, stale, threads)?,
                    None => object.geometry.build_tree(isa, quality, threads)?,
                }
            }
        }
        let (mut objects, mut instances) = base.spares.take().unwrap_or_default();
        if changes.len() * REBUILD_SHARE > base.count {
            drop(instances);
            objects = objects.refilled(self.count(), merged(base, &changes))?;
            instances = InstanceTree::new(isa, threads, &objects, &shared)?;
        } else {
            objects.catch_up(&base.objects)?;
            instances.catch_up(&base.instances)?;
            for (id, object) in &changes {
                if let Some(slot) = objects.set(*id, object.as_ref()) {
                    let instance = object.as_ref().filter(|_| !shared.holds(*id));
                    instances.set(isa, slot, instance.map(|object| (*id, object)))?;
                }
            }
        }
        self.finish((&mut objects, &mut instances), options);
        let is_relabelled = |(id, object): (u32, &Object)| {
            shared.holds(id) && base.get(id).map(Object::label) != Some(object.label())
        };
        let is_stale = !Arc::ptr_eq(&shared, &base.shared)
            || changes.iter().copied().filter_map(present).any(is_relabelled);
        let labels = if is_stale { labels(&shared, &objects)? } else { base.labels.clone() };
        Ok(SceneTree::new((objects, instances), shared, labels, planes, base.spares.clone()))
    }
}

fn check(scene: &SceneTree) {
    if cfg!(feature = "testing") {
        assert_eq!(scene.validate(), Ok(()));
    }
}

fn labels(shared: &GeometryTree, objects: &ObjectTable) -> Result<Arc<Labels>, Error> {
    let hidden = Label { mask: 0, group: INVALID_ID };
    Labels::new(shared, |id| objects.get(id).map_or(hidden, Object::label)).map(Arc::new)
}

fn present((id, object): &Change) -> Option<(u32, &Object)> {
    Some((*id, object.as_ref()?))
}

/// A scene's objects after some changes. All are in the order of their ids.
fn merged<'a>(
    base: &'a SceneTree,
    changes: &[&'a Change],
) -> impl Iterator<Item = (u32, &'a Object)> {
    let (old, new) =
        changes.split_at(changes.partition_point(|change| u64::from(change.0) < base.added));
    let mut old = old.iter().copied().peekable();
    let kept = base.objects().filter_map(move |entry| {
        old.next_if(|change| change.0 == entry.0).map_or(Some(entry), present)
    });
    kept.chain(new.iter().copied().filter_map(present))
}

/// The shared tree, less the objects that can no longer be in it.
fn refit_shared(
    isa: Isa,
    old: &Arc<GeometryTree>,
    changes: &[&Change],
    threads: usize,
) -> Result<Arc<GeometryTree>, Error> {
    let (nothing, mut replaced) = (nothing(), Vec::new());
    for (id, object) in changes.iter().filter(|change| old.holds(change.0)) {
        let plain = object.as_ref().filter(|object| object.can_share());
        let new = plain.map_or(&nothing, |object| &object.geometry.primitives);
        replaced.extend((!Arc::ptr_eq(old.objects.shared(*id), new)).then_some((*id, new)));
    }
    if replaced.is_empty() {
        Ok(old.clone())
    } else {
        old.refit(isa, old.objects.replaced(replaced), threads)
    }
}

/// The empty placeholder for an object that is not in the shared tree.
fn nothing() -> Arc<Primitives> {
    Arc::new(Primitives::Planes(Vec::new()))
}
