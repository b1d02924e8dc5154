//! The quick builder: items sorted along a Morton curve, and split where their codes first differ.
//! Lauterbach and others, "Fast BVH Construction on GPUs" (2009).

use super::binary::{Forks, Planned, fits_leaf};
use super::bounds::{Extent, Item};
use super::effort::Effort;
use super::{bounds, sah};
use crate::collections::huge_pages::HugePages;
use crate::collections::sort::{Sorted, radix_sort};
use crate::parallel::for_each_chunk;
use crate::tree::link::LEAF_SIZE;
use crate::tree::objects::Objects;
use lanecast_core::{Error, memory};
use lanecast_simd::{Floats, Floats8, Lanes, Portable, Simd8, vectorize};

const AXIS_BITS: usize = 11;
const CELLS: usize = 1 << AXIS_BITS;
// Each level uses up a bit of the code, and the other builder takes over from there.
const _: () = assert!(3 * AXIS_BITS <= sah::MAX_SAH_DEPTH);

/// A Morton code above an item's index.
type Key = [u32; 2];

pub(super) fn build<S: Simd8>(
    s: S,
    objects: &Objects,
    forks: &mut Forks,
    items: &[Item],
) -> Result<Planned, Error> {
    let centers = vectorize!(s, Extent::of(s, items)).centers;
    // Cubic cells keep a flat scene from being sliced thinner still.
    let width = bounds::extents(&centers)[bounds::longest_axis(&centers)];
    let scale = (CELLS as f64 / width).min(f32::MAX.into()) as f32;

    let mut keys = HugePages::<Key>::zeroed(items.len())?;
    for_each_chunk(&mut keys, |start, keys| {
        vectorize!(s, {
            for (index, (key, item)) in (start..).zip(keys.iter_mut().zip(&items[start..])) {
                let cell = (bounds::center(s, s.load(&item.0)) - s.load(&centers)) * s.splat(scale);
                let [x, y, z, ..] = cell.min(s.splat(CELLS as f32 - 1.0)).to_integers();
                let spread = |cell: u32| SPREAD[cell as usize % CELLS];
                // The last bit does not fit.
                *key = [spread(x) << 1 | spread(y) | spread(z) >> 1, index as u32];
            }
        })
    })?;
    let mut spare = HugePages::zeroed(items.len())?;
    if radix_sort(&mut keys, &mut spare, |key| key[0])? == Sorted::InSpare {
        std::mem::swap(&mut keys, &mut spare);
    }
    drop(spare);
    let sah = sah::Builder { s, objects, effort: &Effort::PLAIN };
    Ok(subtree(sah, forks, items, &keys, keys.len(), 0))
}

/// Each number with two zeros between its bits.
static SPREAD: [u32; CELLS] = {
    let mut table = [0; CELLS];
    let mut cell = 1;
    while cell < CELLS {
        table[cell] = table[cell / 2] << 3 | cell as u32 & 1;
        cell += 1;
    }
    table
};

/// Builds a subtree over the first `count` keys. The others are there to look ahead at.
fn subtree<S: Simd8>(
    sah: sah::Builder<'_, S>,
    forks: &mut Forks,
    items: &[Item],
    all: &[Key],
    count: usize,
    depth: usize,
) -> Planned {
    let keys = &all[..count];
    if count <= LEAF_SIZE {
        for key in all.iter().skip(4 * LEAF_SIZE).take(LEAF_SIZE) {
            sah.s.prefetch(items.as_ptr().wrapping_add(key[1] as usize));
        }
        // Repeats of the last item change no bounds, and a fixed count needs no branch.
        let mut leaf_items: [Item; LEAF_SIZE] =
            std::array::from_fn(|i| items[keys[i.min(count - 1)][1] as usize]);
        if fits_leaf(&leaf_items) {
            let bounds = leaf_items
                .iter()
                .fold(bounds::empty(Portable), |all, item| Lanes::min(all, Portable.load(&item.0)));
            return Planned::leaf(&leaf_items, count, Floats::to_array(bounds));
        }
        return sah.build(forks, &mut leaf_items[..count], depth);
    }
    let Some(bit) = (keys[0][0] ^ keys[count - 1][0]).checked_ilog2() else {
        // One cell holds them all, as when an outlier has stretched the grid.
        return match memory::collect(keys.iter().map(|key| items[key[1] as usize])) {
            Ok(mut gathered) => sah.build(forks, &mut gathered, depth),
            Err(error) => forks.give_up(error),
        };
    };
    // A search of a few keys would wait for each in turn. Those that follow them have greater codes.
    let border = keys[count - 1][0] >> bit << bit;
    let at = match all.first_chunk::<32>().filter(|few| count <= few.len()) {
        Some(few) => few.iter().map(|key| u32::from(key[0] < border)).sum::<u32>() as usize,
        None => keys.partition_point(|key| key[0] < border),
    };
    forks.fork(
        count,
        |forks| subtree(sah, forks, items, all, at, depth + 1),
        |forks| subtree(sah, forks, items, &all[at..], count - at, depth + 1),
    )
}
