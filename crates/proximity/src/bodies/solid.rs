//! Contacts in which a closed mesh has an inside.
//!
//! Two pieces that overlap, one of which is a closed mesh, have one contact that frees them. A convex
//! piece stands for its hull, so it is measured and mended as any other solid is.

use super::connected_part::ConnectedPart;
use super::contacts::{Workspace, check_count};
use super::nearby::Limit;
use super::nested::Nested;
use super::part::{Part, convex};
use super::solid_pair::SolidPair;
use super::{Placed, is_within};
use crate::pieces::pieces_of;
use lanecast_core::{Error, memory};
use lanecast_scalar::narrow::{Frame, Shape, separation};
use lanecast_scalar::seams::{Contact, PairIds};

/// An object, and the first primitives of its piece and of the body's.
type Key = (u32, u32, u32);

impl<'a> Placed<'a> {
    /// As [`contacts`](Self::contacts), but a closed mesh has an inside.
    pub fn solid_contacts(
        &self,
        margin: f32,
        most: usize,
        space: &mut Workspace,
    ) -> Result<(), Error> {
        let geometry = self.body.geometry;
        if !geometry.is_mesh() {
            return self.contacts_by_piece(margin, most, space);
        }
        let (pieces, mut of_hulls) = (pieces_of(geometry)?, Vec::new());
        let mut has_others = false;
        for piece in &pieces.all {
            let Some(geometry) = pieces.hull(geometry.mesh(), piece)? else {
                has_others = true;
                continue;
            };
            let hull = Self { body: Part { geometry, tree: None, ..self.body }, ..*self };
            hull.contacts_by_piece(margin, most, space)?;
            let body_primitive = pieces.faces_of(piece)[0];
            let named = |contact: &Contact| Contact {
                ids: PairIds { body_primitive, ..contact.ids },
                ..*contact
            };
            memory::extend(&mut of_hulls, space.contacts.iter().map(named))?;
            if of_hulls.len() > most {
                return Err(Workspace::too_many("contacts", most));
            }
        }
        space.contacts.clear();
        if has_others {
            self.contacts_by_piece(margin, most, space)?;
        }
        memory::append(&mut space.contacts, &of_hulls)?;
        space.sort().and(check_count(space, most))
    }

    /// Finds the solid contacts of all but the convex pieces of a mesh body.
    fn contacts_by_piece(
        &self,
        margin: f32,
        most: usize,
        space: &mut Workspace,
    ) -> Result<(), Error> {
        self.gather(Limit::within(margin), |contact| is_within(contact, margin), most, space)?;
        let overlaps = self.overlapping_pieces(&space.contacts)?;
        let (mut kept, mut hulls, mut freeing) = (0, Vec::new(), Vec::new());
        for index in 0..space.contacts.len() {
            let contact = space.contacts[index];
            let pair = self.pair_of(contact.ids)?;
            let is_replaced =
                pair.is_none_or(|found| overlaps.binary_search_by_key(&key(&found), key).is_ok());
            space.contacts[kept] = contact;
            kept += usize::from(!is_replaced);
        }
        space.contacts.truncate(kept);

        for pair in &overlaps {
            let frame = Frame::of_object(pair.obstacle.map, self.body.position);
            match pair.scene.hull()?.filter(|_| !self.body.geometry.is_mesh()) {
                Some(hull) => {
                    let hull = convex(hull, 0, &frame);
                    let separation = separation(&self.body.shape(pair.ids.body_primitive), &hull);
                    memory::push(&mut space.contacts, Contact { ids: pair.ids, separation })?;
                    memory::push(&mut hulls, (pair.ids, hull))?;
                }
                None => memory::extend(&mut freeing, pair.contact(self)?.into_iter())?,
            }
        }
        hulls.sort_unstable_by_key(|entry: &(PairIds, Shape<'a>)| entry.0);
        space.sort()?;
        self.mend(&hulls, Some(margin), space)?;
        memory::append(&mut space.contacts, &freeing)?;
        space.sort().and(check_count(space, most))
    }

    /// The pairs of pieces that touch or are nested, and of which one is a closed mesh, in order.
    fn overlapping_pieces(&self, contacts: &[Contact]) -> Result<Vec<SolidPair<'a>>, Error> {
        let mut pairs: Vec<SolidPair<'a>> = Vec::new();
        let mut add = |ids: PairIds| match self.pair_of(ids)? {
            Some(pair) if pair.is_solid() && pairs.last().map(key) != Some(key(&pair)) => {
                memory::push(&mut pairs, pair)
            }
            _ => Ok(()),
        };
        let mut touching = contacts.iter().filter(|contact| contact.separation.gap <= 0.0);
        touching.try_for_each(|contact| add(contact.ids))?;
        let mut add_nested = |Nested { ids: (object, primitive), body_primitive, .. }| {
            add(PairIds { object, primitive, part: self.body.index, body_primitive }).map(|()| true)
        };
        self.each_held(&mut add_nested)?;
        self.each_holding(&mut add_nested)?;
        pairs.sort_unstable_by_key(key);
        pairs.dedup_by_key(|pair| key(pair));
        Ok(pairs)
    }

    /// The pieces that two primitives are in. None if the body's stands for its hull.
    fn pair_of(&self, ids: PairIds) -> Result<Option<SolidPair<'a>>, Error> {
        let Some(obstacle) = self.against.get(ids.object) else { return Ok(None) };
        let body = ConnectedPart::of(self.body.geometry, ids.body_primitive)?;
        let scene = ConnectedPart::of(obstacle.geometry, ids.primitive)?;
        let ids = PairIds { primitive: scene.first, body_primitive: body.first, ..ids };
        Ok(body.hull()?.is_none().then_some(SolidPair { ids, obstacle, body, scene }))
    }
}

fn key(pair: &SolidPair<'_>) -> Key {
    (pair.ids.object, pair.ids.primitive, pair.ids.body_primitive)
}
