//! A call to cull: its threads, and its results.

use super::indexed::IndexCuller;
use super::instances::InstanceCuller;
use super::marks::{Marks, PreparedFrustum, Run, list_visible};
use super::scene::SceneCuller;
use crate::persistent::Store;
use crate::volumes::{VOLUMES_PER_PART, VolumeSlice, with_shapes};
use lanecast_bvh::options::{QueryOptions, WalkOptions};
use lanecast_bvh::scene::SceneTree;
use lanecast_core::{Containment, Error, memory};
use lanecast_dispatch::{float_mode, interrupt, try_run};
use lanecast_simd::{Isa, OCTET, lanes_in};
use std::fmt;

/// Volumes to cull against some frusta.
#[derive(Clone, Debug)]
pub struct CullQuery<'a, F> {
    frusta: &'a [F],
    volumes: VolumeSlice<'a>,
    /// The broad phase whose boxes `volumes` are. Its indexes, if it has any, must be current.
    store: Option<&'a Store>,
    /// The scene whose objects stand in for `volumes`.
    scene: Option<&'a SceneTree>,
    /// Only a scene's objects are filtered, and alike for all the frusta.
    pub options: QueryOptions<'a>,
}

/// A list for each frustum, and the working memory that makes them.
#[derive(Clone, Default)]
pub struct CullLists<T> {
    lists: Vec<Vec<T>>,
    marks: MarkRows,
}

impl<T: fmt::Debug> fmt::Debug for CullLists<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lists.fmt(f)
    }
}

impl<T> CullLists<T> {
    /// The list of one frustum; empty if there is no such frustum.
    pub fn get(&self, frustum: usize) -> &[T] {
        self.lists.get(frustum).map_or(&[], Vec::as_slice)
    }
}

/// The working memory of culling.
#[derive(Clone, Default)]
struct MarkRows {
    /// One for each frustum.
    rows: Vec<Vec<Marks>>,
    waves: Vec<[Vec<u32>; 2]>,
    searches: Vec<InstanceCuller>,
}

impl<'a, F: AsRef<PreparedFrustum> + Sync> CullQuery<'a, F> {
    /// For the caller's volumes.
    pub fn new(frusta: &'a [F], volumes: VolumeSlice<'a>) -> Self {
        Self { frusta, volumes, store: None, scene: None, options: QueryOptions::default() }
    }

    /// For the objects of a broad phase, after [`Store::prepare_to_cull`].
    pub fn in_store(frusta: &'a [F], store: &'a Store) -> Self {
        Self { store: Some(store), ..Self::new(frusta, VolumeSlice::Boxes(&store.bounds)) }
    }

    /// For the objects of a scene.
    pub fn in_scene(frusta: &'a [F], scene: &'a SceneTree, options: QueryOptions<'a>) -> Self {
        Self { scene: Some(scene), options, ..Self::new(frusta, VolumeSlice::Boxes(&[])) }
    }

