//! lanecast, through its public API.

use anyhow::Result;
use lanecast::{AnyHits, Backend, Camera, Columns, Geometry, Hits, Quality, Ray, Scene};

use crate::answers::{Answers, Query, Slots};
use crate::measure::{Runner, timed};
use crate::row::Engine;

/// A scene of one geometry, whose queries use `backend` too. Zero threads means all of them.
pub fn build_scene(
    geometry: &Geometry,
    quality: Quality,
    threads: usize,
    backend: Backend,
) -> Result<Scene> {
    let mut builder = Scene::builder().quality(quality).threads(threads).backend(backend);
    builder.add(geometry);
    Ok(builder.build()?)
}

/// What `backend` stands for on this CPU, or an error if the CPU lacks it.
pub fn resolve(backend: Backend) -> Result<Backend> {
    Ok(Scene::builder().backend(backend).build()?.backend())
}

/// How the rays are handed over.
#[derive(Clone, Copy, PartialEq)]
pub enum Call {
    Batch,
    /// As a camera. The peers still get its rays ready made, in row order.
    Camera,
    Single,
    /// In batches of this many rays, which all write the same columns. For closest hits only.
    Chunks(usize),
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

    /// Runs once now, which allocates the columns. Each later run gives its rate in Mrays/s.
    pub fn runner(&mut self, engine: Engine, quality: Quality) -> Result<Runner<'_>> {
        self.run()?;
        Ok(Runner::new(engine, quality, || {
            let (seconds, outcome) = timed(|| self.run());
            outcome.map(|()| 1e-6 * self.rays.len() as f64 / seconds)
        }))
    }

    pub fn run(&mut self) -> Result<()> {
        let batch = match self.call {
            Call::Batch => self.scene.batch(self.rays),
            Call::Camera => self.scene.batch(self.camera),
            Call::Single => {
                self.one_at_a_time();
                return Ok(());
            }
            Call::Chunks(size) => {
                return self.rays.chunks(size).try_for_each(|rays| self.cast_chunk(rays));
            }
        };
        let batch = batch.threads(self.threads);
        match self.query {
            Query::Closest => batch.columns(columns()).closest(&mut self.hits)?,
            Query::Any => batch.any(&mut self.any_hits)?,
        }
        Ok(())
    }

    fn cast_chunk(&mut self, rays: &[Ray]) -> Result<()> {
        Ok(self
            .scene
            .batch(rays)
            .threads(self.threads)
            .columns(columns())
            .closest(&mut self.hits)?)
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

    /// The results of the last run. Small calls overwrite theirs, so they are made once more.
    pub fn into_answers(mut self) -> Result<Answers> {
        let mut answers = std::mem::replace(&mut self.answers, Answers::new(0));
        let mut slots = answers.slots();
        match (self.call, self.query) {
            (Call::Single, _) => {}
            (Call::Chunks(size), _) => {
                for rays in self.rays.chunks(size) {
                    self.cast_chunk(rays)?;
                    copy(&self.hits, slots.take(rays.len()));
                }
            }
            (_, Query::Any) => slots.blocked.copy_from_slice(self.any_hits.hit()),
            (_, Query::Closest) => copy(&self.hits, slots),
        }
        Ok(answers)
    }
}

/// The columns that the peers fill too.
fn columns() -> Columns {
    Columns::IDS | Columns::UV
}

fn copy(hits: &Hits, slots: Slots) {
    slots.t.copy_from_slice(hits.t());
    slots.object.copy_from_slice(hits.object());
    slots.primitive.copy_from_slice(hits.primitive());
    slots.uv.copy_from_slice(hits.uv());
}
