//! Building a tree at each quality, on one thread and on two.

use std::time::Duration;

use criterion::{BatchSize, BenchmarkId, Criterion, SamplingMode, Throughput};
use lanecast::{Error, Quality};
use lanecast_benches::scene_of;
use lanecast_benches::scenes::interior;

fn main() -> Result<(), Error> {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(3))
        .sample_size(10)
        .configure_from_args();
    let geometry = interior().0.geometry()?;
    let mut group = criterion.benchmark_group("build");
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(geometry.len() as u64));
    for quality in [Quality::Fast, Quality::Balanced, Quality::Best] {
        for threads in [1, 2] {
            let id = BenchmarkId::new(quality.to_string(), format!("threads={threads}"));
            let build = |()| scene_of(&geometry, quality, threads).expect("the mesh is valid");
            // Batched, so that freeing the tree is not timed.
            group.bench_function(id, |b| b.iter_batched(|| (), build, BatchSize::PerIteration));
        }
    }
    group.finish();
    criterion.final_summary();
    Ok(())
}
