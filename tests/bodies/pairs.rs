//! One body against one primitive. A gap is proved by the shadows on its normal, which bound it from
//! below, and by its two points, which bound it from above.

use crate::common::{map, narrow, placed, scene_of, vector, wide};
use crate::solid::{Solid, matrix, pose};
use glam::{DMat4, DVec3};
use lanecast::{Contacts, Geometry, Pose, Scene};
use lanecast_tests::Dice;

struct Pair {
    scene: Scene,
    body: Solid,
    other: Solid,
    pose: Pose,
    /// The body's size.
    size: f64,
    /// What the rounding of a normal makes of a gap, and the rounding of a point.
    slack: f64,
    point_slack: f64,
}

impl Pair {
    fn new(dice: &mut Dice) -> Self {
        dice.frame.lattice = dice.one_in(3);
        let size = dice.pick(&[1.0, 1.0, 1.0, 2f64.powi(-60), 2f64.powi(70)]);
        let other_size = size * dice.pick(&[1.0, 1.0, 1.0, 1.0, 32.0, 1e-3, 1e-6, 1e6]);
        let far = DVec3::new(1.0, -0.5, 0.25) * size * dice.pick(&[0.0, 0.0, 65536.0]);
        let (body, other) = (Solid::body(dice, size), Solid::obstacle(dice, other_size));
        let is_round = dice.one_in(2);
        let own = if dice.one_in(2) { DMat4::IDENTITY } else { map(dice, is_round, 0.0) };
        let other = other.under(DMat4::from_translation(far) * own);
        let inner =
            (0..dice.pick(&[1, 3])).map(|_| other.support(vector(dice).normalize_or(DVec3::Y)));
        let inner: Vec<_> = inner.collect();
        let position = inner.iter().sum::<DVec3>() / inner.len() as f64
            + vector(dice) * size * dice.pick(&[0.0, 1.0, 2.0]);
        let pose = pose(dice, position);
        let slack = 3e-6 * (size + other_size);
        let (scene, point_slack) = (placed(&other.geometry, other.map), slack + 2e-7 * far.x);
        Self { scene, body: body.under(matrix(pose)), other, pose, size, slack, point_slack }
    }

    fn moved(&self, step: DVec3) -> Solid {
        self.body.under(DMat4::from_translation(step) * self.body.map)
    }
}

#[test]
fn distances_and_depths_are_proved_by_their_normals_and_points() {
    let (mut dice, mut contacts, mut counts) = (Dice::plain(1), Contacts::new(), [0; 2]);
    for case in 0..6000 {
        let Pair { scene, body, other, pose, size, slack, point_slack } = Pair::new(&mut dice);
        let (placed, note) =
            (scene.place_one(&body.geometry, pose), format!("{case}: {body:?} {other:?}"));
        placed.margin((1e8 * size) as f32).contacts(&mut contacts).unwrap();
        let &[contact] = contacts.as_slice() else { panic!("{contacts:?} {note}") };
        let (gap, normal, point) =
            (-f64::from(contact.depth()), wide(contact.normal()), wide(contact.point()));
        assert!((normal.length() - 1.0).abs() < 1e-6, "{note}");
        assert!((body.gap_along(&other, normal) - gap).abs() < slack, "{contact:?} {note}");
        // Deep in a round shape, the search stops short of the least depth.
        let short = slack - 0.01 * gap.min(0.0);
        assert!(body.widest_gap(&other, &mut dice, normal) < gap + short, "{contact:?} {note}");
        assert!(other.height(point, &mut dice, normal) < point_slack, "{contact:?} {note}");
        if gap >= 0.0 {
            assert!(
                body.height(point + normal * gap, &mut dice, -normal) < point_slack,
                "{contact:?} {note}"
            );
        }

        let nearest = placed.clearance().unwrap().unwrap();
        assert_eq!(nearest.distance(), (-contact.depth()).max(0.0), "{note}");
        let ends = [nearest.point(), nearest.body_point()].map(wide);
        assert!(
            (ends[0].distance(ends[1]) - gap.max(0.0)).abs() < 2.0 * point_slack,
            "{nearest:?} {note}"
        );
        assert!(other.height(ends[0], &mut dice, normal) < point_slack, "{nearest:?} {note}");
        assert!(body.height(ends[1], &mut dice, -normal) < point_slack, "{nearest:?} {note}");
        assert!(placed.margin(nearest.distance()).collides().unwrap(), "{note}");
        if gap > 0.0 {
            assert!(!placed.margin(nearest.distance().next_down()).collides().unwrap(), "{note}");
        }
        // A box settles the clear cases by separating axes, which the distance does not use.
        for share in [0.0, 0.02, 0.5, 3.0] {
            let margin = (share * size) as f32;
            assert_eq!(
                placed.margin(margin).collides(),
                Ok(nearest.distance() <= margin),
                "{note}"
            );
        }
        counts[usize::from(gap > 0.0)] += 1;
    }
    assert!(counts.iter().all(|&count| count > 1500), "{counts:?}");
}

