//! The pairs of a world's parts that touch.

use super::extent::{Extent, SHARP, distance};
use super::kind::Kind;
use super::query::{Query, Table, table};
use super::routes::{Routes, nearest};
use super::rows::refuse;
use super::scenes::{Scenes, builder};
use super::sites::Site;
use super::split::{Split, has_names};
use super::state::World;
use crate::bodies::{check_margin, check_tolerance};
use crate::limits::DEFAULT_CONTACT_LIMIT;
use crate::{Clash, ClashKind, Error, INVALID_ID, Origin, Scene};
use lanecast_core::memory;
use lanecast_dispatch::interrupt;
use lanecast_proximity::bodies::Workspace;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::Arc;

/// The two lists of a search between them, as parts.
type Sets = Option<[Vec<u32>; 2]>;

/// The part of a [`Query`] that is about clashes.
#[derive(Clone)]
pub struct ClashQuery<'a> {
    margin: f32,
    tolerance: f32,
    between: Option<[&'a [u32]; 2]>,
    /// Those of the world's objects.
    ids: Vec<u32>,
    /// None if each object is one part. Otherwise the scenes are of its world.
    split: Option<Arc<Split>>,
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
        /// The two ids, the lower first. They are equal for two parts of one object.
        objects: [u32; 2] = found.objects(), or [INVALID_ID; 2];
        /// A primitive of each, which [`World::part_name`] takes.
        primitives: [u32; 2] = found.primitives(), or [INVALID_ID; 2];
        /// How they stand to each other.
        kind: ClashKind = found.kind(), or ClashKind::Near;
        /// See [`Clash::depth`].
        depth: f32 = found.depth(), or 0.0;
        /// Zero if they touch.
        distance: f32 = found.distance(), or 0.0;
        /// The point of each that is nearest to the other.
        points: [[f64; 3]; 2] = found.points().map(|point| origin.to_user(point)), or [[0.0; 3]; 2];
        /// See [`Clash::is_nested`].
        is_nested: bool = found.is_nested(), or false;
    }
}

