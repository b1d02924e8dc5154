//! Proof that a test's rays reach the path that it is meant for.

use lanecast::{AnyHits, Backend, Hits, Ray, Scene};
use lanecast_core::paths::Path;
use std::cell::Cell;

/// How often some paths were taken, on each vector back end, for closest and for any hit.
pub struct Taken(Vec<(Path, Backend, [Cell<usize>; 2])>);

impl Taken {
    /// Starts to count.
    pub fn new(paths: &[Path]) -> Self {
        let backends = Backend::available().into_iter().filter(|&own| own != Backend::Scalar);
        let each = |backend| paths.iter().map(move |&path| (path, backend, Default::default()));
        Self(backends.flat_map(each).collect())
    }

    /// Adds the paths that a batch takes.
    pub fn note(&self, scene: &Scene, rays: &[Ray]) {
        for (path, backend, [closest, any]) in &self.0 {
            let batch = || scene.batch(rays).backend(*backend).threads(1);
            closest
                .update(|count| count + path.uses(|| batch().closest(&mut Hits::new()).unwrap()));
            any.update(|count| count + path.uses(|| batch().any(&mut AnyHits::new()).unwrap()));
        }
    }

    /// Panics unless each was taken this often.
    pub fn assert_each_ran(&self, times: usize) {
        for (path, backend, counts) in &self.0 {
            let is_enough = counts.iter().all(|count| count.get() >= times);
            assert!(is_enough, "{path:?} ran {counts:?} times on {backend}, not {times}");
        }
    }
}
