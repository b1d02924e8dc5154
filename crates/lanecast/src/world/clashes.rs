//! The pairs of a world's objects that touch.

use super::extent::{Extent, SHARP, distance};
use super::kind::Kind;
use super::query::{Query, Table, table};
use super::routes::{Routes, nearest};
use super::rows::refuse;
use super::scenes::{Scenes, builder};
use super::sites::Site;
use super::state::World;
use crate::limits::DEFAULT_CONTACT_LIMIT;
use crate::{Clash, Error, INVALID_ID, Origin, Scene};
use lanecast_core::memory;
use lanecast_dispatch::interrupt;
use lanecast_proximity::bodies::Workspace;
use std::collections::{BTreeMap, HashMap};
use std::fmt;

/// The part of a [`Query`] that is about clashes.
#[derive(Clone, Copy)]
pub struct ClashQuery<'a> {
    margin: f32,
    limit: usize,
    progress: &'a (dyn Fn(usize, usize) + Sync),
}

impl fmt::Debug for ClashQuery<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClashQuery").field("margin", &self.margin).finish_non_exhaustive()
    }
}

table! {
    /// Columns with a row for each [`Clash`], sorted by their ids.
    Clashes from |found: Clash, origin| {
        /// The two ids, the lower first.
        objects: [u32; 2] = found.objects(), or [INVALID_ID; 2];
        /// Zero if they touch.
        distance: f32 = found.distance(), or 0.0;
        /// The point of each that is nearest to the other.
        points: [[f64; 3]; 2] = found.points().map(|point| origin.to_user(point)), or [[0.0; 3]; 2];
        /// See [`Clash::is_nested`].
        is_nested: bool = found.is_nested(), or false;
    }
}

impl World {
    /// Starts a search for the pairs of objects that touch, are within `margin`, or are nested.
    pub fn clashes<'a>(&self, margin: f32) -> Query<'a, ClashQuery<'a>> {
        let routes = self.with_scenes(|scenes| match self.is_about_zero() {
            true => self.scene_at(scenes, Origin::ZERO).map(Routes::One),
            false if scenes.sites.strays.is_empty() => {
                self.scene_at(scenes, scenes.sites.home().origin).map(Routes::One)
            }
            false => self.neighbourhoods(scenes, margin).map(Routes::Several),
        });
        Query::new(
            routes,
            0,
            ClashQuery { margin, limit: DEFAULT_CONTACT_LIMIT, progress: &|_, _| () },
        )
    }

    /// For each site, a scene of just its own objects and those that come near them.
    fn neighbourhoods(
        &self,
        scenes: &mut Scenes,
        margin: f32,
    ) -> Result<Vec<(Scene, Vec<usize>)>, Error> {
        let home = scenes.sites.home();
        let others = scenes.sites.others(&self.objects);
        let mut sites = BTreeMap::new();
        let mut groups = HashMap::new();
        for (id, object) in self.objects.from(0) {
            interrupt::check()?;
            object.group.into_iter().for_each(|group| _ = groups.entry(group).or_insert(id));
            for extent in object.extents() {
                let origin = if home.serves(&extent) {
                    home.origin
                } else {
                    nearest(home.origin, others, extent.center())
                };
                let site = if origin == home.origin { home } else { Site::at(origin) };
                let key = origin.position().map(f64::to_bits);
                let (_, bounds) = sites.entry(key).or_insert((site, Extent::EMPTY));
                *bounds = bounds.joined(extent);
            }
        }
        let mut all = Vec::new();
        for (site, bounds) in sites.into_values() {
            interrupt::check()?;
            let bounds = bounds.grown(f64::from(margin) + 1.0);
            let near = self.objects.from(0).filter(|(_, object)| {
                object.geometry.kind() == Kind::Planes
                    || object.extents().any(|own| own.meets(&bounds))
            });
            let mut ids = memory::gather(near.map(|(id, _)| id))?;
            if ids.len() > 1 {
                // A filter takes a number for an id only where no object is in a group of that number.
                let members = Vec::from_iter(ids.iter().filter_map(|id| groups.get(id).copied()));
                memory::append(&mut ids, &members)?;
                ids.sort_unstable();
                ids.dedup();
                let objects = ids.iter().filter_map(|&id| Some((id, self.objects.get(id)?)));
                all.push((builder(site, objects, ids.len(), &self.empty)?.build()?, Vec::new()));
            }
        }
        Ok(all)
    }
}

impl<'a> Query<'a, ClashQuery<'a>> {
    /// See [`crate::ClashQuery::limit`].
    pub fn limit(mut self, clashes: usize) -> Self {
        self.question.limit = clashes;
        self
    }

    /// See [`crate::ClashQuery::progress`].
    pub fn progress(mut self, report: &'a (dyn Fn(usize, usize) + Sync)) -> Self {
        self.question.progress = report;
        self
    }

    /// Lists the clashes.
    ///
    /// # Errors
    /// Those of [`World::scene`] and [`crate::ClashQuery::collect`].
    pub fn collect(self, clashes: &mut Clashes) -> Result<(), Error> {
        clashes.clear();
        self.list(clashes).inspect_err(|_| clashes.clear())
    }

    fn list(&self, clashes: &mut Clashes) -> Result<(), Error> {
        let ClashQuery { margin, limit, .. } = self.question;
        if self.options.masks.or(self.options.ignore_each).is_some() {
            return refuse("clashes take one filter, and no masks or groups for each input".into());
        }
        let scenes = match self.routes.as_ref().map_err(Error::clone)? {
            Routes::One(scene) => {
                return clashes.append(self.search(scene)?.iter().map(Some), scene.origin());
            }
            Routes::Several(scenes) => scenes,
        };
        crate::bodies::check_margin(margin)?;
        // A pair near several sites is judged by the one that is nearest to where it touches.
        let mut ranks = Vec::new();
        for (scene, _) in scenes {
            let mut found = self.search(scene)?;
            let point = |clash: &Clash| scene.origin().to_user(clash.points()[0]);
            let gap =
                |clash: &Clash, scene: &Scene| distance(point(clash), scene.origin().position());
            found.retain(|clash| {
                let is_better = |other: &Scene| {
                    2.0 * gap(clash, other) < gap(clash, scene)
                        && clash.objects().iter().all(|&id| other.geometry(id).is_some())
                };
                gap(clash, scene) <= SHARP || !scenes.iter().any(|(other, _)| is_better(other))
            });
            memory::extend(
                &mut ranks,
                found.iter().map(|clash| (clash.objects(), gap(clash, scene).to_bits())),
            )?;
            clashes.append(found.iter().map(Some), scene.origin())?;
        }
        let mut order = memory::collect(0..ranks.len())?;
        order.sort_unstable_by_key(|&row| (ranks[row], row));
        order.dedup_by_key(|row| ranks[*row].0);
        if order.len() > limit {
            return Err(Workspace::too_many("clashes", limit));
        }
        clashes.reorder(&order)
    }

    fn search(&self, scene: &Scene) -> Result<Vec<Clash>, Error> {
        let ClashQuery { margin, limit, progress } = self.question;
        let seen = scene.filtered(self.options.filter);
        let search = seen.clashes().margin(margin).limit(limit).progress(progress);
        let mut found = Vec::new();
        search.with_options(self.options.on(&seen)).collect(&mut found).map(|()| found)
    }
}
