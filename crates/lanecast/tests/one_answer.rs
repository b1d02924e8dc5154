//! A fixed workload over every kind of query has one hash: on every back end, quality and number
//! of threads, and, as `.ci/other-cpus` runs this under emulation, on other CPUs.
//!
//! The inputs use only integer and IEEE arithmetic. Results are read through public accessors, so
//! no private name or layout is in the hash. If a change alters results on purpose, record the new
//! hash here.

use lanecast::packet::{Kernels, PacketHits, RayPacket, Shapes};
use lanecast::planar::{self, Perimeter, Rectangle};
use lanecast::*;

const RECORDED: u64 = 0x9906584fffd2ac4f;

/// FNV-1a.
struct Hash(u64);

impl Hash {
    fn write(&mut self, bits: u64) {
        for byte in bits.to_le_bytes() {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }
}

/// A result, as all that a caller can read from it.
trait Public {
    fn add_to(&self, hash: &mut Hash);
}

macro_rules! as_bits {
    ($($type:ty: |$value:ident| $bits:expr;)*) => {$(
        impl Public for $type {
            fn add_to(&self, hash: &mut Hash) {
                let $value = *self;
                hash.write($bits);
            }
        }
    )*};
}

as_bits! {
    bool: |x| x.into();
    u32: |x| x.into();
    usize: |x| x as u64;
    f32: |x| x.to_bits().into();
    f64: |x| x.to_bits();
    Containment: |x| x as u64;
    planar::Side: |x| x as u64;
}

macro_rules! by_accessors {
    ($($type:ty: $($accessor:ident),*;)*) => {$(
        impl Public for $type {
            fn add_to(&self, hash: &mut Hash) {
                $(self.$accessor().add_to(hash);)*
            }
        }
    )*};
}

by_accessors! {
    Ray: origin, direction, t_min, t_max;
    Hit: t, object, primitive, uv, normal, front;
    Hits: t, object, primitive, uv, normal, front, invalid_rays;
    AnyHits: hit, invalid_rays;
    AllHits: hits, offsets, invalid_rays;
    HitCounts: counts, invalid_rays;
    PacketHits: t, u, v, front;
    ClosestPoint: point, distance, object, primitive, uv, normal;
    Impact: t, point, normal, end, velocity, object, primitive;
    Clearance: distance, point, body_point, object, primitive, body_primitive, body_part;
    Clash: objects, distance, points, is_nested, primitives, depth;
    Contact: point, normal, depth, object, primitive, body_primitive, body_part;
    Contacts: as_slice, offsets;
    BodyHit: t, point, normal, object, primitive, body_primitive;
    Slide: position, normals;
    Pairs: as_slice;
    Step<'_>: pairs, began, ended;
    Separation: is_contact, depth, normal;
    planar::Hit: t, point, side, inside;
    planar::Position: point, edge, direction;
}

impl<T: Public> Public for [T] {
    fn add_to(&self, hash: &mut Hash) {
        self.len().add_to(hash);
        self.iter().for_each(|value| value.add_to(hash));
    }
}

impl<T: Public, const N: usize> Public for [T; N] {
    fn add_to(&self, hash: &mut Hash) {
        self.iter().for_each(|value| value.add_to(hash));
    }
}

impl<T: Public> Public for Option<T> {
    fn add_to(&self, hash: &mut Hash) {
        self.as_slice().add_to(hash);
    }
}

struct Run {
    backend: Backend,
    threads: usize,
    state: u64,
    hash: Hash,
}

impl Run {
    /// From -1 to 1. Half are multiples of a quarter, so that things touch and tie.
    fn number(&mut self) -> f32 {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let bits = if self.state >> 39 & 1 == 0 { 24 } else { 3 };
        (self.state >> (64 - bits)) as f32 / (1 << (bits - 1)) as f32 - 1.0
    }

    fn point(&mut self, size: f32) -> [f32; 3] {
        [(); 3].map(|()| size * self.number())
    }

    fn many<T>(&mut self, count: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..count).map(|_| make(self)).collect()
    }

    fn pose(&mut self, size: f32) -> Pose {
        let [x, y, z] = self.point(1.0);
        Pose::new(self.point(size), [x, y, z, 0.5]).unwrap()
    }

    fn aabb(&mut self, size: f32) -> Aabb {
        let (min, sides) = (self.point(size), self.point(1.0));
        Aabb::new(min, [0, 1, 2].map(|i| min[i] + sides[i].abs()))
    }

