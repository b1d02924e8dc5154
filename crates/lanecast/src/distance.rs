use crate::scene::object::{EVERY_BIT, Object};
use crate::{Bulk, Error, ErrorKind, Ray, Scene};
use lanecast_accel::winding::WindingTree;
use lanecast_core::{Crossing, Vec3, error};
use lanecast_scalar::measure::Distance;
use lanecast_scalar::nearest::Body;
use lanecast_scalar::{Primitives, winding, with_placed, with_primitive};
use lanecast_simd::Isa;

/// Each pass takes groups of triangles that are this many radii away as dipoles, and settles the
/// points whose winding number is then further from a half than its error. The last has no error.
const PASSES: [f64; 5] = [3.0, 5.0, 12.0, 48.0, f64::INFINITY];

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

/// Distances are to the surfaces of all objects, whatever their masks. Each query fails for a point
/// that is not finite, and those that measure fail for spheres that a transform has made ellipsoids.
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
        let point = checked(0, point.into())?;
        self.check_measurable()?;
        Ok(self.nearest(self.isa, point))
    }

    /// [`closest_point`](Self::closest_point) for each of many points.
    pub fn closest_points<'a>(&'a self, points: &'a [[f32; 3]]) -> Bulk<'a, Option<ClosestPoint>> {
        self.each_point(points, true, |isa, point| self.nearest(isa, point))
    }

    /// The distance from each point to the nearest surface; infinite in an empty scene.
    pub fn distances<'a>(&'a self, points: &'a [[f32; 3]]) -> Bulk<'a, f32> {
        self.each_point(points, true, |isa, point| self.distance(isa, point))
    }

    /// [`distances`](Self::distances), negative where a point is [`inside`](Self::inside).
    pub fn signed_distances<'a>(&'a self, points: &'a [[f32; 3]]) -> Bulk<'a, f32> {
        self.each_point(points, true, |isa, point| match self.distance(isa, point) {
            distance if distance > 0.0 && self.holds(isa, point) => -distance,
            distance => distance,
        })
    }

    /// Whether each point is inside: in a sphere or box, on a surface other than a plane, or where the
    /// winding number of all the meshes is past a half, either way.
    ///
    /// So meshes may overlap, have holes or be inside out. Closed meshes with no transform or mask
    /// are much the fastest; for others, the first call builds a second tree.
    pub fn inside<'a>(&'a self, points: &'a [[f32; 3]]) -> Bulk<'a, bool> {
        self.each_point(points, false, |isa, point| self.holds(isa, point))
    }

    fn each_point<'a, T: Clone + Default + Send>(
        &'a self,
        points: &'a [[f32; 3]],
        measures: bool,
        query: impl Fn(Option<Isa>, Vec3<f64>) -> T + Send + Sync + 'a,
    ) -> Bulk<'a, T> {
        let bulk = Bulk::new(points.len(), 256, move |isa, start, results: &mut [T]| {
            if measures {
                self.check_measurable()?;
            }
            for (index, result) in (start..).zip(results) {
                *result = query(isa, checked(index, points[index])?);
            }
            Ok(())
        });
        bulk.backend(self.backend())
    }

    fn distance(&self, isa: Option<Isa>, point: Vec3<f64>) -> f32 {
        self.nearest(isa, point).map_or(f32::INFINITY, |nearest| nearest.distance)
    }

    fn nearest(&self, isa: Option<Isa>, point: Vec3<f64>) -> Option<ClosestPoint> {
        self.closest_on(self.least(isa, &Distance(point))?, point)
    }

    pub(crate) fn closest_on(
        &self,
        (id, primitive): (u32, u32),
        query: Vec3<f64>,
    ) -> Option<ClosestPoint> {
        let object = self.get(id)?;
        let nearest = with_primitive!(
            object.primitives(),
            primitive as usize,
            |shape| with_placed!(shape, &object.map, |body| body.nearest(query))
        );
        let point = query - nearest.offset;
        let local = object.primitives().normal_at(primitive as usize, object.local_point(point));
        let normal = object.map.map_or(local, |map| map.normal(local));
        Some(ClosestPoint {
            point: point.rounded(),
            distance: nearest.square().sqrt() as f32,
            object: id,
            primitive,
            uv: nearest.uv.map(|x| x as f32 + 0.0),
            normal: if normal.norm1() > 0.0 { normal.normalized() } else { normal }.rounded(),
        })
    }

    fn holds(&self, isa: Option<Isa>, point: Vec3<f64>) -> bool {
        let settle = |&far: &f64| {
            let each = self.objects().map(|(_, object)| mesh_winding(object, point, far));
            let [sum, error] = each.fold([0.0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
            let excess = sum.abs() - 0.5;
            (excess.abs() >= error).then_some(excess > 0.0)
        };
        let by_sum = || PASSES.iter().find_map(settle) == Some(true);
        self.in_solid(isa, point)
            || self.crossed(isa, point).map_or_else(by_sum, |winding| winding != 0)
    }

    /// Where all meshes are closed, the winding number is the signed count of one ray's crossings.
    /// None if they are not, or the ray passes near an edge or starts on a triangle.
    fn crossed(&self, isa: Option<Isa>, point: Vec3<f64>) -> Option<i64> {
        let is_mesh = |object: &Object| matches!(object.primitives(), Primitives::Triangles { .. });
        self.is_closed
            .get_or_init(|| {
                self.objects().all(|(_, object)| {
                    !is_mesh(object) || (object.is_plain() && object.primitives().is_closed())
                })
            })
            .then_some(())?;
        // Far from every axis and diagonal, and long enough that no `t` overflows.
        let (ray, mut hits) = (Ray::new(point.rounded(), [2.9, 1.3, 3.7]), Vec::new());
        self.crossings(isa, (ray, EVERY_BIT), &mut hits);
        hits.retain(|hit| self.get(hit.object).is_some_and(is_mesh));
        hits.sort_unstable_by_key(|hit| (hit.object, hit.primitive));
        hits.dedup();
        let signed = |Crossing { t, uv: [u, v], front }| {
            (t > 0.0 && u > 0.0 && v > 0.0 && u + v < 1.0 - 4.0 * f32::EPSILON)
                .then_some(if front { -1 } else { 1 })
        };
        hits.iter().map(|hit| signed(hit.crossing)).sum()
    }

    /// Whether a sphere or box holds the point. Any that does is in a leaf whose box does.
    fn in_solid(&self, isa: Option<Isa>, point: Vec3<f64>) -> bool {
        let holds = |mesh: &crate::scene::object::Mesh, local: Vec3<f64>| {
            let mut ids = Vec::new();
            mesh.tree.within(isa, &Distance(local), 0.0, &mut ids);
            ids.into_iter().map(|id| mesh.objects.locate(id)).any(|(object, index)| {
                match mesh.objects.primitives(object) {
                    Primitives::Spheres(all) => winding::holds(all[index as usize], local),
                    Primitives::Boxes(all) => winding::holds(all[index as usize], local),
                    _ => false,
                }
            })
        };
        let mut near = Vec::new();
        self.instances.tree.within(isa, &Distance(point), 0.0, &mut near);
        let mut instances = near.into_iter().map(|index| &self.instances.list[index as usize]);
        holds(&self.merged, point)
            || instances.any(|instance| {
                holds(&instance.mesh, instance.map.map_or(point, |map| map.local_point(point)))
            })
    }
}

fn mesh_winding(object: &Object, point: Vec3<f64>, far: f64) -> [f64; 2] {
    let Primitives::Triangles { vertices, faces } = object.primitives() else { return [0.0; 2] };
    let build = || {
        WindingTree::new(faces.iter().map(|&face| Primitives::triangle(vertices, face)).collect())
    };
    object.geometry.winding.get_or_init(build).winding(object.local_point(point), far)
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
