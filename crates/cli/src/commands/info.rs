use std::io::{self, Write};

use anyhow::{Context, Result};
use lanecast::{Origin, Scene};
use serde_json::json;

use crate::files;
use crate::scene::{self, Kind, Object, SceneFiles, count};
use crate::session::Session;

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
        files::check(self.scene.paths(), None)?;
        let (objects, origin) = self.scene.load([], session)?;
        let scene = scene::build(&objects, origin, session)?;
        session.progress.finish_and_clear();
        let report = if self.json { as_json(&objects, &scene) } else { as_text(&objects, &scene) };
        writeln!(io::stdout(), "{report}").context("standard output")
    }
}

fn as_json(objects: &[Object], scene: &Scene) -> String {
    let describe = |Object { source, kind, geometry }: &Object| json!({ "file": source, "kind": kind.name(), "primitives": geometry.len() });
    let mut report = json!({
        "objects": objects.iter().map(describe).collect::<Vec<_>>(),
        "bounds": scene.bounds().map(|bounds| [bounds.min, bounds.max].map(|p| scene.origin().to_user(p))),
        "origin": scene.origin().position(),
        "tree_bytes": scene.tree_bytes(),
        "backend": scene.backend().to_string(),
    });
    for kind in Kind::ALL {
        report[kind.name()] = count(objects, kind).into();
    }
    report.to_string()
}

fn as_text(objects: &[Object], scene: &Scene) -> String {
    let mut lines = Vec::new();
    let mut line = |label: &str, value: String| lines.push(format!("{label:10} {value}"));
    for (id, Object { source, kind, geometry }) in objects.iter().enumerate() {
        line(&format!("object {id}"), format!("{source} ({}: {})", kind.name(), geometry.len()));
    }
    for kind in Kind::ALL {
        line(kind.name(), count(objects, kind).to_string());
    }
    let origin = scene.origin();
    let corner = |point: [f32; 3]| match origin {
        Origin::ZERO => format!("{point:?}"),
        _ => format!("{:.5?}", origin.to_user(point)),
    };
    let bounds = scene.bounds().map(|b| format!("{} to {}", corner(b.min), corner(b.max)));
    line("bounds", bounds.unwrap_or("none".into()));
    if origin != Origin::ZERO {
        line("origin", format!("{:?}", origin.position()));
    }
    line("tree", indicatif::HumanBytes(scene.tree_bytes() as u64).to_string());
    line("back end", scene.backend().to_string());
    lines.join("\n")
}