impl World {
    /// Starts a search for the pairs of [parts](Split) that touch, are within `margin`, or are nested.
    pub fn clashes<'a>(&self, margin: f32) -> Query<'a, ClashQuery<'a>> {
        let progress = &|_, _| ();
        let (tolerance, between, ids, split) = Default::default();
        let mut question = ClashQuery {
            margin,
            tolerance,
            between,
            ids,
            split,
            limit: DEFAULT_CONTACT_LIMIT,
            progress,
        };
        let mut start = || {
            question.ids = memory::gather(self.ids())?;
            question.split = self.kept_split()?;
            question.split.as_deref().map_or(self, Split::world).clash_routes(margin)
        };
        Query::new(start(), 0, question)
    }

    /// None if no object has parts.
    fn kept_split(&self) -> Result<Option<Arc<Split>>, Error> {
        self.with_scenes(|scenes| {
            let next_id = Some(self.objects.next_id);
            if scenes.split.as_ref().is_none_or(|kept| kept.1 != next_id) {
                let earlier = scenes.split.as_ref().map(|kept| &*kept.0);
                let has_parts = self.objects.from(0).any(|(_, object)| has_names(object));
                let split = has_parts.then(|| Split::new(self, false, earlier)).transpose()?;
                scenes.split = split.map(|split| (Arc::new(split), next_id));
            }
            Ok(scenes.split.as_ref().map(|kept| kept.0.clone()))
        })
    }

    fn clash_routes(&self, margin: f32) -> Result<Routes, Error> {
        self.with_scenes(|scenes| match self.is_about_zero() {
            true => self.scene_at(scenes, Origin::ZERO).map(Routes::One),
            false if scenes.sites.strays.is_empty() => {
                self.scene_at(scenes, scenes.sites.home().origin).map(Routes::One)
            }
            false => self.neighbourhoods(scenes, margin).map(Routes::Several),
        })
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
    /// See [`crate::ClashQuery::tolerance`].
    pub fn tolerance(mut self, tolerance: f32) -> Self {
        self.question.tolerance = tolerance;
        self
    }

    /// See [`crate::ClashQuery::between`]. The parts of an object that is in both lists are paired too.
    pub fn between(mut self, first: &'a [u32], second: &'a [u32]) -> Self {
        self.question.between = Some([first, second]);
        self
    }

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
        let mut list = || {
            self.list(&self.sets()?, clashes)?;
            let Some(split) = &self.question.split else { return Ok(()) };
            for (objects, primitives) in clashes.objects.iter_mut().zip(&mut clashes.primitives) {
                for (object, primitive) in objects.iter_mut().zip(primitives) {
                    [*object, *primitive] =
                        split.source(*object, *primitive).unwrap_or([INVALID_ID; 2]);
                }
            }
            let mut order = memory::collect(0..clashes.objects.len())?;
            order.sort_unstable_by_key(|&row| (clashes.objects[row], row));
            clashes.reorder(&order)
        };
        list().inspect_err(|_| clashes.clear())
    }

    /// Lists just their objects, which is several times as quick.
    ///
    /// # Errors
    /// As for [`collect`](Self::collect).
    pub fn pairs(self, pairs: &mut Vec<[u32; 2]>) -> Result<(), Error> {
        pairs.clear();
        let Ok(Routes::One(scene)) = &self.routes else {
            // Their points say which of several scenes decides.
            let mut clashes = Clashes::new();
            return self.collect(&mut clashes).map(|()| *pairs = clashes.objects);
        };
        self.search(scene, &self.sets()?, |search| search.pairs(pairs))?;
        if let Some(split) = &self.question.split {
            let object = |part: u32| split.source(part, 0).map_or(INVALID_ID, |[object, _]| object);
            pairs.iter_mut().for_each(|pair| *pair = pair.map(object));
            pairs.sort_unstable();
        }
        Ok(())
    }

    /// Checks the options, and gives the parts on each side of `between`.
    fn sets(&self) -> Result<Sets, Error> {
        let ClashQuery { margin, tolerance, between, ids, split, .. } = &self.question;
        self.routes.as_ref().map_err(Error::clone)?;
        check_margin(*margin).and(check_tolerance(*tolerance))?;
        if self.options.masks.or(self.options.ignore_each).is_some() {
            return refuse("clashes take one filter, and no masks or groups for each input".into());
        }
        let parts = |objects: &[u32]| match objects.iter().find(|id| ids.binary_search(id).is_err())
        {
            Some(id) => refuse(format!("no object has the id {id}")),
            None => split
                .as_ref()
                .map_or_else(|| memory::copy(objects), |split| split.parts_of(objects)),
        };
        between.map(|[first, second]| Ok([parts(first)?, parts(second)?])).transpose()
    }

    /// Lists the clashes by their parts.
    fn list(&self, sets: &Sets, clashes: &mut Clashes) -> Result<(), Error> {
        let limit = self.question.limit;
        let search = |scene| {
            let mut found = Vec::new();
            self.search(scene, sets, |search| search.collect(&mut found)).map(|()| found)
        };

        let scenes = match self.routes.as_ref().map_err(Error::clone)? {
            Routes::One(scene) => {
                return clashes.append(search(scene)?.iter().map(Some), scene.origin());
            }
            Routes::Several(scenes) => scenes,
        };

        // A pair near several sites is judged by the one that is nearest to where it touches.
        let mut ranks = Vec::new();
        for (scene, _) in scenes {
            let mut found = search(scene)?;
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

    fn search(
        &self,
        scene: &Scene,
        sets: &Sets,
        run: impl FnOnce(crate::ClashQuery<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let ClashQuery { margin, tolerance, limit, progress, .. } = self.question;
        let seen = scene.filtered(self.options.filter);
        let search =
            seen.clashes().margin(margin).tolerance(tolerance).limit(limit).progress(progress);
        let search = search.with_options(self.options.on(&seen));
        let present = |ids: &[u32]| {
            memory::gather(ids.iter().copied().filter(|&id| scene.geometry(id).is_some()))
        };
        match sets {
            Some([first, second]) => run(search.between(&present(first)?, &present(second)?)),
            None => run(search),
        }
    }
}
