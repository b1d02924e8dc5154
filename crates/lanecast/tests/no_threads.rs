//! The test runs itself again, in a process where no thread can start.
#![cfg(target_os = "linux")]

use lanecast::{Geometry, Hits, Ray, Scene};

#[test]
fn a_system_that_refuses_threads_gets_its_answers_on_one() {
    // No system grants a stack of this size. The test runner then runs the test on its own thread.
    if std::env::var_os("RUST_MIN_STACK").is_none() {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        let again = again.env("RUST_MIN_STACK", (1u64 << 60).to_string()).arg("--test-threads=1");
        let output = again.output().unwrap();
        return assert!(output.status.success(), "{output:?}");
    }
    let spheres = Vec::from_iter((0..50_000).map(|i| [4.0 * i as f32, 0.0, 6.0, 1.0]));
    let rays = Vec::from_iter(spheres.iter().map(|s| Ray::new([s[0], 0.0, 0.0], [0.0, 0.0, 1.0])));
    let (mut builder, mut hits) = (Scene::builder(), Hits::new());
    builder.add(&Geometry::spheres(&spheres).unwrap());
    builder.build().unwrap().batch(&rays).closest(&mut hits).unwrap();
    assert!(hits.t().iter().all(|&t| t == 5.0));
    assert!(std::thread::Builder::new().spawn(|| ()).is_err());
}
