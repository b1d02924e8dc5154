//! Each answer is as precise as it would be with the objects near it alone.

use crate::common::*;
use glam::DVec3;
use lanecast::world::{Clashes, ClosestPoints, Geometry, Impacts, Kind, sweep_plane};
use lanecast::{ErrorKind, Frustum, Hits, HitsMut, Origin, Pose, Scene, World, scalar};
use lanecast_tests::Dice;

fn distances(world: &World, points: &[DVec3]) -> Vec<f32> {
    let mut found = Vec::new();
    world
        .points(&Vec::from_iter(points.iter().map(DVec3::to_array)))
        .distances(&mut found)
        .unwrap();
    found
}

#[test]
fn near_zero_it_gives_the_bits_of_the_scalar_code() {
    let mut dice = Dice::plain(3);
    let vertices = Vec::from_iter((0..90).map(|_| [(); 3].map(|()| 9.0 * dice.signed())));
    let faces = Vec::from_iter((0..30).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]));
    let rays = Vec::from_iter((0..200).map(|_| [(); 6].map(|()| 9.0 * dice.signed())));
    let mut world = World::new();
    world.add_triangles(&vertices, &faces).unwrap();
    let rounded = Vec::from_iter(vertices.iter().map(|vertex| vertex.map(|x| x as f32)));
    let mut builder = Scene::builder();
    builder.add(&lanecast::Geometry::triangles(&rounded, &faces).unwrap());
    let scene = builder.build().unwrap();

    let mut hits = Hits::new();
    world.batch(&rays).closest(&mut hits).unwrap();
    assert!(hits.t().iter().any(|t| t.is_finite()));
    for (index, ray) in rays.iter().enumerate() {
        let [x, y, z, i, j, k] = ray.map(|x| x as f32);
        assert_eq!(hits.get(index), scalar::cast(&scene, lanecast::Ray::new([x, y, z], [i, j, k])));
    }
}

#[test]
fn sites_that_are_far_apart_each_answer_as_they_would_at_zero() {
    let (mut dice, expected) = (Dice::plain(4), answers_at_zero());
    assert!(expected.numbers.iter().filter(|x| x.is_finite()).count() > 500);
    for round in 0..12 {
        let reach = [2e4, 3e5, 7e6][round % 3];
        let mut centers = Vec::from_iter((0..1 + round % 4).map(|_| point(&mut dice, reach)));
        centers.extend((round % 2 == 0).then_some(DVec3::ZERO));
        dice.shuffle(&mut centers);
        let mut world = World::new();
        centers.iter().for_each(|&center| add_site(&mut world, center));
        answers(&world, &centers).assert_near(&expected, 1e-3);
    }
}

#[test]
fn an_object_that_is_parked_far_away_changes_no_bit_and_builds_no_scene() {
    for center in [DVec3::ZERO, SURVEY] {
        let mut world = World::new();
        add_site(&mut world, center);
        let (before, origin) = (answers(&world, &[center]), world.origin());
        let ball = Geometry::shapes(Kind::Spheres, &[[0.0, 0.0, 0.0, 0.1]]).unwrap();
        let far = Vec::from_iter((1..40).map(|i| [-1e6 * f64::from(i), 0.1, 9e6]));
        for parked in [&far[..1], &far[1..6]] {
            world.add_instances(&ball, parked).unwrap();
            answers(&world, &[center]).assert_near(&before, 0.0);
            assert_eq!(world.origin(), origin);
        }
    }
}

