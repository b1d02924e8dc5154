//! Building a scene, and casting coherent and incoherent rays at it.

use anyhow::Result;
use glam::Vec3;
use lanecast::{Camera, Columns, Geometry, Quality, Ray, Rays, Scene, Transform};

use super::checksum::{floats, hash};
use super::suite::{Setup, Suite, Work};
use crate::camera::CameraOptions;
use crate::demo::{Demo, Random};
use crate::input::scene::SceneFiles;
use crate::session::{Session, timed};

const IMAGE: [u32; 2] = [640, 360];
const RANDOM_RAYS: usize = 1 << 18;

struct Instance {
    geometry: Geometry,
    transform: Transform,
}

pub struct Workload {
    pub name: String,
    instances: Vec<Instance>,
    scene: Scene,
    camera: Camera,
    random_rays: Vec<Ray>,
    quality: Quality,
}

impl Workload {
    /// With no files, it takes the built-in scene.
    pub fn new(files: &SceneFiles, session: &mut Session) -> Result<Self> {
        let (name, instances, view) = if files.is_empty() {
            let demo = Demo::generate();
            let unmoved = |geometry| Instance { geometry, transform: Transform::IDENTITY };
            ("built-in".into(), demo.geometries()?.map(unmoved).into(), Some(demo.view))
        } else {
            let scene = files.load(session)?.world.scene_for(false)?;
            let instance = |id| {
                Some(Instance {
                    geometry: scene.geometry(id)?.clone(),
                    transform: scene.transform(id)?,
                })
            };
            let names: Vec<_> = files.paths().map(|path| path.display().to_string()).collect();
            (names.join(", "), Vec::from_iter(scene.ids().filter_map(instance)), None)
        };
        let (quality, backend) = (session.settings.quality, session.settings.backend);
        let scene = timed(&mut session.stats.build, || {
            build(&instances, quality, Setup { backend, threads: 0 })
        })?;
        session.stats.backend = scene.backend();
        let view = view.unwrap_or_else(|| CameraOptions::default().frame(scene.bounds(), IMAGE));

        let [min, max] = scene.bounds().map_or([[0.0; 3]; 2], |b| [b.min, b.max]).map(Vec3::from);
        let mut random = Random::new(2);
        let mut in_cube = || Vec3::new(random.unit(), random.unit(), random.unit());
        let ray = |_| Ray::new(min + (max - min) * in_cube(), in_cube() - 0.5);
        let random_rays = (0..RANDOM_RAYS).map(ray).collect();
        Ok(Self { name, instances, scene, camera: view.camera(IMAGE)?, random_rays, quality })
    }

    /// It tells scenes apart by their objects' sizes and boxes, whatever their files are called.
    fn fingerprint(&self) -> u64 {
        let sizes = self.instances.iter().map(|instance| instance.geometry.len() as u64);
        let boxes = self.scene.ids().filter_map(|id| self.scene.object_bounds(id));
        hash(sizes.chain(boxes.map(|bounds| floats([bounds.min, bounds.max].as_flattened()))))
    }

    pub fn add<'a>(&'a self, suite: &mut Suite<'a>) {
        let (setups, fingerprint) = (suite.setups(), self.fingerprint());
        let primitives = self.instances.iter().map(|instance| instance.geometry.len()).sum();
        // Builds are long, so only the fastest back end runs them, on one thread and on all.
        let mut ends = vec![setups[suite.backends.len() - 1], setups[setups.len() - 1]];
        ends.dedup();
        for quality in [Quality::Fast, Quality::Balanced, Quality::Best] {
            let name = format!("build, {quality}");
            let work = Work::new(&name, primitives, "primitives").on_scene(fingerprint, None);
            let work = if quality == Quality::default() { work } else { work.unscored() };
            for &setup in &ends {
                suite.add(work, setup, move |()| build(&self.instances, quality, setup).map(drop));
            }
        }

        let batch = |rays: Rays<'a>, Setup { backend, threads }| {
            self.scene
                .batch(rays)
                .backend(backend)
                .threads(threads)
                .columns(Columns::IDS | Columns::UV)
        };
        let work =
            |name, count| Work::new(name, count, "rays").on_scene(fingerprint, Some(self.quality));
        let (pixels, random) = ((IMAGE[0] * IMAGE[1]) as usize, Rays::from(&self.random_rays));
        for (name, rays, count) in [
            ("coherent rays", (&self.camera).into(), pixels),
            ("incoherent rays", random, RANDOM_RAYS),
        ] {
            for &setup in &setups {
                suite.add(work(name, count), setup, move |hits| batch(rays, setup).closest(hits));
            }
        }
        for &setup in &setups {
            suite.add(work("incoherent rays, any hit", RANDOM_RAYS), setup, move |hits| {
                batch(random, setup).any(hits)
            });
        }
    }
}

fn build(
    instances: &[Instance],
    quality: Quality,
    Setup { backend, threads }: Setup,
) -> Result<Scene, lanecast::Error> {
    let mut builder = Scene::builder().quality(quality).backend(backend).threads(threads);
    for Instance { geometry, transform } in instances {
        match *transform == Transform::IDENTITY {
            true => builder.add(geometry),
            false => builder.add_instance(geometry, *transform),
        };
    }
    builder.build()
}
