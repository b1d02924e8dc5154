//! Rows for a capsule that is placed against a mesh, on one thread.

use anyhow::{Result, ensure};
use glam::{DVec3, Vec3};
use lanecast::{Contacts, Pose, Scene};
use lanecast_benches::scenes::Walkers;

use super::Session;
use crate::answers::Agreement;
use crate::dataset::Dataset;
use crate::measure::{Runner, alternate};
use crate::peers::ours::build_scene;
use crate::peers::parry::Parry;
use crate::referee::segment_to_triangle;
use crate::row::{Engine, Family, Measurement, Row, Subject, Unit};

const WALKERS: usize = 8192;
/// Lengths within this share of the radius agree. parry's iterations stop at about a thousandth.
const TOLERANCE: f32 = 0.02;
/// Where they do not, lanecast must be within this share of the referee's distance.
const REFEREE_TOLERANCE: f32 = 1e-3;

#[derive(Clone, Copy)]
pub struct Work {
    /// For contacts, by how many radii the capsules may have sunk in.
    sunk: Option<f32>,
    is_batched: bool,
}

#[rustfmt::skip]
pub fn table() -> Vec<(Row, Work)> {
    let row = |id, title, sunk, is_batched| {
        let (family, subject, unit) = (Family::Bodies, Subject::Meshes, Unit::MILLISECONDS);
        (Row { id, title, family, subject, unit, baseline: Some(Engine::Parry), rays_per_call: None }, Work { sunk, is_batched })
    };
    vec![
        row("bodies-contacts", "capsule contacts", Some(0.25), true),
        row("bodies-contacts-deep", "capsule contacts, deep", Some(4.0), true),
        row("bodies-casts", "capsule casts", None, true),
        row("bodies-contacts-single", "capsule contacts, one a call", Some(0.25), false),
        row("bodies-casts-single", "capsule casts, one a call", None, false),
    ]
}

pub fn run(session: &mut Session, dataset: &Dataset, rows: &[(Row, Work)]) -> Result<()> {
    let Session { options, report, .. } = session;
    let scene = &build_scene(&dataset.shapes.geometry()?, options.quality, 0, options.backend)?;
    let moving = Walkers::moving(scene, dataset.bounds, WALKERS)?;
    ensure!(!moving.moves.is_empty(), "{}: there is no room for a capsule", dataset.name);
    let mesh = dataset.shapes.mesh()?;
    let parry = options.wants(Engine::Parry).then(|| Parry::build(mesh)).transpose()?;

    for &(row, work) in rows {
        let sunk = work.sunk.map(|radii| moving.sunk(scene, radii)).transpose()?;
        let walkers = sunk.as_ref().unwrap_or(&moving);
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        let mut runners = vec![runner(scene, walkers, work, &mut ours)?];
        if let Some(parry) = &parry {
            runners.push(Runner::warmed(Engine::Parry, "TriMesh", 1, || {
                match work.sunk {
                    Some(_) => parry.contacts(walkers, &mut theirs),
                    None => parry.cast_capsules(walkers, &mut theirs),
                }
                Ok(())
            })?);
        }
        let mut figures = alternate(&row, options.rounds, runners)?;
        let mut remark = format!("{} of {} touch", ours.iter().flatten().count(), ours.len());
        if let (Some(figure), Some(parry)) = (figures.get_mut(1), &parry) {
            let verdicts = Vec::from_iter((0..ours.len()).map(|i| {
                let (position, motion) = walkers.moves[i];
                let gap = |t: f32| capsule_gap(parry, walkers, position + motion * t);
                match work.sunk {
                    Some(_) => judge_depths(walkers, [ours[i], theirs[i]], || gap(0.0)),
                    None => judge_times(walkers, motion.length(), [ours[i], theirs[i]], gap),
                }
            }));
            let agrees = verdicts.iter().map(|&own| own != Verdict::Differ);
            figure.agreement = Some(Agreement::of_each(agrees));
            let settled = verdicts.iter().filter(|&&own| own == Verdict::Settled).count();
            remark += &format!("; the referee settles {settled} for lanecast");
        }
        report.add(Measurement { row, scene: dataset.name.clone(), figures, remark });
    }
    Ok(())
}