#[test]
fn one_geometry_may_hold_a_marker_and_a_site() {
    let spots = [DVec3::ZERO, SURVEY + 0.0123, -SURVEY * 0.377];
    let spheres = spots.map(|spot| row::<4>(&[spot], &[0.1]));
    let rods = spots.map(|spot| row::<7>(&[spot, spot + 0.01 * DVec3::Z], &[0.1]));
    let vertices = Vec::from_iter(
        spots.iter().flat_map(|&spot| tetrahedron(spot - DVec3::new(0.1, 1.0, 1.0))),
    );
    let faces =
        Vec::from_iter((0..3).flat_map(|i| FACES.map(|face| face.map(|corner| 4 * i + corner))));
    let geometries = [
        Geometry::shapes(Kind::Spheres, &spheres),
        Geometry::shapes(Kind::Cylinders, &rods),
        Geometry::triangles(&vertices, &faces),
    ];
    for geometry in geometries.map(Result::unwrap) {
        for step in [None, Some(DVec3::new(70_000.3, 0.0, 5.0))] {
            let mut world = World::new();
            world.add(&geometry).unwrap();
            step.into_iter().for_each(|step| world.set_transform(0, step.to_array()).unwrap());
            let probes = spots.map(|spot| spot + step.unwrap_or_default() - 0.4 * DVec3::X);
            for world in [&World::from_bytes(&world.to_bytes().unwrap()).unwrap(), &world] {
                let found = distances(world, &probes);
                assert!(
                    found.iter().all(|distance| (distance - 0.3).abs() < 1e-3),
                    "{geometry:?} {found:?}"
                );
            }
        }
    }
}

#[test]
fn far_f32_data_is_exact_for_f32_queries_and_precise_for_f64_ones() {
    let mut world = World::new();
    world
        .add_shapes(
            Kind::Boxes,
            &[[499_999.0f32, 3_999_999.0, 99.0, 500_001.0, 4_000_001.0, 101.0]],
        )
        .unwrap();
    world.add_shapes(Kind::Spheres, &[[500_010.0f32, 4_000_000.0, 100.0, 1.0]]).unwrap();
    let probes = [DVec3::new(5e5, 4_000_001.1, 100.0), DVec3::new(500_010.0, 3_999_998.9, 100.0)];
    assert!(distances(&world, &probes).iter().all(|distance| (distance - 0.1).abs() < 1e-6));
    assert!(world.points(&[[5e5f32, 4_000_002.0, 100.0]]).has_f32_results());
    assert_eq!(world.origin(), Ok(Origin::ZERO));
}

#[test]
fn planes_are_precise_wherever_a_query_comes() {
    let mut dice = Dice::plain(5);
    for has_marker in [false, true] {
        for normal in [DVec3::new(0.8, -0.6, 0.0), DVec3::Z, DVec3::new(0.1, 0.2, 0.7).normalize()]
        {
            let terms = row::<4>(&[normal], &[-normal.dot(SURVEY)]);
            let mut world = World::new();
            world.add_shapes(Kind::Planes, &[terms]).unwrap();
            if has_marker {
                world.add_shapes(Kind::Spheres, &[[0.0, 0.0, -9.0, 0.1]]).unwrap();
            }
            let feet =
                Vec::from_iter((0..30).map(|_| SURVEY + point(&mut dice, 3e5).reject_from(normal)));
            let mut found = ClosestPoints::new();
            world
                .points(&Vec::from_iter(feet.iter().map(|&foot| (foot + 2.1 * normal).to_array())))
                .closest(&mut found)
                .unwrap();
            let sweeps = Vec::from_iter(
                feet.iter().map(|&foot| row::<8>(&[foot + 2.1 * normal, foot], &[0.1, 0.0])),
            );
            let mut impacts = Impacts::new();
            sweep_plane(&sweeps, terms).collect(&mut impacts).unwrap();
            for (index, foot) in feet.iter().enumerate() {
                assert!((found.distance[index] - 2.1).abs() < 1e-3);
                assert!(foot.abs_diff_eq(found.point[index].into(), 1e-3));
                assert!(foot.abs_diff_eq(impacts.point[index].into(), 1e-3));
            }
        }
    }
}

