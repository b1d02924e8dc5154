use super::options::{Subject, check_distance};
use super::points::{Part, checked};
use crate::{Bulk, Error, Scene};
use lanecast_core::Vec3;
use lanecast_dispatch::float_mode::in_default;
use lanecast_proximity::{Nearest, nearest_primitive};

use lanecast_scalar::body::Body;
use lanecast_scalar::{Primitive, with_placed, with_primitive};

/// The point of a scene's surfaces that is nearest to another point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClosestPoint {
    point: [f32; 3],
    distance: f32,
    object: u32,
    primitive: u32,
    uv: [f32; 2],
    normal: [f32; 3],
}

impl ClosestPoint {
    /// The point.
    pub fn point(&self) -> [f32; 3] {
        self.point
    }

    /// How far it is.
    pub fn distance(&self) -> f32 {
        self.distance
    }

    /// Its object's id.
    pub fn object(&self) -> u32 {
        self.object
    }

    /// Its primitive's index.
    pub fn primitive(&self) -> u32 {
        self.primitive
    }

    /// As [`Hit::uv`](crate::Hit::uv).
    pub fn uv(&self) -> [f32; 2] {
        self.uv
    }

    /// The primitive's unit geometric normal there; zero for a triangle of no area.
    pub fn normal(&self) -> [f32; 3] {
        self.normal
    }
}

/// Distances are to the surfaces of all the objects that the scene's [filter](Self::filtered) sees.
/// Each query fails for a point that is not finite.
impl Scene {
    /// The nearest point to one point; none in an empty scene.
    ///
    /// # Errors
    /// As above.
    ///
    /// ```
    /// use lanecast::{Geometry, Scene};
    ///
    /// let mut builder = Scene::builder();
    /// builder.add(&Geometry::boxes(&[[0.0, 0.0, 0.0, 4.0, 4.0, 4.0]])?);
    /// let scene = builder.build()?;
    /// assert_eq!(scene.closest_point([2.0, 9.0, 2.0])?.unwrap().point(), [2.0, 4.0, 2.0]);
    ///
    /// let mut field = Vec::new();
    /// scene.signed_distances(&[[2.0, 9.0, 2.0], [2.0, 3.0, 2.0]]).collect(&mut field)?;
    /// assert_eq!(field, [5.0, -1.0]);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn closest_point(&self, point: impl Into<[f32; 3]>) -> Result<Option<ClosestPoint>, Error> {
        self.closest_point_within(point, f32::INFINITY)
    }

    /// The same, or none if it is farther than this. A short search is quicker.
    ///
    /// # Errors
    /// As above, or a distance that is negative or NaN.
    pub fn closest_point_within(
        &self,
        point: impl Into<[f32; 3]>,
        distance: f32,
    ) -> Result<Option<ClosestPoint>, Error> {
        let point = checked(0, point.into())?;
        check_distance(distance)?;
        Ok(in_default(|| {
            self.closest_on(
                nearest_primitive(&self.tree, point, self.walk_options(), distance)?,
                point,
            )
        }))
    }

    /// [`closest_point`](Self::closest_point) for each of many points.
    pub fn closest_points<'a>(&'a self, points: &'a [[f32; 3]]) -> Bulk<'a, Option<ClosestPoint>> {
        self.in_parts(Subject::Distances, points, |part, results| {
            part.nearest(|index, nearest| {
                results[index] = nearest.and_then(|found| self.closest_on(found, part.point(index)))
            })
        })
    }

    /// The distance from each point to the nearest surface; infinite in an empty scene.
    pub fn distances<'a>(&'a self, points: &'a [[f32; 3]]) -> Bulk<'a, f32> {
        self.in_parts(Subject::Distances, points, |part, results| {
            part.nearest(|index, nearest| results[index] = distance_to(nearest))
        })
        .zeroed()
    }

    /// [`distances`](Self::distances), negative where a point is [`inside`](Self::inside). Past the
    /// distance of [`within`](Bulk::within), it is infinite and keeps its sign.
    pub fn signed_distances<'a>(&'a self, points: &'a [[f32; 3]]) -> Bulk<'a, f32> {
        self.in_parts(Subject::SignedDistances, points, |part, results| {
            part.nearest_and_inside(|index, nearest, is_inside| {
                let distance = distance_to(nearest);
                results[index] = if distance > 0.0 && is_inside { -distance } else { distance };
            })
        })
        .zeroed()
    }

    /// Whether each point is inside: in a solid, on a triangle, within the closed pieces of one mesh,
    /// where open meshes that nearly enclose a space wind around it, or behind the sheet that is nearest
    /// to it, as under terrain.
    ///
    /// So meshes may overlap, have holes or be inside out, and closed ones may be wound both ways or
    /// two-sided. The first call on a scene finds the pieces of its meshes.
    pub fn inside<'a>(&'a self, points: &'a [[f32; 3]]) -> Bulk<'a, bool> {
        self.in_parts(Subject::Inside, points, |part, flags| part.inside(flags)).zeroed()
    }

    fn in_parts<'a, T: Copy + Default + Send + Sync + 'a>(
        &'a self,
        subject: Subject,
        points: &'a [[f32; 3]],
        answer: impl Fn(&Part<'_>, &mut [T]) -> Result<(), Error> + Send + Sync + 'a,
    ) -> Bulk<'a, T> {
        let bulk = Bulk::in_scene(
            subject,
            self.options(),
            points.len(),
            256,
            move |options, point_options, start, results: &mut [T]| {
                answer(
                    &Part::new(
                        &self.tree,
                        (&points[start..][..results.len()], start),
                        options,
                        point_options,
                    )?,
                    results,
                )
            },
        );
        bulk.in_long_parts()
    }

    pub(crate) fn closest_on(
        &self,
        Nearest { object: id, primitive, .. }: Nearest,
        query: Vec3<f64>,
    ) -> Option<ClosestPoint> {
        let object = self.tree.get(id)?;
        let nearest = with_primitive!(
            object.primitives(),
            primitive as usize,
            |shape| with_placed!(shape, &object.map, |body| body.nearest(query))
        );
        let point = query - nearest.offset;
        let (local, point) = with_primitive!(object.primitives(), primitive as usize, |shape| {
            (shape.normal_at(object.local_point(point)), object.place(shape).snapped(point))
        });
        let normal = object.map.map_or(local, |map| map.normal(local));
        Some(ClosestPoint {
            point,
            distance: nearest.square().sqrt() as f32,
            object: id,
            primitive,
            uv: nearest.uv.map(|x| x as f32 + 0.0),
            normal: if normal.norm1() > 0.0 { normal.normalized() } else { normal }.rounded(),
        })
    }
}

fn distance_to(nearest: Option<Nearest>) -> f32 {
    nearest.map_or(f32::INFINITY, |nearest| nearest.value.sqrt() as f32)
}
