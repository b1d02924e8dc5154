//! A slow distance in `f64` that shares no formula with an engine, to settle their differences.

use glam::DVec3;

/// From a segment to a triangle. It is convex along the segment, so a ternary search finds the least.
pub fn segment_to_triangle([from, to]: [DVec3; 2], triangle: [DVec3; 3]) -> f64 {
    let at = |t: f64| point_to_triangle(from.lerp(to, t), triangle);
    let (mut low, mut high) = (0.0, 1.0);
    while high - low > 1e-5 {
        let third = (high - low) / 3.0;
        if at(low + third) < at(high - third) { high -= third } else { low += third }
    }
    at(low)
}

fn point_to_triangle(point: DVec3, [a, b, c]: [DVec3; 3]) -> f64 {
    let (normal, edges) = ((b - a).cross(c - a), [(a, b - a), (b, c - b), (c, a - c)]);
    if edges.iter().all(|&(start, along)| along.cross(point - start).dot(normal) > 0.0) {
        return normal.normalize().dot(point - a).abs();
    }
    let to_edge = |(start, along): (DVec3, DVec3)| {
        let t = along.dot(point - start) / along.length_squared().max(f64::MIN_POSITIVE);
        point.distance(start + along * t.clamp(0.0, 1.0))
    };
    edges.map(to_edge).into_iter().fold(f64::INFINITY, f64::min)
}
