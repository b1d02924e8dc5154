//! The large allocations of each call are refused in turn. One that is not ready for that aborts.

use lanecast::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::fmt::Debug;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

/// Enough primitives for a list of their indices to be large.
const COUNT: usize = 70_000;
/// No buffer of a fixed size is as long.
const LARGE: usize = 256 << 10;

/// How many more large allocations succeed.
static ALLOWED: AtomicIsize = AtomicIsize::new(isize::MAX);

struct Rationed;

fn is_refused(bytes: usize) -> bool {
    bytes >= LARGE && ALLOWED.fetch_sub(1, Relaxed) <= 0
}

// SAFETY: each call either goes to the system's allocator as it is, or fails.
unsafe impl GlobalAlloc for Rationed {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if is_refused(layout.size()) {
            return std::ptr::null_mut();
        }
        // SAFETY: the caller's contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if size > layout.size() && is_refused(size) {
            return std::ptr::null_mut();
        }
        // SAFETY: the caller's contract is the same.
        unsafe { System.realloc(old, layout, size) }
    }

    unsafe fn dealloc(&self, old: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract is the same.
        unsafe { System.dealloc(old, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Rationed = Rationed;

/// Tries a call with more large allocations each time, until it has enough.
fn starved<R>(name: &str, mut call: impl FnMut() -> Result<R, Error>) -> R {
    for allowed in std::iter::successors(Some(0), |allowed| Some(allowed + 1 + allowed / 4)) {
        ALLOWED.store(allowed, Relaxed);
        let result = call();
        let ran_short = ALLOWED.swap(isize::MAX, Relaxed) < 0;
        match result {
            Ok(result) => {
                assert!(allowed > 0 || ran_short, "{name} made no large allocation");
                return result;
            }
            Err(error) => assert_eq!(error.kind(), ErrorKind::OutOfMemory, "{name}: {error}"),
        }
    }
    unreachable!()
}

/// The failures leave nothing in a buffer that changes the result.
fn recovers<B: Default, R: PartialEq + Debug>(
    name: &str,
    call: impl Fn(&mut B) -> Result<(), Error>,
    read: impl Fn(B) -> R,
) {
    let (mut tried, mut fresh) = (B::default(), B::default());
    starved(name, || call(&mut tried));
    call(&mut fresh).unwrap();
    assert!(read(tried) == read(fresh), "{name}");
}

fn points(seed: u64, count: usize) -> Vec<[f32; 3]> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| [(); 3].map(|()| 40.0 * rng.f32())).collect()
}

fn spheres(seed: u64) -> Vec<Sphere> {
    points(seed, COUNT).into_iter().map(|center| Sphere::new(center, 0.5)).collect()
}

/// A double cone with a small one in it, with each face stored once or twice.
fn closed_meshes(sides: usize) -> Scene {
    let (mut vertices, mut faces) = (Vec::new(), Vec::new());
    for size in [2.0, 0.1] {
        let (first, ring) = (vertices.len() as u32, COUNT as u32 / 8);
        let angles = (0..ring).map(|i| i as f32 / ring as f32 * std::f32::consts::TAU);
        vertices.extend(angles.map(|angle| [size * angle.cos(), size * angle.sin(), 0.0]));
        vertices.extend([[0.0, 0.0, size], [0.0, 0.0, -size]]);
        let pair = |i| [[i, (i + 1) % ring, ring], [(i + 1) % ring, i, ring + 1]];
        faces.extend((0..ring).flat_map(pair).map(|face| face.map(|i| first + i)));
    }
    let mut builder = Scene::builder();
    builder.add(&Geometry::triangles(&vertices, &faces.repeat(sides)).unwrap());
    builder.build().unwrap()
}

fn scenes() {
    let mut vertices = points(1, 3 * COUNT);
    for corners in vertices.as_chunks_mut::<3>().0 {
        let first = corners[0];
        *corners = corners.map(|corner| [0, 1, 2].map(|i| first[i] + corner[i] / 20.0));
    }
    let faces = Vec::from_iter((0..COUNT as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]));
    let mesh = starved("a mesh", || Geometry::triangles(&vertices, &faces));
    let camera = Pose::look_at([20.0, 20.0, -30.0], [20.0; 3], [0.0, 1.0, 0.0]).unwrap();
    let camera = Camera::pinhole(camera, 50.0, [256, 256]).unwrap();
    let image = |scene: &Scene| {
        let mut hits = Hits::new();
        scene.batch(&camera).closest(&mut hits).map(|()| hits).unwrap()
    };

    let mut builder = Scene::builder().threads(2);
    builder.add(&mesh);
    let scene = builder.build().unwrap();
    for quality in [Quality::Fast, Quality::Balanced, Quality::Best] {
        let builder = builder.clone().quality(quality);
        assert!(image(&starved("a build", || builder.build())) == image(&scene));
    }
    let mut edit = scene.edit();
    starved("new vertices", || edit.set_vertices(0, &vertices));
    assert!(image(&starved("a refit", || edit.build())) == image(&scene));

    let batch = || scene.batch(&camera).threads(2);
    recovers("closest hits", |hits| batch().closest(hits), |hits| hits);
    let outwards = vec![Ray::new([-1.0; 3], [-1.0; 3]); LARGE];
    recovers("any hits", |hits| scene.batch(&outwards).any(hits), |hits| hits);
    recovers("all hits", |hits| batch().all(hits), |hits| hits);
    recovers("counts", |counts| batch().count(counts), |counts| counts);
    let near = &vertices[..COUNT];
    recovers("distances", |all| scene.distances(near).collect(all), |all| all);
    recovers("closest points", |all| scene.closest_points(near).collect(all), |all| all);

    recovers("the first inside test", |all| scene.inside(&near[..9]).collect(all), |all| all);
    let ball = Geometry::spheres(&[[0.0, 0.0, 0.0, 1e-3]]).unwrap();
    for sides in [1, 2] {
        let scene = closed_meshes(sides);
        let placed = scene.place_one(&ball, Pose::from_position([0.5, 0.5, 0.0]).unwrap());
        assert!(starved("the first solid test", || placed.solid().collides()));
    }

    let poses = vec![Pose::IDENTITY; COUNT];
    let (lidar, camera) = (Lidar::new(&[0.0], 4), Camera::pinhole(poses[0], 50.0, [2, 2]));
    starved("a lidar's frames", || lidar.as_ref().unwrap().frames(&poses));
    starved("a camera's frames", || camera.as_ref().unwrap().frames(&poses));
}