    /// Fills each frustum's list from a scene.
    fn fill<T: Send>(
        &self,
        scene: &SceneTree,
        CullLists { lists, marks: MarkRows { searches, .. } }: &mut CullLists<T>,
        fill: impl Fn(SceneCuller<'_>, &mut InstanceCuller, &mut Vec<T>) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        self.options.check()?;
        let options = WalkOptions { isa: self.options.isa(), filter: self.options.filters.common };
        lists.resize_with(self.frusta.len(), Vec::new);
        searches.resize_with(self.frusta.len(), InstanceCuller::default);
        let work = |(): &mut (), ((frustum, search), list): ((&F, _), &mut Vec<T>)| {
            fill(SceneCuller { scene, options, view: frustum.as_ref() }, search, list).map(|()| 0)
        };
        let parts = self.frusta.iter().zip(searches).zip(&mut *lists);
        let done = try_run(self.options.threads, parts, || (), work);
        done.map(drop).inspect_err(|_| lists.clear())
    }

    /// Lists the volumes that are not outside.
    pub fn visible(self, visible: &mut CullLists<u32>) -> Result<(), Error> {
        if let Some(scene) = self.scene {
            return self.fill(scene, visible, |culler, search, ids| culler.list(search, ids));
        }
        float_mode::in_default(|| self.mark::<false>(&mut visible.marks))?;
        visible.lists.resize_with(self.frusta.len(), Vec::new);
        let parts = visible.lists.iter_mut().zip(&visible.marks.rows);
        try_run(
            self.finishing_threads(),
            parts,
            || (),
            |(), (list, marks)| {
                let isa = self.options.isa().unwrap_or(Isa::PORTABLE);
                list_visible(isa, marks, list)?;
                if let Some(store) = self.store.filter(|store| store.is_renumbered) {
                    list.iter_mut().for_each(|slot| *slot = store.ids[*slot as usize]);
                }
                Ok(0)
            },
        )
        .inspect_err(|_| visible.lists.clear())?;
        Ok(())
    }

    /// Finds where each volume lies.
    pub fn classify(self, classes: &mut CullLists<Containment>) -> Result<(), Error> {
        if let Some(scene) = self.scene {
            return self.fill(scene, classes, |culler, _, list| {
                list.clear();
                culler
                    .scene
                    .objects()
                    .try_for_each(|(id, _)| memory::push(list, culler.classify(id)))
            });
        }
        float_mode::in_default(|| self.mark::<true>(&mut classes.marks))?;
        classes.lists.resize_with(self.frusta.len(), Vec::new);
        let parts = classes.lists.iter_mut().zip(&classes.marks.rows);
        try_run(
            self.finishing_threads(),
            parts,
            || (),
            |(), (list, marks)| {
                list.clear();
                memory::resize(list, self.volumes.count(), Containment::Outside)?;
                for (list, &[visible, inside]) in list.chunks_mut(OCTET).zip(marks) {
                    for lane in lanes_in(visible.into()) {
                        list[lane] = [Containment::Intersecting, Containment::Inside]
                            [usize::from(inside >> lane & 1)];
                    }
                }
                Ok(0)
            },
        )
        .inspect_err(|_| classes.lists.clear())?;
        Ok(())
    }

    fn finishing_threads(&self) -> usize {
        if self.volumes.count() <= 4 * VOLUMES_PER_PART { 1 } else { self.options.threads }
    }

    fn mark<const INSIDE: bool>(&self, marks: &mut MarkRows) -> Result<(), Error> {
        self.volumes.check_count()?;
        self.options.check()?;
        let isa = self.options.isa();
        let count = self.volumes.count();
        let MarkRows { rows, waves, .. } = marks;
        rows.resize_with(self.frusta.len(), Vec::new);
        for row in rows.iter_mut() {
            memory::resize(row, count.div_ceil(OCTET), [0; 2])?;
            interrupt::check()?;
        }
        let actual = self.store.and_then(Store::rounded);

        if let (Some(isa), Some(store)) = (isa, self.store.filter(|store| store.is_indexed())) {
            waves.resize_with(self.frusta.len(), Default::default);
            let parts = self.frusta.iter().zip(rows).zip(waves);
            try_run(
                self.options.threads,
                parts,
                || (),
                |(), ((frustum, marks), waves)| {
                    marks.fill([0; 2]);
                    let mut walk = IndexCuller {
                        view: frustum.as_ref(),
                        bounds: &store.bounds,
                        actual,
                        marks,
                    };
                    store
                        .indexes()
                        .into_iter()
                        .try_for_each(|index| walk.run(isa, index, waves))?;
                    Ok(0)
                },
            )?;
            return Ok(());
        }

        // Each frustum takes a part in turn while that is in the cache, so memory is read once.
        const PART: usize = VOLUMES_PER_PART;
        let shared = std::sync::Mutex::new(rows);
        let flawed = try_run(
            self.options.threads,
            (0..count).step_by(PART),
            || [[0; 2]; PART / OCTET],
            |marks, start| {
                let range = start..count.min(start + PART);
                let (marks, actual) = (
                    &mut marks[..range.len().div_ceil(OCTET)],
                    actual.map(|all| &all[range.clone()]),
                );
                let mut flawed = 0;
                for (row, frustum) in self.frusta.iter().enumerate() {
                    let valid = with_shapes!(self.volumes, |all| {
                        Run { shapes: &all[range.clone()], actual }.mark::<INSIDE>(
                            isa,
                            frustum.as_ref(),
                            marks,
                        )
                    });
                    interrupt::check()?;
                    flawed += usize::from(!valid);
                    let mut rows = shared.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
                    rows[row][start / OCTET..][..marks.len()].copy_from_slice(marks);
                }
                Ok(flawed)
            },
        )?;
        if flawed > 0 || self.frusta.is_empty() {
            self.volumes.check_each(|index| index)
        } else {
            Ok(())
        }
    }
}
