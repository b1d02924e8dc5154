//! A whole query, tile by tile.

use super::subjects::{Index, Subject, Subjects, Test};
use super::tile::{Candidate, Pixels, Probes, Tile, Verdict};
use crate::raster::depth::{BLOCK, DepthBuffer, DepthView, TILE_SIZE, Window, draw_occluders};
use lanecast_bvh::boxes::union;
use lanecast_bvh::options::QueryOptions;
use lanecast_bvh::scene::SceneTree;
use lanecast_core::{Error, Vec3, memory};
use lanecast_scalar::occlusion::View;
use lanecast_simd::{Isa, Simd8, vectorize};
use std::cell::Cell;
use std::sync::{Mutex, PoisonError};

/// How many rays a candidate may ask for in each round. One mostly shows that it is seen.
const BUDGETS: [u32; 4] = [1, 6, 48, u32::MAX];

/// What a camera may see of some subjects.
pub struct Occlusion<'a> {
    /// It holds the occluders.
    pub scene: &'a SceneTree,
    /// The camera.
    pub view: View,
    /// Their filter passes the occluders, on both sides.
    pub options: QueryOptions<'a>,
    /// What is culled.
    pub subjects: Subjects<'a>,
    /// A subject of a smaller [size](View::size) is left out.
    pub min_pixels: f32,
}

/// An id or an index, and its size.
type Seen = (u32, f32);

struct Buffers {
    depths: Box<DepthBuffer>,
    pixels: Box<Pixels>,
    probes: Probes,
    candidates: Vec<(Candidate, Seen)>,
    seen: Vec<Seen>,
}

thread_local! {
    /// Making them takes longer than a small image does.
    static SPARE: Cell<Option<Buffers>> = const { Cell::new(None) };
}

impl Buffers {
    fn take() -> Result<Self, Error> {
        if let Ok(Some(spare)) = SPARE.try_with(Cell::take) {
            return Ok(spare);
        }
        let depths = bytemuck::try_zeroed_box().map_err(|()| memory::refused::<DepthBuffer>(1))?;
        let pixels = bytemuck::try_zeroed_box().map_err(|()| memory::refused::<Pixels>(1))?;
        let (probes, candidates, seen) = Default::default();
        Ok(Self { depths, pixels, probes, candidates, seen })
    }
}

/// Passes the boxes that a tile's depths do not hide.
#[derive(Clone, Copy)]
struct Shown<'a>(&'a DepthBuffer, &'a Window);

impl Test for Shown<'_> {
    #[inline(always)]
    fn passing<S: Simd8>(self, s: S, boxes: [Vec3<S::F>; 2], margin: f32) -> u32 {
        self.0.shown_boxes(s, self.1, boxes, margin)
    }
}

impl Occlusion<'_> {
    /// Replaces `seen` with those that are not hidden, in order, each with its size.
    pub fn run(&self, seen: &mut Vec<Seen>) -> Result<(), Error> {
        let Self { scene, ref view, options, subjects, .. } = *self;
        let isa = options.isa().unwrap_or(Isa::PORTABLE);
        let bounds = [scene.shared.tree.bounds(), scene.instances.tree.bounds()];
        let depth_view =
            &DepthView::new(view, bounds.into_iter().flatten().reduce(|a, b| union(&a, &b)));
        seen.clear();
        if let Subjects::Objects(filter) = subjects {
            let planes = scene
                .plane_objects()
                .filter(|(_, object)| filter.sees(object) && object.primitives().count() > 0);
            let mut sized = planes.filter_map(|(id, _)| self.if_large((id, view.largest_size())));
            sized.try_for_each(|planes| memory::push(seen, planes))?;
        }
        let index = Index::new(isa, (scene, subjects), depth_view, &mut |(id, shape, margin)| {
            let is_at_eye =
                view.footprint(&shape, margin).is_some_and(|footprint| footprint.near <= 0.0);
            let found = is_at_eye.then(|| self.if_large((id, view.size(&shape)))).flatten();
            found.map_or(Ok(()), |found| memory::push(seen, found))
        })?;
        let tiles = [0, 1].map(|i| (view.camera.size[i] as usize).div_ceil(TILE_SIZE[i]));
        let all = Mutex::new(&mut *seen);
        let work = |(): &mut (), number| {
            let tile = &Tile::new(depth_view, number);
            if !index.has_none_in(tile.first) {
                let mut buffers = Buffers::take()?;
                vectorize!(isa => |s| self.cull(s, tile, &index, &mut buffers))?;
                memory::append(
                    &mut all.lock().unwrap_or_else(PoisonError::into_inner),
                    &buffers.seen,
                )?;
                // A thread that is ending keeps nothing.
                _ = SPARE.try_with(|spare| spare.set(Some(buffers)));
            }
            Ok(0)
        };
        lanecast_dispatch::try_run(options.threads, 0..tiles[0] * tiles[1], || (), work)?;
        seen.sort_unstable_by_key(|found| found.0);
        seen.dedup_by_key(|found| found.0);
        Ok(())
    }

    fn if_large(&self, found: Seen) -> Option<Seen> {
        (found.1 >= self.min_pixels).then_some(found)
    }

    #[inline(always)]
    fn cull<S: Simd8>(
        &self,
        s: S,
        tile: &Tile<'_>,
        index: &Index<'_>,
        buffers: &mut Buffers,
    ) -> Result<(), Error> {
        let Buffers { depths, pixels, probes, candidates, seen } = buffers;
        let blocks = [0, 1].map(|i| tile.size[i].div_ceil(BLOCK[i]));
        let window = &tile.view.window(tile.first, BLOCK, blocks);
        depths.clear(s, window, tile.size);
        pixels.clear();
        candidates.clear();
        seen.clear();
        draw_occluders(s, (self.scene, self.options.filters.common), window, depths);
        index.search(
            s,
            tile.first,
            Shown(depths, window),
            &mut |(id, shape, margin): Subject| {
                let footprint = self.view.footprint(&shape, margin);
                let Some(candidate) = footprint.and_then(|footprint| tile.candidate(&footprint))
                else {
                    return Ok(());
                };
                let is_open =
                    vectorize!(s, pixels.judge(s, depths, &candidate, 0)) != Verdict::Hidden;
                let found = is_open.then(|| self.if_large((id, self.view.size(&shape)))).flatten();
                found.map_or(Ok(()), |found| memory::push(candidates, (candidate, found)))
            },
        )?;
        memory::reserve(seen, candidates.len())?;
        // The last round asks for all that is left, so the one after it leaves none open.
        for budget in BUDGETS.into_iter().chain([0]) {
            let mut open = 0;
            for i in 0..candidates.len() {
                match pixels.judge(s, depths, &candidates[i].0, budget) {
                    Verdict::Hidden => {}
                    Verdict::Seen => seen.push(candidates[i].1),
                    Verdict::Open => (candidates[open], open) = (candidates[i], open + 1),
                }
            }
            candidates.truncate(open);
            if open == 0 {
                break;
            }
            pixels.cast_wanted((self.scene, &self.options), tile, (depths, probes))?;
        }
        Ok(())
    }
}
