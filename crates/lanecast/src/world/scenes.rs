//! The scene of each site, which is built or brought up to date when a query comes.

use super::kind::Kind;
use super::objects::{Object, Objects};
use super::sites::{Site, Sites};
use super::split::Split;
use crate::{Error, Origin, Scene, SceneBuilder};
use lanecast_bvh::scene::Plans;
use lanecast_core::memory;
use lanecast_dispatch::interrupt::Every;
use std::sync::Arc;

/// The scenes of one call hold at most this many objects in all, unless they are only [`FEW_SCENES`].
const MOST_OBJECTS: usize = 1 << 21;
const FEW_SCENES: usize = 8;
/// Every change is noted for each scene that is kept.
const MOST_KEPT: usize = 256;
/// A shared tree takes room for every id below its last, so past this many unused ones it takes no more.
const MOST_UNUSED_IDS: usize = 1 << 18;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Change {
    /// Its matrix or its vertices.
    Placement,
    Filter,
    Removal,
}

#[derive(Default)]
pub(super) struct Scenes {
    pub sites: Sites,
    kept: Vec<Built>,
    /// Counts the calls, to tell which scenes are in use.
    call: u64,
    /// The world's parts, and its next id then. That is none if an object has changed since.
    pub split: Option<(Arc<Split>, Option<u32>)>,
}

struct Built {
    scene: Scene,
    /// It lacks the objects from this id on, and these changes to earlier ones.
    next_id: u32,
    changes: Vec<(u32, Change)>,
    last_call: u64,
}

/// How many scenes a call may need.
pub(super) fn most_scenes(objects: &Objects) -> usize {
    (MOST_OBJECTS / objects.len().max(16)).max(FEW_SCENES)
}

impl Scenes {
    pub fn new(sites: Sites) -> Self {
        Self { sites, ..Self::default() }
    }

    /// Notes a change that is about to be made. Noting one that then is not does no harm, except for a removal.
    pub fn note(&mut self, ids: &[u32], change: Change, objects: usize) -> Result<(), Error> {
        self.split.iter_mut().for_each(|(_, next_id)| *next_id = None);
        if change != Change::Filter {
            make_room(&mut self.sites.unsettled, ids.len(), objects)?;
        }
        for built in &mut self.kept {
            make_room(&mut built.changes, ids.len(), objects)?;
        }
        if change != Change::Filter {
            self.sites.unsettled.extend(ids.iter().filter(|&&id| id < self.sites.next_id));
        }
        for Built { next_id, changes, .. } in &mut self.kept {
            changes.extend(ids.iter().filter(|&id| id < next_id).map(|&id| (id, change)));
        }
        Ok(())
    }

    /// Starts a call.
    pub fn settle(&mut self, objects: &Objects) -> Result<(), Error> {
        let before = self.sites.home().origin;
        self.call += 1;
        self.sites.settle(objects)?;
        let home = self.sites.home().origin;
        if home != before {
            self.kept.retain(|built| built.scene.origin() == home);
        }
        Ok(())
    }

    /// The scene about an origin. A new one has the settings of `empty`, and any trees that were stored.
    pub fn get(
        &mut self,
        origin: Origin,
        objects: &Objects,
        empty: &SceneBuilder,
        plans: Plans,
    ) -> Result<Scene, Error> {
        let (home, site) = (self.sites.home(), self.sites.at(origin));
        if let Some(index) = self.kept.iter().position(|built| built.scene.origin() == origin) {
            if self.kept[index].update(site, objects)? {
                self.kept[index].last_call = self.call;
                return Ok(self.kept[index].scene.clone());
            }
            self.kept.swap_remove(index);
        }
        let scene = builder(site, objects.from(0), objects.len(), empty)?.build_from(plans)?;
        let room = most_scenes(objects).min(MOST_KEPT);
        if self.kept.len() >= room {
            self.kept.retain(|built| {
                built.last_call == self.call || built.scene.origin() == home.origin
            });
        }
        if self.kept.len() < room || site == home {
            let (scene, next_id) = (scene.clone(), objects.next_id);
            self.kept.push(Built { scene, next_id, changes: Vec::new(), last_call: self.call });
        }
        Ok(scene)
    }
}

/// Changes with no query between them must not pile up.
fn make_room<T: Ord>(changes: &mut Vec<T>, more: usize, objects: usize) -> Result<(), Error> {
    if changes.len() + more > changes.capacity() && changes.len() > 4 * objects + 64 {
        changes.sort_unstable();
        changes.dedup();
        memory::reserve(changes, changes.len())?;
    }
    memory::reserve(changes, more)
}

impl Built {
    /// Returns false if no edit can do it.
    fn update(&mut self, site: Site, objects: &Objects) -> Result<bool, Error> {
        if self.changes.is_empty() && self.next_id == objects.next_id {
            return Ok(true);
        }
        let mut builder = self.scene.edit();
        let mut steps = Every::<4096>::default();
        for &(id, change) in &self.changes {
            steps.check()?;
            match (objects.get(id), change) {
                (Some(object), Change::Filter) => set_filter(&mut builder, id, object)?,
                (Some(object), _) => {
                    let (geometry, transform) = object.at(site)?;
                    let is_same =
                        |old: &crate::Geometry| Arc::ptr_eq(old.shared(), geometry.shared());
                    if !builder.geometry(id).is_some_and(is_same) {
                        if !matches!(object.geometry.kind(), Kind::Triangles | Kind::Planes) {
                            return Ok(false);
                        }
                        builder.set_geometry(id, &geometry)?;
                    }
                    builder.set_transform(id, transform)?;
                }
                (None, Change::Removal) => builder.remove(id)?,
                (None, _) => {}
            }
        }
        add_all(&mut builder, site, objects.from(self.next_id), objects.len())?;
        self.scene.apply(builder)?;
        self.next_id = objects.next_id;
        self.changes.clear();
        Ok(true)
    }
}

/// That of a new scene of `count` objects.
pub(super) fn builder<'a>(
    site: Site,
    objects: impl Iterator<Item = (u32, &'a Object)>,
    count: usize,
    empty: &SceneBuilder,
) -> Result<SceneBuilder, Error> {
    let mut builder = empty.clone().origin(site.origin);
    add_all(&mut builder, site, objects, count)?;
    Ok(builder)
}

fn add_all<'a>(
    builder: &mut SceneBuilder,
    site: Site,
    objects: impl Iterator<Item = (u32, &'a Object)>,
    count: usize,
) -> Result<(), Error> {
    let mut steps = Every::<64>::default();
    for (id, object) in objects {
        steps.check()?;
        let (geometry, transform) = object.at(site)?;
        let can_share = !object.is_instance && transform == crate::Transform::IDENTITY;
        builder.skip_to(id);
        if can_share && (id as usize) < count + MOST_UNUSED_IDS {
            builder.add(&geometry);
        } else {
            builder.add_instance(&geometry, transform);
        }
        if object.mask != u32::MAX || object.group.is_some() {
            set_filter(builder, id, object)?;
        }
    }
    Ok(())
}

fn set_filter(builder: &mut SceneBuilder, id: u32, object: &Object) -> Result<(), Error> {
    builder.set_mask(id, object.mask)?;
    object.group.map_or(Ok(()), |group| builder.set_group(id, group))
}
