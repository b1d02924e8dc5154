//! Primitives, with the data that is derived from them on demand.

use super::mesh::Mesh;
use super::seam_edges::SeamEdges;
use crate::boxes::{around, unclamped};
use crate::collections::cache::Cache;
use crate::collections::lazy::Lazy;
use crate::tree::{GeometryTree, Objects, TreePlan};
use lanecast_core::{Aabb, Error, Quality, Vec3};
use lanecast_scalar::hull::Hull;
use lanecast_scalar::{Kind, Primitive, Primitives, with_primitive};
use lanecast_simd::Isa;
use std::sync::{Arc, OnceLock};

/// What all the clones of a geometry, and all its instances in any scene, share.
pub struct SharedGeometry {
    /// The primitives.
    pub primitives: Arc<Primitives>,
    /// The solid, if the primitives are the surface of a hull.
    pub hull: Option<Box<Hull>>,
    /// By quality, the best last.
    trees: [OnceLock<Arc<GeometryTree>>; 3],
    bounds: OnceLock<Option<Aabb>>,
    ball: OnceLock<Option<(Vec3<f64>, f64)>>,
    /// Found by the first scene that gives it a transform.
    seam_edges: Lazy<Option<SeamEdges>>,
    /// Its connected pieces, once a proximity query has found them.
    pub pieces: Cache,
    /// The trees that the inside test builds over its open pieces.
    pub winding: Cache,
    /// The convex shapes that stand for it when many poses are tested.
    pub proxy: Cache,
}

impl SharedGeometry {
    /// A geometry whose tree and other derived data are built on demand.
    pub fn new(primitives: Primitives) -> Arc<Self> {
        Self::with_hull(primitives, None)
    }

    /// As [`new`](Self::new), for primitives that may be the surface of a hull.
    pub fn with_hull(primitives: Primitives, hull: Option<Hull>) -> Arc<Self> {
        let (trees, bounds, ball, seam_edges, pieces, winding, proxy) = Default::default();
        Arc::new(Self {
            primitives: Arc::new(primitives),
            hull: hull.map(Box::new),
            trees,
            bounds,
            ball,
            seam_edges,
            pieces,
            winding,
            proxy,
        })
    }

    /// The best tree that it has.
    #[inline(always)]
    pub fn tree(&self) -> Option<&GeometryTree> {
        self.trees.iter().rev().find_map(|tree| tree.get().map(|tree| &**tree))
    }

    /// Builds its tree, unless it has one that is as good. Planes need none.
    pub fn build_tree(&self, isa: Isa, quality: Quality, threads: usize) -> Result<(), Error> {
        let slots = &self.trees[rank(quality)..];
        if self.primitives.kind().is_some() && slots.iter().all(|tree| tree.get().is_none()) {
            let build = || self.new_tree(isa, quality);
            // Another thread may have been first, with an equal tree.
            _ = slots[0].set(lanecast_dispatch::install(threads, build)??);
        }
        Ok(())
    }

    /// Makes its tree from the plan of one that was built for it.
    pub(crate) fn restore_tree(
        &self,
        isa: Isa,
        plan: TreePlan,
        quality: Quality,
        threads: usize,
    ) -> Result<(), Error> {
        let restore = || GeometryTree::from_plan(isa, plan, self.objects()?);
        if self.primitives.kind().is_some() {
            _ = self.trees[rank(quality)].set(lanecast_dispatch::install(threads, restore)??);
        }
        Ok(())
    }

    /// Builds a tree without storing it in the geometry.
    pub fn new_tree(&self, isa: Isa, quality: Quality) -> Result<Arc<GeometryTree>, Error> {
        GeometryTree::new(isa, self.objects()?, quality)
    }

    /// Builds a tree, unless it has any.
    #[inline]
    pub fn ensure_tree(&self, isa: Option<Isa>, threads: usize) -> Result<(), Error> {
        match self.tree() {
            Some(_) => Ok(()),
            None => self.build_tree(isa.unwrap_or(Isa::PORTABLE), Quality::default(), threads),
        }
    }

    /// Makes its tree by refitting that of a mesh with the same faces.
    pub(crate) fn refit_tree(
        &self,
        isa: Isa,
        stale: &GeometryTree,
        threads: usize,
    ) -> Result<(), Error> {
        // It counts as of the least quality, so that a new scene does not settle for it.
        _ = self.trees[0].set(stale.refit(isa, self.objects()?, threads)?);
        Ok(())
    }

    /// Finds the edges at which it may meet another object.
    #[inline]
    pub(crate) fn find_seam_edges(&self) -> Result<(), Error> {
        self.seam_edges.get_or_make(|| SeamEdges::new(&self.primitives, self.bounds())).map(drop)
    }

    /// Its seam edges, if they have been found and there are any.
    #[inline(always)]
    pub(crate) fn seam_edges(&self) -> Option<&SeamEdges> {
        self.seam_edges.get()?.as_ref()
    }

    /// The box around the primitives; none for planes, or if there are none.
    #[inline]
    pub fn bounds(&self) -> Option<Aabb> {
        *self.bounds.get_or_init(|| around(&self.primitives))
    }

    /// The centre and the radius of a ball around it.
    #[inline]
    pub fn ball(&self) -> Option<(Vec3<f64>, f64)> {
        *self.ball.get_or_init(|| {
            let center =
                self.bounds().map(|aabb| (Vec3::from(aabb.min) + aabb.max.into()) * 0.5)?;
            let farthest = |index| {
                let aabb =
                    unclamped(&with_primitive!(&*self.primitives, index, |aabb| aabb.bounds()));
                let (low, high) = (center - aabb.min.into(), Vec3::from(aabb.max) - center);
                Vec3::new(low.x.max(high.x), low.y.max(high.y), low.z.max(high.z)).length()
            };
            Some((center, self.primitives.indices().map(farthest).fold(0.0, f64::max)))
        })
    }

    /// Its vertices and faces.
    #[inline]
    pub fn mesh(&self) -> Mesh<'_> {
        Mesh::of(&self.primitives)
    }

    /// Whether it is triangles that are not a hull's.
    #[inline]
    pub fn is_mesh(&self) -> bool {
        self.hull.is_none() && self.primitives.kind() == Some(Kind::Triangles)
    }

    fn objects(&self) -> Result<Objects, Error> {
        Objects::new(vec![self.primitives.clone()])
    }
}

fn rank(quality: Quality) -> usize {
    match quality {
        Quality::Fast => 0,
        Quality::Best => 2,
        _ => 1,
    }
}
