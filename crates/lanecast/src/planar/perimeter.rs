use super::{rectangle::Rectangle, turns::on_circle};
use crate::bulk::in_blocks;
use crate::{Bulk, Error, ErrorKind};
use lanecast_core::{error, memory};
use lanecast_dispatch::float_mode;
use lanecast_scalar::planar::{Circuit, Edge};

/// The most sides of a regular polygon.
const MAX_SIDES: u32 = 1 << 24;

/// How a lap's time is shared among the edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Pace {
    /// By their lengths.
    #[default]
    ConstantSpeed,
    /// Equally, among those that have a length.
    EqualTimePerEdge,
}

/// Where a travelling point is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Position {
    point: [f32; 2],
    edge: u32,
    direction: [f32; 2],
}

impl Position {
    /// The point.
    pub fn point(&self) -> [f32; 2] {
        self.point
    }

    /// The index of the vertex at which its edge starts. A vertex belongs to the edge that leaves it.
    pub fn edge(&self) -> u32 {
        self.edge
    }

    /// The unit direction of travel.
    pub fn direction(&self) -> [f32; 2] {
        self.direction
    }

    fn new((point, edge): ([f32; 2], &Edge)) -> Self {
        Self { point, edge: edge.index, direction: edge.direction }
    }
}

/// A closed path that a point goes round, once in each period. Times are `f64`, so a clock can run
/// for years, and they wrap both ways.
///
/// ```
/// use lanecast::planar::Perimeter;
///
/// let track = Perimeter::rectangle(0.0, 0.0, 4.0, 2.0)?;
/// assert_eq!(track.at(-0.25)?.point(), [1.0, 2.0]);
/// assert_eq!(track.time_of([4.0, 2.0])?, 0.5);
/// # Ok::<(), lanecast::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Perimeter(Circuit);

impl Perimeter {
    /// The path through the vertices in order, and back to the first. Repeats do no harm.
    ///
    /// # Errors
    /// A number that is not finite, or a perimeter of zero.
    pub fn polygon(vertices: &[impl Into<[f32; 2]> + Copy]) -> Result<Self, Error> {
        Self::new(&memory::collect(vertices.iter().map(|&vertex| vertex.into().map(f64::from)))?)
    }

    /// A rectangle, counter-clockwise from `(x, y)`. One side may be zero.
    ///
    /// # Errors
    /// A number that is not finite, a negative side, or a perimeter of zero.
    pub fn rectangle(x: f32, y: f32, width: f32, height: f32) -> Result<Self, Error> {
        float_mode::in_default_briefly(|| {
            if width < 0.0 || height < 0.0 {
                return Err(error(
                    ErrorKind::EmptyRectangle,
                    format!("a {width} by {height} rectangle is inverted"),
                ));
            }
            let [x, y, width, height] = [x, y, width, height].map(f64::from);
            Self::new(&[[x, y], [x + width, y], [x + width, y + height], [x, y + height]])
        })
    }

    /// A regular polygon, counter-clockwise from the vertex that lies along +x from its centre.
    ///
    /// # Errors
    /// Fewer than 3 sides or over 2²⁴, a centre that is not finite, or a radius that is not positive.
    pub fn regular(sides: u32, center: impl Into<[f32; 2]>, radius: f32) -> Result<Self, Error> {
        crate::checks::positive("radius", radius)?;
        if !(3..=MAX_SIDES).contains(&sides) {
            return Err(error(
                ErrorKind::InvalidArgument,
                format!("a regular polygon has 3 to {MAX_SIDES} sides, not {sides}"),
            ));
        }
        let ([x, y], radius) = (center.into().map(f64::from), f64::from(radius));
        let corners = (0..sides).map(|i| on_circle(f64::from(i) / f64::from(sides)));
        let corners = corners.map(|[cos, sin]| [x + radius * cos, y + radius * sin]);
        Self::new(&float_mode::in_default(|| memory::collect(corners))?)
    }

    /// Sets how time is shared among the edges.
    #[must_use]
    pub fn with_pace(mut self, pace: Pace) -> Self {
        float_mode::in_default_briefly(|| {
            let share =
                |edge: &Edge| if pace == Pace::ConstantSpeed { length(edge.step) } else { 1.0 };
            self.0.marks.clear();
            self.0.marks.push(0.0);
            self.0.marks.extend(self.0.edges.iter().scan(0.0, |mark, edge| {
                *mark += share(edge);
                Some(*mark)
            }));
            self
        })
    }

    /// Sets the time of one lap, which is 1 by default.
    ///
    /// # Errors
    /// A period that is not positive and finite.
    pub fn with_period(mut self, period: f64) -> Result<Self, Error> {
        if !(period > 0.0 && period.is_finite()) {
            return Err(error(
                ErrorKind::InvalidArgument,
                format!("the period is {period}; it must be positive and finite"),
            ));
        }
        self.0.period = period;
        Ok(self)
    }

    /// The length of the path.
    pub fn length(&self) -> f64 {
        float_mode::in_default_briefly(|| self.0.edges.iter().map(|edge| length(edge.step)).sum())
    }

