//! Rows for a capsule that is placed against a mesh, on one thread.

use anyhow::{Result, ensure};
use glam::Vec3;
use lanecast::{Contacts, Pose, Scene};
use lanecast_benches::scenes::Walkers;

use super::Session;
use crate::answers::Agreement;
use crate::dataset::Dataset;
use crate::measure::{Runner, alternate};
use crate::peers::ours::build_scene;
use crate::peers::parry::Parry;
use crate::row::{Engine, Family, Measurement, Row, Subject, Unit};

const WALKERS: usize = 8192;
/// Lengths within this share of the radius agree. parry's iterations stop at about a thousandth.
const TOLERANCE: f32 = 0.02;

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
        if let (Some(figure), Some(parry)) = (figures.get_mut(1), &parry) {
            let agrees = |i: usize| match work.sunk {
                Some(_) => depths_agree(walkers, ours[i], theirs[i]),
                None => times_agree(parry, walkers, walkers.moves[i], ours[i], theirs[i]),
            };
            figure.agreement = Some(Agreement::of_each((0..ours.len()).map(agrees)));
        }
        let remark = format!("{} of {} touch", ours.iter().flatten().count(), ours.len());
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

/// Where the capsule's segment has gone through a floor, lanecast gives the floor's depth and parry
/// that of one triangle.
fn depths_agree(walkers: &Walkers, ours: Option<f32>, theirs: Option<f32>) -> bool {
    let [ours, theirs] =
        [ours, theirs].map(|own| own.unwrap_or(-walkers.margin()).min(walkers.radius));
    (ours - theirs).abs() <= TOLERANCE * walkers.radius
}

/// parry's cast is looser than its distance, so that settles a difference: lanecast's capsule must
/// just touch, and parry's, if it stops sooner, must not have sunk in.
fn times_agree(
    parry: &Parry,
    walkers: &Walkers,
    (position, motion): (Vec3, Vec3),
    ours: Option<f32>,
    theirs: Option<f32>,
) -> bool {
    let (gap, slack) =
        (|t: f32| parry.capsule_gap(walkers, position + motion * t), TOLERANCE * walkers.radius);
    let sooner = theirs.filter(|&other| ours.is_none_or(|t| other < t));
    ours.is_none_or(|t| gap(t).abs() <= slack) && sooner.is_none_or(|other| gap(other) >= -slack)
}
