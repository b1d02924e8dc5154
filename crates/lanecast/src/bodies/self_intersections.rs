use super::listing::{Listing, listing_options};
use crate::{Error, ErrorKind, Geometry};
use lanecast_bvh::options::QueryOptions;
use lanecast_core::error;
use lanecast_proximity::self_intersections;
use lanecast_scalar::Kind;
use lanecast_simd::Isa;

/// A search for the faces of a mesh that pass through each other. Chain the options, then call
/// [`collect`](Self::collect).
#[derive(Clone, Copy, Debug)]
#[must_use = "a search does nothing until it is collected"]
pub struct SelfIntersectionQuery<'a> {
    mesh: &'a Geometry,
    listing: Listing<'a>,
}

impl Geometry {
    /// Starts a search for the pairs of faces that share a point which is not in a vertex or an edge of
    /// both. That is decided exactly. Vertices at one position are one, so the mesh need not be welded.
    ///
    /// ```
    /// let vertices = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 2.0], [0.5, 0.5, -1.0]];
    /// let mesh = lanecast::Geometry::triangles(&vertices, &[[0, 1, 2], [0, 1, 3], [2, 3, 4]])?;
    /// let mut pairs = Vec::new();
    /// mesh.self_intersections().collect(&mut pairs)?;
    /// assert_eq!(pairs, [[0, 2]]);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn self_intersections(&self) -> SelfIntersectionQuery<'_> {
        SelfIntersectionQuery { mesh: self, listing: Listing::new(QueryOptions::default()) }
    }
}

impl<'a> SelfIntersectionQuery<'a> {
    listing_options!('a);

    /// Replaces the contents of `pairs` with the faces' indices, sorted, and the lower of each first.
    ///
    /// # Errors
    /// A geometry that is not triangles, more pairs than the limit, more than 1,024 threads, a back end
    /// that this CPU lacks, or too little memory. `pairs` is then empty.
    pub fn collect(self, pairs: &mut Vec<[u32; 2]>) -> Result<(), Error> {
        let Self { mesh, listing } = self;
        pairs.clear();
        check_mesh(mesh)?;
        listing.options.check()?;
        let isa = listing.options.isa().unwrap_or(Isa::PORTABLE);
        mesh.shared().ensure_tree(Some(isa), listing.options.threads)?;
        listing.run((mesh.len(), "pairs of faces"), pairs, |faces, found| {
            self_intersections(mesh.shared(), isa, faces, found)
        })
    }
}

pub(crate) fn check_mesh(geometry: &Geometry) -> Result<(), Error> {
    match geometry.shared().primitives.kind() {
        Some(Kind::Triangles) => Ok(()),
        _ => Err(error(ErrorKind::Unsupported, "only a mesh has faces that can intersect")),
    }
}
