//! Overlaps, pairs, culling, convex shapes, moving spheres and the planar queries, on each back end
//! and one thread. Names read `query/case/back end`.

use std::f32::consts::TAU;
use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput};
use fastrand::Rng;
use glam::Vec3;
use lanecast::packet::{Kernels, Shapes, Solid};
use lanecast::planar::{Perimeter, Ray, Rectangle};
use lanecast::{
    Aabb, Backend, Bulk, Convex, Error, Frustum, Pairs, Quality, Sphere, Sweep, Triangle, Visible,
    Volume, cull, overlapping_pairs, scalar,
};
use lanecast_benches::boxes::{Cuboid, Distribution, tenth_view};
use lanecast_benches::scenes::interior;
use lanecast_benches::{MovingSphere, scene_of};

/// Few enough to stay in the cache, and for brute force to find their pairs.
const FEW: usize = 4096;
const MANY: usize = 100_000;

fn on_each_backend(
    criterion: &mut Criterion,
    name: &str,
    count: usize,
    mut run: impl FnMut(Backend) -> Result<(), Error>,
) {
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(count as u64));
    for backend in Backend::available() {
        group.bench_function(backend.to_string(), |bencher| {
            bencher.iter(|| run(backend).expect("the input is valid"))
        });
    }
    group.finish();
}

/// A macro, so as not to repeat the bounds that `Bulk` puts on its results.
macro_rules! bench_bulk {
    ($criterion:expr, $name:literal, $count:expr, $bulk:expr) => {
        let mut results = Vec::new();
        on_each_backend($criterion, $name, $count, |backend| {
            Bulk::backend($bulk, backend).threads(1).collect(black_box(&mut results))
        });
    };
}

fn inscribed(boxes: &[Aabb]) -> Vec<Sphere> {
    let sphere = |aabb: &Aabb| {
        let (min, max) = (Vec3::from(aabb.min), Vec3::from(aabb.max));
        Sphere::new(min.midpoint(max), (max - min).min_element() / 2.0)
    };
    boxes.iter().map(sphere).collect()
}

fn overlap<S: Solid + Into<Volume>>(
    criterion: &mut Criterion,
    name: &str,
    one: impl Solid + Into<Volume>,
    many: &[S],
) -> Result<(), Error> {
    let (shapes, mut results) = (Shapes::new(many)?, Vec::new());
    on_each_backend(criterion, name, many.len(), |backend| {
        let (one, results) = black_box((one, &mut results));
        if backend != Backend::Scalar {
            return Kernels::new(backend)?.solid_against(&one, &shapes, results);
        }
        results.clear();
        results.extend(many.iter().map(|&other| scalar::overlaps(one, other)));
        Ok(())
    });
    Ok(())
}

fn broad_phase(criterion: &mut Criterion) -> Result<(), Error> {
    let boxes = Distribution::Even.boxes(FEW);
    let (spheres, ball) = (inscribed(&boxes), Sphere::new([12.0; 3], 6.0));
    overlap(criterion, "overlap/box_box", Aabb::new([6.0; 3], [18.0; 3]), &boxes)?;
    overlap(criterion, "overlap/sphere_sphere", ball, &spheres)?;
    overlap(criterion, "overlap/sphere_box", ball, &boxes)?;

    // The search has no scalar form but brute force.
    let mut pairs = Pairs::new();
    on_each_backend(criterion, "pairs/boxes", FEW, |backend| match backend {
        Backend::Scalar => scalar::overlapping_pairs(&boxes).map(|all| drop(black_box(all))),
        _ => overlapping_pairs(&boxes).backend(backend).threads(1).collect(&mut pairs),
    });

    let (boxes, frustum) =
        (Distribution::Even.boxes(MANY), Frustum::from_planes(tenth_view(MANY))?);
    let (spheres, mut visible) = (inscribed(&boxes), Visible::new());
    on_each_backend(criterion, "cull/boxes", MANY, |backend| {
        cull(&frustum, &boxes).backend(backend).threads(1).visible(&mut visible)
    });
    on_each_backend(criterion, "cull/spheres", MANY, |backend| {
        cull(&frustum, &spheres).backend(backend).threads(1).visible(&mut visible)
    });
    Ok(())
}

fn convex(criterion: &mut Criterion) -> Result<(), Error> {
    let shapes =
        Cuboid::scattered(FEW).iter().map(Cuboid::convex).collect::<Result<Vec<_>, _>>()?;
    let mut pairs = Pairs::new();
    overlapping_pairs(&shapes.iter().map(Convex::bounds).collect::<Vec<_>>())
        .collect(&mut pairs)?;
    let pairs = pairs.as_slice();
    bench_bulk!(criterion, "convex/overlaps", pairs.len(), Convex::overlaps(&shapes, pairs));
    bench_bulk!(criterion, "convex/separations", pairs.len(), Convex::separations(&shapes, pairs));
    Ok(())
}

fn sweeps(criterion: &mut Criterion) -> Result<(), Error> {
    let (mesh, _) = interior();
    let (bounds, scene) = (mesh.bounds(), scene_of(&mesh.geometry()?, Quality::default(), 0)?);
    let sweeps: Vec<_> =
        MovingSphere::across(bounds).take(FEW).map(|sphere| sphere.sweep()).collect();
    let (min, max, middle) = (bounds.min, bounds.max, bounds.min.midpoint(bounds.max));
    let (triangle, aabb) = (Triangle::new(min, max, min.with_x(max.x)), Aabb::new(min, middle));
    let sphere = Sphere::new(middle, bounds.diagonal() / 10.0);
    bench_bulk!(criterion, "sweep/triangle", FEW, Sweep::each_against(&sweeps, &triangle));
    bench_bulk!(criterion, "sweep/box", FEW, Sweep::each_against(&sweeps, &aabb));
    bench_bulk!(criterion, "sweep/sphere", FEW, Sweep::each_against(&sweeps, &sphere));
    bench_bulk!(criterion, "sweep/scene", 256, scene.sweeps(&sweeps[..256]));
    Ok(())
}

fn planar(criterion: &mut Criterion) -> Result<(), Error> {
    let mut rng = Rng::with_seed(11);
    let square = Rectangle::new([0.25; 2], [0.75; 2])?;
    let ray = |_| Ray::from_angle([rng.f32(), rng.f32()], TAU * rng.f32());
    let rays: Vec<_> = (0..FEW).map(ray).collect();
    bench_bulk!(criterion, "planar/rays", FEW, square.casts(&rays));

    let times: Vec<_> = (0..FEW).map(|_| 4.0 * rng.f64() - 2.0).collect();
    let (four, many) = (Perimeter::from(square), Perimeter::regular(1000, [0.0; 2], 1.0)?);
    bench_bulk!(criterion, "perimeter/rectangle", FEW, four.positions(&times));
    bench_bulk!(criterion, "perimeter/1000_edges", FEW, many.positions(&times));
    Ok(())
}

fn main() -> Result<(), Error> {
    let criterion = &mut Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .sample_size(20)
        .configure_from_args();
    broad_phase(criterion)?;
    convex(criterion)?;
    sweeps(criterion)?;
    planar(criterion)?;
    criterion.final_summary();
    Ok(())
}
