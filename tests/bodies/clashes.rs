//! Clashes among many parts: in lanes, in batches and at the limit. And self-intersections of fans.

use crate::common::{Mesh, map, transform};
use lanecast::{Backend, Clash, ErrorKind, Geometry, Scene, scalar};
use lanecast_tests::compare::on_every_backend;
use lanecast_tests::{Dice, for_all};

#[test]
fn lanes_prove_only_what_the_exact_engine_finds() {
    let mut dice = Dice::plain(7);
    let (cube, mut builder) = (Mesh::cube(), Scene::builder());
    let kinds = [
        cube.geometry(),
        Geometry::hull(&cube.vertices[..6]).unwrap(),
        Geometry::capsules(&[[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.25]]).unwrap(),
    ];
    // There are enough to repay their proxies.
    for index in 0..1500 {
        let is_round = dice.one_in(2);
        builder.add_instance(&kinds[index % 3], transform(map(&mut dice, is_round, 14.0)));
    }
    let scene = builder.build().unwrap();
    for margin in [0.0, 0.25] {
        let (mut expected, mut found, mut pairs) = (Vec::new(), Vec::new(), Vec::new());
        scene.clashes().margin(margin).backend(Backend::Scalar).collect(&mut expected).unwrap();
        assert!(expected.len() > 500, "{}", expected.len());
        for scene in on_every_backend(&scene) {
            scene.clashes().margin(margin).collect(&mut found).unwrap();
            scene.clashes().margin(margin).pairs(&mut pairs).unwrap();
            assert!(
                found == expected && pairs.iter().copied().eq(expected.iter().map(Clash::objects))
            );
        }
    }
}

#[test]
fn more_pairs_of_boxes_than_one_batch_holds_are_all_tested_up_to_the_limit() {
    // Every box meets every other, and each rod only its two neighbours.
    let mut builder = Scene::builder();
    for step in 0..1200 {
        let x = step as f32 / 1024.0;
        builder.add(&Geometry::capsules(&[[x, 0.0, 0.0, x + 8.0, 8.0, 0.0, 0.0005]]).unwrap());
    }
    let (scene, mut pairs) = (builder.build().unwrap(), Vec::new());
    let (all, chain) =
        (Vec::from_iter(scene.ids()), Vec::from_iter((0..1199).map(|id| [id, id + 1])));
    for search in [scene.clashes(), scene.clashes().between(&all, &all)] {
        search.limit(1199).pairs(&mut pairs).unwrap();
        assert_eq!(pairs, chain);
        assert_eq!(
            search.limit(1198).pairs(&mut pairs).unwrap_err().kind(),
            ErrorKind::LimitExceeded
        );
        assert!(pairs.is_empty());
    }
}

#[test]
fn the_faces_of_a_fan_cross_as_brute_force_says() {
    for_all(60, |dice| {
        // Few places, so that faces often share a plane, an edge or a line.
        let scale = dice.pick(&[1.0, 1e-3, 1e20, 1e-30]);
        let vertices =
            [(); 12].map(|()| [(); 3].map(|()| scale * dice.pick(&[-1.0, 0.0, 0.3, 1.0])));
        let corners = Vec::from_iter(0..12);
        let faces =
            [(); 40].map(|()| [dice.pick(&[0, 1]), dice.pick(&corners), dice.pick(&corners)]);
        let fan = Geometry::triangles(&vertices, &faces).unwrap();
        let (mut expected, mut found) = (Vec::new(), Vec::new());
        scalar::self_intersections(&fan).collect(&mut expected).unwrap();
        for backend in Backend::available() {
            fan.self_intersections().backend(backend).collect(&mut found).unwrap();
            assert_eq!(found, expected, "{backend}");
        }
    });
}
