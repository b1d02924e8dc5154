//! Height fields against the meshes that they stand for, and against brute force.

use crate::common::{Mesh, map, narrow, transform, vector};
use glam::{DMat4, DVec3};
use lanecast::*;
use lanecast_core::paths::Path;
use lanecast_tests::compare::{bits, on_every_backend};
use lanecast_tests::{Dice, for_all};

struct Terrain {
    heights: Vec<f32>,
    columns: usize,
    spacing: [f32; 2],
}

impl Terrain {
    fn new(dice: &mut Dice, sizes: &[usize]) -> Self {
        let (rows, columns) = (dice.pick(sizes), dice.pick(sizes));
        let scale = dice.frame.scale.clamp(1e-6, 1e6);
        let spacing = dice.pick(&[[1.0, 1.0], [0.1, 0.3], [2.0, 0.5]]).map(|x| (x * scale) as f32);
        let (relief, holes) = (dice.pick(&[0.0, 0.3, 0.3, 5.0]) * scale, dice.pick(&[0, 0, 40, 4]));
        let height = |_| match holes > 0 && dice.one_in(holes) {
            true => f32::NAN,
            false => (dice.signed() * relief) as f32,
        };
        Self { heights: (0..rows * columns).map(height).collect(), columns, spacing }
    }

    fn field(&self) -> Geometry {
        Geometry::height_field(&self.heights, self.columns, self.spacing).unwrap()
    }

    fn vertex(&self, sample: usize) -> [f32; 3] {
        let (i, j) = (sample / self.columns, sample % self.columns);
        [j as f32 * self.spacing[0], i as f32 * self.spacing[1], self.heights[sample]]
    }

    /// The mesh, and the field's index for each of its faces.
    fn mesh(&self) -> (Geometry, Vec<u32>) {
        let (n, count) = (self.columns as u32, self.heights.len() as u32);
        let cells = (0..count - n).filter(|a| a % n != n - 1);
        let faces = cells.flat_map(|a| [[a, a + 1, a + n + 1], [a, a + n + 1, a + n]]).zip(0..);
        let is_whole = |face: &[u32; 3]| face.iter().all(|&i| !self.heights[i as usize].is_nan());
        let (faces, ids) = faces.filter(|face| is_whole(&face.0)).unzip();
        let vertices = (0..self.heights.len()).map(|i| self.vertex(i)).collect();
        (Mesh { vertices, faces }.geometry(), ids)
    }

    /// A sample, or a point near one, above or below.
    fn point(&self, dice: &mut Dice) -> DVec3 {
        let [x, y, z] = self.vertex(dice.below(self.heights.len())).map(f64::from);
        let reach = f64::from(self.spacing[0]) * dice.pick(&[0.0, 0.5, 0.5, 3.0, 30.0]);
        let step = vector(dice)
            * dice.pick(&[DVec3::ONE, DVec3::ONE, DVec3::Z, DVec3::new(1.0, 0.0, 1.0)]);
        DVec3::new(x, y, if z.is_nan() { 0.0 } else { z }) + step * reach
    }

    /// Many run along grid lines and diagonals, or through samples.
    fn ray(&self, dice: &mut Dice) -> [DVec3; 2] {
        let (from, to) = (self.point(dice), self.point(dice));
        let diagonal = DVec3::new(self.spacing[0].into(), self.spacing[1].into(), 0.0);
        let fixed = dice.pick(&[DVec3::X, DVec3::Y, DVec3::Z, diagonal]) * dice.pick(&[1.0, -1.0]);
        let tilted = fixed + DVec3::Z * 0.1 * dice.signed();
        [from, dice.pick(&[to - from, to - from, fixed, tilted])]
    }
}

/// A terrain alone or beside a mesh, in place or moved.
fn scene_with(terrain: &Geometry, placement: Option<DMat4>, other: Option<&Geometry>) -> Scene {
    let mut builder = Scene::builder();
    builder.add(&Geometry::spheres(&[[0.0; 4]; 0]).unwrap());
    builder.remove(0).unwrap();
    match placement {
        Some(map) => builder.add_instance(terrain, transform(map)),
        None => builder.add(terrain),
    };
    other.map(|other| builder.add(other));
    builder.build().unwrap()
}

