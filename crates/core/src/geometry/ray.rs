use bytemuck::{Pod, Zeroable};

/// The points `origin + t * direction` for `t_min <= t <= t_max`.
///
/// The direction is used as given, so `t` is a distance only if its length is 1.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Ray {
    origin: [f32; 3],
    direction: [f32; 3],
    t_min: f32,
    t_max: f32,
}

impl Ray {
    /// A ray with the range 0 to infinity.
    #[inline]
    pub fn new(origin: impl Into<[f32; 3]>, direction: impl Into<[f32; 3]>) -> Self {
        Self {
            origin: origin.into(),
            direction: direction.into(),
            t_min: 0.0,
            t_max: f32::INFINITY,
        }
    }

    /// The same ray over another closed range. Either end may be negative or infinite.
    #[inline]
    #[must_use]
    pub fn with_range(self, t_min: f32, t_max: f32) -> Self {
        Self { t_min, t_max, ..self }
    }

    /// The point at `t = 0`.
    #[inline]
    pub fn origin(&self) -> [f32; 3] {
        self.origin
    }

    /// The step from `t` to `t + 1`.
    #[inline]
    pub fn direction(&self) -> [f32; 3] {
        self.direction
    }

    /// The start of the range.
    #[inline]
    pub fn t_min(&self) -> f32 {
        self.t_min
    }

    /// The end of the range.
    #[inline]
    pub fn t_max(&self) -> f32 {
        self.t_max
    }

    /// The point at `t`.
    #[inline]
    pub fn at(&self, t: f32) -> [f32; 3] {
        let along =
            |i: usize| f64::from(self.origin[i]) + f64::from(t) * f64::from(self.direction[i]);
        [along(0) as f32, along(1) as f32, along(2) as f32]
    }

    /// Whether the origin and direction are finite, the direction is not zero, and the range has
    /// no NaN. An invalid ray misses everything.
    #[inline]
    pub fn is_valid(&self) -> bool {
        self.origin.iter().chain(&self.direction).all(|x| x.is_finite())
            && self.direction != [0.0; 3]
            && !self.t_min.is_nan()
            && !self.t_max.is_nan()
    }
}

/// The origin, then the direction.
impl From<[f32; 6]> for Ray {
    #[inline]
    fn from([ox, oy, oz, dx, dy, dz]: [f32; 6]) -> Self {
        Self::new([ox, oy, oz], [dx, dy, dz])
    }
}

/// The origin, the direction, `t_min` and `t_max`.
impl From<[f32; 8]> for Ray {
    #[inline]
    fn from(row: [f32; 8]) -> Self {
        bytemuck::cast(row)
    }
}
