//! Rows for oriented boxes and for moving spheres, on one thread.

use anyhow::{Result, ensure};
use lanecast::{Convex, Pairs, overlapping_pairs};
use lanecast_benches::MovingSphere;
use lanecast_benches::boxes::Cuboid;

use super::Session;
use crate::answers::{Agreement, TOLERANCE};
use crate::dataset::Dataset;
use crate::measure::{Runner, alternate};
use crate::peers::ours::build_scene;
use crate::peers::parry::{Cuboids, Parry};
use crate::row::{Engine, Family, Measurement, Row, Subject, Unit};

const CUBOIDS: usize = 100_000;
const SWEEPS: usize = 2048;
/// A gap within this share of the scene's diagonal is a touch.
const TOUCH: f32 = 2e-6;

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Overlaps,
    Separations,
    Sweeps,
}

#[rustfmt::skip]
pub fn table() -> Vec<(Row, Work)> {
    let row = |id, title, subject, work| {
        let (family, unit) = (Family::Shapes, Unit::MILLISECONDS);
        (Row { id, title, family, subject, unit, baseline: Some(Engine::Parry), rays_per_call: None }, work)
    };
    vec![
        row("shapes-overlaps", "oriented boxes, yes or no", Subject::Boxes, Work::Overlaps),
        row("shapes-depths", "oriented boxes, depth against yes or no", Subject::Boxes, Work::Separations),
        row("shapes-sweeps", "sphere casts", Subject::Meshes, Work::Sweeps),
    ]
}

pub fn run_cuboids(Session { options, report, .. }: &mut Session) -> Result<()> {
    let mut rows = table();
    rows.retain(|(row, _)| row.subject == Subject::Boxes && report.includes(row));
    if rows.is_empty() {
        return Ok(());
    }
    let scene = "oriented";
    report.begin(scene, CUBOIDS);
    let cuboids = Cuboid::scattered(CUBOIDS);
    let shapes = cuboids.iter().map(Cuboid::convex).collect::<Result<Vec<_>, _>>()?;
    let mut pairs = Pairs::new();
    overlapping_pairs(&shapes.iter().map(Convex::bounds).collect::<Vec<_>>())
        .collect(&mut pairs)?;
    let pairs = pairs.as_slice();
    let parry = options.wants(Engine::Parry).then(|| Cuboids::new(&cuboids));

    for (row, work) in rows {
        let (mut ours, mut depths, mut theirs) = (Vec::new(), Vec::new(), Vec::new());
        let mut runners = vec![Runner::warmed(Engine::Lanecast, "batch", 4, || {
            Ok(match work {
                Work::Overlaps => Convex::overlaps(&shapes, pairs)
                    .backend(options.backend)
                    .threads(1)
                    .collect(&mut ours),
                _ => Convex::separations(&shapes, pairs)
                    .backend(options.backend)
                    .threads(1)
                    .collect(&mut depths),
            }?)
        })?];
        if let Some(parry) = &parry {
            runners.push(Runner::warmed(Engine::Parry, "SAT", 4, || {
                parry.overlaps(pairs, &mut theirs);
                Ok(())
            })?);
        }
        let mut figures = alternate(&row, options.rounds, runners)?;
        ours.extend(depths.iter().map(|depth| depth.is_contact()));
        if let Some(figure) = figures.get_mut(1) {
            figure.agreement =
                Some(Agreement::of_each(ours.iter().zip(&theirs).map(|(a, b)| a == b)));
        }
        let remark =
            format!("{} of {} pairs touch", ours.iter().filter(|&&x| x).count(), pairs.len());
        report.add(Measurement { row, scene: scene.into(), figures, remark });
    }
    Ok(())
}

pub fn run_sweeps(session: &mut Session, dataset: &Dataset, rows: &[(Row, Work)]) -> Result<()> {
    let Session { options, report, .. } = session;
    let scene = build_scene(&dataset.shapes.geometry()?, options.quality, 0, options.backend)?;
    // The engines' rules for a start in contact differ. A sphere that touches something comes
    // closer to it one way or the other, so it hits at 0 either forwards or backwards.
    let starts_clear = |sphere: &MovingSphere| {
        [sphere.end, 2.0 * sphere.start - sphere.end].into_iter().all(|end| {
            let wider = MovingSphere { end, radius: 1.05 * sphere.radius, ..*sphere };
            scene.sweep(wider.sweep()).is_ok_and(|hit| hit.is_none_or(|hit| hit.t() > 0.0))
        })
    };
    let drawn = MovingSphere::across(dataset.bounds).take(16 * SWEEPS);
    let spheres: Vec<_> = drawn.filter(starts_clear).take(SWEEPS).collect();
    ensure!(!spheres.is_empty(), "{}: there is no room for a sphere to start", dataset.name);
    let sweeps: Vec<_> = spheres.iter().map(MovingSphere::sweep).collect();
    let mesh = dataset.shapes.mesh()?;
    let parry = options.wants(Engine::Parry).then(|| Parry::build(mesh)).transpose()?;

    for &(row, _) in rows {
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        let cast =
            || Ok(scene.sweeps(&sweeps).backend(options.backend).threads(1).collect(&mut ours)?);
        let mut runners = vec![Runner::warmed(Engine::Lanecast, options.quality, 1, cast)?];
        if let Some(parry) = &parry {
            runners.push(Runner::warmed(Engine::Parry, "TriMesh", 1, || {
                parry.sweep(&spheres, &mut theirs);
                Ok(())
            })?);
        }
        let mut figures = alternate(&row, options.rounds, runners)?;
        let mut remark = format!("{} of {} hit", ours.iter().flatten().count(), ours.len());
        if let (Some(figure), Some(parry)) = (figures.get_mut(1), &parry) {
            let same = |i: usize| match (ours[i], theirs[i]) {
                (Some(hit), Some(t)) => {
                    let length = spheres[i].start.distance(spheres[i].end);
                    (hit.t() - t).abs() * length <= TOLERANCE * dataset.bounds.diagonal()
                }
                (hit, t) => hit.is_none() && t.is_none(),
            };
            // parry's cast is iterative, but its distance from a point is not, so that decides.
            let confirmed = |i: usize| {
                let (t, slack) = (ours[i].map(|hit| hit.t()), TOUCH * dataset.bounds.diagonal());
                let sooner = theirs[i].filter(|&other| t.is_none_or(|t| other < t));
                t.is_none_or(|t| parry.gap(&spheres[i], t).abs() <= slack)
                    && sooner.is_none_or(|other| parry.gap(&spheres[i], other) > 0.0)
            };
            let all = || 0..spheres.len();
            figure.agreement = Some(Agreement::of_each(all().map(|i| same(i) || confirmed(i))));
            let settled = all().filter(|&i| !same(i) && confirmed(i)).count();
            remark += &format!("; parry's own distances contradict its cast on {settled}");
        }
        report.add(Measurement { row, scene: dataset.name.clone(), figures, remark });
    }
    Ok(())
}
