//! Sunlight, sky occlusion and reflections. Each step is one batch over a tile of pixels.

use anyhow::Result;
use glam::{UVec2, Vec3};
use indicatif::ProgressBar;
use lanecast::{AnyHits, Columns, Hits, Ray};
use rayon::prelude::*;

use super::color::{expose, to_byte};
use super::job::{Job, Picture, Shade};
use super::light::{Light, SUNLIGHT};
use super::sampling::{self, Disc};

/// A tile's side in pixels. Its rays stay in cache.
const TILE: u32 = 16;
/// Sky rays for each point that the camera sees.
const SKY_RAYS: u32 = 2;
/// How often a ray is mirrored.
const MAX_BOUNCES: u32 = 2;
/// How far sky rays go, as a share of the scene's diagonal. Unlimited, they would leave a room dark.
const SKY_REACH: f32 = 0.05;
/// Stands in for the light that bounces off whatever hides the sky.
const BOUNCE: Vec3 = Vec3::new(0.24, 0.19, 0.15);
/// How far a lit picture's rays start off their surface, relative to the size of the hit's
/// coordinates. It is cheaper than `Scene::spawn`, which occlusion uses because it must be exact.
const RAY_OFFSET: f32 = 8.0 * f32::EPSILON;

pub fn render(job: &Job, progress: &ProgressBar) -> Result<Picture> {
    let [width, height] = job.size;
    let camera = job.view.camera(job.size)?;
    let diagonal = job.scene.bounds().map_or(0.0, |bounds| {
        Vec3::from(bounds.min).as_dvec3().distance(Vec3::from(bounds.max).as_dvec3()) as f32
    });
    let shader = Shader {
        job,
        light: Light::new(&job.view),
        disc: Disc::new(),
        reach: SKY_REACH * diagonal,
    };
    let offsets: Vec<_> =
        (0..job.samples).map(|sample| sampling::square(sample, job.samples)).collect();

    let mut pixels = vec![[0; 3]; width as usize * height as usize];
    let render_band = |(band, pixels): (usize, &mut [[u8; 3]])| -> Result<u64> {
        let top = band as u32 * TILE;
        let mut tile = Tile::default();
        for left in (0..width).step_by(TILE as usize) {
            let row = |y| (left..width.min(left + TILE)).map(move |x| [x, y]);
            let places = || (top..height.min(top + TILE)).flat_map(row);
            for [x, y] in places() {
                for (sample, &offset) in (0..).zip(&offsets) {
                    let ray = camera.ray_through(UVec2::new(x, y).as_vec2() + offset);
                    tile.paths.push(ray, Path { pixel: [x, y], sample, weight: Vec3::ONE });
                }
            }
            shader.trace(&mut tile)?;
            for [x, y] in places() {
                let light = tile.light[slot([x, y])] / job.samples as f32;
                pixels[((y - top) * width + x) as usize] = match job.shade {
                    Shade::Occlusion => [to_byte(light.x); 3],
                    _ => expose(light),
                };
            }
        }
        progress.inc(pixels.len() as u64);
        Ok(tile.rays)
    };
    let bands = pixels.par_chunks_mut((width * TILE) as usize).with_max_len(1).enumerate();
    let rays = bands.map(render_band).sum::<Result<u64>>()?;
    Ok(Picture { pixels, rays })
}

/// A pixel's place within its tile.
fn slot([x, y]: [u32; 2]) -> usize {
    (y % TILE * TILE + x % TILE) as usize
}

/// The pixel and sample that a camera ray, or its reflection, belongs to.
#[derive(Clone, Copy)]
struct Path {
    pixel: [u32; 2],
    sample: u32,
    /// The share of the light that it finds which reaches the camera.
    weight: Vec3,
}

/// The light that a pixel gains if a shadow ray is not blocked.
#[derive(Clone, Copy)]
struct Contribution {
    slot: usize,
    light: Vec3,
}

/// Rays, each with the payload that is needed to use its result.
struct Queue<T> {
    rays: Vec<Ray>,
    payloads: Vec<T>,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { rays: Vec::new(), payloads: Vec::new() }
    }
}

impl<T> Queue<T> {
    fn push(&mut self, ray: Ray, payload: T) {
        self.rays.push(ray);
        self.payloads.push(payload);
    }

    fn clear(&mut self) {
        self.rays.clear();
        self.payloads.clear();
    }
}

/// Buffers that are reused from tile to tile.
#[derive(Default)]
struct Tile {
    light: Vec<Vec3>,
    paths: Queue<Path>,
    mirrored: Queue<Path>,
    /// Shadow rays. They are two batches because only the sun's are coherent.
    to_sun: Queue<Contribution>,
    to_sky: Queue<Contribution>,
    rays: u64,
}

/// Where a path meets the scene.
struct Surface {
    point: Vec3,
    /// It faces the ray.
    normal: Vec3,
}

struct Shader<'a> {
    job: &'a Job<'a>,
    light: Light,
    disc: Disc,
    reach: f32,
}

