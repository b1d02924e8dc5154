//! Whether a scene holds a point: in a solid, in the closed pieces of one object, within all the open
//! pieces together, or behind a sheet.

use super::frontier::Frontier;
use super::interior::inside_view;
use super::near_sheets::NearSheets;
use super::open_pieces::open_faces;
use super::openings::Openings;
use super::parity::has_odd_crossings;
use super::ray_count::{CountedRay, Direction, PieceCount, RayCount};
use super::solids::is_held;
use crate::distance::{Nearest, nearest_primitive};
use crate::pieces::{PieceKind, pieces_of};
use crate::winding::by_passes;
use lanecast_bvh::boxes::holds;
use lanecast_bvh::options::WalkOptions;
use lanecast_bvh::scene::SceneTree;
use lanecast_core::paths::Path;
use lanecast_core::{Error, SceneHit, Vec3, memory};
use lanecast_scalar::winding::Estimate;

type V = Vec3<f64>;

/// Far from every axis and diagonal, and long enough that no `t` overflows.
const DIRECTIONS: [[f32; 3]; 2] = [[2.9, 1.3, 3.7], [3.1, 2.3, 1.9]];

/// The inside test on a scene, with working memory that lasts from one point to the next.
pub struct InsideTest<'a> {
    directions: [Direction; 2],
    rays: RayCount<'a>,
    frontier: Frontier<'a>,
    /// Whether the open pieces decide by the parity of a ray's crossings.
    by_parity: bool,
    /// The ids of the placed objects whose boxes hold the point.
    around: Vec<u32>,
    /// The closed pieces of one object that hold the point.
    holders: Vec<u32>,
    crossings: Vec<SceneHit>,
    pub(super) sheets: NearSheets,
    /// The nodes that a bound from the openings has yet to look into.
    pub(super) waiting: Vec<u32>,
}

/// Whether pieces enclose a point, and what that tells of its neighbours.
#[derive(Clone, Copy)]
pub(super) enum Verdict {
    /// The closed pieces alone decide.
    Closed(bool),
    /// None of those holds it, and this is the winding number of the open ones.
    Open(Estimate),
    /// It tells nothing.
    Alone(bool),
}

impl Verdict {
    pub fn is_inside(self) -> bool {
        match self {
            Self::Closed(is_inside) | Self::Alone(is_inside) => is_inside,
            Self::Open(sum) => sum.value.abs() > 0.5,
        }
    }

    /// How much the open pieces' sum can change without changing it.
    pub fn room(self) -> f32 {
        match self {
            Self::Closed(_) => f32::INFINITY,
            Self::Open(sum) => ((sum.value.abs() - 0.5).abs() - sum.error) as f32,
            Self::Alone(_) => 0.0,
        }
    }
}

/// Why a ray gave no answer.
enum Undecided {
    /// It passed too near an edge, or the sum was too close to a half.
    Close,
    Failed(Error),
}

impl From<Error> for Undecided {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl<'a> InsideTest<'a> {
    /// The first one on a scene finds the pieces of its meshes.
    pub fn new(
        scene: &'a SceneTree,
        options: WalkOptions<'a>,
        by_parity: bool,
    ) -> Result<Self, Error> {
        let rays = RayCount::new(scene, options.isa, inside_view(scene, options.filter)?);
        let (frontier, around, holders, crossings, sheets, waiting) = Default::default();
        let directions = DIRECTIONS.map(Direction::new);
        Ok(Self {
            directions,
            rays,
            frontier,
            by_parity,
            around,
            holders,
            crossings,
            sheets,
            waiting,
        })
    }

    /// Whether a point is inside. `nearest` is its nearest primitive, if the caller has found that.
    pub fn holds(
        &mut self,
        point: V,
        options: WalkOptions<'a>,
        nearest: Option<Nearest>,
    ) -> Result<bool, Error> {
        Ok(self.encloses(point, options)? || self.is_behind(point, options, nearest))
    }

    /// Whether a point is in a solid or on a triangle, or within closed pieces or those that wind.
    pub fn encloses(&mut self, point: V, options: WalkOptions<'a>) -> Result<bool, Error> {
        let scene = self.rays.scene;
        if options.filter != self.rays.view.filter {
            self.rays.view = inside_view(scene, options.filter)?;
            self.sheets.forget();
        }
        Ok(is_held(scene, point, options, &mut self.around) || self.verdict(point)?.is_inside())
    }

    /// The same under the filter that it was made with, for a point that is in no solid and on no triangle.
    pub(super) fn verdict_at_free_point(
        &mut self,
        point: V,
        options: WalkOptions<'a>,
    ) -> Result<Verdict, Error> {
        let scene = self.rays.scene;
        // That also lists the placed objects around it.
        if scene.instances.tree.bounds().is_some()
            && is_held(scene, point, options, &mut self.around)
        {
            return Ok(Verdict::Alone(true));
        }
        self.verdict(point)
    }

    pub(super) fn scene(&self) -> &'a SceneTree {
        self.rays.scene
    }