    fn sphere(&mut self, size: f32) -> Sphere {
        Sphere::new(self.point(size), 0.5 * self.number().abs())
    }

    fn note(&mut self, value: &(impl Public + ?Sized)) {
        value.add_to(&mut self.hash);
    }

    fn bulk<T: Clone + Default + Send + Public>(
        &mut self,
        query: Bulk<'_, T>,
    ) -> Result<(), Error> {
        let mut results = Vec::new();
        query.backend(self.backend).threads(self.threads).collect(&mut results)?;
        self.note(&results[..]);
        Ok(())
    }

    fn scene(&mut self, quality: Quality) -> Result<Scene, Error> {
        let corners = self.many(300, |run| {
            let a = run.point(8.0);
            [a, run.point(2.0), run.point(2.0)]
                .map(|step| if step == a { a } else { [0, 1, 2].map(|i| a[i] + step[i]) })
        });
        let faces: Vec<_> = (0..300).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
        let mesh = Geometry::triangles(corners.as_flattened(), &faces)?;
        let boxes = Geometry::boxes(&self.many(40, |run| run.aabb(8.0)))?;
        let mut builder =
            Scene::builder().quality(quality).backend(self.backend).threads(self.threads);
        builder.add(&mesh);
        builder.add(&boxes);
        builder.add(&Geometry::spheres(&self.many(60, |run| run.sphere(8.0)))?);
        let rods = self.many(40, |run| {
            let (Sphere { center: [x, y, z], radius }, [i, j, _]) =
                (run.sphere(8.0), run.point(2.0));
            [x, y, z, x + i, y + j, z + 0.5, radius]
        });
        let (capsules, cylinders) =
            (Geometry::capsules(&rods[..20])?, Geometry::cylinders(&rods[20..])?);
        builder.add(&capsules);
        builder.add(&cylinders);
        builder
            .add_instance(&Geometry::hull(&self.many(50, |run| run.point(2.0)))?, self.pose(6.0));
        builder.add(&Geometry::planes(&[[0.0, 1.0, 0.25, 9.0]])?);
        let sheared = [
            [-1.0, 0.5, 0.0, 0.0],
            [0.0, 0.7, 0.0, 0.0],
            [0.1, 0.0, 1.3, 0.0],
            [3.0, 0.0, 1.0, 1.0],
        ];
        for geometry in [&boxes, &capsules, &cylinders] {
            builder.add_instance(geometry, Transform::from_matrix(sheared)?);
        }
        let id = builder.add_instance(&mesh, self.pose(4.0));
        let mut changes = builder.build()?.edit();
        changes.set_mask(id, 2)?;
        changes.build()
    }

    fn rays(&mut self, scene: &Scene) -> Result<(), Error> {
        let camera = Camera::pinhole(
            Pose::look_at([1.0, 2.0, 20.0], [0.0; 3], [0.0, 1.0, 0.0])?,
            20.0,
            [48, 32],
        )?;
        let rays = self.many(1500, |run| Ray::new(run.point(8.0), run.point(1.0)));
        let poses = self.many(2, |run| run.pose(6.0));
        let sweeps =
            Lidar::new(&[-9.0, -2.0, 0.0, 7.0], 100)?.with_range(0.5, 12.0)?.frames(&poses)?;
        let plan = Camera::orthographic(poses[0], 4.0, [24, 16])?;
        for (rays, mask) in [
            (Rays::from(&sweeps), 3),
            (Rays::from(&plan), 3),
            (Rays::from(&camera), 3),
            (Rays::from(&rays), 3),
            (Rays::from(&rays), 1),
        ] {
            let (mut hits, mut any, mut all, mut counts) = Default::default();
            let view = scene.filtered(lanecast::Filter::new().mask(mask));
            let batch = view.batch(rays).threads(self.threads);
            batch.clone().closest(&mut hits)?;
            batch.clone().any(&mut any)?;
            batch.clone().all(&mut all)?;
            batch.count(&mut counts)?;
            self.note(&hits);
            self.note(&any);
            self.note(&all);
            self.note(&counts);
        }
        for ray in &rays[..100] {
            let hit = scene.cast(*ray);
            self.note(&hit);
            self.note(&hit.map(|hit| scene.spawn(scene.hit_point(ray, &hit), hit.normal())));
        }
        let (kernels, mut hits) = (Kernels::new(self.backend)?, PacketHits::new());
        kernels.rays_against(&RayPacket::new(&rays), &self.aabb(1.0), &mut hits)?;
        self.note(&hits);
        kernels.ray_against(
            rays[0],
            &Shapes::new(
                &self
                    .many(200, |run| Triangle::new(run.point(9.0), run.point(9.0), run.point(9.0))),
            )?,
            &mut hits,
        );
        self.note(&hits);
        Ok(())
    }

