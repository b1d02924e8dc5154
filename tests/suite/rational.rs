//! Where a ray's line crosses a shape, in exact arithmetic and by textbook formulas that share
//! nothing with the engine's. Only a result is rounded, to `f64`.

use lanecast::{Aabb, Plane, Ray, Sphere, Triangle};
use lanecast_tests::Shape;
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Float, Signed, ToPrimitive, Zero};
use std::array::from_fn;

/// Every `f32` times 2 to this power is an integer.
const SHIFT: i32 = 149;
/// A square root gets this many more bits, which is more than a root of the quadratic can cancel.
const ROOT_BITS: usize = 704;

type Vector = [BigInt; 3];

#[derive(Debug)]
pub struct Crossing {
    pub t: f64,
    pub uv: [f64; 2],
    pub front: bool,
    pub normal: [f64; 3],
}

/// The crossings of the whole line, in order.
pub fn crossings(ray: &Ray, shape: &Shape) -> Vec<Crossing> {
    let (o, d) = (vector(ray.origin()), vector(ray.direction()));
    match shape {
        Shape::Triangle(shape) => triangle(&o, &d, shape).into_iter().collect(),
        Shape::Sphere(shape) => sphere(&o, &d, shape).into_iter().flatten().collect(),
        Shape::Box(shape) => aabb(&o, &d, shape).into_iter().flatten().collect(),
        Shape::Plane(shape) => plane(&o, &d, shape).into_iter().collect(),
        Shape::Capsule(_) | Shape::Cylinder(_) => panic!("{shape:?} is not decided exactly"),
    }
}

fn triangle(o: &Vector, d: &Vector, shape: &Triangle) -> Option<Crossing> {
    let [a, b, c] = [shape.a, shape.b, shape.c].map(|vertex| sub(&vector(vertex), o));
    let normal = cross(&sub(&b, &a), &sub(&c, &a));
    let slope = dot(d, &normal);
    let weights = [(&b, &c), (&c, &a), (&a, &b)].map(|(p, q)| dot(d, &cross(p, q)));
    let inside = weights.iter().all(|w| w.is_zero() || w.sign() == slope.sign());
    (inside && !slope.is_zero()).then(|| Crossing {
        t: quotient(&dot(&a, &normal), &slope),
        uv: [quotient(&weights[1], &slope), quotient(&weights[2], &slope)],
        front: slope.is_negative(),
        normal: unit(&normal),
    })
}

fn sphere(o: &Vector, d: &Vector, shape: &Sphere) -> Option<[Crossing; 2]> {
    let (f, radius) = (sub(o, &vector(shape.center)), integer(shape.radius));
    let (a, b, c) = (dot(d, d), dot(&f, d), dot(&f, &f) - &radius * &radius);
    let discriminant = &b * &b - &a * c;
    let root = (!discriminant.is_negative()).then(|| (discriminant << (2 * ROOT_BITS)).sqrt())?;
    let (a, b) = (a << ROOT_BITS, b << ROOT_BITS);
    Some([(true, -1), (false, 1)].map(|(front, side): (bool, i32)| {
        let t = &root * side - &b;
        let outward =
            from_fn(|i| if radius.is_zero() { &d[i] * side } else { &f[i] * &a + &d[i] * &t });
        Crossing { t: quotient(&t, &a), uv: [0.0; 2], front, normal: unit(&outward) }
    }))
}

fn aabb(o: &Vector, d: &Vector, shape: &Aabb) -> Option<[Crossing; 2]> {
    let (low, high) = (sub(&vector(shape.min), o), sub(&vector(shape.max), o));
    let (mut entries, mut exits) = (Vec::new(), Vec::new());
    for axis in 0..3 {
        let (low, high, d) = (&low[axis], &high[axis], &d[axis]);
        if !d.is_zero() {
            let (near, far) = if d.is_positive() { (low, high) } else { (high, low) };
            let t = |face: &BigInt| BigRational::new_raw(face * d.signum(), d.abs());
            entries.push((-t(near), axis));
            exits.push((t(far), axis));
        } else if low.is_positive() || high.is_negative() {
            return None;
        }
    }
    // With the entries negated, the least pair is in both cases the right face of the lowest axis.
    let ((entry, entry_axis), (exit, exit_axis)) =
        (entries.into_iter().min()?, exits.into_iter().min()?);
    let crossing = |t: &BigRational, axis: usize, front: bool| {
        let mut normal = [0.0; 3];
        normal[axis] = if d[axis].is_positive() == front { -1.0 } else { 1.0 };
        Crossing { t: t.to_f64().unwrap(), uv: [0.0; 2], front, normal }
    };
    let entry = -entry;
    (entry <= exit).then(|| [crossing(&entry, entry_axis, true), crossing(&exit, exit_axis, false)])
}

fn plane(o: &Vector, d: &Vector, shape: &Plane) -> Option<Crossing> {
    let normal = vector(shape.normal);
    let (slope, height) = (dot(&normal, d), dot(&normal, o) + (integer(shape.offset) << SHIFT));
    (!slope.is_zero()).then(|| Crossing {
        t: quotient(&-height, &slope),
        uv: [0.0; 2],
        front: slope.is_negative(),
        normal: unit(&normal),
    })
}

fn integer(x: f32) -> BigInt {
    let (mantissa, exponent, sign) = Float::integer_decode(x);
    // A subnormal decodes with one more bit, which is zero.
    ((BigInt::from(mantissa) << (i32::from(exponent) + SHIFT + 1)) >> 1) * sign
}

fn vector(v: [f32; 3]) -> Vector {
    v.map(integer)
}

fn sub(a: &Vector, b: &Vector) -> Vector {
    from_fn(|i| &a[i] - &b[i])
}

fn dot(a: &Vector, b: &Vector) -> BigInt {
    (0..3).map(|i| &a[i] * &b[i]).sum()
}

fn cross(a: &Vector, b: &Vector) -> Vector {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| &a[i] * &b[j] - &a[j] * &b[i])
}

fn quotient(a: &BigInt, b: &BigInt) -> f64 {
    BigRational::new_raw(a * b.signum(), b.abs()).to_f64().unwrap()
}

fn unit(v: &Vector) -> [f64; 3] {
    let largest = v.iter().map(BigInt::abs).max().unwrap();
    let v = v.each_ref().map(|x| quotient(x, &largest));
    let length = v.iter().map(|x| x * x).sum::<f64>().sqrt();
    v.map(|x| x / length)
}
