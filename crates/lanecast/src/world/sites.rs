//! Choosing origins.
//!
//! A *site* is an origin, and the radius that it serves. Most worlds have one, the *home*. An object
//! that would be blurred there is a *stray*, and has another site near it.

use super::extent::{Extent, SHARP, cell, distance, rounded_origin};
use super::kind::Kind;
use super::objects::{Object, Objects};
use crate::{Error, Origin};
use lanecast_core::memory;
use std::collections::{BTreeSet, HashMap, HashSet};

/// A home may serve this radius rather than leave its objects to many other sites.
const WIDEST: f64 = 65536.0;
/// Or this many times the size of its usual object, as in a building that is drawn in millimetres.
const WIDEST_IN_SIZES: f64 = 16384.0;
/// The origin of a stray that may move is a multiple of this, so that it seldom changes.
const STRAY_STEP: f64 = 256.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Site {
    pub origin: Origin,
    pub radius: f64,
}

impl Site {
    pub const fn at(origin: Origin) -> Self {
        Self { origin, radius: SHARP }
    }

    #[inline(always)]
    pub fn serves(&self, extent: &Extent) -> bool {
        extent.is_sharp(self.origin, self.radius)
    }

    #[inline(always)]
    pub fn holds(&self, point: [f64; 3]) -> bool {
        distance(point, self.origin.position()) <= self.radius
    }

    /// The narrow site that serves all of some boxes, or else those about their median.
    pub fn for_most(all: impl Iterator<Item = Extent> + Clone) -> Result<Self, Error> {
        let whole = Extent::around(all.clone());
        let site = Self::at(whole.own_origin());
        if whole.reach(site.origin) <= SHARP || all.clone().all(|extent| site.serves(&extent)) {
            return Ok(site);
        }
        // An even sample finds the crowd as well as all would.
        let step = all.size_hint().0 / 1024 + 1;
        Ok(Self::at(seed(&memory::gather(all.step_by(step).filter(Extent::is_finite))?)?))
    }
}

#[derive(Clone, Default)]
pub(super) struct Sites {
    /// The caller's choice of the home's origin.
    pub given: Option<Origin>,
    /// None until an object has bounds.
    pub chosen: Option<Site>,
    pub strays: BTreeSet<u32>,
    pub planes: BTreeSet<u32>,
    /// How many strays the last choice of a home left.
    strays_when_chosen: usize,
    /// The origins of the strays' sites, once a query has needed them.
    others: Option<Vec<Origin>>,
    /// The objects from this id on are yet to be looked at.
    pub next_id: u32,
    /// So are these, which have changed.
    pub unsettled: Vec<u32>,
}

impl Sites {
    /// Whether the home serves every object and every query.
    pub fn has_only_home(&self) -> bool {
        self.strays.is_empty() && self.planes.is_empty()
    }

    pub fn home(&self) -> Site {
        self.chosen.unwrap_or(Site::at(self.given.unwrap_or_default()))
    }

    /// The site that has an origin.
    pub fn at(&self, origin: Origin) -> Site {
        if origin == self.home().origin { self.home() } else { Site::at(origin) }
    }

    /// Catches up with the objects. The home stays for as long as it serves enough of them.
    pub fn settle(&mut self, objects: &Objects) -> Result<(), Error> {
        if self.next_id == objects.next_id && self.unsettled.is_empty() {
            return Ok(());
        } else if self.chosen.is_none() {
            return self.choose(objects);
        }
        let mut unsettled = std::mem::take(&mut self.unsettled);
        unsettled.drain(..).for_each(|id| self.sort(id, objects.get(id)));
        self.unsettled = unsettled;
        objects.from(self.next_id).for_each(|(id, object)| self.sort(id, Some(object)));
        self.next_id = objects.next_id;

        let strays = self.strays.len();
        let are_many = strays > 8 || 2 * strays > objects.len() - self.planes.len();
        if are_many && strays > 2 * self.strays_when_chosen { self.choose(objects) } else { Ok(()) }
    }

    /// Takes a home, and finds the strays and planes afresh.
    pub fn adopt(&mut self, home: Option<Site>, objects: &Objects) {
        *self =
            Self { given: self.given, chosen: home, next_id: objects.next_id, ..Self::default() };
        objects.from(0).for_each(|(id, object)| self.sort(id, Some(object)));
        self.strays_when_chosen = self.strays.len();
    }

    #[inline]
    fn sort(&mut self, id: u32, object: Option<&Object>) {
        let home = self.home();
        match object {
            Some(object) if object.geometry.kind() == Kind::Planes => _ = self.planes.insert(id),
            Some(object) if object.extents().any(|extent| !home.serves(&extent)) => {
                self.strays.insert(id);
                self.others = None;
            }
            _ if self.strays.remove(&id) => self.others = None,
            None => _ = self.planes.remove(&id),
            Some(_) => {}
        }
    }

    fn choose(&mut self, objects: &Objects) -> Result<(), Error> {
        let all = memory::gather(objects.from(0).flat_map(|(_, object)| object.extents()))?;
        let statics = objects.from(0).filter(|(_, object)| object.is_static());
        let of_statics = statics.flat_map(|(_, object)| &object.geometry.0.clusters);
        let choice =
            Choice { previous: self.chosen, shared: of_statics.map(|cluster| cluster.origin) };
        let home = match self.given {
            _ if all.is_empty() => None,
            Some(origin) => Some(Site { origin, radius: radius_around(origin, &all)? }),
            None => Some(choice.home(&all)?),
        };
        self.adopt(home, objects);
        Ok(())
    }

