//! lanecast, through its public API.

use anyhow::Result;
use lanecast::{AnyHits, Camera, Columns, Hits, Ray, Scene};

use crate::answers::{Answers, Query};

/// How the rays are handed over.
#[derive(Clone, Copy, PartialEq)]
pub enum Call {
    Batch,
    /// As a camera. The peers still get its rays ready made, in row order.
    Camera,
    Single,
}

/// One row's work, and the buffers that it reuses.
pub struct Ours<'a> {
    scene: &'a Scene,
    rays: &'a [Ray],
    camera: &'a Camera,
    query: Query,
    call: Call,
    threads: usize,
    hits: Hits,
    any_hits: AnyHits,
    answers: Answers,
}

impl<'a> Ours<'a> {
    pub fn new(
        scene: &'a Scene,
        rays: &'a [Ray],
        camera: &'a Camera,
        query: Query,
        call: Call,
        threads: usize,
    ) -> Self {
        let (hits, any_hits, answers) = (Hits::new(), AnyHits::new(), Answers::new(rays.len()));
        Self { scene, rays, camera, query, call, threads, hits, any_hits, answers }
    }

    pub fn run(&mut self) -> Result<()> {
        let batch = match self.call {
            Call::Batch => self.scene.batch(self.rays),
            Call::Camera => self.scene.batch(self.camera),
            Call::Single => {
                self.one_at_a_time();
                return Ok(());
            }
        };
        let batch = batch.threads(self.threads);
        match self.query {
            Query::Closest => batch.columns(Columns::IDS | Columns::UV).closest(&mut self.hits)?,
            Query::Any => batch.any(&mut self.any_hits)?,
        }
        Ok(())
    }

    fn one_at_a_time(&mut self) {
        let mut slots = self.answers.slots();
        for (index, &ray) in self.rays.iter().enumerate() {
            match self.query {
                Query::Closest => {
                    let hit = self.scene.cast(ray);
                    slots.set(index, hit.map(|hit| (hit.t(), hit.primitive(), hit.uv())));
                }
                Query::Any => slots.blocked[index] = self.scene.cast_any(ray),
            }
        }
    }

    /// The results of the last run.
    pub fn into_answers(mut self) -> Answers {
        let slots = self.answers.slots();
        match (self.call, self.query) {
            (Call::Single, _) => {}
            (_, Query::Any) => slots.blocked.copy_from_slice(self.any_hits.hit()),
            (_, Query::Closest) => {
                slots.t.copy_from_slice(self.hits.t());
                slots.object.copy_from_slice(self.hits.object());
                slots.primitive.copy_from_slice(self.hits.primitive());
                slots.uv.copy_from_slice(self.hits.uv());
            }
        }
        self.answers
    }
}