/// Each run lists the greatest depth at each pose, or the time of each hit.
fn runner<'a>(
    scene: &'a Scene,
    walkers: &'a Walkers,
    work: Work,
    answers: &'a mut Vec<Option<f32>>,
) -> Result<Runner<'a>> {
    let poses = walkers.moves.iter().map(|own| Pose::from_position(own.0));
    let poses = poses.collect::<Result<Vec<_>, _>>()?;
    let motions: Vec<_> = walkers.moves.iter().map(|own| own.1.to_array()).collect();
    let (body, margin) = (walkers.geometry()?, walkers.margin());
    let (mut contacts, mut hits) = (Contacts::new(), Vec::new());
    let deepest = |all: &Contacts, i| all.get(i).iter().map(|own| own.depth()).reduce(f32::max);
    Runner::warmed(
        Engine::Lanecast,
        if work.is_batched { "batch" } else { "single" },
        1,
        move || {
            answers.clear();
            let all = scene.place(&body, &poses).threads(1);
            match (work.sunk, work.is_batched) {
                (Some(_), true) => {
                    all.margin(margin).contacts(&mut contacts)?;
                    answers.extend((0..poses.len()).map(|i| deepest(&contacts, i)));
                }
                (None, true) => {
                    all.casts(&motions, &mut hits)?;
                    answers.extend(hits.iter().map(|hit| hit.map(|hit| hit.t())));
                }
                (Some(_), false) => {
                    for &pose in &poses {
                        scene.place_one(&body, pose).margin(margin).contacts(&mut contacts)?;
                        answers.push(deepest(&contacts, 0));
                    }
                }
                (None, false) => {
                    for (&pose, &motion) in poses.iter().zip(&motions) {
                        answers.push(scene.place_one(&body, pose).cast(motion)?.map(|hit| hit.t()));
                    }
                }
            }
            Ok(())
        },
    )
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Same,
    /// They differ, and the referee bears lanecast out.
    Settled,
    Differ,
}

/// How far a capsule is from the mesh, up to its margin; negative once it has sunk in.
fn capsule_gap(parry: &Parry, walkers: &Walkers, position: Vec3) -> f32 {
    let segment =
        [-1.0, 1.0].map(|end| position.as_dvec3() + DVec3::Y * f64::from(walkers.half) * end);
    let distance = |corners: [Vec3; 3]| segment_to_triangle(segment, corners.map(DVec3::from));
    let distances = parry.near(walkers, position).into_iter().map(distance);
    distances.map(|own| own as f32 - walkers.radius).fold(walkers.margin(), f32::min)
}

/// Where the capsule's segment has gone through a floor, lanecast gives the floor's depth and parry
/// that of one triangle, so depths count only up to the radius.
fn judge_depths(walkers: &Walkers, both: [Option<f32>; 2], gap: impl Fn() -> f32) -> Verdict {
    let [ours, theirs] = both.map(|own| own.unwrap_or(-walkers.margin()).min(walkers.radius));
    if (ours - theirs).abs() <= TOLERANCE * walkers.radius {
        Verdict::Same
    } else if (ours + gap()).abs() <= REFEREE_TOLERANCE * walkers.radius {
        Verdict::Settled
    } else {
        Verdict::Differ
    }
}

/// lanecast's capsule must just touch, and parry's, if it stops sooner, must not have sunk in.
fn judge_times(
    walkers: &Walkers,
    length: f32,
    [ours, theirs]: [Option<f32>; 2],
    gap: impl Fn(f32) -> f32,
) -> Verdict {
    let is_same = match ours.zip(theirs) {
        Some((ours, theirs)) => (ours - theirs).abs() * length <= TOLERANCE * walkers.radius,
        None => ours == theirs,
    };
    let slack = REFEREE_TOLERANCE * walkers.radius;
    let sooner = theirs.filter(|&other| ours.is_none_or(|t| other < t));
    if is_same {
        Verdict::Same
    } else if ours.is_none_or(|t| gap(t).abs() <= slack) && sooner.is_none_or(|t| gap(t) >= -slack)
    {
        Verdict::Settled
    } else {
        Verdict::Differ
    }
}
