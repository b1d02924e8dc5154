//! Batches of coherent, incoherent and shadow rays in an interior, on one thread and on two.

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use lanecast::{AnyHits, Error, Hits, Quality, Ray};
use lanecast_benches::scenes::interior;
use lanecast_benches::{rays, scene_of};

const SIDE: u32 = 512;
const RAYS: usize = (SIDE * SIDE) as usize;

fn main() -> Result<(), Error> {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .sample_size(10)
        .configure_from_args();
    let (mesh, view) = interior();
    let scene = scene_of(&mesh.geometry()?, Quality::default(), 0)?;
    let coherent: Vec<Ray> = view.camera(SIDE)?.rays().collect();
    let incoherent = rays::from_surface(&mesh, RAYS);
    let shadow = rays::shadow(&mesh, view, RAYS);
    let (mut hits, mut any_hits) = (Hits::new(), AnyHits::new());

    let mut group = criterion.benchmark_group("traversal");
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(RAYS as u64));
    for threads in [1, 2] {
        let id = |name| BenchmarkId::new(name, format!("threads={threads}"));
        let batch = |rays| scene.batch(rays).threads(threads);
        for (name, rays) in [("coherent", &coherent), ("incoherent", &incoherent)] {
            group.bench_function(id(name), |bencher| {
                bencher.iter(|| batch(rays).closest(&mut hits).expect("the batch is valid"))
            });
        }
        group.bench_function(id("any_hit"), |bencher| {
            bencher.iter(|| batch(&shadow).any(&mut any_hits).expect("the batch is valid"))
        });
    }
    group.finish();
    criterion.final_summary();
    Ok(())
}
