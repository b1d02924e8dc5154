//! Geometry in the caller's frame, held in `f32` about an origin.

use super::extent::{Extent, SHARP, clusters, distance};
use super::height_field;
use super::kind::Kind;
use super::rows::Rows;
use crate::{Error, Origin, Quality};
use lanecast_core::memory;
use lanecast_dispatch::float_mode::in_default;
use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

/// Primitives of one kind, a convex hull or a height field, from `f32` or `f64` rows. It is immutable and cheap to clone.
///
/// It keeps its tree for as long as it is held, and any number of objects and worlds can share it.
#[derive(Clone)]
pub struct Geometry(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub kind: Kind,
    pub rounded: crate::Geometry,
    pub origin: Origin,
    /// The caller's numbers, where no one origin suits them all: for planes, and for several clusters.
    pub precise: Option<Vec<f64>>,
    /// Mostly one. Planes and empty geometries have none.
    pub clusters: Vec<Cluster>,
    /// Whether it is known to be a mesh whose faces use every vertex.
    are_all_used: bool,
}

/// Primitives that lie together.
pub(super) struct Cluster {
    pub extent: Extent,
    /// One that it is sharp about.
    pub origin: Origin,
    /// The whole geometry about that origin, if that is not the geometry's.
    copy: OnceLock<crate::Geometry>,
}