/// Printed floats differ whenever their bits do. Holes shift a mesh's indices, so those are left out.
fn printed(answer: impl std::fmt::Debug) -> String {
    let text = format!("{answer:?}");
    let parts = text.split("primitive: ");
    parts.map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit())).collect()
}

fn collected<T: Clone + Default + Send + std::fmt::Debug>(query: Bulk<'_, T>) -> String {
    let mut all = Vec::new();
    query.collect(&mut all).unwrap();
    printed(all)
}

/// Every kind of query near some rays.
fn answers(
    scene: &Scene,
    rays: &[Ray],
    size: f32,
    bodies: &[Geometry],
) -> Vec<(&'static str, String)> {
    let points = Vec::from_iter(rays.iter().take(40).map(Ray::origin));
    let (mut hits, mut any, mut all) = (Hits::new(), AnyHits::new(), AllHits::new());
    scene.batch(rays).closest(&mut hits).unwrap();
    scene.batch(rays).leaving().any(&mut any).unwrap();
    scene.batch(rays).range(-2.0, 9.0).all(&mut all).unwrap();
    let sweep = |ray: &Ray| Sweep::new(ray.origin(), ray.at(1.0), 0.3 * size);
    let mut answers = vec![
        ("closest", printed((hits.t(), hits.uv(), hits.normal(), hits.object()))),
        ("points", collected(scene.hit_points(rays, &hits))),
        ("leaving", printed(any.hit())),
        ("all", printed((all.offsets(), all.hits().t()))),
        ("one", printed(Vec::from_iter(rays.iter().take(40).map(|&ray| scene.cast(ray))))),
        ("nearest", collected(scene.closest_points(&points))),
        ("signed", collected(scene.signed_distances(&points))),
        ("parity", collected(scene.inside(&points).by_parity())),
        ("sweeps", collected(scene.sweeps(&Vec::from_iter(rays.iter().take(40).map(sweep))))),
        // Which of two zeros is the lesser depends on their order.
        (
            "bounds",
            printed((scene.bounds(), scene.object_bounds(1)))
                .replace("-0.0,", "0.0,")
                .replace("-0.0]", "0.0]"),
        ),
    ];
    let poses =
        Vec::from_iter(points[..6].iter().map(|&point| Pose::from_position(point).unwrap()));
    let motions = Vec::from_iter(rays[..6].iter().map(Ray::direction));
    for body in bodies {
        let placed = scene.place(body, &poses).margin(0.05 * size);
        let (mut flags, mut gaps, mut contacts, mut casts, mut slides, mut ids) =
            Default::default();
        placed.solid().collisions(&mut flags).unwrap();
        scene.place(body, &poses).clearances(&mut gaps).unwrap();
        placed.contacts(&mut contacts).unwrap();
        placed.overlaps(&mut ids).unwrap();
        if body.as_triangles().is_none() {
            placed.casts(&motions, &mut casts).unwrap();
            placed.slides(&motions, &mut slides).unwrap();
        }
        answers.push((
            "bodies",
            printed((flags, gaps, contacts.as_slice(), casts, slides, ids.as_slice())),
        ));
    }
    let mut clashes = Vec::new();
    scene.clashes().collect(&mut clashes).unwrap();
    answers.push((
        "clashes",
        printed(Vec::from_iter(clashes.iter().map(|clash| (clash.objects(), clash.distance())))),
    ));
    answers
}

#[test]
fn every_query_gives_the_bits_of_the_mesh() {
    for_all(60, |dice| {
        let terrain = Terrain::new(dice, &[2, 3, 5, 9, 10, 18, 41]);
        let (size, (mesh, _)) = (terrain.spacing[0], terrain.mesh());
        let round = dice.one_in(2);
        let placement = dice.one_in(2).then(|| map(dice, round, 10.0 * f64::from(size)));
        let matrix = placement.unwrap_or_default();
        let cube = Mesh::cube().mapped(DMat4::from_scale(DVec3::splat(size.into()))).geometry();
        let other = dice.one_in(3).then_some(&cube);
        let ray = |dice: &mut Dice| {
            let [origin, direction] = terrain.ray(dice);
            Ray::new(
                narrow(matrix.transform_point3(origin)),
                narrow(matrix.transform_vector3(direction)),
            )
        };
        let rays = dice.several(300, ray);
        let capsule = Geometry::capsules(&[[0.0, 0.0, -size, 0.0, 0.0, size, 0.4 * size]]).unwrap();
        let bodies = [capsule, cube.clone()];
        let expected = answers(&scene_with(&mesh, placement, other), &rays, size, &bodies);
        for scene in on_every_backend(&scene_with(&terrain.field(), placement, other)) {
            for (found, expected) in answers(&scene, &rays, size, &bodies).iter().zip(&expected) {
                assert_eq!(found, expected, "{}", scene.backend());
            }
        }
    });
}

