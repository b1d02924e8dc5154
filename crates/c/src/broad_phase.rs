//! Pairs that are kept from frame to frame.

use crate::arrays::{input, list};
use crate::options::*;
use crate::pairs::{VolumeRows, list_pairs};
use crate::status::{Outcome, give, guard, lanecast_status, refuse, required};
use lanecast::{BroadPhase, DEFAULT_PAIR_LIMIT};

/// A list of a step: the pairs that overlap.
pub const LANECAST_PAIRS_ALL: u32 = 0;
/// A list of a step: those that did not overlap at the step before.
pub const LANECAST_PAIRS_BEGAN: u32 = 1;
/// A list of a step: those that overlapped then, and do not now.
pub const LANECAST_PAIRS_ENDED: u32 = 2;

/// Volumes with ids of the caller's choice, and the pairs of them that overlap.
pub struct lanecast_broad_phase {
    world: BroadPhase,
    /// The lists of the last step. They are the world's own, and are forgotten before it is changed.
    lists: Option<[*const [[u32; 2]]; 3]>,
}

/// It keeps the threads, back end and limit, for its changes and steps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_broad_phase_new(
    options: *const lanecast_options,
    out: *mut *mut lanecast_broad_phase,
) -> lanecast_status {
    give(out, || {
        let (options, mut world) = (Options::read(options, LIMIT)?, BroadPhase::new());
        world.set_threads(options.threads);
        world.set_backend(options.backend);
        world.set_limit(options.limit().unwrap_or(DEFAULT_PAIR_LIMIT));
        Ok(lanecast_broad_phase { world, lists: None })
    })
}

/// Adds a volume for each id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_broad_phase_insert(
    broad_phase: Option<&mut lanecast_broad_phase>,
    ids: *const u32,
    kind: u32,
    volumes: *const f32,
    count: usize,
    stride_bytes: usize,
) -> lanecast_status {
    guard(|| {
        let volumes = VolumeRows::read(kind, (volumes, count), stride_bytes, "volumes")?;
        Ok(to_change(broad_phase)?.insert_many(&input(ids, count, 0, "ids")?, volumes.all())?)
    })
}

/// Replaces the volume of each id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_broad_phase_update(
    broad_phase: Option<&mut lanecast_broad_phase>,
    ids: *const u32,
    kind: u32,
    volumes: *const f32,
    count: usize,
    stride_bytes: usize,
) -> lanecast_status {
    guard(|| {
        let volumes = VolumeRows::read(kind, (volumes, count), stride_bytes, "volumes")?;
        Ok(to_change(broad_phase)?.update_many(&input(ids, count, 0, "ids")?, volumes.all())?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn lanecast_broad_phase_remove(
    broad_phase: Option<&mut lanecast_broad_phase>,
    id: u32,
) -> lanecast_status {
    guard(|| Ok(to_change(broad_phase)?.remove(id)?))
}

/// Two volumes pair only if the group of each shares a bit with the mask of the other.
#[unsafe(no_mangle)]
pub extern "C" fn lanecast_broad_phase_set_filter(
    broad_phase: Option<&mut lanecast_broad_phase>,
    id: u32,
    group: u32,
    mask: u32,
) -> lanecast_status {
    guard(|| Ok(to_change(broad_phase)?.set_filter(id, group, mask)?))
}

/// Finds the pairs that overlap now. If few volumes have changed, only those are searched for.
#[unsafe(no_mangle)]
pub extern "C" fn lanecast_broad_phase_step(
    broad_phase: Option<&mut lanecast_broad_phase>,
) -> lanecast_status {
    guard(|| {
        let own = required(broad_phase, "broad_phase")?;
        own.lists = None;
        let step = own.world.step()?;
        own.lists = Some([step.pairs(), step.began(), step.ended()].map(std::ptr::from_ref));
        Ok(())
    })
}

/// One of the LANECAST_PAIRS lists of the last step, with two ids a row. Read them before the next change:
/// even one that fails discards them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_broad_phase_pairs(
    broad_phase: Option<&lanecast_broad_phase>,
    which: u32,
    pairs: *mut u32,
    capacity: usize,
    total: Option<&mut usize>,
) -> lanecast_status {
    guard(|| {
        match required(broad_phase, "broad_phase")?
            .lists
            .map(|all| all.get(which as usize).copied())
        {
            Some(Some(rows)) => list(&*rows, (pairs, "pairs"), capacity, required(total, "total")?),
            Some(None) => refuse(format!("`which` is {which}, which is no LANECAST_PAIRS value")),
            None => refuse(
                "there has been no step since the last change; call lanecast_broad_phase_step"
                    .into(),
            ),
        }
    })
}

/// A list of what other volumes overlap. A row has the index of one of those, and then an id. A mask is
/// tested against each volume's group.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_broad_phase_query(
    broad_phase: Option<&lanecast_broad_phase>,
    kind: u32,
    volumes: *const f32,
    count: usize,
    options: *const lanecast_options,
    pairs: *mut u32,
    capacity: usize,
    total: Option<&mut usize>,
) -> lanecast_status {
    with_options(options, STRIDE | LIMIT | LANECAST_USE_MASK, |options| {
        let world = &required(broad_phase, "broad_phase")?.world;
        let volumes =
            VolumeRows::read(kind, (volumes, count), options.given.stride_bytes, "volumes")?;
        let query = match options.has(LANECAST_USE_MASK) {
            true => world.query(volumes.all()).mask(options.given.mask),
            false => world.query(volumes.all()),
        };
        list_pairs(query, options, (pairs, capacity, total))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn lanecast_broad_phase_free(
    broad_phase_or_null: Option<Box<lanecast_broad_phase>>,
) {
    drop(broad_phase_or_null);
}

fn to_change(broad_phase: Option<&mut lanecast_broad_phase>) -> Outcome<&mut BroadPhase> {
    let own = required(broad_phase, "broad_phase")?;
    own.lists = None;
    Ok(&mut own.world)
}
