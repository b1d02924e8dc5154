use crate::bulk::in_blocks;
use crate::{Bulk, Error, ErrorKind};
use lanecast_core::{Crossing, error};
use lanecast_dispatch::float_mode;
use lanecast_scalar::planar;

/// The points `origin + t * direction` for `t >= 0`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    origin: [f32; 2],
    direction: [f32; 2],
}

impl Ray {
    /// A ray along a direction, which is used as given.
    pub fn new(origin: impl Into<[f32; 2]>, direction: impl Into<[f32; 2]>) -> Self {
        Self { origin: origin.into(), direction: direction.into() }
    }

    /// A ray of length 1 at an angle in radians, counter-clockwise from +x.
    ///
    /// The `f32` nearest to a multiple of 45°, within two turns, counts as exactly that.
    pub fn from_angle(origin: impl Into<[f32; 2]>, radians: f32) -> Self {
        float_mode::in_default_briefly(|| {
            let eighths = (f64::from(radians) / std::f64::consts::FRAC_PI_4).round();
            let is_exact =
                eighths.abs() <= 16.0 && (eighths * std::f64::consts::FRAC_PI_4) as f32 == radians;
            let (sin, cos) = libm::sincos(radians.into());
            Self::new(
                origin,
                if is_exact { super::turns::on_circle(eighths / 8.0) } else { [cos, sin] }
                    .map(|x| x as f32),
            )
        })
    }

    /// The point at `t = 0`.
    pub fn origin(&self) -> [f32; 2] {
        self.origin
    }

    /// The step from `t` to `t + 1`.
    pub fn direction(&self) -> [f32; 2] {
        self.direction
    }

    fn check(&self, index: usize) -> Result<(), Error> {
        if let Some(x) = self.origin.iter().chain(&self.direction).find(|x| !x.is_finite()) {
            return Err(error(
                ErrorKind::InvalidGeometry,
                format!("ray {index}: it holds {x}; every number must be finite"),
            ));
        } else if self.direction == [0.0; 2] {
            return Err(error(
                ErrorKind::ZeroDirection,
                format!("ray {index}: the direction is zero"),
            ));
        }
        Ok(())
    }

    fn in_space(&self) -> crate::Ray {
        crate::Ray::new(
            [self.origin[0], self.origin[1], 0.0],
            [self.direction[0], self.direction[1], 0.0],
        )
    }
}

/// An edge or a corner of a rectangle. Left is the least x, and bottom the least y.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Side {
    Left,
    Right,
    Bottom,
    Top,
    BottomLeft,
    BottomRight,
    TopLeft,
    TopRight,
}

/// Where a ray meets a rectangle's border.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    t: f32,
    point: [f32; 2],
    side: Side,
    inside: bool,
}

impl Hit {
    /// The ray's parameter, in units of its direction.
    pub fn t(&self) -> f32 {
        self.t
    }

    /// The point, which is exactly on the border.
    pub fn point(&self) -> [f32; 2] {
        self.point
    }

    /// The edge or corner that the point is on.
    pub fn side(&self) -> Side {
        self.side
    }

    /// Whether the ray came from inside, and leaves here.
    pub fn inside(&self) -> bool {
        self.inside
    }
}

/// A closed axis-aligned rectangle that has an area.
///
/// ```
/// use lanecast::planar::{Ray, Rectangle, Side};
///
/// let square = Rectangle::new([0.0, 0.0], [5.0, 5.0])?;
/// let hit = square.cast(Ray::new([1.0, 1.0], [1.0, 1.0]))?.unwrap();
/// assert_eq!((hit.point(), hit.side(), hit.inside()), ([5.0, 5.0], Side::TopRight, true));
/// # Ok::<(), lanecast::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rectangle([f32; 4]);

impl Rectangle {
    /// A rectangle from its lowest and highest corners.
    ///
    /// # Errors
    /// [`ErrorKind::EmptyRectangle`] if it is empty or inverted, and
    /// [`ErrorKind::InvalidGeometry`] for a number that is not finite.
    pub fn new(min: impl Into<[f32; 2]>, max: impl Into<[f32; 2]>) -> Result<Self, Error> {
        let (min, max) = (min.into(), max.into());
        let refuse = |kind, flaw| {
            Err(error(kind, format!("the rectangle from {min:?} to {max:?} is {flaw}")))
        };
        if !min.iter().chain(&max).all(|x| x.is_finite()) {
            refuse(ErrorKind::InvalidGeometry, "not finite")
        } else if min[0] > max[0] || min[1] > max[1] {
            refuse(ErrorKind::EmptyRectangle, "inverted")
        } else if min[0] == max[0] || min[1] == max[1] {
            refuse(ErrorKind::EmptyRectangle, "empty")
        } else {
            Ok(Self([min[0], min[1], max[0], max[1]]))
        }
    }

