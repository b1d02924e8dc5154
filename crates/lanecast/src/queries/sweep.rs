use super::Subject;
use crate::bulk::in_blocks;
use crate::packet::Shape;
use crate::{Bulk, Error, ErrorKind, Scene};
use lanecast_bvh::options::WalkOptions;
use lanecast_core::{Vec3, error};
use lanecast_proximity::{Nearest, first_touched};

use lanecast_dispatch::float_mode::in_default;
use lanecast_scalar::body::{Body, Motion};
use lanecast_scalar::{Primitive, leaving::Placed, solid::HullBody, with_placed, with_primitive};
use lanecast_simd::contact;

/// A sphere that moves in a straight line as time runs from 0 to 1. It never passes through a
/// surface, however fast it moves.
///
/// Planes and triangles stop it from either side, and other shapes and hulls are solid. If it starts in
/// contact with a shape, it hits that at 0 if it moves closer, and otherwise not at all.
///
/// ```
/// use lanecast::{Plane, Sweep};
///
/// let floor = Plane::new([0.0, 1.0, 0.0], 0.0);
/// let impact = Sweep::new([0.0, 3.0, 0.0], [0.0, -1.0, 0.0], 1.0).against(&floor)?.unwrap();
/// assert_eq!((impact.t(), impact.end()), (0.5, [0.0, 3.0, 0.0]));
/// # Ok::<(), lanecast::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sweep {
    start: [f32; 3],
    end: [f32; 3],
    radius: f32,
    restitution: f32,
}

/// A moving sphere's first contact, and its bounce.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impact {
    t: f32,
    point: [f32; 3],
    normal: [f32; 3],
    end: [f32; 3],
    velocity: [f32; 3],
    object: u32,
    primitive: u32,
}

impl Impact {
    /// The time of contact, from 0 to 1.
    pub fn t(&self) -> f32 {
        self.t
    }

    /// The point of the shape that is touched.
    pub fn point(&self) -> [f32; 3] {
        self.point
    }

    /// The unit normal there, towards the sphere.
    pub fn normal(&self) -> [f32; 3] {
        self.normal
    }

    /// The centre at time 1, with the rest of the movement reflected. Nothing else is struck.
    ///
    /// After a slide it is a few roundings clear of the shape, so that a sweep from the point of
    /// contact to here is free of it.
    pub fn end(&self) -> [f32; 3] {
        self.end
    }

    /// The velocity after the bounce, in the units of `end - start`.
    pub fn velocity(&self) -> [f32; 3] {
        self.velocity
    }

    /// The object's id; 0 for a lone shape.
    pub fn object(&self) -> u32 {
        self.object
    }

    /// The primitive's index; 0 for a lone shape.
    pub fn primitive(&self) -> u32 {
        self.primitive
    }
}

impl Sweep {
    /// A sphere whose centre moves from `start` to `end`, with a restitution of 1.
    pub fn new(start: impl Into<[f32; 3]>, end: impl Into<[f32; 3]>, radius: f32) -> Self {
        Self { start: start.into(), end: end.into(), radius, restitution: 1.0 }
    }

    /// Its centre at time 0.
    pub fn start(&self) -> [f32; 3] {
        self.start
    }

    /// Its centre at time 1, if nothing is in the way.
    pub fn end(&self) -> [f32; 3] {
        self.end
    }

    /// Its radius.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// Sets the share of its speed along the normal that it keeps in a bounce. At 0 it slides.
    #[must_use]
    pub fn with_restitution(self, restitution: f32) -> Self {
        Self { restitution, ..self }
    }

    /// Its first contact with a plane, sphere, box, capsule, cylinder or triangle.
    ///
    /// # Errors
    /// An invalid shape, a number that is not finite, or a negative radius or restitution.
    pub fn against(&self, shape: &impl Shape) -> Result<Option<Impact>, Error> {
        self.check(0).and(shape.validate(0))?;
        Ok(in_default(|| self.impact(&Placed { shape, map: None })))
    }

    /// [`against`](Self::against) for each of many spheres.
    ///
    /// ```
    /// use lanecast::{Plane, Sweep};
    ///
    /// let falls = [-1.0, 2.0].map(|y| Sweep::new([0.0, 3.0, 0.0], [0.0, y, 0.0], 1.0));
    /// let mut impacts = Vec::new();
    /// Sweep::each_against(&falls, &Plane::new([0.0, 1.0, 0.0], 0.0)).collect(&mut impacts)?;
    /// assert_eq!((impacts[0].unwrap().t(), impacts[1]), (0.5, None));
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn each_against<'a>(sweeps: &'a [Self], shape: &'a impl Shape) -> Bulk<'a, Option<Impact>> {
        Bulk::new(sweeps.len(), 1024, move |isa, start, results: &mut [_]| {
            shape.validate(0)?;
            let (sweeps, wide) = (checked(sweeps, start, results.len())?, shape.widen());
            let placed = Placed { shape, map: None };
            let eight = |isa, sweeps: &[Self; 8]| {
                let times = contact::contact_times(isa, &sweeps.map(|sweep| sweep.row()), shape);
                std::array::from_fn(|i| sweeps[i].impact_at(&placed, &wide, times[i]))
            };
            in_blocks(isa, sweeps, results, eight, |sweep| sweep.impact(&placed));
            Ok(())
        })
    }

