use std::io::{self, Write};

use anyhow::{Context, Result};
use lanecast::{Origin, Scene};
use serde_json::json;

use crate::input::scene::{self, Kind, Object, SceneFiles, count};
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
        let contents = self.scene.read(session)?;
        let (origin, tight) =
            timed(&mut session.stats.load, || (contents.origin([]), contents.tight_bounds()));
        let objects = contents.into_objects(origin, session)?;
        let scene = scene::build(&objects, origin, session)?;
        session.progress.finish_and_clear();
        let tight = tight.map(|corners| corners.map(|point| origin.to_scene(point)));
        let tight = tight.map(|corners| with_cylinders(corners, &objects, &scene));
        let bounds = tight.or(scene.bounds().map(|bounds| [bounds.min, bounds.max]));
        let report = if self.json { as_json } else { as_text }(&objects, &scene, bounds);
        writeln!(io::stdout(), "{report}").context("standard output")
    }
}

type Bounds = Option<[[f32; 3]; 2]>;

/// Grows bounds by the engine's own for each object of cylinders.
fn with_cylinders(corners: [[f32; 3]; 2], objects: &[Object], scene: &Scene) -> [[f32; 3]; 2] {
    let cylinders = (0..).zip(objects).filter(|(_, object)| object.kind == Kind::Cylinders);
    cylinders.filter_map(|(id, _)| scene.object_bounds(id)).fold(corners, |[min, max], own| {
        [[0, 1, 2].map(|i| min[i].min(own.min[i])), [0, 1, 2].map(|i| max[i].max(own.max[i]))]
    })
}

fn as_json(objects: &[Object], scene: &Scene, bounds: Bounds) -> String {
    let describe = |Object { source, kind, instance }: &Object| {
        let count = instance.geometry.len();
        let mut object = json!({ "file": source, "kind": kind.name(), "primitives": count });
        if instance.flattened {
            object["flattened"] = true.into();
        }
        object
    };
    let mut report = json!({
        "objects": objects.iter().map(describe).collect::<Vec<_>>(),
        "bounds": bounds.map(|corners| corners.map(|p| scene.origin().to_user(p))),
        "origin": scene.origin().position(),
        "tree_bytes": scene.tree_bytes(),
        "backend": scene.backend().to_string(),
    });
    for kind in Kind::ALL {
        report[kind.name()] = count(objects, kind).into();
    }
    report.to_string()
}

fn as_text(objects: &[Object], scene: &Scene, bounds: Bounds) -> String {
    let mut lines = Vec::new();
    let mut line = |label: &str, value: String| lines.push(format!("{label:10} {value}"));
    for (id, Object { source, kind, instance }) in objects.iter().enumerate() {
        let count = instance.geometry.len();
        let remark = if instance.flattened { ", flattened" } else { "" };
        line(&format!("object {id}"), format!("{source} ({}: {count}{remark})", kind.name()));
    }
    for kind in scene::listed_kinds(objects) {
        line(kind.name(), count(objects, kind).to_string());
    }
    let origin = scene.origin();
    let corner = |point: [f32; 3]| match origin {
        Origin::ZERO => format!("{point:?}"),
        _ => format!("{:.5?}", origin.to_user(point)),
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
