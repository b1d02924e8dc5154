//! Robots against kinematics by glam, and against their own samples.

use crate::common::{Mesh, scene_of, vector};
use crate::lanes::{any_shape, clutter};
use glam::{DMat4, DQuat, DVec3};
use lanecast::world::{self, Joint, JointKind, Link, LinkClearances, PairRule};
use lanecast::*;
use lanecast_tests::{Dice, for_all};

const IDENTITY: [f64; 7] = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0];

/// A joint, as glam applies it. Joint `i` holds link `i + 1`.
struct Step {
    parent: usize,
    origin: DMat4,
    axis: DVec3,
    kind: JointKind,
    mimic: Option<(usize, f64, f64)>,
}

fn any_placement(dice: &mut Dice, reach: f64) -> ([f64; 7], DMat4) {
    let (position, rotation) = (vector(dice) * reach, DQuat::from_scaled_axis(vector(dice) * 2.0));
    let ([x, y, z], [i, j, k, w]) = (position.to_array(), rotation.to_array());
    ([x, y, z, i, j, k, w], DMat4::from_rotation_translation(rotation, position))
}

fn any_robot(dice: &mut Dice, shape: fn(&mut Dice, f64) -> Geometry) -> (Robot, Vec<Step>) {
    let (mut links, mut joints, mut steps) = (vec![Link::new("0")], Vec::new(), Vec::<Step>::new());
    for index in 0..dice.pick(&[2, 4, 7]) {
        let kinds = [
            JointKind::Revolute([-2.0, 2.0]),
            JointKind::Continuous,
            JointKind::Prismatic([0.0, 1.0]),
            JointKind::Fixed,
        ];
        let kind = if index == 0 { kinds[0] } else { dice.pick(&kinds) };
        let parent = if dice.one_in(4) { dice.below(index + 1) } else { index };
        let ((origin, matrix), axis) = (any_placement(dice, 0.6), vector(dice) + DVec3::Z * 1.5);
        let mut joint =
            Joint::new(format!("j{index}"), kind, parent.to_string(), (index + 1).to_string())
                .with_origin(origin)
                .with_axis(axis);
        let leader = dice.below(index.max(1));
        let mimic = (index > 0 && dice.one_in(3) && steps[leader].kind != JointKind::Fixed)
            .then(|| (leader, 1.5 * dice.signed(), dice.signed()));
        if let Some((leader, multiplier, offset)) = mimic {
            joint = joint.mimicking(format!("j{leader}"), multiplier, offset);
        }
        let link = (0..dice.pick(&[0, 1, 1, 2]))
            .fold(Link::new((index + 1).to_string()), |link, _| {
                link.with_shape(&shape(dice, 0.12), any_placement(dice, 0.2).0)
            });
        links.push(link);
        joints.push(joint);
        steps.push(Step { parent, origin: matrix, axis: axis.normalize(), kind, mimic });
    }
    (Robot::new(&links, &joints, None).unwrap(), steps)
}

fn link_poses(steps: &[Step], base: DMat4, values: &[f64]) -> Vec<DMat4> {
    let (mut poses, mut positions, mut values) = (vec![base], Vec::<f64>::new(), values.iter());
    for step in steps {
        let position = match (step.kind, step.mimic) {
            (JointKind::Fixed, _) => 0.0,
            (_, Some((leader, multiplier, offset))) => positions[leader] * multiplier + offset,
            _ => *values.next().unwrap(),
        };
        let motion = match step.kind {
            JointKind::Prismatic(_) => DMat4::from_translation(step.axis * position),
            _ => DMat4::from_axis_angle(step.axis, position),
        };
        poses.push(poses[step.parent] * step.origin * motion);
        positions.push(position);
    }
    poses
}

fn any_values(dice: &mut Dice, robot: &Robot, count: usize) -> Vec<f64> {
    Vec::from_iter((0..count * robot.joint_names().len()).map(|_| 2.0 * dice.signed()))
}

fn flags(ask: impl FnOnce(&mut Vec<bool>) -> Result<(), Error>) -> Vec<bool> {
    let mut flags = Vec::new();
    ask(&mut flags).unwrap();
    flags
}