impl Geometry {
    /// A mesh, from rows of a vertex. A vertex that no face uses need not be finite.
    ///
    /// # Errors
    /// Those of [`crate::Geometry::triangles`].
    pub fn triangles<'a>(vertices: impl Into<Rows<'a>>, faces: &[[u32; 3]]) -> Result<Self, Error> {
        Self::with_origin(Kind::Triangles, vertices.into(), faces, own_origin)
    }

    /// Any other kind.
    ///
    /// # Errors
    /// Rows of the wrong width, or those of that kind's constructor of [`crate::Geometry`].
    ///
    /// ```
    /// use lanecast::world::{Geometry, Kind};
    /// let post = Geometry::shapes(Kind::Spheres, &[[500_000.125, 4_000_000.3, 0.0, 0.1]])?;
    /// assert_eq!(post.len(), 1);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn shapes<'a>(kind: Kind, rows: impl Into<Rows<'a>>) -> Result<Self, Error> {
        Self::with_origin(kind, rows.into(), &[], own_origin)
    }

    /// `choose` picks the origin, from the extent and from whether the rows are `f32`.
    pub(super) fn with_origin(
        kind: Kind,
        rows: Rows<'_>,
        faces: &[[u32; 3]],
        choose: impl FnOnce(Extent, bool) -> Origin,
    ) -> Result<Self, Error> {
        let are_all_used = are_all_used(rows.len(), faces)?;
        Self::made_by(kind, rows, (faces, are_all_used), choose, &|numbers| {
            kind.make(numbers, faces)
        })
    }

    /// This mesh, with as many other vertices.
    pub(super) fn with_vertices(
        &self,
        rows: Rows<'_>,
        choose: impl FnOnce(Extent, bool) -> Origin,
    ) -> Result<Self, Error> {
        let make = |numbers: &[f32]| self.0.rounded.with_vertices(numbers.as_chunks::<3>().0);
        Self::made_by(Kind::Triangles, rows, (self.faces(), self.0.are_all_used), choose, &make)
    }

    fn made_by(
        kind: Kind,
        rows: Rows<'_>,
        (faces, are_all_used): (&[[u32; 3]], bool),
        choose: impl FnOnce(Extent, bool) -> Origin,
        make: &dyn Fn(&[f32]) -> Result<crate::Geometry, Error>,
    ) -> Result<Self, Error> {
        let name = if kind.width() == 3 { "vertices" } else { kind.name() };
        rows.check_width(name, &[kind.width()])?;
        in_default(|| {
            let extent = match are_all_used {
                true => rows.around_points(),
                false => Extent::around(primitives(kind, &rows, faces)),
            };
            let origin =
                if extent.is_finite() { choose(extent, rows.is_f32()) } else { Origin::ZERO };
            // An error about zero has the caller's own numbers.
            let about = |origin| make(&round(kind, &rows, origin)?);
            let rounded =
                about(origin).map_err(|error| about(Origin::ZERO).err().unwrap_or(error))?;
            let clusters = find_clusters(kind, &rows, faces, extent, origin);
            let is_exact = rows.is_f32() && origin == Origin::ZERO;
            let is_spread = kind == Kind::Planes || clusters.len() > 1;
            let precise = (is_spread && !is_exact).then(|| rows.to_f64()).transpose()?;
            Ok(Self(Arc::new(Shared { kind, rounded, origin, precise, clusters, are_all_used })))
        })
    }

    /// From the engine's geometry, and the origin that was taken from its positions.
    pub fn from_rounded(geometry: &crate::Geometry, origin: Origin) -> Self {
        let (kind, numbers, faces) = Kind::of(geometry);
        let rows = Rows::flat(numbers, kind.width());
        let are_all_used = are_all_used(rows.len(), faces).unwrap_or(false);
        let clusters = in_default(|| {
            let extent = match kind {
                Kind::HeightField => height_field::extent(geometry),
                _ if are_all_used => rows.around_points(),
                _ => Extent::around(primitives(kind, &rows, faces)),
            };
            let moved = |point: [f64; 3]| [0, 1, 2].map(|i| point[i] + origin.position()[i]);
            let each = find_clusters(kind, &rows, faces, extent, Origin::ZERO).into_iter();
            let extents = each.map(|Cluster { extent, .. }| extent);
            let extents =
                extents.map(|Extent { min, max }| Extent { min: moved(min), max: moved(max) });
            extents.map(|extent| Cluster::new(extent, origin)).collect()
        });
        Self(Arc::new(Shared {
            kind,
            rounded: geometry.clone(),
            origin,
            precise: None,
            clusters,
            are_all_used,
        }))
    }

    /// What it is made of.
    pub fn kind(&self) -> Kind {
        self.0.kind
    }

    /// The number of primitives.
    pub fn len(&self) -> usize {
        self.0.rounded.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Its rows in the caller's frame, one after another. For a hull, those are its corners. For a
    /// height field they are its samples, and a hole has a z of NaN.
    ///
    /// # Errors
    /// Too little memory.
    pub fn to_rows(&self) -> Result<Vec<f64>, Error> {
        let Shared { kind, rounded, origin, precise, .. } = &*self.0;
        if let Some(precise) = precise {
            return memory::copy(precise);
        } else if let Some(field) = rounded.shared().primitives.height_field() {
            return height_field::positions(field, *origin);
        }
        let mut numbers = Rows::flat(Kind::of(rounded).1, kind.width()).to_f64()?;
        for row in numbers.chunks_mut(kind.width()) {
            if *kind == Kind::Planes {
                row[3] -= along(row, *origin);
            }
            for (i, x) in row[..3 * kind.points()].iter_mut().enumerate() {
                *x += origin.position()[i % 3];
            }
        }
        Ok(numbers)
    }

    /// The faces of a mesh. Other kinds have none.
    pub fn faces(&self) -> &[[u32; 3]] {
        Kind::of(&self.0.rounded).2
    }

    /// The engine's geometry, and the origin that was taken from its positions.
    ///
    /// # Errors
    /// Too little memory.
    pub fn rounded(&self) -> Result<(&crate::Geometry, Origin), Error> {
        match &self.0.clusters[..] {
            [only] => self.about_cluster(only),
            _ => Ok((&self.0.rounded, self.0.origin)),
        }
    }

    /// Builds its tree now, as [`crate::Geometry::build_tree`] does.
    ///
    /// # Errors
    /// Those of that call.
    pub fn build_tree(&self, quality: Quality) -> Result<(), Error> {
        self.rounded()?.0.build_tree(quality)
    }

    /// The cluster that is nearest to a point of its own frame.
    pub(super) fn cluster_near(&self, point: impl Fn() -> [f64; 3]) -> Option<&Cluster> {
        let gap = |cluster: &Cluster| distance(cluster.extent.center(), point());
        self.0.clusters.iter().min_by(|a, b| gap(a).total_cmp(&gap(b)))
    }

    /// All of it, about an origin at which one cluster is sharp.
    #[inline]
    pub(super) fn about_cluster<'a>(
        &'a self,
        cluster: &'a Cluster,
    ) -> Result<(&'a crate::Geometry, Origin), Error> {
        let rounded = match cluster.copy.get() {
            _ if cluster.origin == self.0.origin => &self.0.rounded,
            Some(copy) => copy,
            None => {
                let copy = self.copy_about(cluster.origin)?;
                cluster.copy.get_or_init(|| copy)
            }
        };
        Ok((rounded, cluster.origin))
    }

    pub(super) fn copy_about(&self, origin: Origin) -> Result<crate::Geometry, Error> {
        let kind = self.0.kind;
        in_default(|| {
            if let Some(field) = self.0.rounded.shared().primitives.height_field() {
                return height_field::moved(field, self.0.origin, origin);
            }
            kind.make(
                &round(kind, &Rows::flat(&self.to_rows()?, kind.width()), origin)?,
                self.faces(),
            )
        })
    }

    /// Whether `f32` about zero holds what the caller gave, as well as any origin would.
    pub(super) fn is_about_zero(&self) -> bool {
        let is_exact = |numbers: &Vec<f64>| numbers.iter().all(|&x| f64::from(x as f32) == x);
        self.0.origin == Origin::ZERO && self.0.precise.as_ref().is_none_or(is_exact)
    }
}

