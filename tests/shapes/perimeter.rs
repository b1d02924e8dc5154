//! A point that travels round a perimeter.

use crate::common::*;
use lanecast::ErrorKind::{EmptyRectangle, InvalidArgument, InvalidGeometry};
use lanecast::planar::{Pace, Perimeter, Ray, Rectangle};
use lanecast_tests::{Dice, for_all};

fn track() -> Perimeter {
    Perimeter::rectangle(0.0, 0.0, 4.0, 2.0).unwrap()
}

#[test]
fn known_times_give_known_points() {
    let point = |path: &Perimeter, t| path.at(t).unwrap().point();
    for (t, expected) in [
        (1.0 / 6.0, [2.0, 0.0]),
        (0.5, [4.0, 2.0]),
        (1.25, [3.0, 0.0]),
        (-0.25, [1.0, 2.0]),
        (1e12 + 0.25, [3.0, 0.0]),
        (-1.0, [0.0; 2]),
        (-1e-300, [0.0; 2]),
    ] {
        assert_eq!(point(&track(), t), expected);
        assert_eq!(point(&track().with_period(8.0).unwrap(), 8.0 * t), expected);
    }
    assert_eq!(point(&track().with_pace(Pace::EqualTimePerEdge), 0.375), [4.0, 1.0]);
    assert_eq!(point(&Perimeter::regular(4, [0.0; 2], 1.0).unwrap(), 0.375), [-0.5, 0.5]);
    let corner = track().at(0.5).unwrap();
    assert_eq!((corner.edge(), corner.direction(), track().length()), (2, [-1.0, 0.0], 12.0));
}

#[test]
fn exit_of_a_ray_has_a_time() {
    let room = Rectangle::new([0.0; 2], [4.0, 2.0]).unwrap();
    let exit = room.exit(Ray::new([2.0, 1.0], [-1.0, 1.0])).unwrap();
    assert_eq!(Perimeter::from(room).time_of(exit.point()), Ok(0.75));
    assert_eq!((track().time_of([0.0; 2]), track().time_of([3.0, -7.0])), (Ok(0.0), Ok(0.25)));
}

#[test]
fn positions_match_a_walk_and_invert() {
    let mut dice = Dice::plain(6);
    for _ in 0..400 {
        let (count, pace) =
            (3 + dice.below(40), dice.pick(&[Pace::ConstantSpeed, Pace::EqualTimePerEdge]));
        let corners = (0..count)
            .flat_map(|_| vec![[dice.signed() as f32, dice.signed() as f32]; 1 + dice.below(2)]);
        let (vertices, period): (Vec<_>, _) = (corners.collect(), dice.pick(&[1.0, 0.3, 60.0]));
        let path =
            Perimeter::polygon(&vertices).unwrap().with_period(period).unwrap().with_pace(pace);
        let lift = |[x, y]: [f32; 2]| wide([x, y, 0.0]);
        let step = |i: usize| sub(lift(vertices[(i + 1) % vertices.len()]), lift(vertices[i]));
        let cost = |i| {
            if pace == Pace::ConstantSpeed {
                length(step(i))
            } else {
                f64::from(length(step(i)) > 0.0)
            }
        };
        for _ in 0..20 {
            let t = dice.signed() * 5.0 * period;
            let (mut left, mut edge) =
                ((t / period).rem_euclid(1.0) * (0..vertices.len()).map(cost).sum::<f64>(), 0);
            while left >= cost(edge) {
                (left, edge) = (left - cost(edge), edge + 1);
            }
            let (found, point) =
                (path.at(t).unwrap(), along(lift(vertices[edge]), step(edge), left / cost(edge)));
            assert_eq!(found.edge() as usize, edge);
            assert!(length(sub(lift(found.point()), point)) < 1e-6);
            assert!(
                length(along(lift(found.direction()), step(edge), -1.0 / length(step(edge))))
                    < 1e-6
            );
            let back = path.time_of(found.point()).unwrap();
            assert!((0.0..period).contains(&back));
            assert!(length(sub(lift(path.at(back).unwrap().point()), point)) < 1e-6);
        }
    }
}

#[test]
fn batches_of_times_and_points_agree() {
    for_all(200, |dice| {
        let flat = |dice: &mut Dice| dice.point()[..2].try_into().unwrap();
        let (corners, count) = (2 + dice.below(20), if dice.one_in(80) { 9001 } else { 43 });
        let (vertices, points): (Vec<[f32; 2]>, _) =
            (dice.several(corners, flat), dice.several(count, flat));
        if vertices.iter().all(|vertex| *vertex == vertices[0]) {
            return;
        }
        let path = Perimeter::polygon(&vertices)
            .unwrap()
            .with_pace(dice.pick(&[Pace::ConstantSpeed, Pace::EqualTimePerEdge]));
        let times = dice.several(count, |dice| {
            if dice.one_in(5) { dice.awkward().into() } else { dice.signed() * 2.0 }
        });
        check_bulk(&times.iter().map(|&t| path.at(t).unwrap()).collect::<Vec<_>>(), || {
            path.positions(&times)
        });
        check_bulk(&points.iter().map(|&p| path.time_of(p).unwrap()).collect::<Vec<_>>(), || {
            path.times_of(&points)
        });
    });
}

#[test]
fn bad_perimeters_and_times_are_errors() {
    (0..3).for_each(|n| {
        refused(Perimeter::polygon(&vec![[1.0; 2]; n]), InvalidGeometry, "perimeter is zero")
    });
    refused(Perimeter::rectangle(1.0, 1.0, 0.0, 0.0), InvalidGeometry, "perimeter is zero");
    refused(Perimeter::rectangle(0.0, 0.0, -1.0, 1.0), EmptyRectangle, "inverted");
    refused(Perimeter::polygon(&[[0.0; 2], [f32::NAN; 2]]), InvalidGeometry, "vertex 1");
    refused(Perimeter::regular(2, [0.0; 2], 1.0), InvalidArgument, "not 2");
    refused(Perimeter::regular(3, [0.0; 2], 0.0), InvalidArgument, "radius");
    refused(track().with_period(0.0), InvalidArgument, "period");
    refused(
        track().positions(&[0.0, f64::NAN]).collect(&mut Vec::new()),
        InvalidArgument,
        "time 1",
    );
    refused(track().time_of([f32::INFINITY; 2]), InvalidGeometry, "point 0");
}
