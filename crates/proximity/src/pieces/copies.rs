//! Which faces of a mesh count, where it lists some twice or once for each side.
//!
//! A *shell* is a patch that is closed. It keeps one of each copy.

use super::edges::{Edges, Side, has_edges, net};
use lanecast_bvh::collections::disjoint_sets::SignedSets;
use lanecast_core::{Error, memory};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Count {
    No,
    Yes,
    /// It stands for a face that is stored as often one way as the other.
    ForBothSides,
}

/// The patches that have the same vertices as a face's own. A polygon and its reverse are such
/// copies even if they were cut along different diagonals.
#[derive(Clone, Copy)]
struct Copies {
    count: usize,
    /// The first face of the first of them.
    first: u32,
    /// Whether the face is in the first of them.
    is_first: bool,
    /// Whether as many are wound each way.
    cancel: bool,
}

impl Edges<'_> {
    /// How each face counts.
    pub fn counts(&self) -> Result<Vec<Count>, Error> {
        let usual = |face| if has_edges(face) { Count::Yes } else { Count::No };
        let mut counts = memory::collect(self.faces.iter().map(usual))?;
        let is_plain =
            |edge: &[Side]| edge.len() == 1 || (edge.len() == 2 && net(edge, |_| 1) == 0);
        if !self.iter().all(is_plain) {
            self.drop_copies(&mut counts)?;
        }
        Ok(counts)
    }

    fn drop_copies(&self, counts: &mut [Count]) -> Result<(), Error> {
        let (count, copies) = (self.faces.len(), self.copies()?);
        // A part is a set of faces that are joined across any edges.
        let mut parts = SignedSets::new(count)?;
        for edge in self.iter() {
            edge.iter().for_each(|side| parts.join(edge[0].face, side.face, false));
        }
        let parts = parts.into_roots();
        let part = |face: usize| parts[face].to as usize;
        let mut is_consistent = memory::filled(true, count)?;
        for edge in self.iter() {
            is_consistent[part(edge[0].face as usize)] &= net(edge, |_| 1) == 0;
        }
        let mut cancels = memory::filled(true, count)?;
        let mut fewest = memory::filled(usize::MAX, count)?;
        for (face, face_copies) in copies.iter().enumerate() {
            cancels[part(face)] &= face_copies.cancel;
            fewest[part(face)] = fewest[part(face)].min(face_copies.count);
        }

        // First with one of each copy. What is left may be solids that meet face to face, which
        // close up once the walls between them, which have twice the copies, are taken out.
        let mut in_shell = self.shells(|face| copies[face].is_first)?;
        let is_outer = |face: usize| {
            !in_shell[face]
                && copies[face].is_first
                && (cancels[part(face)] || !is_consistent[part(face)])
                && copies[face].count / fewest[part(face)] % 2 == 1
        };
        let in_outer_shell = self.shells(is_outer)?;
        let mut closes = memory::collect((0..count).map(|i| cancels[i] || !is_consistent[i]))?;
        for face in (0..count).filter(|&face| is_outer(face)) {
            closes[part(face)] &= in_outer_shell[face];
        }
        for face in (0..count).filter(|&face| closes[part(face)]) {
            in_shell[face] |= in_outer_shell[face];
        }

        for (face, face_count) in
            counts.iter_mut().enumerate().filter(|(_, count)| **count != Count::No)
        {
            let Copies { is_first, first, .. } = copies[face];
            let stands_for = copies[first as usize].first as usize;
            let is_spare = !is_first && (cancels[part(face)] || in_shell[stands_for]);
            if is_spare || (closes[part(face)] && !in_shell[face]) {
                *face_count = Count::No;
            } else if cancels[part(face)] {
                *face_count = Count::ForBothSides;
            }
        }
        Ok(())
    }

    /// Whether each face is in a patch, among those included, that is closed once it has one winding.
    fn shells(&self, is_included: impl Fn(usize) -> bool) -> Result<Vec<bool>, Error> {
        let links = self.patches(&is_included)?;
        let sign = |face: usize| match (is_included(face), links[face].is_flipped) {
            (false, _) => 0,
            (true, true) => -1,
            (true, false) => 1,
        };
        let mut is_closed = memory::filled(true, links.len())?;
        self.each_border(
            |face| links[face].to,
            sign,
            |sides, _| {
                is_closed[links[sides[0].face as usize].to as usize] = false;
                Ok(())
            },
        )?;
        let is_in_shell = |face: usize| is_included(face) && is_closed[links[face].to as usize];
        memory::collect((0..links.len()).map(is_in_shell))
    }

    fn copies(&self) -> Result<Vec<Copies>, Error> {
        let alone = |first| Copies { count: 1, first, is_first: true, cancel: false };
        let mut copies = memory::collect((0..self.faces.len() as u32).map(alone))?;
        // Triangles that are repeated form polygons only once their own copies are set aside.
        self.merge_copies(&mut copies)?;
        self.merge_copies(&mut copies)?;
        Ok(copies)
    }

    fn merge_copies(&self, copies: &mut [Copies]) -> Result<(), Error> {
        let is_included = |side: &&Side| copies[side.face as usize].is_first;
        let links = self.patches(&|face| copies[face].is_first)?;
        // A patch's winding is the way that it runs along its first crowded edge.
        let mut ways = memory::filled(0, links.len())?;
        let crowded = self.iter().filter(|edge| edge.iter().filter(is_included).count() > 2);
        for side in crowded.flatten().filter(is_included) {
            let way = &mut ways[links[side.face as usize].to as usize];
            *way = if *way == 0 { isize::from(side.way) } else { *way };
        }
        let corners = links.iter().zip(&self.faces).filter(|(link, _)| ways[link.to as usize] != 0);
        let mut corners =
            memory::gather(corners.flat_map(|(link, face)| face.map(|i| (link.to, i))))?;
        corners.sort_unstable();
        corners.dedup();
        let mut patches = memory::gather(corners.chunk_by(|a, b| a.0 == b.0))?;
        let order =
            |a: &[(u32, u32)], b: &[(u32, u32)]| a.iter().map(|x| x.1).cmp(b.iter().map(|x| x.1));
        patches.sort_unstable_by(|a, b| order(a, b).then(a[0].0.cmp(&b[0].0)));

        let mut merged = memory::filled(None, links.len())?;
        for same in patches.chunk_by(|a, b| order(a, b).is_eq()).filter(|same| same.len() > 1) {
            let (first, all) = (same[0][0].0, same.iter().map(|patch| patch[0].0 as usize));
            let count = all.clone().map(|patch| copies[patch].count).sum();
            let ways = all.clone().filter(|&patch| !copies[patch].cancel).map(|patch| ways[patch]);
            let cancel = ways.sum::<isize>() == 0;
            for patch in all {
                merged[patch] =
                    Some(Copies { count, first, is_first: patch as u32 == first, cancel });
            }
        }
        for (face_copies, link) in copies.iter_mut().zip(&links) {
            *face_copies = merged[link.to as usize].unwrap_or(*face_copies);
        }
        Ok(())
    }
}
