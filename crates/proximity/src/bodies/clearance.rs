//! Whether a body collides, and how far it is from the nearest primitive.

use super::candidates::SearchVolume;
use super::nearby::{Found, Limit, Nearby, Report, Role};
use super::{Placed, is_within};
use lanecast_scalar::narrow::Want;
use lanecast_scalar::seams::{Contact, PairIds};

impl Placed<'_> {
    /// Whether it is within a margin of anything.
    pub fn collides(&self, margin: f32) -> bool {
        let (mut collides, limit) = (false, Limit::within(margin));
        self.each_nearby(limit, Want::Flag, &mut |found| {
            collides |= is_within(found, margin);
            if collides { Limit::STOP } else { limit }
        });
        collides
    }

    /// The nearest pair, unless its distance is over `most` or it does not come before `rival`.
    pub fn clearance(&self, most: f32, rival: Option<&Contact>) -> Option<Contact> {
        let key = |contact: &Contact| (contact.separation.gap as f32, contact.ids);
        let limit_of = |(gap, ids): (f32, PairIds)| match Limit::within(gap) {
            limit if gap == 0.0 => Limit { last: ids, ..limit },
            limit => limit,
        };
        let (mut best, mut least) = (None, rival.map(key));
        let mut limit = least.map_or(Limit::within(most), limit_of);
        self.each_nearby(limit, Want::Distance, &mut |found| {
            if is_within(found, most) && least.is_none_or(|least| key(found) < least) {
                (best, least, limit) = (Some(*found), Some(key(found)), limit_of(key(found)));
            }
            limit
        });
        best
    }

    /// Calls `found` with each pair within the limit, some twice. The limit is widened by twice the
    /// tolerance of a cast, so that it takes in every pair that a cast finds to have arrived.
    pub(super) fn each_nearby(&self, limit: Limit, want: Want, found: Found<'_>) {
        let (part, touched) = (self.body.index, self.touched);
        let report = &mut Report { limit, want, part, touched, found };
        if let (Some(isa), Some(tree)) = (self.options.isa, self.body.mesh_tree()) {
            return self.each_near_mesh(isa, tree, report);
        }
        for (index, shape) in self.body.shapes() {
            if report.limit.gap < 0.0 {
                break;
            }
            self.search(
                SearchVolume::of(&shape),
                &mut Nearby::new(&shape, Role::Body(index), report),
            );
        }
    }
}