impl Cluster {
    fn new(extent: Extent, shared: Origin) -> Self {
        let origin = if extent.is_sharp(shared, SHARP) { shared } else { extent.own_origin() };
        Self { extent, origin, copy: OnceLock::new() }
    }
}

impl From<&crate::Geometry> for Geometry {
    fn from(geometry: &crate::Geometry) -> Self {
        Self::from_rounded(geometry, Origin::ZERO)
    }
}

impl fmt::Debug for Geometry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Geometry");
        fields.field("kind", &self.kind()).field("len", &self.len()).finish_non_exhaustive()
    }
}

/// `f32` is taken as it is.
pub(super) fn own_origin(extent: Extent, is_f32: bool) -> Origin {
    if is_f32 { Origin::ZERO } else { extent.own_origin() }
}

/// A box for each primitive. An index that is out of range is passed over, and refused later.
fn primitives<'a>(
    kind: Kind,
    rows: &'a Rows<'_>,
    faces: &'a [[u32; 3]],
) -> impl Iterator<Item = Extent> + Clone + 'a {
    let count = rows.len();
    let vertex = move |index: u32| match (index as usize) < count {
        true => Extent::point(rows.get(index as usize)),
        false => Extent::EMPTY,
    };
    let shapes = if matches!(kind, Kind::Triangles | Kind::Planes) { 0 } else { count };
    let triangles = faces.iter().map(move |face| Extent::around(face.map(vertex)));
    triangles.chain((0..shapes).map(move |row| kind.extent(rows, row)))
}

fn find_clusters(
    kind: Kind,
    rows: &Rows<'_>,
    faces: &[[u32; 3]],
    extent: Extent,
    origin: Origin,
) -> Vec<Cluster> {
    let extents = match kind {
        _ if (0..3).any(|i| extent.min[i] > extent.max[i]) => Vec::new(),
        Kind::Hull | Kind::HeightField => vec![extent],
        _ => clusters(extent, origin, primitives(kind, rows, faces)),
    };
    extents.into_iter().map(|extent| Cluster::new(extent, origin)).collect()
}

/// Whether there are faces, and they use each of so many vertices.
fn are_all_used(vertices: usize, faces: &[[u32; 3]]) -> Result<bool, Error> {
    if faces.is_empty() {
        return Ok(false);
    }
    let mut used = memory::zeroed::<u8>(vertices)?;
    for face in faces {
        // An index that is out of range is refused later.
        for &index in face {
            if let Some(mark) = used.get_mut(index as usize) {
                *mark = 1;
            }
        }
    }
    Ok(!used.contains(&0))
}

/// The numbers of some rows, about an origin.
fn round<'a>(kind: Kind, rows: &Rows<'a>, origin: Origin) -> Result<Cow<'a, [f32]>, Error> {
    let mut numbers = rows.about(&rows.all(), origin, kind.points())?;
    if kind == Kind::Planes && origin != Origin::ZERO {
        for (index, plane) in numbers.to_mut().chunks_mut(4).enumerate() {
            let terms = rows.get::<4>(index);
            plane[3] = (terms[3] + along(&terms, origin)) as f32;
        }
    } else if kind == Kind::Cylinders {
        // Far from the origin, rounding may bring a cylinder's caps together.
        for index in 0..rows.len() {
            let (start, ends) = (7 * index, rows.get::<6>(index));
            if let Some(axis) = (0..3).find(|&i| ends[i] != ends[3 + i])
                && numbers[start..start + 3] == numbers[start + 3..start + 6]
            {
                numbers.to_mut()[start + 3 + axis] = numbers[start + axis].next_up();
            }
        }
    }
    Ok(numbers)
}

/// The product of a plane's normal and an origin.
fn along(plane: &[f64], origin: Origin) -> f64 {
    (0..3).map(|i| plane[i] * origin.position()[i]).sum()
}
