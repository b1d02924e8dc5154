//! The results of `clash`: counts, a table, and a page with pictures.

mod page;
mod picture;
mod table;

pub use page::Title;
pub use table::ClashTable;

use lanecast::ClashKind;
use lanecast::world::Clashes;

use crate::input::parts::Parts;
use crate::session::grouped;

pub struct Findings<'a> {
    pub parts: &'a Parts<'a>,
    /// Those of the parts' world.
    pub clashes: &'a Clashes,
    /// The kinds to list, or none for all.
    pub kinds: &'a [ClashKind],
    pub margin: f32,
    pub tolerance: f32,
}

impl Findings<'_> {
    /// One line, with how many there are of each kind.
    pub fn summary(&self) -> String {
        let counts = self.counts().map(|(kind, count)| format!("{} {kind}", grouped(count)));
        let parts = self.parts.split.world().len() as u64;
        let noun = if parts == 1 { "part" } else { "parts" };
        format!("{} {noun}: {}", grouped(parts), Vec::from_iter(counts).join(", "))
    }

    /// Of each kind, whether or not it is listed.
    fn counts(&self) -> impl Iterator<Item = (ClashKind, u64)> {
        let count = |kind| self.clashes.kind.iter().filter(|&&other| other == kind).count() as u64;
        ClashKind::ALL.iter().map(move |&kind| (kind, count(kind)))
    }

    fn lists(&self, kind: ClashKind) -> bool {
        self.kinds.is_empty() || self.kinds.contains(&kind)
    }

    /// The rows that are listed.
    fn rows(&self) -> impl Iterator<Item = usize> {
        (0..self.clashes.kind.len()).filter(|&row| self.lists(self.clashes.kind[row]))
    }

    /// The middle of a gap, or a point where two parts meet.
    fn point(&self, row: usize) -> [f64; 3] {
        let [on_a, on_b] = self.clashes.points[row];
        [0, 1, 2].map(|i| on_a[i].midpoint(on_b[i]))
    }
}
