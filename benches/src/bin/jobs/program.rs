//! Each job with the program, from files to a file.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use lanecast_benches::timed;

use crate::contestant::{Contestant, Entry};
use crate::files::Files;
use crate::resident;
use crate::stage::{LIDAR_BEAMS, Stage, first_mesh, grid_side};

struct Program(Command);

/// None if the program does not offer the job, or cannot read the scene.
pub fn enter(
    program: &Path,
    job: &str,
    stage: &Stage,
    count: usize,
    files: &Files,
) -> Result<Option<Entry<'static>>> {
    let path = |path: Result<PathBuf>| path.map(|path| path.display().to_string());
    let mesh = || path(files.scene(job, stage));
    let rays = |all: &[lanecast::Ray]| path(files.floats("table", &all[..count]));
    let points = || path(files.floats("table", &stage.points[..count]));
    let boxes = || path(files.floats("boxes", &stage.boxes));
    let commas = |point: glam::Vec3| format!("{},{},{}", point.x, point.y, point.z);
    let camera = format!("--eye={} --target={}", commas(stage.view.eye), commas(stage.view.target));
    let is_static =
        stage.layout.instances().next().is_none() && first_mesh(&stage.layout).is_some();
    // The first words are paths, which may have spaces.
    let (paths, words, out) = match job {
        "pairs" => (vec!["pairs".into(), "--boxes".into(), boxes()?], String::new(), "out.npy"),
        "pairs-between" => {
            let queries = path(files.floats("table", &stage.query_boxes[..count]))?;
            (
                vec!["pairs".into(), "--boxes".into(), queries, "--with".into(), boxes()?],
                String::new(),
                "out.npy",
            )
        }
        "cull" => (
            vec!["cull".into(), "--boxes".into(), boxes()?],
            format!("{camera} --aspect 1 --near 0.1 --far inf"),
            "out.npy",
        ),
        _ if !is_static && !stage.variety.is_stored() => return Ok(None),
        "occlusion" => {
            let [width, height] = stage.screen();
            (vec!["cull".into(), mesh()?], format!("{camera} --size {width}x{height}"), "out.npy")
        }

        "closest" | "any" | "all-hits" => {
            let all = if job == "closest" { &stage.rays } else { &stage.short_rays };
            let query = format!("--query {}", job.trim_end_matches("-hits"));
            (vec!["cast".into(), mesh()?, "--rays".into(), rays(all)?], query, "out.npy")
        }
        "camera" => (
            vec!["render".into(), mesh()?],
            format!("{camera} --shade depth --size {0}x{0}", count.isqrt()),
            "out.png",
        ),
        "lidar" => {
            let [x, y, z] = stage.view.eye.to_array();
            let poses = path(files.floats("table", &[[x, y, z, -1.0, 0.0, 0.0, 1.0]]))?;
            (
                vec!["scan".into(), mesh()?, "--poses".into(), poses],
                format!("--columns {}", count / LIDAR_BEAMS),
                "out.ply",
            )
        }
        "closest-points" | "signed-distances" => {
            let signed = if job == "signed-distances" { "--signed" } else { "" };
            (
                vec!["distance".into(), mesh()?, "--points".into(), points()?],
                signed.into(),
                "out.npy",
            )
        }
        "field" => (
            vec!["distance".into(), mesh()?],
            format!("--signed --grid {}", grid_side(count)),
            "out.npy",
        ),
        "clashes" => (vec!["clash".into(), path(files.parts(stage))?], String::new(), "out.npy"),
        "self-intersections" => (vec!["clash".into(), mesh()?], "--self".into(), "out.npy"),
        "load" | "open" => (vec!["info".into(), mesh()?], String::new(), ""),
        _ => return Ok(None),
    };
    let mut command = Command::new(program);
    command.args(paths).args(words.split_whitespace()).stdout(Stdio::null()).stderr(Stdio::null());
    if !out.is_empty() {
        command.arg("--out").arg(files.folder().join(out));
    }
    Ok(Some(Box::new(Program(command))))
}

impl Program {
    fn run(&mut self, mut watch: impl FnMut(&mut std::process::Child)) -> Result<()> {
        let mut child = self.0.spawn().with_context(|| format!("{:?}", self.0))?;
        watch(&mut child);
        ensure!(child.wait()?.success(), "{:?} failed", self.0);
        Ok(())
    }
}

impl Contestant for Program {
    fn time(&mut self, calls: u32) -> Result<f64> {
        let (seconds, outcome) = timed(|| (0..calls).try_for_each(|_| self.run(|_| ())));
        outcome.map(|()| seconds)
    }

    fn warm_up(&mut self) -> Result<usize> {
        let mut most = 0;
        self.run(|child| {
            while let Some(peak) = resident::peak(child.id()) {
                most = peak;
                std::thread::sleep(Duration::from_millis(1));
            }
        })?;
        Ok(most)
    }

    fn found(&mut self) -> Result<Option<usize>> {
        Ok(None)
    }
}