    /// The lowest corner.
    pub fn min(&self) -> [f32; 2] {
        [self.0[0], self.0[1]]
    }

    /// The highest corner.
    pub fn max(&self) -> [f32; 2] {
        [self.0[2], self.0[3]]
    }

    /// The first of a ray's entry and exit. One that enters or leaves at its origin hits at 0.
    ///
    /// # Errors
    /// [`ErrorKind::ZeroDirection`], or [`ErrorKind::InvalidGeometry`] for a number that is not finite.
    pub fn cast(&self, ray: Ray) -> Result<Option<Hit>, Error> {
        ray.check(0)?;
        Ok(self.first_hit(ray, false))
    }

    /// The strict form: where a ray that starts inside, or on the border, leaves.
    ///
    /// # Errors
    /// Those of [`cast`](Self::cast), [`ErrorKind::StartsOutside`], or
    /// [`ErrorKind::LimitExceeded`] if the direction is so short that `t` overflows.
    ///
    /// ```
    /// use lanecast::planar::{Ray, Rectangle};
    ///
    /// let square = Rectangle::new([0.0, 0.0], [5.0, 5.0])?;
    /// assert_eq!(square.exit(Ray::from_angle([0.0, 2.0], 0.0))?.point(), [5.0, 2.0]);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn exit(&self, ray: Ray) -> Result<Hit, Error> {
        ray.check(0)?;
        if (0..2).any(|i| ray.origin[i] < self.min()[i] || ray.origin[i] > self.max()[i]) {
            let message = format!(
                "the ray starts at {:?}, outside the rectangle from {:?} to {:?}",
                ray.origin,
                self.min(),
                self.max()
            );
            return Err(error(ErrorKind::StartsOutside, message));
        }
        self.first_hit(ray, true).ok_or_else(|| {
            error(
                ErrorKind::LimitExceeded,
                "the ray's direction is so short that its t is past the largest f32",
            )
        })
    }

    /// [`cast`](Self::cast) for each of many rays.
    ///
    /// ```
    /// use lanecast::planar::{Ray, Rectangle};
    ///
    /// let rays = [1.0, -1.0].map(|x| Ray::new([-1.0, 2.0], [x, 0.0]));
    /// let mut hits = Vec::new();
    /// Rectangle::new([0.0, 0.0], [5.0, 5.0])?.casts(&rays).collect(&mut hits)?;
    /// assert_eq!((hits[0].unwrap().point(), hits[1]), ([0.0, 2.0], None));
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn casts<'a>(&self, rays: &'a [Ray]) -> Bulk<'a, Option<Hit>> {
        let rectangle = *self;
        Bulk::new(rays.len(), 4096, move |isa, start, results: &mut [_]| {
            let rays = &rays[start..start + results.len()];
            (start..).zip(rays).try_for_each(|(index, ray)| ray.check(index))?;
            let eight = |isa, rays: &[Ray; 8]| {
                lanecast_simd::planar::cast(isa, rectangle.0, &rays.map(|ray| ray.in_space()))
                    .map(|found| rectangle.hit(found))
            };
            in_blocks(isa, rays, results, eight, |ray| {
                rectangle.hit(planar::cast(rectangle.0, &ray.in_space(), false))
            });
            Ok(())
        })
    }

    #[inline]
    fn first_hit(&self, ray: Ray, is_exit: bool) -> Option<Hit> {
        float_mode::in_default_briefly(|| self.hit(planar::cast(self.0, &ray.in_space(), is_exit)))
    }

    #[inline]
    fn hit(&self, found: Option<(Crossing, [f32; 2])>) -> Option<Hit> {
        use Side::*;
        let (Crossing { t, front, .. }, point) = found?;
        let third = |i: usize| {
            1 + usize::from(point[i] == self.max()[i]) - usize::from(point[i] == self.min()[i])
        };
        // No point is in the middle of both.
        let side =
            [[BottomLeft, Bottom, BottomRight], [Left, Left, Right], [TopLeft, Top, TopRight]]
                [third(1)][third(0)];
        Some(Hit { t, point, side, inside: !front })
    }
}
