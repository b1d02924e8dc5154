//! The pairs that touch, with their seams mended.

use super::pairs::{AllPairs, BRUTE_FORCE, distance};
use lanecast_core::Error;
use lanecast_proximity::bodies::Placed;
use lanecast_scalar::narrow::Want;
use lanecast_scalar::seams::{Contact, Leader, Seams, has_turned};

impl AllPairs<'_> {
    /// The contacts within a margin, by their ids.
    pub fn contacts(&self, margin: f32) -> Result<Vec<Contact>, Error> {
        let near = self.measured(Want::Depth).filter(|contact| distance(contact) <= margin);
        let mut near: Vec<_> = near.collect();
        if !self.part.geometry.is_mesh() {
            return Ok(self.mended(near, Some(margin)).0);
        }
        // The faces of a mesh have no depths of their own to compare.
        let body = self.part.to_object();
        for (object, _) in &self.objects {
            let start = near.partition_point(|contact| contact.ids.object < object.id);
            let end = near.partition_point(|contact| contact.ids.object <= object.id);
            Placed::pair(body.obstacle(), object.obstacle(), BRUTE_FORCE)
                .add_mesh_depths(&mut near[start..end])?;
        }
        Ok(near)
    }

    /// Mends the normals of contacts that are in the order of their ids, and gives those that lend
    /// theirs too. With a margin, it also mends the points and depths.
    pub fn mended(&self, raw: Vec<Contact>, margin: Option<f32>) -> (Vec<Contact>, Vec<Leader>) {
        let mut contacts = Vec::new();
        let mut all_leaders = Vec::new();
        for (index, body) in (0..).zip(&self.shapes) {
            let mut before = raw.clone();
            before.retain(|contact| contact.ids.body_primitive == index);
            before.sort_by(|a, b| (a.separation.gap + 0.0).total_cmp(&(b.separation.gap + 0.0)));
            let seams = Seams::new(body, self.position, |index| self.other(before[index].ids));
            let mut after = before.clone();
            let mut leaders = Vec::new();
            seams.mend(&mut after, &mut leaders, &mut vec![None; before.len()]);
            for (index, (before, mut contact)) in before.iter().zip(after).enumerate() {
                if let Some(margin) = margin
                    && has_turned(&before.separation, &contact.separation)
                {
                    seams.remeasure(
                        (index, &mut contact),
                        &before.separation,
                        &leaders,
                        margin.into(),
                    );
                }
                contacts.push(contact);
            }
            all_leaders.extend(leaders);
        }
        contacts.sort_by_key(|contact| contact.ids);
        (contacts, all_leaders)
    }
}
