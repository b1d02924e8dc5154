//! Moving input to an origin before it is rounded to `f32`.

use lanecast::Origin;

/// The library's origin for the points. Those too large for `f32` are left out, so that they are
/// still refused later.
pub fn choose(points: impl Iterator<Item = [f64; 3]>) -> Origin {
    Origin::for_points(points.filter(|point| point.iter().all(|&x| (x as f32).is_finite())))
}

/// Whether `f32` holds all the numbers with no rounding.
pub fn fits_f32(numbers: &[f64]) -> bool {
    numbers.iter().all(|&x| f64::from(x as f32) == x)
}

/// Runs `make` about an origin. If that fails, it runs again about zero, so that the message has
/// the user's own numbers.
pub fn with_user_errors<T, E>(
    origin: Origin,
    make: impl Fn(Origin) -> Result<T, E>,
) -> Result<T, E> {
    make(origin).map_err(|error| make(Origin::ZERO).err().unwrap_or(error))
}
