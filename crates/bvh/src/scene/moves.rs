//! Moving instances, which is most of a frame's edits.

use super::instances::{InstanceTree, threads_to_build};
use super::object::map;
use super::placement::{Extent, Placed, Placement, need};
use super::table::ObjectTable;
use lanecast_core::{Aabb, Vec3};
use lanecast_scalar::affine::{Affine, Axes};
use lanecast_scalar::exact::TRUSTED;
use lanecast_scalar::real::Real;
use lanecast_simd::real::RealLanes;
use lanecast_simd::{Floats, Isa, Lanes, Mask, OCTET, Simd8, vectorize};

/// If more than one instance in this many moves, one pass over their tree is quicker than a path for each.
const BULK_SHARE: usize = 8;
/// How many moves ahead an object starts to load.
const AHEAD: usize = 2 * OCTET;

/// An instance's id, and the columns of its new transform, which is invertible.
pub(super) type Move = (u32, [[f32; 3]; 4]);

/// Makes some moves in order, of objects that are instances or are gone. This cannot fail.
pub(super) fn apply(
    moves: &[Move],
    (objects, instances): (&mut ObjectTable, &mut InstanceTree),
    isa: Isa,
    threads: usize,
) {
    let is_bulk = moves.len() * BULK_SHARE > instances.tree.len();
    let mut mover = Mover { objects, instances, isa, is_bulk };
    vectorize!(isa => |s| mover.move_all(s, moves));
    if is_bulk {
        instances.tree.refit_all(isa, threads_to_build(instances.tree.len(), threads));
    }
}

struct Mover<'a> {
    objects: &'a mut ObjectTable,
    instances: &'a mut InstanceTree,
    isa: Isa,
    is_bulk: bool,
}

impl Mover<'_> {
    #[inline(always)]
    fn move_all<S: Simd8>(&mut self, s: S, moves: &[Move]) {
        for (start, octet) in (0..).step_by(OCTET).zip(moves.chunks(OCTET)) {
            for &(later, _) in moves.iter().skip(start + AHEAD).take(OCTET) {
                // An id is mostly its own slot.
                self.objects.prefetch(s, later);
                self.instances.prefetch(s, later);
            }
            let placed = Placements::new(s, self.objects, octet);
            for (lane, &(id, ref columns)) in octet.iter().enumerate() {
                let Some((slot, object)) = self.objects.get_mut(id) else { continue };
                if placed.valid >> lane & 1 == 0 {
                    self.move_alone(s, id, columns);
                    continue;
                }
                // Each number goes straight to its place. A copy of a whole would wait for its parts.
                let map = object.map.get_or_insert(Affine::IDENTITY);
                map.columns = *columns;
                for (row, [x, y, z]) in map.inverse.iter_mut().zip(placed.inverses.as_chunks().0) {
                    (row.x, row.y, row.z) = (x[lane], y[lane], z[lane]);
                }
                let [share, allowance, speed] = &placed.needs;
                let needs = [need(share[lane]), need(allowance[lane]), need(speed[lane])];
                self.instances.note_move(slot, aabb(&placed.tight[lane]), needs);
                self.move_box(s, slot, aabb(&placed.padded[lane]));
            }
        }
    }

    #[inline(never)]
    fn move_alone<S: Simd8>(&mut self, s: S, id: u32, columns: &[[f32; 3]; 4]) {
        let Some((slot, object)) = self.objects.get_mut(id) else { return };
        object.map = map(*columns);
        if let Some(Placement { tight, padded, needs, .. }) = Placement::new(object) {
            self.instances.note_move(slot, &tight, needs);
            vectorize!(s, self.move_box(s, slot, &padded));
        }
    }

    #[inline(always)]
    fn move_box<S: Simd8>(&mut self, s: S, slot: u32, padded: &Aabb) {
        match self.is_bulk {
            true => self.instances.tree.move_among_many(s, slot, padded),
            false => self.instances.tree.move_one(s, self.isa, slot, padded),
        }
    }
}

#[inline(always)]
fn aabb(row: &[f32; OCTET]) -> &Aabb {
    &bytemuck::cast_slice(&row[..6])[0]
}