    /// Where the point is at a time. This is logarithmic in the number of edges.
    ///
    /// # Errors
    /// A time that is not finite.
    pub fn at(&self, t: f64) -> Result<Position, Error> {
        float_mode::in_default_briefly(|| check_time(0, t).map(|()| Position::new(self.0.at(t))))
    }

    /// [`at`](Self::at) for each of many times.
    ///
    /// ```
    /// let diamond = lanecast::planar::Perimeter::regular(4, [0.0, 0.0], 1.0)?;
    /// let mut positions = Vec::new();
    /// diamond.positions(&[0.0, 0.375]).collect(&mut positions)?;
    /// assert_eq!(positions[1].point(), [-0.5, 0.5]);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn positions<'a>(&'a self, times: &'a [f64]) -> Bulk<'a, Position> {
        Bulk::new(times.len(), 4096, move |isa, start, results: &mut [_]| {
            let times = &times[start..start + results.len()];
            (start..).zip(times).try_for_each(|(index, &t)| check_time(index, t))?;
            let eight = |isa, times: &_| {
                lanecast_simd::planar::points(isa, &self.0, times).map(Position::new)
            };
            in_blocks(isa, times, results, eight, |&t| Position::new(self.0.at(t)));
            Ok(())
        })
    }

    /// The inverse of [`at`](Self::at): the first time, from 0 up to the period, at which the path is
    /// at a point, or nearest to it. This is linear in the number of edges.
    ///
    /// # Errors
    /// A point that is not finite.
    pub fn time_of(&self, point: impl Into<[f32; 2]>) -> Result<f64, Error> {
        float_mode::in_default_briefly(|| {
            let point = point.into().map(f64::from);
            check_point("point", 0, point).map(|()| self.0.time_of(point))
        })
    }

    /// [`time_of`](Self::time_of) for each of many points.
    ///
    /// ```
    /// let track = lanecast::planar::Perimeter::rectangle(0.0, 0.0, 4.0, 2.0)?;
    /// let mut times = Vec::new();
    /// track.times_of(&[[3.0, 0.0], [1.0, 2.0]]).collect(&mut times)?;
    /// assert_eq!(times, [0.25, 0.75]);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn times_of<'a>(&'a self, points: &'a [[f32; 2]]) -> Bulk<'a, f64> {
        Bulk::new(
            points.len(),
            8192_usize.div_ceil(self.0.edges.len()),
            move |isa, start, results: &mut [_]| {
                let points = &points[start..start + results.len()];
                (start..).zip(points).try_for_each(|(index, point)| {
                    check_point("point", index, point.map(f64::from))
                })?;
                let eight = |isa, points: &_| lanecast_simd::planar::times_of(isa, &self.0, points);
                in_blocks(isa, points, results, eight, |point| {
                    self.0.time_of(point.map(f64::from))
                });
                Ok(())
            },
        )
        .zeroed()
    }

    fn new(vertices: &[[f64; 2]]) -> Result<Self, Error> {
        vertices
            .iter()
            .enumerate()
            .try_for_each(|(index, &vertex)| check_point("vertex", index, vertex))?;
        let sides = (0..).zip(vertices.iter().zip(vertices.iter().cycle().skip(1)));
        let edge = |(index, (&start, end)): (u32, (&[f64; 2], &[f64; 2]))| {
            let step = [end[0] - start[0], end[1] - start[1]];
            Edge { index, start, step, direction: step.map(|x| (x / length(step)) as f32 + 0.0) }
        };
        let mut edges = memory::with_capacity(vertices.len())?;
        float_mode::in_default(|| {
            edges.extend(sides.filter(|(_, (start, end))| start != end).map(edge))
        });
        if edges.is_empty() {
            return Err(error(
                ErrorKind::InvalidGeometry,
                "the perimeter is zero; it needs two different vertices",
            ));
        }
        let marks = memory::with_capacity(edges.len() + 1)?;
        Ok(Self(Circuit { edges, marks, period: 1.0 }).with_pace(Pace::default()))
    }
}

/// Counter-clockwise from the lowest corner, so that a ray's exit can be placed on it.
impl From<Rectangle> for Perimeter {
    fn from(rectangle: Rectangle) -> Self {
        let ([left, bottom], [right, top]) =
            (rectangle.min().map(f64::from), rectangle.max().map(f64::from));
        let corners = [[left, bottom], [right, bottom], [right, top], [left, top]];
        Self::new(&corners)
            .unwrap_or_else(|_| unreachable!("a rectangle is finite and has an area"))
    }
}

fn length([x, y]: [f64; 2]) -> f64 {
    (x * x + y * y).sqrt()
}

fn check_time(index: usize, t: f64) -> Result<(), Error> {
    t.is_finite().then_some(()).ok_or_else(|| {
        error(ErrorKind::InvalidArgument, format!("time {index}: {t} is not finite"))
    })
}

fn check_point(name: &str, index: usize, point: [f64; 2]) -> Result<(), Error> {
    let is_finite = point.iter().all(|&x| (x as f32).is_finite());
    is_finite.then_some(()).ok_or_else(|| {
        error(ErrorKind::InvalidGeometry, format!("{name} {index}: {point:?} is not a finite f32"))
    })
}
