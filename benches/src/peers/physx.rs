//! PhysX 5's automatic box pruning (ABP), through its low-level `PxBroadPhase`.
//!
//! That interface reads the caller's own arrays, so only the update itself is on the clock.
#![allow(unsafe_code)]

use std::ptr::null_mut;
use std::sync::LazyLock;

use crate::boxes::Motion;
use anyhow::{Result, ensure};
use lanecast::Aabb;
use physx_sys::{self as px, PxBounds3, PxBroadPhasePair, PxVec3};

use crate::timed;

// A process loads one shared libstdc++, and conda's Embree brings a newer one than many systems
// have. Linking PhysX's statically leaves that place free.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[link(name = "stdc++", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

/// Scratch memory for each box, which spares ABP its temporary allocations.
const SCRATCH_BYTES: usize = 128;

/// PhysX allows one foundation in a process, and allocates through it. It is never released.
// SAFETY: the lock makes this the only call.
static HAS_FOUNDATION: LazyLock<bool> =
    LazyLock::new(|| !unsafe { px::physx_create_foundation() }.is_null());

#[derive(Clone, Copy)]
#[repr(align(16))]
struct ScratchUnit {
    _bytes: [u8; 16],
}

enum Change {
    Insert,
    Move,
    Remove,
}

/// A broad phase over a fixed number of dynamic boxes, whose ids are their indices.
pub struct Abp {
    handle: *mut px::PxBroadPhase,
    count: u32,
    /// These three have a spare entry, since PhysX reads past the last box.
    bounds: Vec<PxBounds3>,
    groups: Vec<u32>,
    margins: Vec<f32>,
    _scratch: Vec<ScratchUnit>,
    is_filled: bool,
    /// Each pair that began (1) or ended (-1). PhysX reports only changes.
    events: Vec<([u32; 2], i32)>,
}

fn convert(aabb: &Aabb) -> PxBounds3 {
    let [minimum, maximum] = [aabb.min, aabb.max].map(|[x, y, z]| PxVec3 { x, y, z });
    PxBounds3 { minimum, maximum }
}

impl Abp {
    /// An empty broad phase, with the arrays for `boxes` ready.
    pub fn new(boxes: &[Aabb]) -> Result<Self> {
        ensure!(*HAS_FOUNDATION, "PhysX made no foundation");
        let count = u32::try_from(boxes.len())?;
        let spare = Aabb::new([0.0; 3], [0.0; 3]);
        let bounds = boxes.iter().chain([&spare]).map(convert).collect();
        // SAFETY: this only computes a number. Boxes in one group never pair, so each has its own.
        let group = |id| unsafe { px::phys_PxGetBroadPhaseDynamicFilterGroup(id) };
        let (groups, margins) = ((0..=count).map(group).collect(), vec![0.0; boxes.len() + 1]);
        // It is not zeros, so its pages are touched here rather than on the clock.
        let mut scratch = vec![ScratchUnit { _bytes: [1; 16] }; boxes.len() * SCRATCH_BYTES / 16];
        let scratch_bytes = u32::try_from(size_of_val(&scratch[..]))?;

        // SAFETY: the foundation exists, and the descriptor outlives the call.
        let handle = unsafe {
            px::phys_PxCreateBroadPhase(&px::PxBroadPhaseDesc_new(px::PxBroadPhaseType::Abp))
        };
        ensure!(!handle.is_null(), "PhysX made no broad phase");
        // SAFETY: the block has this size, is aligned to 16 bytes, and outlives the broad phase.
        unsafe {
            px::PxBroadPhase_setScratchBlock_mut(handle, scratch.as_mut_ptr().cast(), scratch_bytes)
        };
        Ok(Self {
            handle,
            count,
            bounds,
            groups,
            margins,
            _scratch: scratch,
            is_filled: false,
            events: Vec::new(),
        })
    }

    /// Inserts every box and finds the pairs. Returns the seconds that it took, which leave out
    /// removing the boxes first if they were in.
    pub fn insert_all(&mut self) -> f64 {
        let ids: Vec<u32> = (0..self.count).collect();
        if self.is_filled {
            self.update(Change::Remove, &ids);
            self.events.clear();
        }
        self.is_filled = true;
        self.update(Change::Insert, &ids)
    }

    /// Finds the pairs that begin and end in a frame. Returns the seconds that it took.
    pub fn frame(&mut self, motion: &Motion) -> f64 {
        assert!(self.is_filled && motion.ids.is_sorted_by(|a, b| a < b));
        assert_eq!(motion.ids.len(), motion.boxes.len());
        let bounds = &mut self.bounds[..self.count as usize];
        for (&id, aabb) in motion.ids.iter().zip(&motion.boxes) {
            bounds[id as usize] = convert(aabb);
        }
        self.update(Change::Move, &motion.ids)
    }

    /// The pairs that have begun and not ended.
    pub fn pairs(&mut self) -> Result<Vec<[u32; 2]>> {
        self.events.sort_unstable();
        let mut pairs = Vec::new();
        for events in self.events.chunk_by(|a, b| a.0 == b.0) {
            let (pair, balance) = (events[0].0, events.iter().map(|event| event.1).sum::<i32>());
            ensure!(matches!(balance, 0 | 1), "PhysX's events for {pair:?} do not add up");
            pairs.extend((balance == 1).then_some(pair));
        }
        Ok(pairs)
    }

    fn update(&mut self, change: Change, ids: &[u32]) -> f64 {
        let [created, updated, removed]: [&[u32]; 3] = match change {
            Change::Insert => [ids, &[], &[]],
            Change::Move => [&[], ids, &[]],
            Change::Remove => [&[], &[], ids],
        };
        // SAFETY: the ids are in order and below the arrays' length, and only those that are in
        // the broad phase are moved or removed. With no continuation, all work ends in the call.
        let (seconds, results) = timed(|| unsafe {
            let data = px::PxBroadPhaseUpdateData_new(
                created.as_ptr(),
                created.len() as u32,
                updated.as_ptr(),
                updated.len() as u32,
                removed.as_ptr(),
                removed.len() as u32,
                self.bounds.as_ptr(),
                self.groups.as_ptr(),
                self.margins.as_ptr(),
                self.count + 1,
            );
            let mut results = px::PxBroadPhaseResults_new();
            px::PxBroadPhase_update_mut(self.handle, &data, null_mut());
            px::PxBroadPhase_fetchResults_mut(self.handle, &mut results);
            results
        });
        for (pairs, count, sign) in [
            (results.mCreatedPairs, results.mNbCreatedPairs, 1),
            (results.mDeletedPairs, results.mNbDeletedPairs, -1),
        ] {
            for index in 0..count as usize {
                // SAFETY: the list has `count` pairs, and lasts until the next update.
                let PxBroadPhasePair { mID0: a, mID1: b } = unsafe { *pairs.add(index) };
                self.events.push(([a.min(b), a.max(b)], sign));
            }
        }
        seconds
    }
}

impl Drop for Abp {
    fn drop(&mut self) {
        // SAFETY: this is the only release.
        unsafe { px::PxBroadPhase_release_mut(self.handle) }
    }
}
