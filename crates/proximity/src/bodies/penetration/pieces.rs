//! The depth of each pair of pieces, and the greatest of those.

use super::depth::Penetration;
use super::field::Field;
use super::meeting::{Meeting, Primitives};
use super::seeds::{self, Seed};
use super::{ascent, piercing};
use crate::bodies::Placed;
use crate::bodies::connected_part::{ConnectedPart, Span};
use crate::bodies::nested::Nested;
use crate::bodies::part::Obstacle;
use crate::bodies::rounding::Rounding;
use lanecast_core::{Error, Vec3, memory};
use lanecast_scalar::narrow::{Core, Separation};
use lanecast_scalar::seams::Contact;

type V = Vec3<f64>;

impl<'a> Meeting<'a> {
    /// The greatest depth of any of their pieces.
    pub fn depth(&self) -> Result<f64, Error> {
        let [body, other] = self.sides.map(|side| side.object.geometry);
        if let (Some(own), Some(others)) = (ConnectedPart::few(body)?, ConnectedPart::few(other)?) {
            return self.of_few([&own, &others]);
        }

        let mut all = self.by_pieces(self.touching()?)?;
        let add = &mut |Nested { ids, body_primitive, .. }| {
            memory::push(&mut all, (self.pieces_of([body_primitive, ids.1])?, None)).map(|()| true)
        };
        self.placed.each_held(add)?;
        self.placed.each_holding(add)?;
        all.sort_unstable();
        let mut each = all.chunk_by(|a, b| a.0 == b.0);
        each.try_fold(0.0, |most: f64, same| Ok(most.max(self.of_group(same)?.depth)))
    }