    pub(crate) fn check(&self, index: usize) -> Result<(), Error> {
        let flaw = match self.row().into_iter().find(|x| !x.is_finite()) {
            Some(x) => format!("it holds {x}; every number must be finite"),
            None if self.radius < 0.0 => format!("the radius {} is negative", self.radius),
            None if self.restitution < 0.0 => {
                format!("the restitution {} is negative", self.restitution)
            }
            None => return Ok(()),
        };
        Err(error(ErrorKind::InvalidGeometry, format!("sweep {index}: {flaw}")))
    }

    fn row(&self) -> [f32; 8] {
        let ([x, y, z], [i, j, k]) = (self.start, self.end);
        [x, y, z, i, j, k, self.radius, self.restitution]
    }

    pub(crate) fn motion(&self) -> Motion<f64> {
        Motion {
            start: self.start.into(),
            step: Vec3::from(self.end) - self.start.into(),
            radius: self.radius.into(),
        }
    }

    fn impact(&self, placed: &Placed<'_, impl Primitive>) -> Option<Impact> {
        with_placed!(placed.shape, placed.map, |body| {
            self.impact_at(placed, &body, body.contact_time(&self.motion()))
        })
    }

    /// The contact at a time with a primitive, of which `body` is the placed form.
    fn impact_at(
        &self,
        placed: &Placed<'_, impl Primitive>,
        body: &impl Body<f64>,
        time: f64,
    ) -> Option<Impact> {
        let touch = (time <= 1.0).then(|| self.motion().touch(body, time))?;
        let [end, velocity] =
            self.motion().respond(body, &touch, self.restitution.into()).map(Vec3::rounded);
        let (point, normal) = (placed.snapped(touch.point), touch.normal.rounded());
        Some(Impact { t: time as f32 + 0.0, point, normal, end, velocity, object: 0, primitive: 0 })
    }
}

fn checked(sweeps: &[Sweep], start: usize, count: usize) -> Result<&[Sweep], Error> {
    let part = &sweeps[start..start + count];
    (start..).zip(part).try_for_each(|(index, sweep)| sweep.check(index)).map(|()| part)
}

impl Scene {
    /// A moving sphere's first contact with the scene: a sphere cast. Equal times go to the lowest
    /// object id, then the lowest primitive index.
    ///
    /// # Errors
    /// A number that is not finite, or a negative radius or restitution.
    ///
    /// ```
    /// use lanecast::{Geometry, Scene, Sweep};
    ///
    /// let mut builder = Scene::builder();
    /// builder.add(&Geometry::boxes(&[[5.0, -1.0, -1.0, 5.0, 1.0, 1.0]])?);
    /// let bullet = Sweep::new([0.0; 3], [1024.0, 0.0, 0.0], 1.0);
    /// assert_eq!(builder.build()?.sweep(bullet)?.unwrap().t(), 4.0 / 1024.0);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn sweep(&self, sweep: Sweep) -> Result<Option<Impact>, Error> {
        sweep.check(0)?;
        Ok(in_default(|| self.first_impact(&sweep, self.walk_options())))
    }

    /// [`sweep`](Self::sweep) for each of many spheres.
    pub fn sweeps<'a>(&'a self, sweeps: &'a [Sweep]) -> Bulk<'a, Option<Impact>> {
        let bulk = Bulk::in_scene(
            Subject::Sweeps,
            self.options(),
            sweeps.len(),
            128,
            move |options, _, start, results: &mut [_]| {
                let sweeps = (start..).zip(checked(sweeps, start, results.len())?);
                for ((index, sweep), result) in sweeps.zip(results) {
                    *result = self.first_impact(sweep, options.get(index));
                }
                Ok(())
            },
        );
        bulk.in_pieces_of(16)
    }

    fn first_impact(&self, sweep: &Sweep, options: WalkOptions) -> Option<Impact> {
        let motion = Some(sweep.motion()).filter(|motion| motion.step.norm1() > 0.0)?;
        self.impact_on(first_touched(&self.tree, motion, options)?, sweep)
    }

    pub(crate) fn impact_on(
        &self,
        Nearest { object: id, primitive, .. }: Nearest,
        sweep: &Sweep,
    ) -> Option<Impact> {
        let object = self.tree.get(id)?;
        let (motion, hull) = (sweep.motion(), object.geometry.hull.as_ref());
        let hull = hull.and_then(|hull| HullBody::touched(hull, object.map.as_ref(), &motion));
        with_primitive!(object.primitives(), primitive as usize, |shape| match hull {
            Some(hull) => sweep.impact_at(&object.place(shape), &hull, hull.contact_time(&motion)),
            None => sweep.impact(&object.place(shape)),
        })
        .map(|impact| Impact { object: id, primitive, ..impact })
    }
}
