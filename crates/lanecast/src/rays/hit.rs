use lanecast_core::{Crossing, SceneHit};

/// Where a ray meets a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub(crate) crossing: Crossing,
    pub(crate) object: u32,
    pub(crate) primitive: u32,
    pub(crate) normal: [f32; 3],
}

impl Hit {
    #[inline]
    pub(crate) fn new(
        SceneHit { crossing, object, primitive }: SceneHit,
        normal: [f32; 3],
    ) -> Self {
        Self { crossing, object, primitive, normal }
    }

    #[inline]
    pub(crate) fn without_normal(&self) -> SceneHit {
        SceneHit { crossing: self.crossing, object: self.object, primitive: self.primitive }
    }

    /// The ray's parameter, in units of its direction. [`Ray::at`](crate::Ray::at) gives the point.
    #[inline]
    pub fn t(&self) -> f32 {
        self.crossing.t
    }

    /// The id that [`SceneBuilder::add`](crate::SceneBuilder::add) returned.
    #[inline]
    pub fn object(&self) -> u32 {
        self.object
    }

    /// The primitive's index in its geometry.
    #[inline]
    pub fn primitive(&self) -> u32 {
        self.primitive
    }

    /// On a triangle, the point is `(1 - u - v) a + u b + v c`. Zero on other shapes.
    #[inline]
    pub fn uv(&self) -> [f32; 2] {
        self.crossing.uv
    }

    /// The unit geometric normal: outward, or by a triangle's winding. It is not turned to the ray.
    #[inline]
    pub fn normal(&self) -> [f32; 3] {
        self.normal
    }

    /// Whether the ray struck the side that the normal points to. On a solid, whether it entered.
    #[inline]
    pub fn front(&self) -> bool {
        self.crossing.front
    }
}