    pub(super) fn openings(&self) -> Result<Option<&'a Openings>, Error> {
        self.rays.view.interior.openings(self.rays.scene)
    }

    /// Whether [`is_behind`](Self::is_behind) takes each point's nearest primitive.
    pub fn needs_nearest(&self) -> bool {
        !self.by_parity && self.rays.view.has_sheets()
    }

    /// Whether that can be true for any point.
    pub fn has_more_rules(&self) -> bool {
        self.needs_nearest() || self.by_parity && self.rays.view.interior.has_open_pieces
    }

    /// Whether a point that nothing encloses is behind a sheet or, by parity, within the open pieces.
    pub fn is_behind(
        &mut self,
        point: V,
        options: WalkOptions<'a>,
        nearest: Option<Nearest>,
    ) -> bool {
        let (scene, view) = (self.rays.scene, &self.rays.view);

        if self.by_parity {
            view.interior.has_open_pieces
                && has_odd_crossings(scene, point.rounded(), options, &mut self.crossings)
        } else {
            view.has_sheets()
                && nearest
                    .or_else(|| nearest_primitive(scene, point, options, f32::INFINITY))
                    .is_some_and(|nearest| {
                        self.sheets.is_behind(scene, options.isa, view, point, nearest)
                    })
        }
    }

    /// Whether closed pieces hold a point or, unless they go by parity, the open ones wind around it.
    fn verdict(&mut self, point: V) -> Result<Verdict, Error> {
        for direction in self.directions {
            self.rays.direction = direction;
            match self.by_rays(point) {
                Ok(verdict) => return Ok(verdict),
                Err(Undecided::Failed(error)) => return Err(error),
                Err(Undecided::Close) => {}
            }
        }
        self.by_triangles(point).map(Verdict::Alone)
    }

    fn by_rays(&mut self, point: V) -> Result<Verdict, Undecided> {
        let (scene, interior) = (self.rays.scene, self.rays.view.interior);
        for index in 0..self.around.len() {
            let id = self.around[index];
            let Some(object) = scene.get(id) else { continue };
            if pieces_of(&object.geometry)?.has(PieceKind::Closed) {
                let ray = self.rays.cast_placed(id, point).ok_or(Undecided::Close)?;
                self.add_cracked_pieces(id, ray.origin)?;
                if self.is_in_closed_pieces(&ray)? {
                    return Ok(Verdict::Closed(true));
                }
            }
        }
        let ray = self.rays.cast_unplaced(point).ok_or(Undecided::Close)?;
        interior.cracked.each_holding(point, |id| self.add_cracked_pieces(id, point))?;
        let is_in_closed = self.is_in_closed_pieces(&ray)?;
        if is_in_closed || self.by_parity {
            return Ok(Verdict::Closed(is_in_closed));
        }
        let is_wound = self.frontier.decide_open(&mut self.rays, &ray).ok_or(Undecided::Close)?;
        Ok(self.frontier.sum.map_or(Verdict::Alone(is_wound), Verdict::Open))
    }

    /// The ray may have left one of an object's cracked pieces by a hole, and so have no count in it.
    fn add_cracked_pieces(&mut self, object: u32, point: V) -> Result<(), Error> {
        let seen = self.rays.scene.get(object).filter(|object| self.rays.view.filter.sees(object));
        let pieces = seen.map(|object| pieces_of(&object.geometry)).transpose()?;
        let Some(pieces) = pieces.filter(|pieces| pieces.has_cracks) else { return Ok(()) };
        pieces.closed.each_holding(point, |piece| {
            memory::push(&mut self.rays.closed, PieceCount { object, piece, count: 0 })
        })
    }

    /// Whether the closed pieces of any one object hold the origin of the ray that was just counted.
    fn is_in_closed_pieces(&mut self, ray: &CountedRay) -> Result<bool, Undecided> {
        let mut counts = std::mem::take(&mut self.rays.closed);
        counts.sort_unstable_by_key(|entry| (entry.object, entry.piece));
        let mut objects = counts.chunk_by(|a, b| a.object == b.object);
        let found = objects
            .try_fold(false, |is_in, in_object| Ok(is_in || self.is_in_object(ray, in_object)?));
        self.rays.closed = counts;
        found
    }

    fn is_in_object(&mut self, ray: &CountedRay, counts: &[PieceCount]) -> Result<bool, Undecided> {
        let Some(object) = self.rays.scene.get(counts[0].object) else { return Ok(false) };
        let pieces = pieces_of(&object.geometry)?;
        self.holders.clear();
        for in_piece in counts.chunk_by(|a, b| a.piece == b.piece) {
            let piece = &pieces.all[in_piece[0].piece as usize];
            let count = in_piece.iter().map(|entry| entry.count).sum();
            let is_within = if !piece.is_cracked() {
                count != 0
            } else if holds(&piece.bounds, ray.origin) {
                let border = pieces.border_tree(object.geometry.mesh(), piece)?;
                let ray = CountedRay { count, ..*ray };
                self.frontier.decide_piece(&mut self.rays, &ray, border).ok_or(Undecided::Close)?
            } else {
                false
            };
            if is_within {
                memory::push(&mut self.holders, in_piece[0].piece)?;
            }
        }
        pieces.keep_solids(&mut self.holders);
        Ok(!self.holders.is_empty())
    }

    #[cold]
    fn by_triangles(&mut self, point: V) -> Result<bool, Error> {
        Path::TriangleSum.count();

        let (scene, view) = (self.rays.scene, &self.rays.view);
        let mut open = Vec::new();
        for (id, object) in scene.objects().filter(|(_, object)| view.filter.sees(object)) {
            let (geometry, local) = (&object.geometry, object.local_point(point));
            pieces_of(geometry)?.solids_at(geometry.mesh(), local, &mut self.holders)?;
            if !self.holders.is_empty() {
                return Ok(true);
            } else if !self.by_parity {
                memory::push(&mut open, (open_faces(geometry, view.is_joined(id))?, local))?;
            }
        }
        Ok(by_passes(|far| {
            let each = open.iter().map(|(tree, local)| tree.winding(*local, far));
            each.fold(Estimate::default(), |a, b| a + b)
        }))
    }
}