    fn measures(&mut self, scene: &Scene) -> Result<(), Error> {
        let (points, mut sums) = (self.many(600, |run| run.point(8.0)), Vec::new());
        let directions = self.many(16, |run| [run.number(), 1.0, run.number()]);
        scene.visibility(&points, &directions).threads(self.threads).collect(&mut sums)?;
        self.note(&sums[..]);
        self.bulk(scene.closest_points(&points))?;
        self.bulk(scene.signed_distances(&points))?;
        self.bulk(scene.inside(&points))?;
        let sweeps = self
            .many(300, |run| Sweep::new(run.point(9.0), run.point(9.0), 0.5 * run.number().abs()));
        self.bulk(scene.sweeps(&sweeps))?;
        self.bulk(Sweep::each_against(&sweeps, &Plane::new([0.3, 1.0, 0.0], 1.0)))
    }

    fn bodies(&mut self, scene: &Scene) -> Result<(), Error> {
        let rod = [[0.0, -0.5, 0.0, 0.0, 0.5, 0.25, 0.5]];
        let hull = Geometry::hull(&self.many(30, |run| run.point(1.0)))?;
        for body in [Geometry::capsules(&rod)?, Geometry::cylinders(&rod)?, hull] {
            let (poses, motions) =
                (self.many(70, |run| run.pose(9.0)), self.many(70, |run| run.point(3.0)));
            let placed = scene.place(&body, &poses).threads(self.threads);
            let (mut flags, mut nearest, mut contacts, mut hits, mut slides) = Default::default();
            placed.margin(0.125).collisions(&mut flags)?;
            placed.clearances(&mut nearest)?;
            placed.margin(0.125).contacts(&mut contacts)?;
            placed.casts(&motions, &mut hits)?;
            placed.margin(0.01).slides(&motions, &mut slides)?;
            self.note(&flags[..]);
            self.note(&nearest[..]);
            self.note(&contacts);
            self.note(&hits[..]);
            self.note(&slides[..]);
        }

        let faces: Vec<_> = (0..40).map(|i| [i, i + 1, i + 2]).collect();
        let mesh = Geometry::triangles(&self.many(42, |run| run.point(1.0)), &faces)?;
        let arm = Assembly::new(
            &[mesh.clone(), mesh.clone(), Geometry::capsules(&rod)?],
            &[[0, 1], [1, 2]],
        )?;
        let poses = self.many(36, |run| run.pose(6.0));
        for placed in [scene.place(&mesh, &poses), arm.place(&poses).backend(self.backend)] {
            let (placed, (mut flags, mut nearest, mut contacts)) =
                (placed.threads(self.threads), Default::default());
            placed.solid().collisions(&mut flags)?;
            placed.clearances(&mut nearest)?;
            placed.margin(0.125).contacts(&mut contacts)?;
            self.note(&flags[..]);
            self.note(&nearest[..]);
            self.note(&contacts);
        }
        let (mut clashes, mut pairs) = (Vec::new(), Vec::new());
        scene.clashes().margin(0.5).threads(self.threads).collect(&mut clashes)?;
        mesh.self_intersections()
            .backend(self.backend)
            .threads(self.threads)
            .collect(&mut pairs)?;
        self.note(&clashes[..]);
        self.note(&pairs[..]);
        Ok(())
    }

    fn volumes(&mut self) -> Result<(), Error> {
        let (boxes, spheres) =
            (self.many(9000, |run| run.aabb(40.0)), self.many(900, |run| run.sphere(20.0)));
        let (mut pairs, mut classes) = (Pairs::new(), Classes::new());
        for query in [overlapping_pairs(&boxes), overlapping_pairs_between(&spheres, &boxes)] {
            query.backend(self.backend).threads(self.threads).collect(&mut pairs)?;
            self.note(&pairs);
        }
        let frustum = Frustum::perspective(self.pose(4.0), 70.0, 1.5, 0.5, 30.0)?;
        let frusta = [frustum.clone().exact(), frustum];
        cull(&frusta, &boxes).backend(self.backend).threads(self.threads).classify(&mut classes)?;
        self.note(classes.get(0));
        self.note(classes.get(1));

        let mut world = BroadPhase::new();
        world.set_backend(self.backend);
        world.set_threads(self.threads);
        world.insert_many(&(0..900).map(|i| 7 * i).collect::<Vec<_>>(), &spheres)?;
        for _ in 0..2 {
            (0..50).try_for_each(|i| world.update(7 * i, self.sphere(20.0)))?;
            self.note(&world.step()?);
        }
        world.query(&boxes).collect(&mut pairs)?;
        world.cull(&frusta).classify(&mut classes)?;
        self.note(&pairs);
        self.note(classes.get(0));
        self.note(classes.get(1));
        Ok(())
    }