#[test]
fn link_poses_are_those_of_glam_and_survive_storing() {
    for_all(60, |dice| {
        let ((robot, steps), (pose, base)) = (any_robot(dice, any_shape), any_placement(dice, 9.0));
        let robot = Robot::from_bytes(&robot.at(&[pose]).unwrap().to_bytes().unwrap()).unwrap();
        let (values, mut poses) = (any_values(dice, &robot, 1), Vec::new());
        robot.link_poses(&values, &mut poses).unwrap();
        for (found, expected) in poses.iter().zip(link_poses(&steps, base, &values)) {
            assert!(DMat4::from_cols_array_2d(found).abs_diff_eq(expected, 1e-12));
        }
        assert_eq!(poses.len(), steps.len() + 1);
    });
}

#[test]
fn collisions_are_those_of_its_shapes_on_every_backend() {
    for_all(25, |dice| {
        let ((robot, steps), (pose, base)) = (any_robot(dice, any_shape), any_placement(dice, 1.0));
        let (robot, scene) = (robot.at(&[pose]).unwrap(), clutter(dice, 1.0, DVec3::ZERO));
        let (values, [margin, self_margin]) =
            (any_values(dice, &robot, 1400), [(); 2].map(|()| dice.pick(&[0.0, 0.03])));
        let on = |backend| {
            flags(|flags| {
                scene
                    .place(&robot, &values)
                    .margin(margin)
                    .self_margin(self_margin)
                    .backend(backend)
                    .collisions(flags)
            })
        };
        let expected = on(Backend::Scalar);
        Backend::available()
            .into_iter()
            .skip(1)
            .for_each(|backend| assert_eq!(on(backend), expected, "{backend}"));

        let shapes = Vec::from_iter(robot.shapes());
        let is_pair = |&[a, b]: &[u32; 2]| {
            let [a, b] = [a, b].map(|shape| shapes[shape as usize].0);
            robot.pairs().contains(&[a.min(b), a.max(b)])
        };
        let pairs = Vec::from_iter(
            (0..shapes.len() as u32).flat_map(|b| (0..b).map(move |a| [a, b])).filter(is_pair),
        );
        let parts = Vec::from_iter(shapes.iter().map(|shape| shape.1.clone()));
        let Ok(body) = world::Assembly::new(&parts, &pairs) else { return };
        for values in values.chunks(robot.joint_names().len()).take(50) {
            let links = link_poses(&steps, base, values);
            let poses = Vec::from_iter(shapes.iter().map(|(link, _, pose)| {
                (links[*link] * DMat4::from_cols_array_2d(pose)).to_cols_array()
            }));
            let within =
                |margin: f32| flags(|flags| body.place(&poses).margin(margin).collisions(flags))[0];
            let found = flags(|flags| robot.place(values).margin(0.02).collisions(flags))[0];
            assert!(within(0.0199) <= found && found <= within(0.0201));
        }
    });
}

#[test]
fn a_motion_is_free_only_if_all_of_it_is_and_collides_only_if_it_comes_close() {
    const SAMPLES: usize = 400;
    let counts = std::cell::Cell::new([0; 2]);
    for_all(25, |dice| {
        let ((robot, _), scene) = (any_robot(dice, any_shape), clutter(dice, 1.0, DVec3::ZERO));
        let (starts, joints) = (any_values(dice, &robot, 30), robot.joint_names().len());
        let ends = Vec::from_iter(starts.iter().map(|start| start + 0.15 * dice.signed()));
        let (margin, tolerance) = (dice.pick(&[0.0, 0.02]), dice.pick(&[0.002, 0.03]));
        let on = |backend, threads| {
            let placed = scene.place(&robot, &starts).backend(backend).threads(threads);
            flags(|flags| placed.margin(margin).tolerance(tolerance).motions(&ends, flags))
        };
        let blocked = on(Backend::Auto, 1);
        Backend::available()
            .into_iter()
            .for_each(|backend| assert_eq!(on(backend, 3), blocked, "{backend}"));
        for ((from, to), blocked) in starts.chunks(joints).zip(ends.chunks(joints)).zip(blocked) {
            let at = |step: usize| {
                from.iter().zip(to).map(move |(a, b)| a + (b - a) * step as f64 / SAMPLES as f64)
            };
            let samples = Vec::from_iter((0..=SAMPLES).flat_map(at));
            // The second term is more than a link moves between two samples.
            let extra = if blocked { tolerance + 0.01 } else { 0.0 };
            let touches = flags(|flags| {
                scene
                    .place(&robot, &samples)
                    .margin(margin + extra)
                    .self_margin(extra)
                    .collisions(flags)
            });
            assert_eq!(touches.contains(&true), blocked);
            counts.update(|[free, hit]| [free + usize::from(!blocked), hit + usize::from(blocked)]);
        }
    });
    assert!(counts.get().iter().all(|&count| count > 50), "{counts:?}");
}

