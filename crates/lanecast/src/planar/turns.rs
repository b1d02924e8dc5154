//! Angles as shares of a turn.

/// The cosine and sine of a share of a turn, exact at each quarter.
pub(super) fn on_circle(turns: f64) -> [f64; 2] {
    let quarters = (4.0 * turns).round();
    let (sin, cos) = libm::sincos((4.0 * turns - quarters) * std::f64::consts::FRAC_PI_2);
    [[cos, sin], [-sin, cos], [-cos, -sin], [sin, -cos]][quarters.rem_euclid(4.0) as usize]
        .map(|x| x + 0.0)
}