    fn shapes(&mut self) -> Result<(), Error> {
        let triangle = Convex::triangle([[0.0; 3], [2.0, 0.0, 0.0], [0.0, 2.0, 1.0]])?;
        let mut shapes = self.many(40, |run| {
            Convex::cuboid(run.point(1.0).map(f32::abs)).unwrap().with_pose(run.pose(2.0))
        });
        shapes.extend(self.many(8, |run| triangle.clone().with_pose(run.pose(2.0))));
        let pairs: Vec<_> = (0..48).flat_map(|a| (0..a).map(move |b| [b, a])).collect();
        self.bulk(Convex::separations(&shapes, &pairs))?;
        self.bulk(Convex::overlaps(&shapes, &pairs))?;

        let rays = self.many(300, |run| {
            planar::Ray::from_angle([2.0 * run.number(), 2.0 * run.number()], 4.0 * run.number())
        });
        self.bulk(Rectangle::new([-1.0, -0.5], [1.0, 1.5])?.casts(&rays))?;
        let (track, times) = (
            Perimeter::regular(7, [0.5, 0.0], 2.0)?,
            self.many(300, |run| 3.0 * f64::from(run.number())),
        );
        self.bulk(track.positions(&times))?;
        self.bulk(track.times_of(&rays.iter().map(planar::Ray::origin).collect::<Vec<_>>()))
    }
}

fn hash(backend: Backend, quality: Quality, threads: usize) -> Result<u64, Error> {
    let mut run = Run { backend, threads, state: 1, hash: Hash(0xcbf2_9ce4_8422_2325) };
    let scene = run.scene(quality)?;
    run.rays(&scene)?;
    run.measures(&scene)?;
    run.bodies(&scene)?;
    run.volumes()?;
    run.shapes()?;
    Ok(run.hash.0)
}

#[test]
fn every_path_gives_the_scalar_hash_and_the_recorded_one() {
    let scalar = hash(Backend::Scalar, Quality::Balanced, 1).unwrap();
    println!("{}: {:?}, hash {scalar:#x}", std::env::consts::ARCH, Backend::available());
    for backend in Backend::available() {
        for (quality, threads) in [(Quality::Fast, 1), (Quality::Best, 3)] {
            assert_eq!(
                hash(backend, quality, threads).unwrap(),
                scalar,
                "{backend}, {quality}, {threads} threads"
            );
        }
    }
    assert_eq!(scalar, RECORDED);
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn every_query_fits_the_stack_that_the_docs_ask_for() {
    let backend = *Backend::available().last().unwrap();
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    let run = thread.spawn(move || hash(backend, Quality::Best, 1)).unwrap();
    assert_eq!(run.join().unwrap(), Ok(RECORDED));
}

#[test]
fn a_back_end_is_either_listed_and_used_or_refused() {
    // The error for an unknown name lists every back end, including those that this CPU lacks.
    let message = "unknown".parse::<Backend>().unwrap_err().to_string();
    let mut known: Vec<Backend> =
        message.split([' ', ',']).filter_map(|word| word.parse().ok()).collect();
    known.retain(|&backend| backend != Backend::Auto);
    let available = Backend::available();
    assert!(available.iter().all(|backend| known.contains(backend)), "{message}");
    for backend in known {
        let is_listed = available.contains(&backend);
        assert_eq!(backend.is_available(), is_listed, "{backend}");
        let kernels = Kernels::new(backend).map(|kernels| kernels.backend());
        let scene = Scene::builder().backend(backend).build().map(|scene| scene.backend());
        let expected = if is_listed { Ok(backend) } else { Err(ErrorKind::Unavailable) };
        assert_eq!([kernels, scene].map(|used| used.map_err(|error| error.kind())), [expected; 2]);
    }
}
