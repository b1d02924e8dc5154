//! Each kernel in both forms, on each back end, against a plain loop over the scalar function.
//!
//! Names read `kernel/shape/form/hit rate/back end`. A miss leaves the lanes early while a hit goes
//! on to the exact formula, so the speed depends on the share of hits.

use std::hint::black_box;
use std::iter::repeat_with;
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, Throughput};
use fastrand::Rng;
use glam::Vec3;
use lanecast::packet::{Kernels, PacketHits, RayPacket, Shapes};
use lanecast::{Aabb, Backend, Hit, Plane, Ray, Sphere, Triangle, scalar};
use lanecast_benches::random;

/// Tests in one call: few enough to stay in the cache.
const TESTS: usize = 4096;
/// Most tests in a tree's leaves miss; a packet aimed at one large shape mostly hits.
const HIT_PERCENTS: [usize; 2] = [5, 90];

fn point(rng: &mut Rng) -> Vec3 {
    random::point(rng, Vec3::NEG_ONE, Vec3::ONE)
}

/// A ray from outside the shapes' region that passes near it.
fn ray(rng: &mut Rng) -> Ray {
    let origin = 4.0 * random::direction(rng);
    Ray::new(origin, (2.0 * point(rng) - origin).normalize())
}

/// Draws `TESTS` items of which `percent` hit, in an order that a branch predictor cannot guess.
fn mix<T>(percent: usize, draw: impl Fn(&mut Rng) -> T, hits: impl Fn(&T) -> bool) -> Vec<T> {
    let mut rng = Rng::with_seed(5);
    let wanted = TESTS * percent / 100;
    let mut items: Vec<T> = repeat_with(|| draw(&mut rng)).filter(&hits).take(wanted).collect();
    items.extend(repeat_with(|| draw(&mut rng)).filter(|item| !hits(item)).take(TESTS - wanted));
    rng.shuffle(&mut items);
    items
}

/// Times the loop that a kernel replaces. It fills the same four columns, and nothing stops the
/// compiler from inlining `test` or from hoisting what does not change. The scalar functions check
/// the ray and the shape in each call, which the kernels do once, when they are packed.
fn scalar_loop<T>(
    group: &mut BenchmarkGroup<WallTime>,
    items: &[T],
    test: impl Fn(&T) -> Option<Hit>,
) {
    let ([mut t, mut u, mut v], mut front) = ([[0.0; TESTS]; 3], [false; TESTS]);
    group.bench_function("scalar", |bencher| {
        bencher.iter(|| {
            for (i, item) in black_box(&items[..TESTS]).iter().take(TESTS).enumerate() {
                (t[i], [u[i], v[i]], front[i]) = match test(item) {
                    Some(hit) => (hit.t(), hit.uv(), hit.front()),
                    None => (f32::INFINITY, [0.0; 2], false),
                };
            }
            black_box((&t, &u, &v, &front));
        })
    });
}

/// Times one kernel on each SIMD back end, once it has found the expected number of hits.
fn lanes(
    group: &mut BenchmarkGroup<WallTime>,
    percent: usize,
    run: impl Fn(&Kernels, &mut PacketHits),
) {
    for backend in Backend::available().into_iter().filter(|&backend| backend != Backend::Scalar) {
        let kernels = Kernels::new(backend).expect("the back end is available");
        let mut hits = PacketHits::new();
        run(&kernels, &mut hits);
        assert_eq!(hits.t().iter().filter(|t| t.is_finite()).count(), TESTS * percent / 100);
        group.bench_function(backend.to_string(), |bencher| {
            bencher.iter(|| run(&kernels, black_box(&mut hits)))
        });
    }
}

fn group<'a>(
    criterion: &'a mut Criterion,
    name: &str,
    percent: usize,
) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(format!("kernel/{name}/{percent}%"));
    group.throughput(Throughput::Elements(TESTS as u64));
    group
}

/// Benchmarks both forms for one kind of shape: `$one` faces many rays, and `$draw` makes the many
/// shapes that face one ray.
macro_rules! bench_shape {
    ($criterion:expr, $name:literal, $test:path, $one:expr, $draw:expr) => {
        for percent in HIT_PERCENTS {
            let shape = black_box($one);
            let rays = mix(percent, ray, |ray| $test(ray, &shape).is_some());
            let packet = RayPacket::new(&rays);
            let mut many_rays = group($criterion, concat!($name, "/rays_against"), percent);
            scalar_loop(&mut many_rays, &rays, |ray| $test(ray, &shape));
            lanes(&mut many_rays, percent, |kernels, hits| {
                kernels.rays_against(&packet, &shape, hits).expect("the shape is valid");
            });
            many_rays.finish();

            let ray = black_box(Ray::new([0.3, 0.4, -4.0], [-0.07, -0.11, 1.0]));
            let list = mix(percent, $draw, |shape| $test(&ray, shape).is_some());
            let shapes = Shapes::new(&list).expect("the shapes are valid");
            let mut many_shapes = group($criterion, concat!($name, "/ray_against"), percent);
            scalar_loop(&mut many_shapes, &list, |shape| $test(&ray, shape));
            lanes(&mut many_shapes, percent, |kernels, hits| {
                kernels.ray_against(ray, &shapes, hits);
            });
            many_shapes.finish();
        }
    };
}

fn main() {
    let criterion = &mut Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .sample_size(30)
        .configure_from_args();
    bench_shape!(
        criterion,
        "triangle",
        scalar::ray_triangle,
        Triangle::new([-1.0, -0.8, 0.2], [0.9, -0.7, -0.3], [0.1, 1.0, 0.4]),
        |rng| Triangle::new(point(rng), point(rng), point(rng))
    );
    bench_shape!(
        criterion,
        "sphere",
        scalar::ray_sphere,
        Sphere::new([0.1, 0.2, 0.3], 0.8),
        |rng| { Sphere::new(point(rng), 0.1 + 0.4 * rng.f32()) }
    );
    bench_shape!(criterion, "box", scalar::ray_box, Aabb::new([-0.7; 3], [0.5, 0.6, 0.7]), |rng| {
        let (a, b) = (point(rng), point(rng));
        Aabb::new(a.min(b), a.max(b))
    });
    bench_shape!(
        criterion,
        "plane",
        scalar::ray_plane,
        Plane::new([0.36, 0.8, 0.48], 0.1),
        |rng| { Plane::new(random::direction(rng), 8.0 * rng.f32() - 4.0) }
    );
    criterion.final_summary();
}