#[test]
fn a_cast_stops_where_the_gap_falls_to_the_margin_and_no_later() {
    let (mut dice, mut counts) = (Dice::plain(2), [0; 2]);
    for case in 0..5000 {
        let pair = Pair::new(&mut dice);
        let margin = (pair.size * dice.pick(&[0.0, 0.0, 0.125])) as f32;
        let placed = pair.scene.place_one(&pair.body.geometry, pair.pose);
        let start = placed.clearance().unwrap().unwrap();
        if f64::from(start.distance() - margin) < pair.point_slack {
            continue;
        }
        let way =
            wide(start.point()) - wide(start.body_point()) + vector(&mut dice) * pair.size * 0.5;
        let speed = dice.pick(&[1.0, 3.0, 1e6, 1e12]);
        let (motion, note) =
            (narrow(way * speed), format!("{case}: {:?} {:?}", pair.body, pair.other));
        let hit = placed.margin(margin).cast(motion).unwrap();
        let end = hit.map_or(1.0 / speed, |hit| hit.t().into());
        let slack = 2.0 * pair.slack + 1e-6 * end * wide(motion).length();
        if let Some(hit) = hit {
            // The plane is ahead all the way, and is reached.
            let (normal, body) = (wide(hit.normal()), pair.moved(wide(motion) * end));
            assert!(normal.dot(wide(motion).normalize()) < 1e-6, "{hit:?} {note}");
            assert!(
                (body.gap_along(&pair.other, normal) - f64::from(margin)).abs() < slack,
                "{hit:?} {note}"
            );
            let (point, slack) = (wide(hit.point()), slack + pair.point_slack);
            assert!(pair.other.height(point, &mut dice, normal) < slack, "{hit:?} {note}");
            assert!(
                body.height(point, &mut dice, -normal) < f64::from(margin) + slack,
                "{hit:?} {note}"
            );
        } else {
            // All that the body passes through is a hull, so even a thin crossing would show.
            let ends = [0.0, end].map(|t| pair.moved(wide(motion) * t));
            let ways: Vec<_> = (0..60).map(|_| vector(&mut dice).normalize_or(DVec3::X)).collect();
            let local = |body: &Solid, way| narrow(body.support(way) - wide(pair.pose.position()));
            let points: Vec<_> =
                ends.iter().flat_map(|body| ways.iter().map(|&way| local(body, way))).collect();
            let (swept, mut contacts) = (Geometry::hull(&points).unwrap(), Contacts::new());
            let at = Pose::from_position(pair.pose.position()).unwrap();
            pair.scene.place_one(&swept, at).margin(margin).contacts(&mut contacts).unwrap();
            let is_slight = |depth: f32| f64::from(depth + margin) < slack;
            assert!(
                contacts.as_slice().iter().all(|own| is_slight(own.depth())),
                "{contacts:?} {note}"
            );
        }
        counts[usize::from(hit.is_some())] += 1;
    }
    assert!(counts.iter().all(|&count| count > 400), "{counts:?}");
}

/// Each has its lowest point at y = -1, and its highest at y = 1.
fn upright() -> [Geometry; 5] {
    let cone = (0..40).map(|i| [(i as f32).cos(), -1.0, (i as f32).sin()]).chain([[0.0, 1.0, 0.0]]);
    [
        Geometry::spheres(&[[0.0, 0.0, 0.0, 1.0]]),
        Geometry::boxes(&[[-1.0, -1.0, -1.0, 1.0, 1.0, 1.0]]),
        Geometry::capsules(&[[0.0, -0.25, 0.0, 0.0, 0.25, 0.0, 0.75]]),
        Geometry::cylinders(&[[0.0, -1.0, 0.0, 0.0, 1.0, 0.0, 1.0]]),
        Geometry::hull(&cone.collect::<Vec<_>>()),
    ]
    .map(Result::unwrap)
}

