//! A batch of so few rays that setting it up would take longer than casting them one by one.

use crate::batch::{Output, Source};
use crate::first_hit::{any_hit, closest_hit};
use lanecast_bvh::options::QueryOptions;
use lanecast_bvh::scene::SceneTree;
use lanecast_core::{Error, Ray, SceneHit};
use lanecast_dispatch::{float_mode, interrupt};

/// The most rays of such a batch.
const MOST_RAYS: usize = 5;

/// A few rays, with no test of their hits.
pub struct FewRays<'a> {
    scene: &'a SceneTree,
    source: &'a Source<'a>,
    options: &'a QueryOptions<'a>,
}

impl<'a> FewRays<'a> {
    /// None if there are more than a few.
    #[inline]
    pub fn new(
        scene: &'a SceneTree,
        source: &'a Source<'a>,
        options: &'a QueryOptions<'a>,
    ) -> Option<Self> {
        (source.count() <= MOST_RAYS).then_some(Self { scene, source, options })
    }

    /// Returns how many rays were invalid.
    pub fn closest(&self, out: &mut Output<'_>, normals: &mut [[f32; 3]]) -> Result<usize, Error> {
        self.each(|index, ray| {
            let found = closest_hit(self.scene, ray, self.options.get(index));
            let (hit, normal) = found.unwrap_or((SceneHit::MISS, [0.0; 3]));
            out.replace::<false>(index, &hit);
            if let Some(entry) = normals.get_mut(index) {
                *entry = normal;
            }
        })
    }

    /// Returns how many rays were invalid.
    pub fn any(&self, hit: &mut [bool]) -> Result<usize, Error> {
        self.each(|index, ray| hit[index] = any_hit(self.scene, ray, self.options.get(index)))
    }

    #[inline(always)]
    fn each(&self, mut cast: impl FnMut(usize, &Ray)) -> Result<usize, Error> {
        let mut invalid = 0;
        float_mode::in_default(|| {
            for index in 0..self.source.count() {
                let ray = self.source.ray(index);
                invalid += usize::from(!ray.is_valid());
                cast(index, &ray);
            }
        });
        interrupt::check().map(|()| invalid)
    }
}