    /// The origins of the other sites. Strays that lie together share one.
    pub fn others(&mut self, objects: &Objects) -> &[Origin] {
        let home = self.home();
        self.others.get_or_insert_with(|| {
            let mut by_cell = HashMap::<[i64; 3], Origin>::new();
            let mut origins = Vec::new();
            for object in self.strays.iter().filter_map(|&id| objects.get(id)) {
                let each = object.geometry.0.clusters.iter().zip(object.extents());
                for (cluster, extent) in each.filter(|(_, extent)| !home.serves(extent)) {
                    let key = cell(extent.center(), SHARP);
                    if by_cell.contains_key(&key) {
                        continue;
                    }
                    let known = neighbours(key).filter_map(|key| by_cell.get(&key).copied());
                    let origin = { known }.find(|&origin| extent.is_sharp(origin, SHARP));
                    let origin = origin.unwrap_or_else(|| {
                        let own = match object.is_static() {
                            true => cluster.origin,
                            false => rounded_origin(extent.center(), STRAY_STEP),
                        };
                        origins.push(own);
                        own
                    });
                    by_cell.insert(key, origin);
                }
            }
            origins
        })
    }
}

fn neighbours(key: [i64; 3]) -> impl Iterator<Item = [i64; 3]> {
    (0..27).map(move |i| {
        let steps = [i % 3, i / 3 % 3, i / 9];
        [0, 1, 2].map(|axis| key[axis].saturating_add(steps[axis] - 1))
    })
}

/// Origins that would spare work.
struct Choice<I> {
    /// Keeping it keeps the built scene.
    previous: Option<Site>,
    /// Those of static geometry, which shares a tree at its own origin.
    shared: I,
}

impl<I: Iterator<Item = Origin> + Clone> Choice<I> {
    fn home(&self, all: &[Extent]) -> Result<Site, Error> {
        if let Some(site) = self.serving(all.iter(), SHARP) {
            return Ok(site);
        }
        let origin = seed(all)?;
        let around_seed = Site { origin, radius: radius_around(origin, all)? };
        let members = all.iter().filter(|extent| around_seed.serves(extent));
        Ok(self.serving(members, around_seed.radius).unwrap_or(around_seed))
    }

    fn serving<'a>(
        &self,
        members: impl Iterator<Item = &'a Extent> + Clone,
        radius: f64,
    ) -> Option<Site> {
        let whole = Extent::around(members.clone().copied());
        let own = whole.own_origin();
        let is_near = |origin: &Origin| distance(origin.position(), whole.center()) <= radius;
        let shared = self.shared.clone().filter(|&origin| origin != Origin::ZERO).find(is_near);
        let previous = self.previous.map(|site| site.origin);
        let origins = [previous, shared.filter(|_| own != Origin::ZERO), Some(own)];
        let mut sites = origins.into_iter().flatten().map(|origin| Site { origin, radius });
        sites.find(|site| members.clone().all(|extent| site.serves(extent)))
    }
}

/// An origin at the box that is nearest to the median of all.
fn seed(all: &[Extent]) -> Result<Origin, Error> {
    let mut middle = [0.0; 3];
    for (axis, middle) in middle.iter_mut().enumerate() {
        *middle = median(all.iter().map(|extent| extent.center()[axis]))?;
    }
    let gap = |center: &[f64; 3]| distance(*center, middle);
    let nearest = all.iter().map(Extent::center).min_by(|a, b| gap(a).total_cmp(&gap(b)));
    Ok(nearest.map_or(Origin::ZERO, |center| Extent::point(center).own_origin()))
}

fn median(values: impl ExactSizeIterator<Item = f64>) -> Result<f64, Error> {
    let mut values = memory::collect(values)?;
    let Some(last) = values.len().checked_sub(1) else { return Ok(0.0) };
    Ok(*values.select_nth_unstable_by(last / 2, f64::total_cmp).1)
}

/// How far a home reaches. Each site has a scene of all the objects, so the radius doubles for as
/// long as the objects in the next shell would need many sites.
fn radius_around(origin: Origin, all: &[Extent]) -> Result<f64, Error> {
    let few_sites = (1024 / all.len().max(1)).max(4);
    let widest_for_sizes = WIDEST_IN_SIZES * median(all.iter().map(Extent::size))?;
    let mut radius = SHARP;
    let mut inner = SHARP;
    while inner < WIDEST.max(widest_for_sizes) {
        let outer = 2.0 * inner;
        let is_in_shell =
            |extent: &&Extent| !extent.is_sharp(origin, inner) && extent.reach(origin) <= outer;
        let mut cells = HashSet::new();
        let needs_many = all
            .iter()
            .filter(is_in_shell)
            .any(|extent| cells.insert(cell(extent.center(), SHARP)) && cells.len() > few_sites);
        if needs_many {
            radius = outer;
        } else if cells.is_empty() && outer >= WIDEST {
            break;
        }
        inner = outer;
    }
    Ok(radius)
}