    /// For objects that have so few parts that each pair can be tried.
    fn of_few(&self, parts: [&[Option<ConnectedPart<'a>>]; 2]) -> Result<f64, Error> {
        let fields = |parts: [ConnectedPart<'a>; 2]| {
            [0, 1].map(|side| self.sides[side].field_of(parts[side]))
        };
        // A mesh with open pieces is mostly one thing that was drawn loosely.
        let [body, other] = self.sides.map(|side| ConnectedPart::whole(side.object.geometry));
        if let (Some(body), Some(other)) = (body?, other?)
            && (body.span == Span::All || other.span == Span::All)
            && let Some(found) = self.by_hulls(&fields([body, other]))?
        {
            return Ok(self.unless_rounding(found).depth);
        }
        let (mut touching, mut depth) = (None, 0.0);
        for &body in parts[0].iter().flatten() {
            for &other in parts[1].iter().flatten() {
                let own_touching = &mut || {
                    let all: &Vec<_> = match &mut touching {
                        Some(all) => all,
                        none => none.insert(self.touching()?),
                    };
                    memory::gather(
                        all.iter().copied().filter(|&[a, b]| body.has(a) && other.has(b)),
                    )
                };
                depth =
                    self.of_pieces(&fields([body, other]), depth, own_touching)?.depth.max(depth);
            }
        }
        Ok(depth)
    }

    /// The first primitives of the pieces that two are in.
    fn pieces_of(&self, [body, other]: Primitives) -> Result<Primitives, Error> {
        let first = |side: usize, primitive| {
            ConnectedPart::of(self.sides[side].object.geometry, primitive).map(|part| part.first)
        };
        Ok([first(0, body)?, first(1, other)?])
    }

    /// Each pair after its pieces.
    fn by_pieces(
        &self,
        pairs: Vec<Primitives>,
    ) -> Result<Vec<(Primitives, Option<Primitives>)>, Error> {
        let mut all = memory::with_capacity(pairs.len())?;
        for pair in pairs {
            all.push((self.pieces_of(pair)?, Some(pair)));
        }
        Ok(all)
    }

    /// For some of those that have the same pieces.
    fn of_group(&self, same: &[(Primitives, Option<Primitives>)]) -> Result<Penetration, Error> {
        lanecast_dispatch::interrupt::check()?;
        let [body, other] = same[0].0;
        let fields = &[self.sides[0].field(body)?, self.sides[1].field(other)?];
        self.of_pieces(fields, 0.0, &mut || memory::gather(same.iter().filter_map(|entry| entry.1)))
    }

    /// `touching` lists their primitives that touch. A depth under `rival` is found only roughly.
    fn of_pieces(
        &self,
        fields: &[Field<'_>; 2],
        rival: f64,
        touching: &mut dyn FnMut() -> Result<Vec<Primitives>, Error>,
    ) -> Result<Penetration, Error> {
        let found = match self.sides[1].shape(fields[1].part.first).core {
            Core::Plane { point, normal } if fields[0].is_mesh() => {
                through_plane(&fields[0], point, normal)
            }
            _ => match self.by_hulls(fields)? {
                Some(found) => found,
                None => self.by_surfaces(fields, &touching()?, rival)?,
            },
        };
        Ok(self.unless_rounding(found))
    }

    fn unless_rounding(&self, found: Penetration) -> Penetration {
        if found.depth > self.rounding { found } else { Penetration::default() }
    }

    fn by_surfaces(
        &self,
        fields: &[Field<'_>; 2],
        touching: &[Primitives],
        rival: f64,
    ) -> Result<Penetration, Error> {
        let Self { rounding, allowed, .. } = *self;
        let mut seeds = memory::gather(
            touching.iter().filter_map(|&pair| Seed::of_pair(fields, pair, rounding)),
        )?;
        let is_crossed = !seeds.is_empty();
        for side in (0..2).filter(|&side| !is_crossed || fields[side].part.span != Span::One) {
            Seed::add_nested(&fields[side], &fields[1 - side], &mut seeds)?;
        }
        let pierce = &mut |seed: &Seed, _| Ok(piercing::pierce(fields, seed, rounding));
        if !fields.iter().any(Field::has_inside) {
            return seeds::deepest(&seeds, allowed, rival, pierce);
        }
        let climb =
            &mut |seed: &Seed, best: f64| ascent::climb(fields, seed, rounding, best.max(rival));
        let found = seeds::deepest(&seeds, allowed, rival, climb)?;
        if found.depth.max(rival) > allowed || found.depth <= rounding {
            return Ok(found);
        }
        // Walls that are thinner than the tolerance, such as two ducts', may still pass through each other.
        let pierced = seeds::deepest(&seeds, 2.0 * allowed, rival, pierce)?;
        Ok(if pierced.depth > 2.0 * allowed { pierced } else { found })
    }
}

/// A plane is a surface, so a piece that crosses it leaves by the nearer side.
fn through_plane(field: &Field<'_>, point: V, normal: V) -> Penetration {
    let reach = |way: V| {
        let faces = field.part.faces().flatten().map(|&face| field.side.triangle(face).extent(way));
        Penetration { depth: faces.fold(f64::MIN, f64::max) - way.dot(point), normal: -way, point }
    };
    let (below, above) = (reach(-normal), reach(normal));
    if below.depth <= above.depth { below } else { above }
}

impl Placed<'_> {
    /// Gives the faces of two meshes that touch the depth and the normal of their pieces. The contacts
    /// are in the order of their objects, and the body is a mesh.
    pub fn add_mesh_depths(&self, contacts: &mut [Contact]) -> Result<(), Error> {
        let Some(map) = self.body.map() else { return Ok(()) };
        let body =
            Obstacle { id: 0, geometry: self.body.geometry, tree: self.body.tree, map: Some(&map) };
        let pair = |contact: &Contact| [contact.ids.body_primitive, contact.ids.primitive];
        let touches = |contact: &Contact| contact.separation.gap == 0.0;
        for same in contacts.chunk_by_mut(|a, b| a.ids.object == b.ids.object) {
            let other = self.against.get(same[0].ids.object);
            let Some(other) = other.filter(|other| other.geometry.is_mesh()) else { continue };
            let meeting = Meeting::new(
                *self,
                [body, other],
                Rounding::of(&body).with(Rounding::of(&other)),
                0.0,
            );
            let mut all =
                meeting.by_pieces(memory::gather(same.iter().filter(|c| touches(c)).map(pair))?)?;
            all.sort_unstable();
            let mut depths = Vec::new();
            for group in all.chunk_by(|a, b| a.0 == b.0) {
                memory::push(&mut depths, (group[0].0, meeting.of_group(group)?))?;
            }
            for contact in same.iter_mut().filter(|contact| touches(contact)) {
                let pieces = meeting.pieces_of(pair(contact))?;
                if let Ok(index) = depths.binary_search_by_key(&pieces, |entry| entry.0) {
                    let Penetration { depth, normal, .. } = depths[index].1;
                    contact.separation =
                        Separation { gap: 0.0 - depth, normal, ..contact.separation };
                }
            }
        }
        Ok(())
    }
}
