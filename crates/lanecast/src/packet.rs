//! The lane kernels on their own, for callers who have their own tree.
//!
//! Each of the four shapes can be tested in two forms, for any count: many rays against one shape,
//! and one ray against many shapes. The results have the bits of [`crate::scalar`].
//!
//! ```
//! use lanecast::packet::{Kernels, PacketHits, RayPacket, Shapes};
//! use lanecast::{Backend, Ray, Sphere};
//!
//! let kernels = Kernels::new(Backend::Auto)?;
//! let rays = [0.0, 3.0].map(|x| Ray::new([x, 0.0, 0.0], [0.0, 0.0, 1.0]));
//! let spheres = [5.0, 9.0].map(|z| Sphere::new([0.0, 0.0, z], 1.0));
//! let mut hits = PacketHits::new();
//!
//! kernels.rays_against(&RayPacket::new(&rays), &spheres[0], &mut hits)?;
//! assert_eq!(hits.t(), [4.0, f32::INFINITY]);
//! kernels.ray_against(rays[0], &Shapes::new(&spheres)?, &mut hits);
//! assert_eq!(hits.t(), [4.0, 8.0]);
//! # Ok::<(), lanecast::Error>(())
//! ```

use crate::{Aabb, Backend, Error, Plane, Ray, Sphere, Triangle};
use lanecast_dispatch::float_mode;
use lanecast_simd::rays::{self, CrossingSoa, RaySoa};
use lanecast_simd::{Isa, Kernel, overlap, soa::Soa};

/// [`Triangle`], [`Sphere`], [`Aabb`], [`Capsule`](crate::Capsule), [`Cylinder`](crate::Cylinder) or [`Plane`]. Other crates cannot implement it.
#[expect(private_bounds, reason = "sealed, with the kernels kept out of the interface")]
pub trait Shape: Sealed {}

pub(crate) trait Sealed: Kernel {}

macro_rules! shapes {
    ([$($variant:ident: $shape:ty,)*]) => { shapes!(Triangle, Plane $(, $shape)*); };
    ($($shape:ty),*) => {$(
        impl Sealed for $shape {}
        impl Shape for $shape {}
    )*};
}
lanecast_scalar::with_list!(shapes,);

/// [`Sphere`] or [`Aabb`]. Other crates cannot implement it.
#[expect(private_bounds, reason = "sealed, with the kernels kept out of the interface")]
pub trait Solid: Shape + SealedSolid {}

trait SealedSolid: overlap::Solid {}

impl SealedSolid for Sphere {}
impl Solid for Sphere {}
impl SealedSolid for Aabb {}
impl Solid for Aabb {}

/// Rays, copied into struct-of-arrays form. Invalid ones miss.
#[derive(Clone, Debug)]
pub struct RayPacket(RaySoa);

impl RayPacket {
    /// Stores any number of rays.
    pub fn new(rays: &[Ray]) -> Self {
        Self(RaySoa::new(rays))
    }

    /// The number of rays.
    pub fn len(&self) -> usize {
        self.0.count()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// Checked shapes of one kind, copied into struct-of-arrays form.
#[derive(Clone, Debug)]
pub struct Shapes<S>(Soa<S>);

impl<S: Shape> Shapes<S> {
    /// Stores any number of shapes.
    ///
    /// # Errors
    /// An invalid shape, as for [`Geometry`](crate::Geometry).
    pub fn new(shapes: &[S]) -> Result<Self, Error> {
        shapes.iter().enumerate().try_for_each(|(index, shape)| shape.validate(index))?;
        Ok(Self(Soa::new(shapes)))
    }

    /// The number of shapes.
    pub fn len(&self) -> usize {
        self.0.count()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// A result for each ray or shape of a test. For a miss, `t` is infinite and the rest is zero.
#[derive(Clone, Debug, Default)]
pub struct PacketHits(CrossingSoa);

impl PacketHits {
    /// An empty buffer, to be used again and again.
    pub fn new() -> Self {
        Self::default()
    }

    /// Each [`Hit::t`](crate::Hit::t).
    pub fn t(&self) -> &[f32] {
        &self.0.t.as_flattened()[..self.0.count]
    }

    /// The first of each [`Hit::uv`](crate::Hit::uv).
    pub fn u(&self) -> &[f32] {
        &self.0.u.as_flattened()[..self.0.count]
    }

    /// The second of each [`Hit::uv`](crate::Hit::uv).
    pub fn v(&self) -> &[f32] {
        &self.0.v.as_flattened()[..self.0.count]
    }

    /// Each [`Hit::front`](crate::Hit::front).
    pub fn front(&self) -> &[bool] {
        &self.0.front.as_flattened()[..self.0.count]
    }
}

/// The kernels of one back end. They run on the calling thread.
#[derive(Clone, Copy, Debug)]
pub struct Kernels(Option<Isa>);

impl Kernels {
    /// Chooses the back end.
    ///
    /// # Errors
    /// A back end that this CPU lacks.
    pub fn new(backend: Backend) -> Result<Self, Error> {
        Isa::select(backend).map(Self)
    }

    /// The back end in use. It is never [`Backend::Auto`].
    pub fn backend(&self) -> Backend {
        Isa::backend(self.0)
    }

    /// Tests each ray against one shape, and replaces the contents of `hits`.
    ///
    /// # Errors
    /// An invalid shape, as for [`Geometry`](crate::Geometry).
    pub fn rays_against(
        &self,
        rays: &RayPacket,
        shape: &impl Shape,
        hits: &mut PacketHits,
    ) -> Result<(), Error> {
        float_mode::in_default_briefly(|| {
            shape.validate(0)?;
            rays::rays_against(self.0, &rays.0, shape, &mut hits.0);
            Ok(())
        })
    }

    /// Tests one ray against each shape, and replaces the contents of `hits`.
    pub fn ray_against(&self, ray: Ray, shapes: &Shapes<impl Shape>, hits: &mut PacketHits) {
        float_mode::in_default_briefly(|| {
            rays::ray_against(self.0, &ray, &shapes.0, &mut hits.0);
        })
    }

    /// Tests whether a box or sphere overlaps each of many, and replaces the contents of `overlaps`.
    ///
    /// # Errors
    /// An invalid shape, as for [`Geometry`](crate::Geometry).
    ///
    /// ```
    /// # use lanecast::packet::{Kernels, Shapes};
    /// # use lanecast::{Aabb, Backend, Sphere};
    /// let balls = Shapes::new(&[2.0, 3.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)))?;
    /// let mut overlaps = Vec::new();
    /// Kernels::new(Backend::Auto)?.solid_against(&Aabb::new([0.0; 3], [1.0; 3]), &balls, &mut overlaps)?;
    /// assert_eq!(overlaps, [true, false]);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn solid_against(
        &self,
        solid: &impl Solid,
        solids: &Shapes<impl Solid>,
        overlaps: &mut Vec<bool>,
    ) -> Result<(), Error> {
        float_mode::in_default_briefly(|| {
            solid.validate(0)?;
            overlap::one_against(self.0, solid, &solids.0, overlaps);
            Ok(())
        })
    }
}
