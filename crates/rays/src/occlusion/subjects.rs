//! What is culled, and finding those that may be seen in a part of the image.

use crate::batch::TILE;
use crate::raster::depth::{DepthView, TILE_SIZE, Window};
use lanecast_bvh::filter::Filter;
use lanecast_bvh::scene::SceneTree;
use lanecast_bvh::tree::{Link, Node, TreeRef};
use lanecast_bvh::walk::{NodeTest, Octant, walk_in_any_order};
use lanecast_core::{Aabb, Error, Sphere, Vec3, memory};
use lanecast_dispatch::interrupt::Every;
use lanecast_scalar::Rounded;
use lanecast_simd::overlap::RoundedLanes;
use lanecast_simd::slab::BoxTest;
use lanecast_simd::{Isa, OCTET, Simd8, first_lanes, lanes_in, vectorize};

/// A volume that covers more bins than this is listed once, for all of them.
const MOST_BINS: u32 = 16;

/// What is culled.
#[derive(Clone, Copy, Debug)]
pub enum Subjects<'a> {
    /// The scene's objects that pass a filter.
    Objects(Filter<'a>),
    /// Valid volumes.
    Volumes(Volumes<'a>),
}

/// Boxes or spheres.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the variants are the shapes")]
pub enum Volumes<'a> {
    Boxes(&'a [Aabb]),
    Spheres(&'a [Sphere]),
}

/// An id or an index, its shape, and how far outside that a hit on it may lie.
pub(super) type Subject = (u32, Rounded, f64);
pub(super) type Found<'a> = dyn FnMut(Subject) -> Result<(), Error> + 'a;

/// The subjects, arranged so that a tile finds its own.
pub(super) enum Index<'a> {
    Objects(Objects<'a>),
    Volumes(Bins<'a>),
}

pub(super) struct Objects<'a> {
    scene: &'a SceneTree,
    filter: Filter<'a>,
    /// Over those of the shared tree.
    shared: TreeRef<'a>,
    origin_size: f64,
}

/// The indices of the volumes in each *bin*, which is a tile or, in a huge image, several.
pub(super) struct Bins<'a> {
    volumes: Volumes<'a>,
    /// Row by row, and then those that are in too many.
    lists: Vec<Vec<u32>>,
    /// The columns and rows of pixels in each.
    unit: [usize; 2],
    across: usize,
}

impl<'a> Index<'a> {
    /// Calls `at_eye` with each subject that may reach a pinhole's own plane, and so be in no tile.
    pub fn new(
        isa: Isa,
        (scene, subjects): (&'a SceneTree, Subjects<'a>),
        view: &DepthView<'_>,
        at_eye: &mut Found<'_>,
    ) -> Result<Self, Error> {
        let size = view.view.camera.size.map(|side| side as usize);
        let unit = [0, 1].map(|i| size[i].div_ceil(TILE * TILE_SIZE[i]) * TILE_SIZE[i]);
        let unit = [0, 1].map(|i| unit[i].min(size[i]));
        let count = [0, 1].map(|i| size[i].div_ceil(unit[i]));
        let window = &view.window([0; 2], unit, count);
        let filter = match subjects {
            Subjects::Objects(filter) => filter,
            Subjects::Volumes(volumes) => {
                let lists = vec![Vec::new(); count[0] * count[1] + 1];
                let mut bins = Bins { volumes, lists, unit, across: count[0] };
                vectorize!(isa => |s| bins.fill(s, window, at_eye))?;
                return Ok(Self::Volumes(bins));
            }
        };
        let shared = scene.shared.object_tree(isa)?;
        let origin_size = view.view.origin_size();
        let objects = Objects { scene, filter, shared, origin_size };
        vectorize!(isa => |s| objects.search(s, AtEye(window), at_eye))?;
        Ok(Self::Objects(objects))
    }

    /// Whether the tile from a pixel on is known to have none.
    pub fn has_none_in(&self, first: [usize; 2]) -> bool {
        matches!(self, Self::Volumes(bins) if bins.of_tile(first).iter().all(|list| list.is_empty()))
    }

    /// Calls `found` with each that passes a test, in the tile from a pixel on.
    #[inline(always)]
    pub fn search<S: Simd8>(
        &self,
        s: S,
        first: [usize; 2],
        test: impl Test,
        found: &mut Found<'_>,
    ) -> Result<(), Error> {
        let bins = match self {
            Self::Objects(objects) => return objects.search(s, test, found),
            Self::Volumes(bins) => bins,
        };
        for indices in bins.of_tile(first).into_iter().flat_map(|list| list.chunks(OCTET)) {
            let mut boxes = [Aabb::new([0.0; 3], [0.0; 3]); OCTET + 1];
            for (bounds, &index) in boxes.iter_mut().zip(indices) {
                *bounds = match bins.volumes {
                    Volumes::Boxes(all) => all[index as usize],
                    _ => bins.get(index).1.bounds(),
                };
            }
            let RoundedLanes { min, max, .. } = RoundedLanes::gather(s, &boxes, 0);
            for lane in lanes_in(test.passing(s, [min, max], 0.0) & first_lanes(indices.len())) {
                found(bins.get(indices[lane]))?;
            }
        }
        Ok(())
    }
}

/// A test of boxes that each box around one that passes also passes.
pub(super) trait Test: Copy {
    /// The bits of those that pass, if they grow by a margin.
    fn passing<S: Simd8>(self, s: S, boxes: [Vec3<S::F>; 2], margin: f32) -> u32;
}

#[derive(Clone, Copy)]
struct AtEye<'a>(&'a Window);

