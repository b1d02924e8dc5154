//! A game's frame: move a few objects, cull them all, and test some sight lines.

use std::cell::RefCell;

use anyhow::Result;
use lanecast::{AnyHits, Frustum, Scene, Transform, Visible};
use lanecast_benches::scenes::{Frame, Game, Placement};

use super::Session;
use crate::answers::{Agreement, Answers, Query};
use crate::dataset::Shapes;
use crate::measure::{Runner, alternate, keep_fastest};
use crate::options::Options;
use crate::peers::embree::{Input, Instances, Layout, Mode, Quality, Width, casters};
use crate::peers::parry::Parry;
use crate::peers::parry_broad::{Refit, STRATEGIES, Tree, Walk};
use crate::peers::plain;
use crate::row::{Engine, Family, Measurement, Row, Subject, Unit};

/// The frames in one timed run.
const FRAMES: u32 = 32;

pub fn table() -> Vec<Row> {
    let row = |id, title, baseline| Row {
        id,
        title,
        family: Family::Frame,
        subject: Subject::Instances,
        unit: Unit::MILLISECONDS,
        baseline: Some(baseline),
        rays_per_call: None,
    };
    vec![
        row("frame-embree", "a frame, against Embree and a culling loop", Engine::Embree),
        row("frame-parry", "a frame, against parry", Engine::Parry),
    ]
}

/// Plays a frame, and lists which sight lines are blocked.
type Play<'a> = Box<dyn FnMut(&Frame, &mut Vec<bool>) -> Result<()> + 'a>;

/// An engine in one of its settings.
type Player<'a> = (String, RefCell<Play<'a>>);

pub fn run(Session { options, peers, report }: &mut Session) -> Result<()> {
    let rows: Vec<_> = table().into_iter().filter(|row| report.includes(row)).collect();
    if rows.is_empty() {
        return Ok(());
    }
    let game = &Game::default();
    report.begin("rocks", game.placements.len() * game.mesh.faces.len());
    for row in rows {
        let peer = row.baseline.filter(|&peer| options.wants(peer));
        let (device, shapes) = (
            peers.embree_device(peer == Some(Engine::Embree), 1)?,
            Shapes::Mesh(game.mesh.clone()),
        );
        let input = Input::new(&shapes);
        let prototype =
            device.as_ref().map(|own| own.build(&input, Quality::High, Mode::Plain)).transpose()?;
        let mut theirs = Vec::new();
        if let Some((device, prototype)) = device.as_ref().zip(prototype.as_ref()) {
            let matrices: Vec<_> = game.placements.iter().map(Placement::matrix).collect();
            for layout in [Layout::Separate, Layout::Array] {
                for (quality, dynamic) in
                    [(Quality::Low, true), (Quality::Low, false), (Quality::Medium, true)]
                {
                    theirs.push(embree(
                        game,
                        Instances::new(device, prototype, &matrices, (layout, quality, dynamic))?,
                    ));
                }
            }
        } else if peer == Some(Engine::Parry) {
            theirs = parry(game)?;
        }
        report.add(measure(row, game, theirs, options)?);
    }
    Ok(())
}

fn measure<'a>(
    row: Row,
    game: &'a Game,
    mut theirs: Vec<Player<'a>>,
    options: &Options,
) -> Result<Measurement> {
    // A setting that fails here fails again below, where that is reported.
    keep_fastest(&mut theirs, 1, |(_, play)| {
        game.frames[..8].iter().for_each(|frame| _ = play.borrow_mut()(frame, &mut Vec::new()));
    });
    let ours = lanecast(game, options)?;
    let players: Vec<_> = std::iter::once((Engine::Lanecast, &ours))
        .chain(row.baseline.zip(theirs.first()))
        .collect();
    let runners = players.iter().map(|&(engine, (setting, play))| {
        let (mut frames, mut blocked) = (game.frames.iter().cycle(), Vec::new());
        Runner::warmed(engine, setting, FRAMES, move || {
            frames.by_ref().take(1).try_for_each(|frame| play.borrow_mut()(frame, &mut blocked))
        })
    });
    let mut figures = alternate(&row, options.rounds, runners.collect::<Result<_>>()?)?;

    let mut answers = [Vec::new(), Vec::new()];
    for ((_, (_, play)), all) in players.iter().zip(&mut answers) {
        for frame in &game.frames[..FRAMES as usize] {
            let mut blocked = Vec::new();
            play.borrow_mut()(frame, &mut blocked)?;
            all.extend(blocked);
        }
    }
    let [ours, others] = &answers;
    if let Some(figure) = figures.get_mut(1) {
        figure.agreement = Some(Agreement::of_each(ours.iter().zip(others).map(|(a, b)| a == b)));
    }
    let share = ours.iter().filter(|&&is_blocked| is_blocked).count() as f64 / ours.len() as f64;
    Ok(Measurement {
        row,
        scene: "rocks".into(),
        figures,
        remark: format!("{:.0}% blocked", 100.0 * share),
    })
}