/// The inverses and [`Placement`]s of up to eight moves, found in lanes.
struct Placements {
    /// The lanes that have them. The others need exact arithmetic, or have no map or no box.
    valid: u32,
    inverses: [[f64; OCTET]; 9],
    /// For each lane, a box and two spare numbers.
    tight: [[f32; OCTET]; OCTET],
    padded: [[f32; OCTET]; OCTET],
    needs: [[f64; OCTET]; 3],
}

impl Placements {
    #[inline(always)]
    fn new<S: Simd8>(s: S, objects: &ObjectTable, moves: &[Move]) -> Self {
        let (mut valid, mut numbers) = (0, [[0.0; OCTET]; 9]);
        let (mut fronts, mut backs) = ([s.splat(0.0); OCTET], [s.splat(0.0); OCTET]);
        for (lane, (id, columns)) in moves.iter().enumerate().take(OCTET) {
            fronts[lane] = s.load_from(columns.as_flattened());
            backs[lane] = s.load_from(&columns.as_flattened()[4..]);
            if let Some(object) = objects.get(*id)
                && let Some(Extent { corners: [min, max], radius, seam, bulge }) =
                    Extent::of(object)
            {
                let own = [min.x, min.y, min.z, max.x, max.y, max.z, radius, seam, bulge];
                numbers.iter_mut().zip(own).for_each(|(row, number)| row[lane] = number);
                valid |= u32::from(*columns != Affine::IDENTITY.columns) << lane;
            }
        }
        let extent = Extent {
            corners: [load(s, &numbers[..3]), load(s, &numbers[3..])],
            radius: RealLanes::load(s, &numbers[6]),
            seam: RealLanes::load(s, &numbers[7]),
            bulge: RealLanes::load(s, &numbers[8]),
        };
        let [a, b, c, d, ..] = S::F::transpose(fronts);
        let [e, f, g, h, i, x, y, z] = S::F::transpose(backs);
        let axes = Axes([
            RealLanes::vector(s, Vec3::new(a, b, c)),
            RealLanes::vector(s, Vec3::new(d, e, f)),
            RealLanes::vector(s, Vec3::new(g, h, i)),
        ]);
        let (determinant, magnitude) = axes.determinant();
        valid &= (magnitude * magnitude.like(TRUSTED)).le(determinant.abs()).bits();
        let inverse = axes.inverse(determinant);
        let Placed { tight, padded, needs: [share, allowance, speed], .. } =
            extent.place(&axes, RealLanes::vector(s, Vec3::new(x, y, z)), &inverse);
        let mut inverses = [[0.0; OCTET]; 9];
        for (rows, row) in inverses.as_chunks_mut().0.iter_mut().zip(inverse) {
            *rows = [row.x.to_array(), row.y.to_array(), row.z.to_array()];
        }
        Self {
            valid,
            inverses,
            tight: boxes(s, tight),
            padded: boxes(s, padded),
            needs: [share.to_array(), allowance.to_array(), speed.to_array()],
        }
    }
}

#[inline(always)]
fn load<S: Simd8>(s: S, rows: &[[f64; OCTET]]) -> Vec3<RealLanes<S>> {
    Vec3::new(
        RealLanes::load(s, &rows[0]),
        RealLanes::load(s, &rows[1]),
        RealLanes::load(s, &rows[2]),
    )
}

/// Each lane's nearest finite box.
#[inline(always)]
fn boxes<S: Simd8>(s: S, [min, max]: [Vec3<RealLanes<S>>; 2]) -> [[f32; OCTET]; OCTET] {
    let mut rows = [s.splat(0.0); OCTET];
    for (row, side) in rows.iter_mut().zip([min.x, min.y, min.z, max.x, max.y, max.z]) {
        *row = s.narrow(side.lanes).max(s.splat(f32::MIN)).min(s.splat(f32::MAX));
    }
    let mut each = [[0.0; OCTET]; OCTET];
    for (to, row) in each.iter_mut().zip(S::F::transpose(rows)) {
        *to = row.to_array();
    }
    each
}
