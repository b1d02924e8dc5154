//! The nearest point that lies in some half-spaces, by a dual active set method. At most three hold
//! the answer, so each step tries every choice among those and the one that is violated most.

use lanecast_core::Vec3;

type V = Vec3<f64>;

const MOST_STEPS: usize = 32;

/// The points `x` with `normal · x >= offset`.
#[derive(Clone, Copy, Debug, Default)]
pub struct HalfSpace {
    /// Of length 1.
    pub normal: V,
    /// Its least height.
    pub offset: f64,
}

impl HalfSpace {
    /// How far a point is outside.
    #[inline]
    pub fn violation(&self, point: V) -> f64 {
        self.offset - self.normal.dot(point)
    }
}

/// A point, and the half-spaces that hold it there.
#[derive(Clone, Copy, Debug)]
pub struct Projection {
    /// The point.
    pub point: V,
    active: [HalfSpace; 3],
    count: usize,
}

impl Projection {
    /// The half-spaces whose planes it is on.
    pub fn active(&self) -> &[HalfSpace] {
        &self.active[..self.count]
    }

    /// The nearest point to a target that is on each plane. It is not finite if they do not meet.
    fn onto(target: V, planes: &[HalfSpace]) -> Self {
        let point = match *planes {
            [a] => target + a.normal * a.violation(target),
            [a, b] => {
                let line = a.normal.cross(b.normal);
                let foot = b.normal.cross(line) * a.offset + line.cross(a.normal) * b.offset;
                (foot + line * line.dot(target)) * (1.0 / line.dot(line))
            }
            [a, b, c] => {
                let [x, y, z] = [(b, c), (c, a), (a, b)].map(|(p, q)| p.normal.cross(q.normal));
                (x * a.offset + y * b.offset + z * c.offset) * (1.0 / a.normal.dot(x))
            }
            _ => target,
        };
        let active = std::array::from_fn(|i| planes.get(i).copied().unwrap_or_default());
        Self { point, active, count: planes.len() }
    }
}

/// The nearest point to a target that is outside no half-space by more than `tolerance`, if any.
pub fn project(
    target: V,
    all: impl Iterator<Item = HalfSpace> + Clone,
    tolerance: f64,
) -> Option<Projection> {
    let mut best = Projection::onto(target, &[]);
    for _ in 0..MOST_STEPS {
        let violated = all.clone().map(|own| (own.violation(best.point), own));
        let worst = violated.filter(|own| own.0 > tolerance).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, new)) = worst else { return Some(best) };
        let (old, mut least) = (best, f64::INFINITY);
        for choice in (0..1u32 << old.count).filter(|choice| choice.count_ones() < 3) {
            let (mut planes, mut count) = ([new; 3], 1);
            for i in (0..old.count).filter(|i| choice >> i & 1 == 1) {
                (planes[count], count) = (old.active[i], count + 1);
            }
            let own = Projection::onto(target, &planes[..count]);
            let distance = (own.point - target).length();
            if distance < least
                && old.active().iter().all(|kept| kept.violation(own.point) <= tolerance)
            {
                (best, least) = (own, distance);
            }
        }
        if least == f64::INFINITY {
            break;
        }
    }
    None
}
