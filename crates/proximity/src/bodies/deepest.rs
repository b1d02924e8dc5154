//! The deepest contact of a body, without measuring those that cannot be.

use super::Placed;
use super::contacts::Workspace;
use super::nearby::Limit;
use lanecast_core::{Error, memory};
use lanecast_scalar::narrow::{Core, Shape, Want, separation};
use lanecast_scalar::seams::Contact;

impl Placed<'_> {
    /// A contact whose depth is the greatest, unless that is under `least`.
    pub fn deepest(&self, least: f64, space: &mut Workspace) -> Result<Option<Contact>, Error> {
        let deeper = |a: &Contact, b: &Contact| a.separation.gap.total_cmp(&b.separation.gap);
        if self.body.geometry.is_mesh() {
            self.contacts(0.0, usize::MAX, space)?;
            let deepest = space.contacts.iter().copied().min_by(deeper);
            return Ok(deepest.filter(|contact| -contact.separation.gap >= least));
        }
        let mut touching = Vec::new();
        let mut outcome = Ok(());
        self.each_nearby(Limit::within(0.0), Want::Flag, &mut |&Contact { ids, .. }| {
            if let Some(other) = self.shape_of(ids) {
                let most = depth_bound(&self.body.shape(ids.body_primitive), &other);
                outcome = memory::push(&mut touching, (most, ids));
            }
            if outcome.is_ok() { Limit::within(0.0) } else { Limit::STOP }
        });
        outcome?;
        touching.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let mut best: Option<Contact> = None;
        for (most, ids) in touching {
            let depth = best.map_or(least, |best| -best.separation.gap);
            let (Some(other), true) = (self.shape_of(ids), most >= depth) else { break };
            let separation = separation(&self.body.shape(ids.body_primitive), &other);
            if -separation.gap > depth || best.is_none() && -separation.gap >= depth {
                best = Some(Contact { ids, separation });
            }
        }
        Ok(best)
    }
}

/// At least the depth: the least overlap along the line between the centres, and a face's normal.
fn depth_bound(body: &Shape<'_>, other: &Shape<'_>) -> f64 {
    let between = body.enclosure().center - other.enclosure().center;
    let normal = match other.core {
        Core::Triangle(face) => (face.b - face.a).cross(face.c - face.a),
        _ => between,
    };
    let axes = [between, normal, -normal].into_iter().filter(|axis| axis.length().is_normal());
    let overlaps = axes.map(|axis| axis.normalized()).map(|n| other.extent(n) + body.extent(-n));
    overlaps.fold(f64::INFINITY, f64::min).max(0.0)
}