#[test]
fn a_thin_wall_is_found_at_any_speed() {
    let ball = Geometry::spheres(&[[0.0, 0.0, 0.0, 0.001]]).unwrap();
    let links = [Link::new("rail"), Link::new("ball").with_shape(&ball, IDENTITY)];
    let robot = Robot::new(
        &links,
        &[Joint::new("x", JointKind::Prismatic([-1.0, 1.0]), "rail", "ball")],
        None,
    )
    .unwrap();
    let scene = scene_of(&[Geometry::boxes(&[[0.3, -1.0, -1.0, 0.301, 1.0, 1.0]]).unwrap()]);
    for far in [1.0, 37.0, 1e3, 1e5] {
        assert_eq!(
            flags(|flags| scene
                .place(&robot, &[-far, -far])
                .motions(&[0.9 * far, -0.01 * far], flags)),
            [true, false]
        );
    }
    assert_eq!(
        flags(|flags| scene.place(&robot, &[-1.0, 0.3005]).motions(&[0.2979, 0.3005], flags)),
        [false, true]
    );
    let refusal = |ends: &[f64], tolerance| {
        scene
            .place(&robot, &[0.0])
            .tolerance(tolerance)
            .motions(ends, &mut Vec::new())
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(&[1.0, 2.0], 0.1).contains("1 starts but 2 ends"));
    assert!(refusal(&[1.0], 0.0).contains("tolerance"));
    assert!(refusal(&[f64::NAN], 0.1).contains("\"x\""));
}

#[test]
fn gradients_are_those_of_finite_differences() {
    const STEP: f64 = 1e-3;
    let counts = std::cell::Cell::new([0; 3]);
    for_all(40, |dice| {
        let convex = |dice: &mut Dice, size: f64| match dice.one_in(2) {
            true => {
                Mesh::icosphere(1).mapped(DMat4::from_scale(DVec3::splat(2.0 * size))).geometry()
            }
            false => Geometry::capsules(&[[0.0, 0.0, 0.0, 0.0, 0.2, 0.0, size as f32]]).unwrap(),
        };
        let (robot, _) = any_robot(dice, convex);
        let wall = Mesh::cube()
            .mapped(DMat4::from_translation(DVec3::X * 2.3) * DMat4::from_scale(DVec3::splat(2.0)));
        let scene =
            scene_of(&[wall.geometry(), Geometry::spheres(&[[-0.6, 0.3, 0.0, 0.5]]).unwrap()]);
        let at = |values: &[f64]| {
            let mut found = LinkClearances::new();
            scene.place(&robot, values).link_clearances(&mut found).unwrap();
            found
        };
        let values = any_values(dice, &robot, 1);
        let found = at(&values);
        for joint in 0..values.len() {
            let [below, above] = [-STEP, STEP].map(|step| {
                at(&Vec::from_iter(
                    values.iter().enumerate().map(|(i, x)| x + step * f64::from(i == joint)),
                ))
            });
            for (link, &distance) in found.distance.iter().enumerate() {
                let gradient = found.gradient[link * values.len() + joint];
                let [left, right] =
                    [distance - below.distance[link], above.distance[link] - distance]
                        .map(|change| change / STEP as f32);
                let kind = if distance.is_infinite() {
                    assert_eq!((gradient, found.object[link]), (0.0, INVALID_ID));
                    continue;
                } else if (left - right).abs() > 0.02 {
                    2
                } else {
                    assert!(
                        (gradient - 0.5 * (left + right)).abs() < 0.02,
                        "{distance}: {gradient} {left} {right}"
                    );
                    let gap =
                        DVec3::from(found.point[link]).distance(found.body_point[link].into());
                    assert!((gap as f32 - distance.abs()).abs() < 1e-5);
                    usize::from(distance < 0.0)
                };
                counts.update(|counts| std::array::from_fn(|i| counts[i] + usize::from(i == kind)));
            }
        }
    });
    let [apart, sunk, kinked] = counts.get();
    assert!(apart > 50 && sunk > 20 && kinked < (apart + sunk) / 10, "{counts:?}");
}