impl Shader<'_> {
    /// Uses up the tile's paths, and leaves the sum of each pixel's samples.
    fn trace(&self, tile: &mut Tile) -> Result<()> {
        let scene = self.job.scene;
        let (mut hits, mut blocked) = (Hits::new(), AnyHits::new());
        tile.light.clear();
        tile.light.resize((TILE * TILE) as usize, Vec3::ZERO);
        for bounce in 0..=MAX_BOUNCES {
            let mut paths = std::mem::take(&mut tile.paths);
            scene.batch(&paths.rays).columns(Columns::IDS | Columns::NORMAL).closest(&mut hits)?;
            tile.rays += hits.len() as u64;
            for (index, (ray, &path)) in paths.rays.iter().zip(&paths.payloads).enumerate() {
                self.shade(tile, path, ray, &hits, index, bounce);
            }
            paths.clear();
            tile.paths = std::mem::replace(&mut tile.mirrored, paths);
        }
        for queue in [&mut tile.to_sun, &mut tile.to_sky] {
            scene.batch(&queue.rays).any(&mut blocked)?;
            tile.rays += blocked.len() as u64;
            for (i, &Contribution { slot, light }) in queue.payloads.iter().enumerate() {
                let blocked = blocked.hit()[i]
                    && (self.job.shade == Shade::Lit || self.is_blocked_past_start(&queue.rays[i]));
                tile.light[slot] += if blocked { Vec3::ZERO } else { light };
            }
            queue.clear();
        }
        Ok(())
    }

    /// Whether anything but the surface that a ray starts on blocks it.
    fn is_blocked_past_start(&self, ray: &Ray) -> bool {
        let spawned = self.job.scene.spawn(ray.origin(), ray.direction());
        self.job.scene.cast_any(ray.with_range(spawned.t_min(), ray.t_max()))
    }

    fn shade(&self, tile: &mut Tile, path: Path, ray: &Ray, hits: &Hits, i: usize, bounce: u32) {
        let lit = self.job.shade == Shade::Lit;
        let (slot, direction, t) = (slot(path.pixel), Vec3::from(ray.direction()), hits.t()[i]);
        let Some(hit) = hits.get(i) else {
            tile.light[slot] +=
                if lit { path.weight * self.light.sky(direction) } else { Vec3::ONE };
            return;
        };
        let normal = Vec3::from(hit.normal()) * if hit.front() { 1.0 } else { -1.0 };
        if !lit {
            let surface = Surface { point: self.job.scene.hit_point(ray, &hit).into(), normal };
            return self.queue_sky(tile, path, &surface, SKY_RAYS, |_| Vec3::ONE);
        }
        let origin = Vec3::from(ray.origin());
        let point =
            origin + t * direction + normal * (RAY_OFFSET * (origin.abs().max_element() + t));
        let surface = Surface { point, normal };

        let material = (self.job.material)(hits.object()[i], hits.primitive()[i]);
        tile.light[slot] += path.weight * material.haze * self.light.sky(direction);
        let path = Path { weight: path.weight * (1.0 - material.haze), ..path };
        let facing = -direction.dot(normal);
        let mut mirror = material.mirror;
        let mut highlight = 0.0;
        if mirror != Vec3::ZERO {
            // Schlick's approximation: any polished surface is a mirror at a grazing angle.
            let grazing = 1.0 - facing;
            mirror += (1.0 - mirror) * (grazing * grazing) * (grazing * grazing) * grazing;
            let reflected = direction.reflect(normal);
            let weight = path.weight * mirror;
            if bounce < MAX_BOUNCES && weight.max_element() > 0.02 {
                tile.mirrored.push(Ray::new(point, reflected), Path { weight, ..path });
            } else {
                tile.light[slot] += weight * self.light.sky(reflected);
            }
            // The 64th power of the cosine.
            highlight = (0..6).fold(reflected.dot(self.light.sun).max(0.0), |x, _| x * x);
        }
        let diffuse = path.weight * material.diffuse * (1.0 - mirror);

        let sunward = normal.dot(self.light.sun);
        if sunward > 0.0 {
            let spot = self.disc.point(path.sample, self.job.samples, sampling::dither(path.pixel));
            let light = SUNLIGHT * (diffuse * sunward + path.weight * highlight);
            tile.to_sun
                .push(Ray::new(point, self.light.towards_sun(spot)), Contribution { slot, light });
        }
        // Bounced light has the colour of its surroundings. The surface's own colour approximates it.
        let bounced = BOUNCE * material.diffuse * (0.5 + 0.5 * facing);
        tile.light[slot] += diffuse * bounced;
        let count = if bounce == 0 { SKY_RAYS } else { 1 };
        self.queue_sky(tile, path, &surface, count, |towards| diffuse * self.light.sky(towards));
    }

    /// Queues rays over the surface's hemisphere, weighted by the cosine.
    fn queue_sky(
        &self,
        tile: &mut Tile,
        path: Path,
        surface: &Surface,
        count: u32,
        light: impl Fn(Vec3) -> Vec3,
    ) {
        let (tangent, bitangent) = surface.normal.any_orthonormal_pair();
        let (dither, total) = (sampling::dither(path.pixel), self.job.samples * count);
        for index in path.sample * count..(path.sample + 1) * count {
            let spot = self.disc.point(index, total, dither);
            let height = (1.0 - spot.length_squared()).max(0.0).sqrt();
            let towards = spot.x * tangent + spot.y * bitangent + height * surface.normal;
            let ray = Ray::new(surface.point, towards).with_range(0.0, self.reach);
            tile.to_sky.push(
                ray,
                Contribution { slot: slot(path.pixel), light: light(towards) / count as f32 },
            );
        }
    }
}
