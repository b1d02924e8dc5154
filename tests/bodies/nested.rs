//! Parts inside parts, and known clashes.

use crate::common::{Mesh, placed, scene_of};
use crate::levels::at;
use glam::{DMat4, DVec3};
use lanecast::{Assembly, Frustum, Geometry, Pose, Scene, Sweep};

fn cube(half: f64, x: f64) -> Mesh {
    Mesh::cube()
        .mapped(DMat4::from_translation(DVec3::X * x) * DMat4::from_scale(DVec3::splat(half)))
}

fn unwelded(mesh: &Mesh) -> Mesh {
    let vertices = mesh.faces.as_flattened().iter().map(|&i| mesh.vertices[i as usize]).collect();
    Mesh {
        vertices,
        faces: (0..mesh.faces.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect(),
    }
}

#[test]
fn solid_finds_a_piece_inside_a_closed_mesh_either_way_round() {
    let inside_out = |mesh: Mesh| Mesh {
        faces: mesh.faces.iter().map(|&[a, b, c]| [a, c, b]).collect(),
        ..mesh
    };
    let lidless = Mesh { faces: Mesh::cube().faces[2..].into(), ..cube(2.0, 0.0) };
    let outers = [
        (cube(2.0, 0.0), true),
        (inside_out(cube(2.0, 0.0)), true),
        (cube(2.0, 0.0).two_sided(), true),
        (unwelded(&cube(2.0, 0.0)), true),
        (cube(2.0, 0.0).joined(&inside_out(cube(1.5, 0.0))), false),
        (lidless, false),
        (cube(2.0, 5.0).joined(&cube(2.0, -5.0)), false),
    ];
    let inners = [
        cube(0.5, 0.0).geometry(),
        cube(0.5, 20.0).joined(&cube(0.5, 0.25)).geometry(),
        Geometry::spheres(&[[20.0, 0.0, 0.0, 0.5], [0.0, 0.0, 0.0, 0.5]]).unwrap(),
        Geometry::hull(&cube(0.5, 0.0).vertices).unwrap(),
    ];
    let shift = DVec3::new(100.0, 0.0, -7.0);
    for (i, (outer, expected)) in outers.iter().enumerate() {
        for (j, inner) in inners.iter().enumerate() {
            for both in [[outer.geometry(), inner.clone()], [inner.clone(), outer.geometry()]] {
                let moved = placed(&both[0], DMat4::from_translation(shift));
                let (shared, arm) =
                    (scene_of(&both[..1]), Assembly::new(&both, &[[0, 1]]).unwrap());
                for own in [
                    moved.place_one(&both[1], at(shift)),
                    shared.place_one(&both[1], Pose::IDENTITY),
                    arm.place_one(&[at(shift); 2]),
                ] {
                    assert_eq!(
                        (own.collides(), own.solid().collides()),
                        (Ok(false), Ok(*expected)),
                        "{i} {j}"
                    );
                }
                let mut clashes = Vec::new();
                scene_of(&both).clashes().collect(&mut clashes).unwrap();
                let found: Vec<_> =
                    clashes.iter().map(|own| (own.is_nested(), own.distance())).collect();
                assert_eq!(found, Vec::from_iter(expected.then_some((true, 0.0))), "{i} {j}");
            }
        }
    }
}

#[test]
fn clashes_give_their_objects_distances_and_points() {
    let mut builder = Scene::builder();
    for x in [0.0, 2.0, 4.25, 9.0] {
        builder.add(&cube(1.0, x).geometry());
    }
    builder.add(&Geometry::planes(&[[1.0, 0.0, 0.0, -10.5], [1.0, 0.0, 0.0, 9.0]]).unwrap());
    builder.add(&Geometry::planes(&[[0.0, 1.0, 0.0, 50.0]]).unwrap());
    let (scene, mut clashes) = (builder.build().unwrap(), Vec::new());
    scene.clashes().margin(0.5).collect(&mut clashes).unwrap();
    let found = clashes
        .iter()
        .map(|own| (own.objects(), own.distance(), own.points().map(|point| point[0])));
    assert_eq!(
        found.collect::<Vec<_>>(),
        [([0, 1], 0.0, [1.0, 1.0]), ([1, 2], 0.25, [3.0, 3.25]), ([3, 4], 0.5, [10.0, 10.5])]
    );
    scene.filtered(lanecast::Filter::new().ignore(1)).clashes().collect(&mut clashes).unwrap();
    assert_eq!(clashes, []);
}

#[test]
fn clean_meshes_do_not_intersect_themselves_welded_or_not() {
    let (ball, mut pairs) = (Mesh::icosphere(3), Vec::new());
    let sheet = crate::levels::grid(DVec3::ZERO, [DVec3::new(8.0, 8.0, 0.0), DVec3::Z * 8.0], 16);
    for mesh in [unwelded(&ball), ball, sheet, Mesh::cube()] {
        mesh.geometry().self_intersections().collect(&mut pairs).unwrap();
        assert_eq!(pairs, [[0; 2]; 0]);
    }
}

#[test]
fn a_pipe_with_an_open_end_is_not_solid_however_long() {
    let ball = Geometry::spheres(&[[0.0, 0.0, 0.0, 0.1]]).unwrap();
    for length in [1.0, 30.0, 3000.0] {
        let pipe = Mesh::cube().mapped(DMat4::from_scale(DVec3::new(length, 1.0, 1.0)));
        for (missing, expected) in [(0, true), (2, false), (4, false)] {
            let open = Mesh { faces: pipe.faces[missing..].into(), ..pipe.clone() };
            let scene = scene_of(&[open.geometry()]);
            let found = scene.place_one(&ball, Pose::IDENTITY).solid().collides();
            assert_eq!(found, Ok(expected), "{length} {missing}");
        }
    }
}

#[test]
fn an_object_whose_mask_is_zero_is_hidden_from_every_query() {
    let mut builder = Scene::builder();
    for half in [2.0, 1.0] {
        let id = builder.add(&cube(half, 0.0).geometry());
        builder.set_mask(id, 0).unwrap();
    }
    let (scene, body) = (builder.build().unwrap(), cube(1.0, 0.5).geometry());
    let placed = scene.place_one(&body, Pose::IDENTITY);
    assert_eq!((placed.solid().collides(), placed.clearance()), (Ok(false), Ok(None)));
    assert_eq!(scene.closest_point([0.0; 3]), Ok(None));
    assert_eq!(scene.sweep(Sweep::new([0.0; 3], [9.0; 3], 0.5)), Ok(None));

    let (mut inside, mut clashes, mut visible) = Default::default();
    let all = Frustum::orthographic(Pose::IDENTITY, [99.0; 2], -99.0, 99.0).unwrap();
    scene.inside(&[[0.0; 3]]).collect(&mut inside).unwrap();
    scene.clashes().collect(&mut clashes).unwrap();
    scene.cull(&all).visible(&mut visible).unwrap();
    assert_eq!((inside, clashes, visible.get(0)), (vec![false], Vec::new(), &[][..]));
}