impl Test for AtEye<'_> {
    #[inline(always)]
    fn passing<S: Simd8>(self, s: S, boxes: [Vec3<S::F>; 2], margin: f32) -> u32 {
        self.0.locate(s, boxes, margin).at_eye
    }
}

/// A [`Test`] with its margin.
struct Grown<T>(T, f32);

impl<S: Simd8, T: Test> NodeTest<S> for Grown<T> {
    #[inline(always)]
    fn test(&self, s: S, node: &Node, _: f32) -> BoxTest<S> {
        BoxTest { meets: s.mask(self.0.passing(s, node.boxes(s), self.1)), entries: s.splat(0.0) }
    }

    #[inline(always)]
    fn octant(&self) -> Option<&'static Octant> {
        None
    }
}

impl Objects<'_> {
    #[inline(always)]
    fn search<S: Simd8>(&self, s: S, test: impl Test, found: &mut Found<'_>) -> Result<(), Error> {
        let Self { scene, filter, shared, origin_size } = *self;
        let ids = &scene.shared.object_bounds().0;
        let instances = &scene.instances;
        let growth = ((instances.growth * origin_size) as f32).next_up();
        let mut outcome = Ok(());
        for (tree, is_shared, is_empty) in
            [(shared, true, ids.is_empty()), (instances.tree.view(), false, instances.is_empty())]
        {
            if is_empty || outcome.is_err() {
                continue;
            }
            let ahead = |link: Link| {
                if link.is_node() {
                    tree.prefetch(s, link);
                }
            };
            let visit = |link: Link| {
                let id = if is_shared {
                    ids[link.item_id()]
                } else {
                    instances.records()[link.item_id()].id
                };
                let object = scene.get(id).filter(|object| filter.sees(object));
                if let Some((bounds, margin)) =
                    object.and_then(|object| object.bounds_of_hits(origin_size))
                {
                    outcome = found((id, bounds.into(), margin));
                }
                outcome.is_ok()
            };
            let test = Grown(test, if is_shared { 0.0 } else { growth });
            walk_in_any_order(s, (tree, Link::ROOT), &test, 0.0, ahead, visit);
        }
        outcome
    }
}

impl Bins<'_> {
    #[inline(always)]
    fn get(&self, index: u32) -> Subject {
        match self.volumes {
            Volumes::Boxes(all) => (index, all[index as usize].into(), 0.0),
            Volumes::Spheres(all) => (index, all[index as usize].into(), 0.0),
        }
    }

    fn of_tile(&self, [x, y]: [usize; 2]) -> [&[u32]; 2] {
        [
            &self.lists[y / self.unit[1] * self.across + x / self.unit[0]],
            &self.lists[self.lists.len() - 1],
        ]
    }

    #[inline(always)]
    fn fill<S: Simd8>(
        &mut self,
        s: S,
        window: &Window,
        at_eye: &mut Found<'_>,
    ) -> Result<(), Error> {
        let count = match self.volumes {
            Volumes::Boxes(all) => all.len(),
            Volumes::Spheres(all) => all.len(),
        };
        let mut steps = Every::<1024>::default();
        for first in (0..count).step_by(OCTET) {
            steps.check()?;
            let RoundedLanes { min, max, radius } = match self.volumes {
                Volumes::Spheres(all) => RoundedLanes::gather(s, all, first),
                Volumes::Boxes(all) => RoundedLanes::gather(s, all, first),
            };
            let radius = Vec3::new(radius, radius, radius);
            let used = first_lanes(OCTET.min(count - first));
            let located = window.locate(s, [min - radius, max + radius], 0.0);
            for lane in lanes_in(located.at_eye & used) {
                at_eye(self.get((first + lane) as u32))?;
            }
            for lane in lanes_in(located.lanes & used) {
                self.add((first + lane) as u32, located.units(lane))?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn add(&mut self, index: u32, [left, right, top, bottom]: [u32; 4]) -> Result<(), Error> {
        if (right + 1 - left) * (bottom + 1 - top) > MOST_BINS {
            let last = self.lists.len() - 1;
            return memory::push(&mut self.lists[last], index);
        }
        for row in top..=bottom {
            for column in left..=right {
                memory::push(&mut self.lists[row as usize * self.across + column as usize], index)?;
            }
        }
        Ok(())
    }
}
