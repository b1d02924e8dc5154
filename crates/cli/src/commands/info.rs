use std::io::{self, Write};

use anyhow::{Context, Result};
use glam::{DMat4, DVec3};
use lanecast::world::Kind;
use lanecast::{Origin, Scene, World};
use serde_json::json;

use crate::input::scene::{KINDS, Loaded, SceneFiles};
use crate::session::{Session, timed};

#[derive(clap::Args)]
pub struct Info {
    /// Write one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneFiles,
}

impl Info {
    pub fn run(self, session: &mut Session) -> Result<()> {
        session.use_files(self.scene.paths(), None)?;
        let loaded = self.scene.load(session)?;
        let scene = loaded.build(session, World::scene)?;
        let bounds = timed(&mut session.stats.load, || tight_bounds(&loaded.world))?;
        session.progress.finish_and_clear();
        let report = match self.json {
            true => as_json(&loaded, &scene, bounds),
            false => as_text(&loaded, &scene, bounds, loaded.world.has_f32_bounds()?),
        };
        writeln!(io::stdout(), "{report}").context("standard output")
    }
}

type Bounds = Option<[[f64; 3]; 2]>;

/// The box around the primitives themselves, since the box of a turned box is loose.
fn tight_bounds(world: &World) -> Result<Bounds> {
    let grow = |bounds: Option<[DVec3; 2]>, point: DVec3| {
        Some(bounds.map_or([point; 2], |[min, max]| [min.min(point), max.max(point)]))
    };
    let ids = Vec::from_iter(world.ids());
    let mut bounds = None;
    for (&id, own) in ids.iter().zip(world.object_bounds(&ids)?) {
        let loose = own.into_iter().flatten().map(DVec3::from).fold(bounds, grow);
        let matrix = world.transform(id).map(|columns| DMat4::from_cols_array_2d(&columns));
        bounds = match world.geometry(id).zip(matrix) {
            Some((mesh, matrix))
                if mesh.kind() == Kind::Triangles
                    && loose != bounds
                    && matrix != DMat4::IDENTITY =>
            {
                let vertices = mesh.to_rows()?;
                let vertex = |&index: &u32| DVec3::from_slice(&vertices[3 * index as usize..]);
                let points = mesh.faces().as_flattened().iter().map(vertex);
                points.map(|point| matrix.transform_point3(point)).fold(bounds, grow)
            }
            _ => loose,
        };
    }
    Ok(bounds.map(|corners| corners.map(Into::into)))
}

/// Each object's id, file, kind and number of primitives, and whether it is flattened.
fn objects(loaded: &Loaded) -> impl Iterator<Item = (u32, &str, Kind, usize, bool)> {
    loaded.world.ids().zip(&loaded.sources).zip(loaded.objects()).map(
        |((id, source), (kind, count))| {
            (id, source.as_str(), kind, count, loaded.flattened.binary_search(&id).is_ok())
        },
    )
}

fn as_json(loaded: &Loaded, scene: &Scene, bounds: Bounds) -> String {
    let describe = |(place, (id, source, kind, count, is_flattened)): (
        usize,
        (u32, &str, Kind, usize, bool),
    )| {
        let mut object = json!({ "file": source, "kind": kind.name(), "primitives": count });
        if id as usize != place {
            object["id"] = id.into();
        }
        if is_flattened {
            object["flattened"] = true.into();
        }
        object
    };
    let mut report = json!({
        "objects": objects(loaded).enumerate().map(describe).collect::<Vec<_>>(),
        "bounds": bounds,
        "origin": scene.origin().position(),
        "tree_bytes": scene.tree_bytes(),
        "backend": scene.backend().to_string(),
    });
    for kind in KINDS.into_iter().chain(loaded.listed_kinds()) {
        report[kind.name()] = loaded.count(kind).into();
    }
    report.to_string()
}

fn as_text(loaded: &Loaded, scene: &Scene, bounds: Bounds, is_f32: bool) -> String {
    let mut lines = Vec::new();
    let mut line = |label: &str, value: String| lines.push(format!("{label:10} {value}"));
    for (id, source, kind, count, is_flattened) in objects(loaded) {
        let remark = if is_flattened { ", flattened" } else { "" };
        line(&format!("object {id}"), format!("{source} ({}: {count}{remark})", kind.name()));
    }
    for kind in loaded.listed_kinds() {
        line(kind.name(), loaded.count(kind).to_string());
    }
    let origin = scene.origin();
    let corner = |point: [f64; 3]| match is_f32 {
        true => format!("{:?}", point.map(|x| x as f32)),
        false => format!("{point:.5?}"),
    };
    let bounds = bounds.map(|[min, max]| format!("{} to {}", corner(min), corner(max)));
    line("bounds", bounds.unwrap_or("none".into()));
    if origin != Origin::ZERO {
        line("origin", format!("{:?}", origin.position()));
    }
    line("tree", indicatif::HumanBytes(scene.tree_bytes() as u64).to_string());
    line("back end", scene.backend().to_string());
    lines.join("\n")
}
