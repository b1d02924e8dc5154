//! Rows for hull against hull, on one thread.

use anyhow::Result;
use fastrand::Rng;
use glam::{Mat3, Quat, Vec3};
use lanecast::{Contacts, Geometry, Pose, Scene};
use lanecast_benches::{Mesh, random};

use super::Session;
use crate::answers::Agreement;
use crate::dataset::read;
use crate::measure::{Runner, alternate};
use crate::peers::ours::build_scene;
use crate::peers::parry_hulls::{HullPair, Question};
use crate::row::{Engine, Family, Measurement, Row, Subject, Unit};

/// For each pair of hulls.
const POSES: usize = 2048;
/// Lengths within this share of the hulls' size agree.
const TOLERANCE: f32 = 2e-3;

#[rustfmt::skip]
pub fn table() -> Vec<(Row, Question)> {
    let row = |id, title, question| {
        let (family, subject, unit) = (Family::Bodies, Subject::Boxes, Unit::MILLISECONDS);
        (Row { id, title, family, subject, unit, baseline: Some(Engine::Parry), rays_per_call: None }, question)
    };
    vec![
        row("hulls-collide", "two hulls, yes or no", Question::Collide),
        row("hulls-distance", "two hulls, distance", Question::Distance),
        row("hulls-depth", "two hulls, depth", Question::Depth),
    ]
}

pub fn run(Session { options, report, .. }: &mut Session) -> Result<()> {
    let mut rows = table();
    rows.retain(|(row, _)| report.includes(row));
    if rows.is_empty() {
        return Ok(());
    }
    let (mut rng, name) =
        (Rng::with_seed(19), if options.hulls.is_empty() { "pebbles" } else { "hulls" });
    let pebble = |_| {
        let point = |_| (random::direction(&mut rng) * Vec3::new(1.0, 0.6, 0.4)).to_array();
        Ok(Mesh { vertices: (0..150).map(point).collect(), faces: Vec::new() })
    };
    let meshes: Vec<Mesh> = match &options.hulls[..] {
        [] => (0..4).map(pebble).collect::<Result<_>>(),
        paths => paths.iter().map(|path| Ok(read(path)?.0)).collect(),
    }?;
    let hulls =
        meshes.iter().map(|mesh| Geometry::hull(&mesh.vertices)).collect::<Result<Vec<_>, _>>()?;
    report.begin(name, hulls.iter().map(Geometry::len).sum());

    let (mut ours, mut theirs, mut sizes) = (Vec::new(), Vec::new(), Vec::new());
    for (first, second) in (0..hulls.len()).map(|i| (i, (i + 1) % hulls.len())) {
        let [fixed, moved] = [first, second].map(|i| meshes[i].bounds());
        let size = 0.5 * (fixed.diagonal() + moved.diagonal());
        let place = |_| {
            let turn = Quat::from_scaled_axis(random::direction(&mut rng) * 3.0 * rng.f32());
            let apart = random::direction(&mut rng) * size * (0.2 + 0.6 * rng.f32());
            (fixed.min.midpoint(fixed.max) + apart - turn * moved.min.midpoint(moved.max), turn)
        };
        let places: Vec<_> = (0..POSES).map(place).collect();
        let poses =
            places.iter().map(|own| Pose::new(own.0, own.1)).collect::<Result<Vec<_>, _>>()?;
        ours.push((
            build_scene(&hulls[first], options.quality, 1, options.backend)?,
            &hulls[second],
            poses,
        ));
        if options.wants(Engine::Parry) {
            theirs.push(HullPair::new(&hulls[first], &hulls[second], &places)?);
        }
        sizes.extend([size; POSES]);
    }

    for (row, question) in rows {
        let (mut answers, mut others) = (Vec::new(), Vec::new());
        let (mut flags, mut nearest, mut contacts) = (Vec::new(), Vec::new(), Contacts::new());
        let mut runners = vec![Runner::warmed(Engine::Lanecast, "batch", 1, || {
            answers.clear();
            for (scene, body, poses) in &ours {
                let placed = scene.place(*body, poses).threads(1);
                match question {
                    Question::Collide => {
                        placed.collisions(&mut flags)?;
                        answers.extend(flags.iter().map(|&flag| f32::from(flag)));
                    }
                    Question::Distance => {
                        placed.clearances(&mut nearest)?;
                        answers.extend(nearest.iter().flatten().map(|own| own.distance()));
                    }
                    Question::Depth => {
                        placed.contacts(&mut contacts)?;
                        answers.extend(
                            (0..POSES)
                                .map(|i| contacts.get(i).first().map_or(0.0, |own| own.depth())),
                        );
                    }
                }
            }
            Ok(())
        })?];
        if !theirs.is_empty() {
            runners.push(Runner::warmed(Engine::Parry, "ConvexPolyhedron", 1, || {
                others.clear();
                theirs.iter().for_each(|pair| pair.answer(question, &mut others));
                Ok(())
            })?);
        }
        let mut figures = alternate(&row, options.rounds, runners)?;
        let mut refuted = 0;
        if let Some(figure) = figures.get_mut(1) {
            let agrees = |i: usize| match question {
                Question::Collide => answers[i] == others[i],
                // Two points of the hulls refute a longer distance, but not a shorter one.
                Question::Distance if others[i] - answers[i] > TOLERANCE * sizes[i] => {
                    let (scene, body, poses) = &ours[i / POSES];
                    let is_right = is_proven(scene, body, poses[i % POSES], 1e-5 * sizes[i]);
                    refuted += usize::from(is_right);
                    is_right
                }
                _ => (answers[i] - others[i]).abs() <= TOLERANCE * sizes[i],
            };
            figure.agreement = Some(Agreement::of_each((0..sizes.len()).map(agrees)));
        }
        let touching =
            answers.iter().filter(|&&own| (own > 0.0) != (question == Question::Distance));
        let mut remark = format!("{} of {} touch", touching.count(), answers.len());
        if refuted > 0 {
            remark += &format!("; parry is shown to be wrong in {refuted}");
        }
        report.add(Measurement { row, scene: name.into(), figures, remark });
    }
    Ok(())
}

