//! The command line.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use clap::builder::PossibleValuesParser;
use glam::Vec3;
use lanecast::{Backend, Quality};
use lanecast_benches::Viewpoint;

use crate::dataset::GENERATED;
use crate::row::{Engine, Row};

/// Compares lanecast with Embree, obvhs, parry3d and PhysX.
#[derive(Parser)]
pub struct Options {
    /// Mesh files, or the generated scenes `demo`, `interior`, `cad` and `terrain`. A camera may
    /// follow, as in mesh.ply@EX,EY,EZ:TX,TY,TZ (eye, then target; Y is up); without one a file is
    /// framed.
    #[arg(value_parser = parse_scene, default_values = GENERATED)]
    pub scenes: Vec<SceneName>,
    /// Run the `varied` rows on the generated scenes too. Other rows keep to the named scenes.
    #[arg(long)]
    pub with_generated: bool,
    /// Mesh files whose hulls meet in the `hulls` rows, each with the next [default: generated].
    #[arg(long, value_delimiter = ',', value_name = "FILES")]
    pub hulls: Vec<String>,
    /// Embree 4's shared library. `micromamba create -p ./embree -c conda-forge embree=4.4` puts it
    /// at embree/lib/libembree4.so.
    #[arg(long, value_name = "PATH")]
    pub embree: Option<PathBuf>,
    /// More settings for Embree's device, such as max_isa=avx2.
    #[arg(long, value_name = "TEXT")]
    pub embree_config: Option<String>,
    /// The rows to measure: ids, groups such as `rays`, or patterns such as `*-camera`
    /// [default: all].
    #[arg(long, value_delimiter = ',')]
    rows: Vec<String>,
    /// The peers to run [default: all].
    #[arg(long, value_delimiter = ',', value_parser = peer_names())]
    peers: Vec<String>,
    /// Timed runs of lanecast and of a row's baseline. The other peers get at most three.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    pub rounds: u32,
    /// The quality of lanecast's tree in the rows that cast rays.
    #[arg(long, default_value_t = Quality::default())]
    pub quality: Quality,
    /// lanecast's back end, in every row.
    #[arg(long, default_value = "auto", value_name = "NAME")]
    pub backend: Backend,
    /// A folder for comparison.md and comparison.svg.
    #[arg(long, value_name = "FOLDER")]
    pub out: Option<PathBuf>,
    /// List each row's group, id and title, and stop.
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

    /// The rows that `--rows` names, each by its id, its group or a pattern.
    pub fn choose(&self, mut rows: Vec<Row>) -> Result<Vec<Row>> {
        let names = |name: &str, row: &Row| name == row.family.group() || matches(name, row.id);
        for name in &self.rows {
            let is_known = rows.iter().any(|row| names(name, row));
            ensure!(is_known, "no row or group is named `{name}`; --list shows them");
        }
        rows.retain(|row| self.rows.is_empty() || self.rows.iter().any(|name| names(name, row)));
        Ok(rows)
    }
}

/// Whether `id` fits `pattern`, in which `*` stands for any text.
fn matches(pattern: &str, id: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else {
        return pattern == id;
    };
    // Ids are ASCII, so every index is a boundary.
    id.strip_prefix(head).is_some_and(|rest| (0..=rest.len()).any(|at| matches(tail, &rest[at..])))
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
    fn a_name_picks_a_row_a_group_or_a_pattern() {
        assert_eq!(chosen("growth").unwrap(), ["growth-time", "growth-peak"]);
        assert_eq!(chosen("on-*-x").unwrap(), ["on-line-x"]);
        assert_eq!(chosen("memory*,camera").unwrap(), ["camera", "memory-tree", "memory-peak"]);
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
