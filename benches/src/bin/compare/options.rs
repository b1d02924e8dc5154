//! The command line.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use clap::builder::PossibleValuesParser;
use glam::Vec3;
use lanecast::Quality;
use lanecast_benches::Viewpoint;

use crate::row::{Engine, Row};

/// Compares lanecast with Embree, obvhs and parry3d.
#[derive(Parser)]
pub struct Options {
    /// Mesh files, or the generated scenes `demo` and `interior`. A camera may follow, as in
    /// mesh.ply@EX,EY,EZ:TX,TY,TZ (eye, then target; Y is up); without one a file is framed.
    #[arg(value_parser = parse_scene, default_values = ["demo", "interior"])]
    pub scenes: Vec<SceneName>,
    /// Embree 4's shared library. `micromamba create -p ./embree -c conda-forge embree=4.4` puts it
    /// at embree/lib/libembree4.so.
    #[arg(long, value_name = "PATH")]
    pub embree: Option<PathBuf>,
    /// More settings for Embree's device, such as max_isa=avx2.
    #[arg(long, value_name = "TEXT")]
    pub embree_config: Option<String>,
    /// The rows to measure, or groups of them such as `build` [default: all].
    #[arg(long, value_delimiter = ',')]
    rows: Vec<String>,
    /// The peers to run [default: all].
    #[arg(long, value_delimiter = ',', value_parser = peer_names())]
    peers: Vec<String>,
    /// Timed runs of lanecast and of a row's baseline. The other peers get at most three.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    pub rounds: u32,
    /// The quality of lanecast's tree in the rows that cast rays.
    #[arg(long, default_value = "best")]
    pub quality: Quality,
    /// A folder for comparison.md and comparison.svg.
    #[arg(long, value_name = "FOLDER")]
    pub out: Option<PathBuf>,
    /// List the rows and stop.
    #[arg(long)]
    pub list: bool,
}

/// A scene as the command line names it.
#[derive(Clone, Debug, PartialEq)]
pub struct SceneName {
    pub source: String,
    pub view: Option<Viewpoint>,
}

impl Options {
    pub fn wants(&self, peer: Engine) -> bool {
        self.peers.is_empty() || self.peers.iter().any(|name| name == peer.name())
    }

    /// The rows that `--rows` names. A name that is no row's stands for those that begin with it.
    pub fn choose(&self, mut rows: Vec<Row>) -> Result<Vec<Row>> {
        let mut chosen = Vec::new();
        for name in &self.rows {
            let exact = rows.iter().any(|row| row.id == name);
            let named = |id: &&str| if exact { id == name } else { id.starts_with(name) };
            let before = chosen.len();
            chosen.extend(rows.iter().map(|row| row.id).filter(named));
            ensure!(chosen.len() > before, "no row is named `{name}`; --list shows them");
        }
        rows.retain(|row| self.rows.is_empty() || chosen.contains(&row.id));
        Ok(rows)
    }
}

fn peer_names() -> PossibleValuesParser {
    PossibleValuesParser::new(Engine::PEERS.map(Engine::name).into_iter().chain(["none"]))
}

fn parse_scene(text: &str) -> Result<SceneName, String> {
    // A file's name may hold an @ of its own.
    let Some((source, camera)) = text.rsplit_once('@').filter(|(_, rest)| rest.contains(','))
    else {
        return Ok(SceneName { source: text.into(), view: None });
    };
    let view = parse_view(camera).ok_or("a camera is EX,EY,EZ:TX,TY,TZ")?;
    view.camera(1).map_err(|error| error.to_string())?;
    Ok(SceneName { source: source.into(), view: Some(view) })
}

fn parse_view(text: &str) -> Option<Viewpoint> {
    let point = |text: &str| {
        let numbers: Option<Vec<f32>> = text.split(',').map(|n| n.trim().parse().ok()).collect();
        numbers?.try_into().ok().map(Vec3::from_array)
    };
    let (eye, target) = text.split_once(':')?;
    Some(Viewpoint { eye: point(eye)?, target: point(target)? })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(rows: &str) -> Result<Vec<&'static str>> {
        let rows =
            Options::parse_from(["compare", "--rows", rows]).choose(crate::families::rows())?;
        Ok(rows.iter().map(|row| row.id).collect())
    }

    #[test]
    fn a_name_picks_its_row_or_else_its_group() {
        assert_eq!(chosen("memory,camera").unwrap(), ["camera", "memory-tree", "memory-peak"]);
        assert!(chosen("camera,radar").unwrap_err().to_string().contains("`radar`"));
    }

    #[test]
    fn a_camera_follows_the_last_at_sign() {
        let view = Viewpoint { eye: Vec3::new(-1.0, 2.0, 3.0), target: Vec3::ZERO };
        let expected = SceneName { source: "a@b.ply".into(), view: Some(view) };
        assert_eq!(parse_scene("a@b.ply@-1,2,3:0,0,0"), Ok(expected));
        assert_eq!(parse_scene("a@b.ply").unwrap().view, None);
        assert!(parse_scene("a.ply@1,2:0,0,0").is_err());
    }
}
