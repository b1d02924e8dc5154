//! Queries in two dimensions: a ray against a [`Rectangle`], and a point that travels round a
//! [`Perimeter`]. Here x runs to the right and y up.

mod perimeter;
mod rectangle;
mod turns;

pub use perimeter::{Pace, Perimeter, Position};
pub use rectangle::{Hit, Ray, Rectangle, Side};
