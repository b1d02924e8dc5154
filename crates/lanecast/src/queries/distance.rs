use super::options::{Subject, check_distance};
use crate::{Bulk, Error, ErrorKind, Scene};
use lanecast_bvh::options::WalkOptions;
use lanecast_core::{Vec3, error};
use lanecast_dispatch::float_mode::in_default;
use lanecast_proximity::{InsideTest, Nearest, nearest_primitive};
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

/// The inside test on one point. It takes the nearest primitive, if that has been found.
type IsInside<'a> = &'a mut dyn FnMut(Option<Nearest>) -> Result<bool, Error>;

/// One point, and its options.
struct Query<'a> {
    point: Vec3<f64>,
    options: WalkOptions<'a>,
    most: f32,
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
        let query = Query { point, options: self.walk_options(), most: distance };
        Ok(in_default(|| self.nearest(&query)))
    }

    /// [`closest_point`](Self::closest_point) for each of many points.
    pub fn closest_points<'a>(&'a self, points: &'a [[f32; 3]]) -> Bulk<'a, Option<ClosestPoint>> {
        self.each_point(Subject::Distances, points, None, |query, _| Ok(self.nearest(query)))
    }

    /// The distance from each point to the nearest surface; infinite in an empty scene.
    pub fn distances<'a>(&'a self, points: &'a [[f32; 3]]) -> Bulk<'a, f32> {
        self.each_point(Subject::Distances, points, f32::INFINITY, |query, _| {
            Ok(distance_to(self.search(query)))
        })
        .zeroed()
    }

    /// [`distances`](Self::distances), negative where a point is [`inside`](Self::inside). Past the
    /// distance of [`within`](Bulk::within), it is infinite and keeps its sign.
    pub fn signed_distances<'a>(&'a self, points: &'a [[f32; 3]]) -> Bulk<'a, f32> {
        self.each_point(Subject::SignedDistances, points, f32::INFINITY, |query, is_inside| {
            let nearest = self.search(query);
            let distance = distance_to(nearest);
            Ok(if distance > 0.0 && is_inside(nearest)? { -distance } else { distance })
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
        self.each_point(Subject::Inside, points, false, |_, is_inside| is_inside(None)).zeroed()
    }

    /// A point that is skipped gets `miss`.
    fn each_point<'a, T: Copy + Default + Send + Sync + 'a>(
        &'a self,
        subject: Subject,
        points: &'a [[f32; 3]],
        miss: T,
        answer: impl Fn(&Query, IsInside<'_>) -> Result<T, Error> + Send + Sync + 'a,
    ) -> Bulk<'a, T> {
        let bulk = Bulk::in_scene(
            subject,
            self.options(),
            points.len(),
            256,
            move |options, point_options, start, results: &mut [T]| {
                let mut inside = None;
                let most = point_options.within.unwrap_or(f32::INFINITY);
                for (index, result) in (start..).zip(results) {
                    if point_options.skips_invalid && !points[index].iter().all(|x| x.is_finite()) {
                        *result = miss;
                        continue;
                    }
                    let point = checked(index, points[index])?;
                    let options = options.get(index);
                    let mut is_inside = |nearest| {
                        let test = match &mut inside {
                            Some(test) => test,
                            none => none.insert(InsideTest::new(
                                &self.tree,
                                options,
                                point_options.by_parity,
                            )?),
                        };
                        test.holds(point, options, nearest)
                    };
                    *result = answer(&Query { point, options, most }, &mut is_inside)?;
                }
                Ok(())
            },
        );
        bulk.in_pieces_of(16)
    }

    fn search(&self, &Query { point, options, most }: &Query) -> Option<Nearest> {
        nearest_primitive(&self.tree, point, options, most)
    }

    fn nearest(&self, query: &Query) -> Option<ClosestPoint> {
        self.closest_on(self.search(query)?, query.point)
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

pub(crate) fn checked(index: usize, point: [f32; 3]) -> Result<Vec3<f64>, Error> {
    match point.iter().find(|x| !x.is_finite()) {
        Some(x) => Err(error(
            ErrorKind::InvalidArgument,
            format!("point {index}: it holds {x}; every number must be finite"),
        )),
        None => Ok(point.into()),
    }
}