#[test]
fn clashes_are_those_of_each_site_alone() {
    let list = |centers: &[DVec3]| {
        let mut world = World::new();
        centers.iter().for_each(|&center| add_site(&mut world, center));
        let mut found = Clashes::new();
        world.clashes(0.75).collect(&mut found).unwrap();
        found
    };
    let (alone, centers) = (list(&[DVec3::ZERO]), [SURVEY, DVec3::ZERO, -SURVEY, SURVEY + 9000.0]);
    let (found, count) = (list(&centers), alone.objects.len());
    assert!(count > 2);
    assert_eq!(found.objects.len(), centers.len() * count);
    for row in 0..found.objects.len() {
        let first = (row / count) as u32 * SITE_OBJECTS;
        assert_eq!(found.objects[row], alone.objects[row % count].map(|id| first + id));
        assert!((found.distance[row] - alone.distance[row % count]).abs() < 1e-3);
        assert!(DVec3::from(found.points[row][0]).abs_diff_eq(centers[row / count], 9.0));
    }
}

#[test]
fn a_far_plane_of_a_frustum_is_precise_beside_a_marker() {
    let mut world = World::new();
    for center in [DVec3::ZERO, SURVEY, SURVEY - 0.03 * DVec3::Z] {
        let id = world.add_shapes(Kind::Spheres, &[[0.0, 0.0, 0.0, 0.1]]).unwrap();
        world.set_transform(id, [center.x, center.z, center.y]).unwrap();
    }
    world.set_transform(2, [SURVEY.x, SURVEY.z, SURVEY.y - 0.03]).unwrap();
    let view = Frustum::perspective(Pose::IDENTITY, 60.0, 1.0, 1.0, 10.01).unwrap();
    let frusta = [[SURVEY.x, SURVEY.z, SURVEY.y + 10.1], [0.0, 0.0, 5.0]]
        .map(|eye| view.moved(eye).unwrap());
    let (mut offsets, mut ids) = (Vec::new(), Vec::new());
    world.cull(&frusta).visible(&mut offsets, &mut ids).unwrap();
    assert_eq!((offsets, ids), (vec![0, 1, 2], vec![1, 0]));
}

#[test]
fn a_wide_crowd_shares_one_origin_and_a_scattered_one_is_refused() {
    let mut dice = Dice::plain(6);
    let crowd = |dice: &mut Dice, reach: f64, radius: f64| {
        let places = Vec::from_iter((0..20_000).map(|_| (point(dice, reach) + 0.0001).to_array()));
        let mut world = World::new();
        world
            .add_instances(
                &Geometry::shapes(Kind::Spheres, &[[0.0, 0.0, 0.0, radius]]).unwrap(),
                &places,
            )
            .unwrap();
        (world, places)
    };
    // The second is a plant that is drawn in millimetres.
    for (reach, radius) in [(3e4, 0.5), (4e5, 100.0)] {
        let (world, places) = crowd(&mut dice, reach, radius);
        let mut found = Vec::new();
        world.points(&places).distances(&mut found).unwrap();
        assert!(found.iter().all(|&distance| f64::from(distance) <= radius * 1.01));
    }
    let (world, places) = crowd(&mut dice, 3e6, 0.5);
    let error = world.points(&places).distances(&mut Vec::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded);
    assert!(error.to_string().contains("precision"));
    assert!((distances(&world, &[DVec3::from(places[7]) + 0.8 * DVec3::Y])[0] - 0.3).abs() < 1e-3);
}

#[test]
fn points_come_in_f32_only_where_that_does_not_blur_them() {
    for (centre, expected) in
        [(DVec3::ZERO, Ok([0.25, 0.0, 1.0])), (SURVEY, Err(ErrorKind::InvalidArgument))]
    {
        let mut world = World::new();
        let corners = [centre - DVec3::ONE, centre + DVec3::ONE];
        world.add_shapes(Kind::Boxes, &[row::<6>(&corners, &[])]).unwrap();
        let rays = [row::<6>(&[centre + DVec3::new(0.25, 0.0, 3.0), DVec3::NEG_Z], &[])];
        let (mut t, mut points) = ([0.0], [[0.0; 3]]);
        let outcome = world.batch(&rays).closest_into_f32(HitsMut::new(&mut t), &mut points);
        assert_eq!(outcome.map(|_| points[0]).map_err(|error| error.kind()), expected);
    }
}