/// Whether lanecast's distance is right: its two points lie in the hulls, and no corners are nearer
/// along the line between them. parry's search sometimes stops short.
fn is_proven(scene: &Scene, body: &Geometry, pose: Pose, slack: f32) -> bool {
    let fixed = scene.geometry(0).and_then(Geometry::as_triangles);
    let (Ok(Some(found)), Some(fixed), Some(moved)) =
        (scene.place_one(body, pose).clearance(), fixed, body.as_triangles())
    else {
        return false;
    };
    let (point, body_point) = (Vec3::from(found.point()), Vec3::from(found.body_point()));
    let (turn, way) = (
        Mat3::from_cols_array_2d(&pose.axes()).transpose(),
        (body_point - point).normalize_or_zero(),
    );
    let is_foremost = |(corners, faces): (&[[f32; 3]], &[[u32; 3]]), point: Vec3, way: Vec3| {
        let is_behind = |face: &[u32; 3]| {
            let [a, b, c] = face.map(|i| Vec3::from(corners[i as usize]).as_dvec3());
            (b - a).cross(c - a).normalize_or_zero().dot(point.as_dvec3() - a) <= slack.into()
        };
        // The direction of a short gap is less sure than its ends.
        let lean =
            |corner: Vec3| slack * (1.0 + corner.distance(point) / found.distance().max(slack));
        faces.iter().all(is_behind)
            && corners.iter().all(|&own| (Vec3::from(own) - point).dot(way) <= lean(own.into()))
    };
    (point.distance(body_point) - found.distance()).abs() <= slack
        && is_foremost(fixed, point, way)
        && is_foremost(moved, turn * (body_point - Vec3::from(pose.position())), turn * -way)
}
