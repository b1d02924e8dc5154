//! A world's objects, by id.

use super::extent::{Extent, SHARP, distance};
use super::geometry::Geometry;
use super::kind::Kind;
use super::poses::{IDENTITY, Matrix, undo};
use super::rows::refuse;
use super::sites::Site;
use crate::{Error, ErrorKind, INVALID_ID, Origin, Transform};
use lanecast_core::{error, memory};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

/// Named runs of primitives, in order. Those in no run have no name.
pub(super) type Parts = Arc<Vec<(String, Range<u32>)>>;

#[derive(Clone)]
pub(super) struct Object {
    pub geometry: Geometry,
    pub matrix: Matrix,
    pub mask: u32,
    pub group: Option<u32>,
    pub parts: Option<Parts>,
    /// It stays out of the shared tree, wherever it is.
    pub is_instance: bool,
}

impl Object {
    pub fn new(geometry: Geometry) -> Self {
        Self {
            geometry,
            matrix: IDENTITY,
            mask: u32::MAX,
            group: None,
            parts: None,
            is_instance: false,
        }
    }

    /// Whether it may join a shared tree.
    pub fn is_static(&self) -> bool {
        !self.is_instance && self.matrix == IDENTITY
    }

    /// Whether its origin is anywhere but at zero.
    #[inline(always)]
    pub fn is_displaced(&self) -> bool {
        self.matrix[3] != IDENTITY[3] || !self.geometry.is_about_zero()
    }

    /// The boxes around its clusters, where they now are.
    pub fn extents(&self) -> impl Iterator<Item = Extent> {
        self.geometry.0.clusters.iter().map(|cluster| cluster.extent.placed(&self.matrix))
    }

    /// What a site's scene holds of it.
    #[inline(always)]
    pub fn at(&self, site: Site) -> Result<(Cow<'_, crate::Geometry>, Transform), Error> {
        let (geometry, origin) = self.rounded_for(site)?;
        Ok((geometry, site.origin.transform(self.matrix, origin)?))
    }

    #[inline(always)]
    fn rounded_for(&self, site: Site) -> Result<(Cow<'_, crate::Geometry>, Origin), Error> {
        let Self { geometry, matrix, .. } = self;
        let as_it_is = Ok((Cow::Borrowed(&geometry.0.rounded), geometry.0.origin));
        let local = || undo(matrix, site.origin.position());
        if geometry.0.origin == site.origin && *matrix == IDENTITY {
            return as_it_is;
        } else if geometry.kind() == Kind::Planes {
            // A normal that is rounded to `f32` keeps its plane in place only near the plane's origin.
            let is_near = distance(local(), geometry.0.origin.position()) <= SHARP;
            if is_near && site.origin == Origin::ZERO {
                return as_it_is;
            }
            let origin = Origin::new(local())?;
            return Ok((Cow::Owned(geometry.copy_about(origin)?), origin));
        }
        let Some(cluster) = geometry.cluster_near(local) else { return as_it_is };
        // Static `f32` data is moved to the site's origin, so that it still shares a tree there.
        if self.is_static()
            && geometry.0.origin == Origin::ZERO
            && cluster.origin != site.origin
            && site.serves(&cluster.extent)
        {
            return Ok((Cow::Owned(geometry.copy_about(site.origin)?), site.origin));
        }
        geometry.about_cluster(cluster).map(|(rounded, origin)| (Cow::Borrowed(rounded), origin))
    }
}

/// The objects in the order of their ids. A removed one keeps its row until most rows are like it.
#[derive(Clone, Default)]
pub(super) struct Objects {
    rows: Vec<(u32, Option<Object>)>,
    count: usize,
    /// How many are [displaced](Object::is_displaced).
    displaced: usize,
    pub next_id: u32,
}

impl Objects {
    pub fn len(&self) -> usize {
        self.count
    }

    /// Whether all are `f32` about zero, and have not been moved.
    pub fn are_about_zero(&self) -> bool {
        self.displaced == 0
    }

    #[inline]
    fn row(&self, id: u32) -> Option<usize> {
        match self.rows.get(id as usize) {
            Some(row) if row.0 == id => Some(id as usize),
            _ => self.rows.binary_search_by_key(&id, |row| row.0).ok(),
        }
    }

    #[inline]
    pub fn get(&self, id: u32) -> Option<&Object> {
        self.rows[self.row(id)?].1.as_ref()
    }

    #[inline]
    pub fn require(&self, id: u32) -> Result<&Object, Error> {
        self.get(id).map_or_else(|| refuse(format!("no object has the id {id}")), Ok)
    }

    /// Those from an id on.
    pub fn from(&self, first: u32) -> impl Iterator<Item = (u32, &Object)> + Clone {
        let rows = &self.rows[self.rows.partition_point(|row| row.0 < first)..];
        rows.iter().filter_map(|(id, object)| Some((*id, object.as_ref()?)))
    }

    /// Adds all of them or none, and returns their ids.
    pub fn add(&mut self, new: impl ExactSizeIterator<Item = Object>) -> Result<Range<u32>, Error> {
        let first = self.next_id;
        if new.len() > (INVALID_ID - first) as usize {
            let message = format!("a world has {INVALID_ID} ids to give, and they have run out");
            return Err(error(ErrorKind::LimitExceeded, message));
        }
        memory::reserve(&mut self.rows, new.len())?;
        for object in new {
            self.displaced += usize::from(object.is_displaced());
            self.rows.push((self.next_id, Some(object)));
            self.next_id += 1;
            self.count += 1;
        }
        Ok(first..self.next_id)
    }

    /// Changes an object, if there is one with the id.
    #[inline]
    pub fn change(&mut self, id: u32, change: impl FnOnce(&mut Object)) {
        if let Some(object) = self.row(id).and_then(|row| self.rows[row].1.as_mut()) {
            self.displaced -= usize::from(object.is_displaced());
            change(object);
            self.displaced += usize::from(object.is_displaced());
        }
    }

    pub fn remove(&mut self, id: u32) {
        if let Some(object) = self.row(id).and_then(|row| self.rows[row].1.take()) {
            self.displaced -= usize::from(object.is_displaced());
            self.count -= 1;
        }
        if self.rows.len() > 2 * self.count + 64 {
            self.rows.retain(|row| row.1.is_some());
        }
    }
}