fn pairs_and_culling() {
    let (balls, pile) = (spheres(2), vec![Aabb::new([0.0; 3], [1.0; 3]); 700]);
    for threads in [1, 2] {
        let search = |pairs: &mut _| overlapping_pairs(&balls).threads(threads).collect(pairs);
        recovers("pairs", search, Pairs::into_vec);
    }
    let search = |pairs: &mut _| overlapping_pairs(&pile).collect(pairs);
    recovers("pairs in a pile", search, Pairs::into_vec);

    let mut pairs = Pairs::new();
    overlapping_pairs(&balls).collect(&mut pairs).unwrap();
    starved("a sort", || {
        pairs.sort();
        Ok(())
    });
    assert!(pairs.as_slice().is_sorted());

    let all = Frustum::orthographic(Pose::IDENTITY, [99.0; 2], -99.0, 99.0).unwrap();
    recovers("culling", |seen| cull(&all, &balls).visible(seen), |seen| seen.get(0).to_vec());
}

fn broad_phases() {
    let (mut world, mut twin, mut balls) = (BroadPhase::new(), BroadPhase::new(), spheres(3));
    let ids = Vec::from_iter((0..COUNT as u32).rev());
    starved("an insertion", || world.insert_many(&ids, &balls));
    twin.insert_many(&ids, &balls).unwrap();
    starved("a filter", || world.set_filter(5, 0, 0));
    twin.set_filter(5, 0, 0).unwrap();

    // From scratch, by a neighbour list, and by an index.
    for moved in [0, COUNT, COUNT / 20] {
        balls[..moved].iter_mut().for_each(|ball| ball.center[0] += ball.center[1] / 100.0);
        world.update_many(&ids, &balls).and(twin.update_many(&ids, &balls)).unwrap();
        let expected = twin.step().unwrap();
        let is_same = |step: Step<'_>| {
            [step.pairs(), step.began(), step.ended()]
                == [expected.pairs(), expected.began(), expected.ended()]
        };
        assert!(starved("a step", || world.step().map(is_same)));
    }

    let (others, mut found, mut expected) = (spheres(4), Pairs::new(), Pairs::new());
    world.update_many(&ids, &others).and(twin.update_many(&ids, &others)).unwrap();
    starved("a query", || world.query(&balls).collect(&mut found));
    twin.query(&balls).collect(&mut expected).unwrap();
    assert!(found.as_slice() == expected.as_slice());
}

/// One test, as all threads share the allocator.
#[test]
fn a_refused_allocation_is_an_error_and_the_next_call_works() {
    scenes();
    pairs_and_culling();
    broad_phases();
}