#[test]
fn images_name_the_triangles_of_the_grid_as_brute_force_does() {
    for_all(30, |dice| {
        let terrain = Terrain::new(dice, &[4, 17, 33]);
        let ((mesh, ids), is_moved) = (terrain.mesh(), dice.one_in(2));
        let placement =
            is_moved.then(|| DMat4::from_translation(DVec3::X * f64::from(terrain.spacing[1])));
        let (eye, target) = (narrow(terrain.point(dice)), narrow(terrain.point(dice)));
        let Ok(pose) = Pose::look_at(eye, target, [0.1, 0.2, 1.0]) else { return };
        let camera = match dice.one_in(3) {
            true => Camera::orthographic(pose, 8.0 * terrain.spacing[0], [64, 40]),
            false => Camera::pinhole(pose, dice.pick(&[10.0, 70.0]), [64, 40]),
        };
        let (camera, mut expected, mut hits) = (camera.unwrap(), Hits::new(), Hits::new());
        scene_with(&mesh, placement, None).batch(&camera).closest(&mut expected).unwrap();
        let expected_ids =
            expected.primitive().iter().map(|&id| *ids.get(id as usize).unwrap_or(&id));
        let field = scene_with(&terrain.field(), placement, None);
        for scene in on_every_backend(&field) {
            scene.batch(&camera).closest(&mut hits).unwrap();
            assert_eq!(
                printed((hits.t(), hits.normal())),
                printed((expected.t(), expected.normal()))
            );
            assert_eq!(hits.primitive(), Vec::from_iter(expected_ids.clone()));
        }
        for (i, ray) in camera.rays().enumerate().step_by(37) {
            assert_eq!(bits(scalar::cast(&field, ray)), bits(hits.get(i)));
        }
    });
}

#[test]
fn steep_rays_hit_what_brute_force_finds() {
    let uses = Path::SteepRays.uses(|| {
        for_all(40, |dice| {
            let terrain = Terrain::new(dice, &[2, 5, 12]);
            let scene = scene_with(&terrain.field(), None, None);
            let steep = |dice: &mut Dice| {
                let lean = vector(dice) * dice.pick(&[0.0, 0.0, 1e-7, 0.01, 0.3]);
                let direction = lean.with_z(dice.pick(&[-1.0, -1.0, 1.0, -1e-30, 0.0]));
                let ray = Ray::new(narrow(terrain.point(dice)), narrow(direction));
                let end = scalar::cast(&scene, ray).map_or(terrain.spacing[0], |hit| hit.t());
                let [t_min, t_max] =
                    dice.pick(&[[0.0, f32::INFINITY], [0.0, end], [end, 2.0 * end]]);
                ray.with_range(t_min, t_max)
            };
            let (rays, mut hits, mut any) = (dice.several(300, steep), Hits::new(), AnyHits::new());
            for scene in on_every_backend(&scene) {
                scene.batch(&rays).closest(&mut hits).unwrap();
                scene.batch(&rays).any(&mut any).unwrap();
                for (i, &ray) in rays.iter().enumerate() {
                    assert_eq!(bits(hits.get(i)), bits(scalar::cast(&scene, ray)), "{ray:?}");
                    assert_eq!(any.hit()[i], hits.get(i).is_some(), "{ray:?}");
                }
            }
        });
    });
    assert!(uses > 0);
}

#[test]
fn brute_force_passes_over_holes_too() {
    for_all(30, |dice| {
        let terrain = Terrain::new(dice, &[2, 6, 11]);
        let (field, point) = (terrain.field(), narrow(terrain.point(dice)));
        let (scene, pose) = (scene_with(&field, None, None), Pose::from_position(point).unwrap());
        assert_eq!(scalar::closest_point(&scene, point), scene.closest_point(point));
        // It is a body too.
        let ball = Geometry::spheres(&[[0.0, 0.0, 0.0, terrain.spacing[0]]]).unwrap();
        for body in [&ball, &field] {
            let expected = scalar::place(&scene, body, pose).clearance().unwrap();
            assert_eq!(scene.place_one(body, pose).clearance().unwrap(), expected);
        }
        let mut pairs = vec![[0, 0]];
        field.self_intersections().collect(&mut pairs).unwrap();
        assert!(pairs.is_empty());
    });
}