fn lanecast<'a>(game: &'a Game, options: &Options) -> Result<Player<'a>> {
    let (geometry, frustum) = (game.mesh.geometry()?, Frustum::from_planes(game.view)?);
    let mut builder = Scene::builder().quality(options.quality).backend(options.backend).threads(1);
    for placement in &game.placements {
        builder.add_instance(&geometry, Transform::from_matrix(placement.matrix())?);
    }
    let (mut scene, mut visible, mut hits) = (builder.build()?, Visible::new(), AnyHits::new());
    let play = move |frame: &Frame, blocked: &mut Vec<bool>| {
        let mut edit = scene.edit();
        for (&id, placement) in game.movers.iter().zip(&frame.placements) {
            edit.set_transform(id, Transform::from_matrix(placement.matrix())?)?;
        }
        scene.apply(edit)?;
        scene.cull(&frustum).threads(1).visible(&mut visible)?;
        scene.batch(&frame.sight_lines).threads(1).any(&mut hits)?;
        hits.hit().clone_into(blocked);
        Ok(())
    };
    Ok((options.quality.to_string(), RefCell::new(Box::new(play))))
}

fn embree<'a>(game: &'a Game, mut instances: Instances<'a>) -> Player<'a> {
    let mut boxes: Vec<_> = game.placements.iter().map(Placement::bounds).collect();
    let (mut visible, mut answers) = (Vec::new(), Answers::new(game.frames[0].sight_lines.len()));
    let setting = instances.tree.name.clone();
    let play = move |frame: &Frame, blocked: &mut Vec<bool>| {
        let moves = game.movers.iter().map(|&id| id as usize).zip(&frame.placements);
        instances.place_some(moves.clone().map(|(id, placement)| (id, placement.matrix())))?;
        moves.for_each(|(id, placement)| boxes[id] = placement.bounds());
        plain::cull(&game.view, &boxes, &mut visible);
        let casters = casters(std::slice::from_ref(&instances.tree), &[Width::One]);
        casters[0].cast(Query::Any, &frame.sight_lines, answers.slots());
        (*answers.slots().blocked).clone_into(blocked);
        Ok(())
    };
    (setting, RefCell::new(Box::new(play)))
}

fn parry(game: &Game) -> Result<Vec<Player<'_>>> {
    let (boxes, mut all) =
        (Vec::from_iter(game.placements.iter().map(Placement::bounds)), Vec::new());
    for strategy in STRATEGIES {
        for refit in [Refit::Full, Refit::InPlace, Refit::Partial] {
            let (rock, mut tree) = (Parry::build(&game.mesh)?, Tree::settled(strategy, &boxes));
            let (mut placements, mut visible) = (game.placements.clone(), Vec::new());
            let play = move |frame: &Frame, blocked: &mut Vec<bool>| {
                game.movers
                    .iter()
                    .zip(&frame.placements)
                    .for_each(|(&id, new)| placements[id as usize] = *new);
                tree.update(
                    &game.movers,
                    frame.placements.iter().map(Placement::bounds),
                    refit,
                    0.0,
                );
                tree.cull(Walk::Leaves, &game.view, &mut visible);
                blocked.clear();
                blocked.extend(frame.sight_lines.iter().map(|ray| {
                    tree.along(ray).any(|id| rock.blocks(&placements[id as usize], ray))
                }));
                Ok(())
            };
            all.push((
                format!("{strategy:?}, {refit:?}"),
                RefCell::new(Box::new(play) as Play<'_>),
            ));
        }
    }
    Ok(all)
}
