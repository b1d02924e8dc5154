//! A placed geometry, and the questions about two of them.

use crate::world::extent::Extent;
use crate::world::geometry::Geometry;
use crate::world::kind::Kind;
use crate::world::poses::{Matrix, apply};
use crate::world::rows::{Rows, refuse};
use crate::{Error, Origin};
use lanecast_bvh::options::QueryOptions;
use lanecast_core::{Vec3, memory};
use lanecast_dispatch::float_mode::in_default_briefly;
use lanecast_proximity::bodies::{Obstacle, Placed, Workspace};
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::seams::Contact;

/// A mesh or a hull, under a transform.
#[derive(Clone, Debug)]
pub struct Member {
    geometry: Geometry,
    matrix: Matrix,
    /// Its lowest and highest corners, with room for rounding.
    pub(super) bounds: [f64; 6],
}

/// Where two members touch, or are nearest.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Witness {
    /// Their ids.
    pub ids: [u32; 2],
    /// The face of each. A hull has none.
    pub faces: [Option<u32>; 2],
    /// The nearest or deepest point of each.
    pub points: [[f64; 3]; 2],
    /// The way in which the second gets away.
    pub normal: [f64; 3],
    /// The gap, or minus the depth.
    pub distance: f64,
}

impl Member {
    /// From a mesh or a hull, and the columns of an affine matrix.
    ///
    /// # Errors
    /// Another kind of geometry, those of [`Rows::transform`], or too little memory.
    pub fn new(geometry: &Geometry, matrix: [[f64; 4]; 4]) -> Result<Self, Error> {
        if !matches!(geometry.kind(), Kind::Triangles | Kind::Hull) {
            return refuse(format!(
                "a manager holds meshes and hulls, not {}",
                geometry.kind().name()
            ));
        }
        let matrix = Rows::from(&[matrix]).transform(0)?;
        let shared = geometry.rounded()?.0.shared();
        if shared.is_mesh() {
            shared.ensure_tree(QueryOptions::default().isa(), 1)?;
        }
        let bounds = in_default_briefly(|| {
            let clusters = geometry.0.clusters.iter();
            let whole = Extent::around(clusters.map(|cluster| cluster.extent.placed(&matrix)));
            // A pair is rounded about one of the two, which may lie far from its own origin.
            let position = apply(&matrix, geometry.0.origin.position());
            let reach = |i: usize| (whole.max[i] - position[i]).max(position[i] - whole.min[i]);
            let room = (0..3).map(reach).sum::<f64>().max(0.0) * power_of_two(-19);
            let Extent { min, max } = whole.grown(room);
            bytemuck::cast([min, max])
        });
        Ok(Self { geometry: geometry.clone(), matrix, bounds })
    }

    /// What it is made of.
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// The columns of its transform.
    pub fn transform(&self) -> [[f64; 4]; 4] {
        self.matrix
    }

    fn is_hull(&self) -> bool {
        self.geometry.kind() == Kind::Hull
    }
}

/// Two members, each with its id.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub ids: [u32; 2],
    pub members: [&'a Member; 2],
}

impl Pair<'_> {
    pub fn collides(&self) -> Result<bool, Error> {
        self.ask(|placed, _| Ok(placed.collides(0.0)))
    }

    /// None if they are more than `most` apart.
    pub fn clearance(&self, most: f64) -> Result<Option<Witness>, Error> {
        self.ask(|placed, witness| {
            let nearest = placed.clearance(most as f32, None).map(|contact| witness(&contact));
            Ok(nearest.map(|found| Witness { distance: f64::from(found.distance as f32), ..found }))
        })
    }

    /// None if they do not overlap by `least`.
    pub fn deepest(&self, least: f64) -> Result<Option<Witness>, Error> {
        self.ask(|placed, witness| {
            Ok(Workspace::with(|space| placed.deepest(least, space))?.as_ref().map(witness))
        })
    }

    /// Adds their contacts, unless the list would pass a limit.
    pub fn contacts(&self, limit: usize, all: &mut Vec<Witness>) -> Result<(), Error> {
        self.ask(|placed, witness| {
            Workspace::with(|space| {
                placed.contacts(0.0, limit, space)?;
                if all.len() + space.contacts.len() > limit {
                    return Err(Workspace::too_many("contacts", limit));
                }
                memory::extend(all, space.contacts.iter().map(witness))
            })
        })
    }

    /// Places one against the other, about its own position, so that they are sharp wherever they are.
    fn ask<R>(
        &self,
        question: impl FnOnce(&Placed<'_>, &dyn Fn(&Contact) -> Witness) -> Result<R, Error>,
    ) -> Result<R, Error> {
        // Seams are mended for a convex body.
        let body = usize::from(self.members[1].is_hull() || !self.members[0].is_hull());
        let [first, second] = self.members;
        let rounded = [first.geometry.rounded()?, second.geometry.rounded()?];
        let position = apply(&self.members[body].matrix, rounded[body].1.position());
        let origin = Origin::new(position)?;
        let map = |side: usize| origin.transform(self.members[side].matrix, rounded[side].1);
        let maps = [map(0)?.map(), map(1)?.map()];
        let side = |side: usize| Obstacle::new(0, rounded[side].0.shared(), maps[side].as_ref());
        let placed = Placed::pair(side(body), side(1 - body), QueryOptions::default().get(0));
        question(&placed, &|&Contact { ids, separation }| {
            let mut faces = [ids.primitive; 2];
            faces[body] = ids.body_primitive;
            let separation = if body == 1 { separation } else { separation.flipped() };
            let points = [separation.point, separation.flipped().point];
            let offset = Vec3::new(position[0], position[1], position[2]) + placed.body.position;
            Witness {
                ids: self.ids,
                faces: [0, 1]
                    .map(|side| Some(faces[side]).filter(|_| !self.members[side].is_hull())),
                points: points.map(|point| (offset + point).to_array()),
                normal: separation.normal.to_array(),
                distance: separation.gap + 0.0,
            }
        })
    }
}