#[test]
fn stacked_shapes_touch_exactly_and_part_by_one_step() {
    let mut contacts = Contacts::new();
    for (lower, body) in upright().iter().flat_map(|lower| upright().map(|body| (lower, body))) {
        for far in [0.0, 1e6] {
            let scene = placed(lower, DMat4::from_translation(DVec3::new(far, 0.0, -far)));
            let at = |y| {
                scene.place_one(&body, Pose::from_position([far as f32, y, -far as f32]).unwrap())
            };
            assert_eq!([2.0, 2f32.next_up()].map(|y| at(y).collides().unwrap()), [true, false]);
            assert_eq!(at(2.5).clearance().unwrap().unwrap().distance(), 0.5);
            at(1.875).contacts(&mut contacts).unwrap();
            let contact = contacts.as_slice()[0];
            assert_eq!(contact.depth(), 0.125);
            assert!(wide(contact.normal()).abs_diff_eq(DVec3::Y, 1e-5), "{contact:?}");
            assert_eq!(at(3.0).cast([0.0, -1.0, 0.0]).unwrap().map(|hit| hit.t()), Some(1.0));
            assert_eq!(
                at(3.0).margin(0.5).cast([0.0, -2.0, 0.0]).unwrap().map(|hit| hit.t()),
                Some(0.25)
            );
            let from_contact =
                [-1.0, 1.0].map(|y| at(2.0).cast([0.0, y, 0.0]).unwrap().map(|hit| hit.t()));
            assert_eq!(from_contact, [Some(0.0), None]);
        }
    }
}

#[test]
fn no_speed_passes_through_a_sheet() {
    let corners = [[-9.0, 0.0, -9.0], [9.0, 0.0, -9.0], [9.0, 0.0, 9.0], [-9.0, 0.0, 9.0]];
    let sheets = [
        Geometry::triangles(&corners, &[[0, 1, 2], [0, 2, 3]]),
        Geometry::hull(&corners),
        Geometry::boxes(&[[-9.0, 0.0, -9.0, 9.0, 0.0, 9.0]]),
        Geometry::planes(&[[0.0, -2.0, 0.0, 0.0]]),
    ];
    let specks = [Geometry::spheres(&[[0.0, -1.0, 0.0, 0.0]]), Geometry::hull(&[[0.0, -1.0, 0.0]])];
    let bodies: Vec<_> = upright().into_iter().chain(specks.map(Result::unwrap)).collect();
    for scene in sheets.map(|sheet| scene_of(&[sheet.unwrap()])) {
        for body in &bodies {
            for speed in [2f32, 1e3, 1e9, 1e20, 3e37] {
                let placed = scene.place_one(body, Pose::from_position([0.0, 2.0, 0.0]).unwrap());
                let hit = placed.cast([speed, -speed, speed]).unwrap().unwrap();
                assert!((hit.t() * speed - 1.0).abs() < 1e-6, "{hit:?} {speed}");
                assert!(wide(hit.normal()).abs_diff_eq(DVec3::Y, 1e-6), "{hit:?} {speed}");
                let [x, y, z] = placed.margin(0.125).slide([0.0, -speed, 0.0]).unwrap().position();
                assert_eq!([x, y, z], [0.0, 1.125, 0.0], "{speed}");
            }
        }
    }
}

#[test]
fn parallel_and_crossing_axes_give_the_closed_forms() {
    let (rod, mut contacts) = ([[-2.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.5]], Contacts::new());
    let rods = [Geometry::capsules(&rod).unwrap(), Geometry::cylinders(&rod).unwrap()];
    for (own, body) in [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(i, j)| (&rods[i], &rods[j])) {
        let scene = scene_of(std::slice::from_ref(own));
        for turn in [0.0, 1e-9, 1e-4, 1.0] {
            for (height, depth) in [(3.0, -2.0), (1.0, 0.0), (0.75, 0.25), (0.0, 1.0)] {
                let pose = Pose::new([0.25, height, 0.0], [0.0, turn, 0.0, 1.0]).unwrap();
                scene.place_one(body, pose).margin(9.0).contacts(&mut contacts).unwrap();
                let found = contacts.as_slice()[0];
                assert!(
                    (found.depth() - depth).abs() < 3e-4 * depth.abs() + 1e-6,
                    "{found:?} {turn} {height}"
                );
                assert!(height == 0.0 || found.normal()[1] > 0.99999, "{found:?} {turn} {height}");
            }
        }
    }
}
