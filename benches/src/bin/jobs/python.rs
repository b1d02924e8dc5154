//! Each job in Python, and with Open3D. `python/jobs.py` runs them, and takes its turn when it is told to.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::contestant::{Contestant, Entry};
use crate::files::Files;
use crate::resident;
use crate::stage::{self, SLIDE_MARGIN, SWEPT_RADIUS, Stage, TWO_THIRDS};

/// An interpreter that has one stage.
pub struct Python<'a> {
    pipes: RefCell<(Child, BufReader<ChildStdout>)>,
    stage: &'a Stage,
    files: &'a Files,
}

impl<'a> Python<'a> {
    pub fn start(interpreter: &Path, stage: &'a Stage, files: &'a Files) -> Result<Self> {
        files.layout(stage)?;
        files.floats("view", &[stage.view.eye.to_array(), stage.view.target.to_array()])?;
        files.floats("settings", &[SWEPT_RADIUS, SLIDE_MARGIN, TWO_THIRDS as f32])?;
        files.integers("screen", &stage.screen())?;
        files.floats("frustum", &stage.frustum)?;
        files.floats("boxes", &stage.boxes)?;
        files.floats("sky", stage.sky())?;
        let mut child = Command::new(interpreter)
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/python/jobs.py"))
            .arg(files.folder())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| interpreter.display().to_string())?;
        let answers = BufReader::new(child.stdout.take().context("Python has no output")?);
        Ok(Self { pipes: RefCell::new((child, answers)), stage, files })
    }

    /// Gives an order, and returns the number that answers it, if there is one.
    fn ask(&self, order: &str) -> Result<Option<f64>> {
        let (child, answers) = &mut *self.pipes.borrow_mut();
        writeln!(child.stdin.as_mut().context("Python has no input")?, "{order}")?;
        let mut answer = String::new();
        ensure!(answers.read_line(&mut answer)? > 0, "Python stopped at `{order}`");
        Ok(answer.trim().parse().ok())
    }

    /// Writes a job's inputs.
    pub fn prepare(&self, job: &str, count: usize) -> Result<()> {
        let Self { stage, files, .. } = *self;
        let ground = &stage.ground_rays(count);
        let rays = match job {
            "ground" => ground,
            "any" | "any-one" | "all-hits" | "count-hits" => &stage.short_rays,
            "leaving" => &stage.bounces,
            "grid" => &stage.grid_rays,
            _ => &stage.rays,
        };
        files.floats("rays", &rays[..count])?;
        files.integers("ignored", &stage.ignored[..count])?;
        files.floats("motions", &stage.motions[..count])?;
        files.floats("query_boxes", &stage.query_boxes[..count])?;
        files.shapes("body", [(&stage::body(job), 0)].into_iter())?;
        let poses = match job {
            "casts" | "slides" | "sweeps" => stage.free_poses[..count].to_vec(),
            "collisions-assembly" => stage.arm_poses(count),
            "convex-overlaps" | "convex-separations" => stage.crowded_poses(count),
            _ => stage.poses[..count].to_vec(),
        };
        files.floats("poses", &poses)?;
        match job {
            "move-few" | "move-all" | "step" => {
                let moves = stage.moves(if job == "move-all" { 100 } else { 1 });
                files.integers("movers", &moves.ids)?;
                match job {
                    "step" => files.floats("frames", &stage.moved_boxes(&moves).concat()),
                    _ => files.floats("frames", &moves.frames.concat()),
                }
            }
            "robot" | "robot-motions" => {
                let [starts, ends] = crate::robot::configurations(stage, count);
                files.floats("starts", &starts)?;
                files.floats("ends", &ends).and(crate::robot::write(files))
            }
            "refit" => files.floats("frames", &stage.waves().concat()),
            "load" | "open" => files.scene(job, stage),
            _ => return Ok(()),
        }
        .map(drop)
    }

    /// The prepared job, with `lanecast` or `open3d`. None if that does not offer it.
    pub fn enter(&self, job: &str, library: &'static str) -> Result<Option<Entry<'_>>> {
        let has_job = self.ask(&format!("enter {library} {job}"))?.is_some();
        Ok(has_job.then(|| Box::new(InPython { python: self, library }) as Entry))
    }
}

impl Drop for Python<'_> {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        _ = self.pipes.get_mut().0.wait();
    }
}

struct InPython<'a> {
    python: &'a Python<'a>,
    library: &'static str,
}

impl Contestant for InPython<'_> {
    fn time(&mut self, calls: u32) -> Result<f64> {
        self.python.ask(&format!("time {} {calls}", self.library))?.context("Python gave no time")
    }

    fn warm_up(&mut self) -> Result<usize> {
        let process = self.python.pipes.borrow().0.id();
        let before = resident::reset_peak(process);
        self.time(1)?;
        Ok(resident::peak(process).unwrap_or(0).saturating_sub(before))
    }

    fn found(&mut self) -> Result<Option<usize>> {
        Ok(self.python.ask(&format!("found {} 0", self.library))?.map(|count| count as usize))
    }
}
