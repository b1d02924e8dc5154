//! Which closed pieces of a mesh lie within which. Every other depth is a cavity.

use super::box_tree::BoxTree;
use super::{Piece, PieceKind, Pieces};
use lanecast_bvh::boxes::union;
use lanecast_bvh::collections::lazy::Lazy;
use lanecast_bvh::geometry::Mesh;
use lanecast_core::{Aabb, Error, Vec3, memory};
use lanecast_dispatch::interrupt;
use lanecast_scalar::Primitive;
use lanecast_scalar::narrow::{Want, triangles};

/// The most faces of a piece that are tried, to tell whether it lies in one that it touches.
const SAMPLES: usize = 16;

impl Pieces {
    /// Finds each closed piece's container: the smallest that it lies within.
    pub(super) fn nest(&mut self, mesh: Mesh<'_>) -> Result<(), Error> {
        let closed = (0..).zip(&self.all).filter(|entry| entry.1.kind == PieceKind::Closed);
        self.closed = BoxTree::new(closed.clone().map(|(index, piece)| (index, piece.bounds)))?;
        // Largest first, so that each container has its own depth before it passes that on.
        let mut order = memory::gather(closed.map(|(index, piece)| (piece.size(), index)))?;
        order.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let mut ranks = memory::filled(0, self.all.len())?;
        (0..).zip(&order).for_each(|(rank, entry)| ranks[entry.1 as usize] = rank);
        let face_trees = memory::collect(order.iter().map(|_| Lazy::default()))?;

        let mut candidates: Vec<u32> = Vec::new();
        for (rank, &(_, index)) in (0..).zip(&order) {
            interrupt::check()?;
            let bounds = self.all[index as usize].bounds;
            candidates.clear();
            self.closed.each_holding(bounds.min.into(), |other| {
                let (other_rank, outer) = (ranks[other as usize], self.all[other as usize].bounds);
                match other_rank < rank && union(&outer, &bounds) == outer {
                    true => memory::push(&mut candidates, other_rank),
                    false => Ok(()),
                }
            })?;
            candidates.sort_unstable();
            for &rank in candidates.iter().rev() {
                let container = order[rank as usize].1;
                let pair = [index, container].map(|piece| &self.all[piece as usize]);
                if self.lies_within(mesh, pair, &face_trees[rank as usize])? {
                    if !self.all[container as usize].is_cavity() {
                        self.all[container as usize].has_cavities = true;
                        self.all[index as usize].cavity_of = Some(container);
                    }
                    break;
                }
            }
        }
        Ok(())
    }

    /// Pieces that touch or cross are both solid, unless one is wound as a cavity and is nearly all
    /// within the other.
    fn lies_within(
        &self,
        mesh: Mesh<'_>,
        [inner, outer]: [&Piece; 2],
        outer_faces: &Lazy<BoxTree>,
    ) -> Result<bool, Error> {
        let faces = self.faces_of(inner);
        let is_opposite = inner.volume * outer.volume < 0.0;
        let samples =
            faces.iter().step_by(faces.len().div_ceil(if is_opposite { SAMPLES } else { 1 }));
        let mut held = 0;
        for &face in samples.clone() {
            let triangle = mesh.triangle(face).widen();
            held += usize::from(self.winds_around(
                mesh,
                outer,
                (triangle.a + triangle.b + triangle.c) * (1.0 / 3.0),
            )?);
        }
        if 8 * held < 7 * samples.len() || is_opposite {
            return Ok(8 * held >= 7 * samples.len());
        }
        let boxes =
            |piece| self.faces_of(piece).iter().map(|&face| (face, mesh.triangle(face).bounds()));
        let outer_faces = outer_faces.get_or_make(|| BoxTree::new(boxes(outer)))?;
        // Most have no face of the other in their box, and then need no tree of their own.
        let (center, half) = center_and_half(inner.bounds);
        let mut near = Ok(Vec::new());
        outer_faces.each_near(center, half, 0.0, &mut |face, _| {
            if mesh.triangle(face).meets_box(center, half)
                && let Err(error) = near.as_mut().map_or(Ok(()), |near| memory::push(near, face))
            {
                near = Err(error);
            }
            0.0
        });
        let near = near?;
        if near.is_empty() {
            return Ok(true);
        }
        let inner_faces = BoxTree::new(boxes(inner))?;
        Ok(!near.iter().any(|&face| touches_any(mesh, face, &inner_faces)))
    }
}

fn center_and_half(Aabb { min, max }: Aabb) -> (Vec3<f64>, Vec3<f64>) {
    let (min, max) = (Vec3::from(min), Vec3::from(max));
    ((min + max) * 0.5, (max - min) * 0.5)
}

fn touches_any(mesh: Mesh<'_>, face: u32, others: &BoxTree) -> bool {
    let triangle = mesh.triangle(face);
    let (center, half) = center_and_half(triangle.bounds());
    let mut touches = false;
    others.each_near(center, half, 0.0, &mut |other, _| {
        let other = mesh.triangle(other).widen();
        touches |= triangles::touching(&triangle.widen(), &other, Want::Flag).is_some();
        if touches { -1.0 } else { 0.0 }
    });
    touches
}