/// Balls on a chain: `a` and `c` always overlap, `d` is fixed to `c`, and `e` swings past.
fn beads() -> (Vec<Link>, Vec<Joint>) {
    let ball = Geometry::spheres(&[[0.0, 0.0, 0.0, 0.1]]).unwrap();
    let at = |x: f64| [x, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0];
    let links = [("a", 0.0), ("b", 1.0), ("c", 0.05), ("d", 2.0), ("e", 3.0)]
        .map(|(name, x)| Link::new(name).with_shape(&ball, at(x)));
    let turning = |parent: &str, child: &str| {
        Joint::new(child, JointKind::Continuous, parent, child).with_axis([0.0, 0.0, 1.0])
    };
    (
        links.into(),
        vec![
            turning("a", "b"),
            turning("b", "c"),
            Joint::new("d", JointKind::Fixed, "c", "d"),
            turning("d", "e"),
        ],
    )
}

#[test]
fn pairs_follow_the_rules_or_else_the_defaults() {
    let (links, joints) = beads();
    let robot = Robot::new(&links, &joints, None).unwrap();
    assert_eq!(robot.pairs(), [[0, 3], [0, 4], [1, 3], [1, 4], [2, 4]]);
    assert_eq!(robot.allow("e", "a").unwrap().pairs(), [[0, 3], [1, 3], [1, 4], [2, 4]]);
    let rules = [
        PairRule::Disable("b".into(), "e".into()),
        PairRule::Enable("e".into(), "b".into()),
        PairRule::Enable("e".into(), "d".into()),
        PairRule::Enable("c".into(), "d".into()),
        PairRule::DisableAll("e".into()),
    ];
    assert_eq!(
        Robot::new(&links, &joints, Some(&rules)).unwrap().pairs(),
        [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [3, 4]]
    );

    let tool = Geometry::spheres(&[[0.0, 0.0, 0.0, 0.1]]).unwrap();
    let collides = |touching: &[&str]| {
        flags(|flags| {
            robot
                .attach(&tool, "e", &[[2.0, 0.0, 0.0]], touching)?
                .place(&[0.0; 3])
                .collisions(flags)
        })
    };
    assert_eq!([collides(&[]), collides(&["d"])], [[true], [false]]);
    assert_eq!(flags(|flags| robot.place(&[0.0; 3]).collisions(flags)), [false]);
}

#[test]
fn what_is_missing_or_looped_is_named() {
    let (links, joints) = beads();
    let flaw = |index: usize, joint: Joint| {
        let mut joints = joints.clone();
        joints.splice(index..joints.len().min(index + 1), [joint]);
        Robot::new(&links, &joints, None).unwrap_err().to_string()
    };
    let turning = |name: &str, parent: &str, child: &str| {
        Joint::new(name, JointKind::Continuous, parent, child)
    };
    for (index, joint, words) in [
        (0, turning("b", "x", "b"), "no link \"x\""),
        (0, turning("c", "a", "b"), "two joints are called \"c\""),
        (0, turning("b", "e", "b"), "\"b\" hangs from a loop"),
        (4, turning("f", "e", "a"), "loop"),
        (4, turning("f", "a", "e"), "\"e\" is the child of two"),
        (0, turning("b", "a", "b").mimicking("b", 1.0, 0.0), "joint \"b\": it mimics a loop"),
        (0, turning("b", "a", "b").mimicking("d", 1.0, 0.0), "\"d\", which is fixed"),
        (0, turning("b", "a", "b").mimicking("y", 1.0, 0.0), "no joint \"y\""),
        (0, turning("b", "a", "b").with_axis([0.0; 3]), "axis"),
        (0, Joint::new("b", JointKind::Revolute([1.0, 0.0]), "a", "b"), "lower limit"),
    ] {
        assert!(flaw(index, joint.clone()).contains(words), "{}", flaw(index, joint));
    }
    assert!(
        Robot::new(&links, &joints[1..], None)
            .unwrap_err()
            .to_string()
            .contains("no joints connect")
    );
    let whole = Robot::new(&links, &joints, None).unwrap().to_bytes().unwrap();
    assert!((0..whole.len()).all(|length| Robot::from_bytes(&whole[..length]).is_err()));
    assert!(Robot::from_bytes(&World::new().to_bytes().unwrap()).is_err());
}