#[test]
fn no_ray_passes_between_turned_tiles() {
    let (turn, mut dice) =
        (DMat4::from_rotation_z(0.3) * DMat4::from_rotation_x(0.2), Dice::plain(3));
    let (tile, mut builder) =
        (Geometry::height_field(&[0.0; 81], 9, [0.7, 0.7]).unwrap(), Scene::builder());
    let side = f64::from(8.0 * 0.7f32);
    for x in [0.0, side] {
        builder.add_instance(&tile, transform(turn * DMat4::from_translation(DVec3::X * x)));
    }
    let scene = builder.build().unwrap();
    for _ in 0..3000 {
        let on_seam = turn.transform_point3(DVec3::new(side, 2.8 + 2.0 * dice.signed(), 0.0));
        let direction = turn.transform_vector3(vector(&mut dice).with_z(-1.0));
        assert!(scene.cast_any(Ray::new(narrow(on_seam - direction), narrow(direction))));
    }
}

#[test]
fn it_can_be_moved_hidden_and_removed() {
    let field = Geometry::height_field(&[1.0; 400], 20, [1.0, 1.0]).unwrap();
    let depth =
        |scene: &Scene| scene.cast(Ray::new([3.5, 3.25, 9.0], [0.0, 0.0, -1.0])).map(|hit| hit.t());
    let scene = scene_with(&field, None, None);
    let edited = |change: &dyn Fn(&mut SceneBuilder) -> Result<(), Error>| {
        let mut builder = scene.edit();
        change(&mut builder).and_then(|()| builder.build()).map(|scene| depth(&scene))
    };
    assert_eq!(depth(&scene), Some(8.0));
    let raised = Pose::from_position([0.0, 0.0, 2.0]).unwrap();
    assert_eq!(edited(&|builder| builder.set_transform(1, raised)), Ok(Some(6.0)));
    assert_eq!(edited(&|builder| builder.set_mask(1, 0)), Ok(None));
    assert_eq!(edited(&|builder| builder.remove(1)), Ok(None));
    assert!(edited(&|builder| builder.set_vertices(1, &[[0.0; 3]; 400])).is_err());
    assert_eq!(depth(&scene.filtered(Filter::new().ignore(1))), None);
    assert_eq!(depth(&scene.filtered(Filter::new().back_faces())), None);
}

#[test]
fn it_takes_under_eight_bytes_a_sample() {
    let heights = vec![0.0; 500 * 500];
    let scene = scene_with(&Geometry::height_field(&heights, 500, [1.0, 1.0]).unwrap(), None, None);
    assert!(
        scene.tree_bytes() + size_of_val(&*heights) < 8 * heights.len(),
        "{}",
        scene.tree_bytes()
    );
}

#[test]
fn a_bad_grid_is_refused_with_its_flaw() {
    let flaw = |heights: &[f32], columns, spacing: [f32; 2]| {
        Geometry::height_field(heights, columns, spacing).unwrap_err().to_string()
    };
    assert!(flaw(&[0.0; 5], 2, [1.0; 2]).contains("whole rows"));
    assert!(flaw(&[0.0; 4], 0, [1.0; 2]).contains("whole rows"));
    assert!(flaw(&[], 0, [1.0; 2]).contains("no cells"));
    assert!(flaw(&[0.0; 4], 4, [1.0; 2]).contains("no cells"));
    assert!(flaw(&[0.0, 0.0, f32::NEG_INFINITY, 0.0], 2, [1.0; 2]).contains("height [1, 0]"));
    assert!(flaw(&[0.0; 6], 3, [f32::MAX, 1.0]).contains("largest f32"));
    for bad in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert!(flaw(&[0.0; 4], 2, [1.0, bad]).contains("spacing"));
    }
    assert!(flaw(&vec![0.0; 7100 * 7100], 7100, [1.0; 2]).contains("limit"));
}
