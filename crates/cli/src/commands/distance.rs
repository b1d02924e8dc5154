use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use lanecast::world::{ClosestPoints, World};
use lanecast_io::{TableWriter, Value, ValueType};

use crate::cloud::{self, Cloud};
use crate::distances::colors;
use crate::distances::field::{self, Field};
use crate::distances::summary::Summary;
use crate::exit::say;
use crate::files;
use crate::input::points::Points;
use crate::input::rows::Block;
use crate::input::scene::SceneFiles;
use crate::session::{Session, grouped, timed};

/// Points in memory at once. The more there are, the more work they share.
const BLOCK_POINTS: usize = 1 << 19;

#[derive(clap::Args)]
pub struct Distance {
    /// A PLY, XYZ, PTS, PCD, OFF, LAS or LAZ cloud, or a CSV or NPY table of x,y,z; - is standard input
    #[arg(long, value_name = "FILE", required_unless_present = "grid")]
    points: Option<PathBuf>,
    /// Measure on a grid over the scene's bounds, into an NPY array of this shape
    #[arg(long, value_name = "NX,NY,NZ", value_parser = field::shape, conflicts_with_all = ["points", "summary"])]
    grid: Option<[usize; 3]>,
    /// Make the distance negative inside
    #[arg(long)]
    signed: bool,
    /// Look no farther than this, which is quicker; a point with nothing so near gets inf
    #[arg(long, value_name = "D", default_value_t = f32::INFINITY, value_parser = reach,
          allow_negative_numbers = true)]
    max: f32,
    /// Print statistics and a histogram, and write the rows only if --out is given
    #[arg(long)]
    summary: bool,
    /// Where to write: NPY for .npy, a coloured cloud for .ply, otherwise CSV [default: -, standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    scene: SceneFiles,
}

enum Output {
    /// With whether its positions are `f32`.
    Table(TableWriter, bool),
    Cloud(Cloud),
    Nothing,
}

impl Output {
    fn new(path: Option<&Path>, world: &World, inputs_are_f32: bool) -> Result<Self> {
        use ValueType::{F32, U32, U64};
        let Some(path) = path else { return Ok(Self::Nothing) };
        if files::ends_in(path, "ply") {
            let file = cloud::create(path)?;
            return Cloud::new(file, path, inputs_are_f32, colors::CONTENT).map(Self::Cloud);
        }
        let is_f32 = world.has_f32_results(inputs_are_f32)?;
        let [x, y, z] = files::position_columns(is_f32);
        let columns =
            [("point", U64), ("distance", F32), ("object", U32), ("primitive", U32), x, y, z];
        Ok(Self::Table(files::create_table(path, &columns)?, is_f32))
    }
}

impl Distance {
    pub fn run(self, session: &mut Session) -> Result<()> {
        let standard = Path::new("-");
        let out = self.out.as_deref().or((!self.summary).then_some(standard));
        match self.grid {
            Some(shape) => {
                let (signed, max, out) = (self.signed, self.max, out.unwrap_or(standard));
                Field { shape, signed, max, out }.run(&self.scene, session)
            }
            None => self.measure(self.points.as_deref().unwrap_or(standard), out, session),
        }
    }

    fn measure(&self, input: &Path, out: Option<&Path>, session: &mut Session) -> Result<()> {
        session.use_files(self.scene.paths().chain([input]), out)?;
        session.stage(format!("Reading {}", files::name(input)), None);
        let mut points = timed(&mut session.stats.load, || Points::open(input))?;
        let loaded = self.scene.load(session)?;
        let inputs_are_f32 = timed(&mut session.stats.load, || points.fit_f32())?;
        let mut output = Output::new(out, &loaded.world, inputs_are_f32)?;
        loaded.build(session, |world| world.scene_for(inputs_are_f32))?;

        out.inspect(|out| session.make_way_for(out));
        session.stage("Measuring", points.total());
        let Session { stats, progress, .. } = session;
        let (mut block, mut summary) = (Block::new(inputs_are_f32), Summary::new());
        let (mut nearest, mut inside, mut distances) =
            (ClosestPoints::new(), Vec::new(), Vec::new());
        let (mut count, mut invalid) = (0, 0);
        // A cloud's colour scale comes from the summary.
        let needs_summary = self.summary || matches!(output, Output::Cloud(_));

        while timed(&mut stats.load, || points.read_block(&mut block, BLOCK_POINTS))? > 0 {
            invalid += block.count(|point| !point.iter().all(|x| x.is_finite()));
            let query =
                timed(&mut stats.build, || loaded.world.points(block.rows()).skip_invalid());
            let near = query.clone().within(self.max);
            timed(&mut stats.query, || match (&output, self.signed) {
                (Output::Table(..), _) => {
                    near.closest(&mut nearest)?;
                    distances.clone_from(&nearest.distance);
                    if self.signed { query.inside(&mut inside) } else { Ok(()) }
                }
                (_, true) => near.signed_distances(&mut distances),
                (_, false) => near.distances(&mut distances),
            })?;
            for (i, &distance) in distances.iter().enumerate() {
                // A point on a surface has no sign.
                let is_negative = distance > 0.0 && inside.get(i) == Some(&true);
                let distance = if is_negative { -distance } else { distance };
                if needs_summary {
                    summary.add(distance);
                }
                match &mut output {
                    Output::Table(table, is_f32) => {
                        let [object, primitive] =
                            [nearest.object[i], nearest.primitive[i]].map(Value::U32);
                        let [x, y, z] = files::position(nearest.point[i], *is_f32);
                        let (point, distance) = (Value::U64(count), Value::F32(distance));
                        table.write_row(&[point, distance, object, primitive, x, y, z])?;
                    }
                    Output::Cloud(cloud) => colors::add(cloud, block.get(i), distance)?,
                    Output::Nothing => {}
                }
                count += 1;
            }
            progress.set_position(count);
            progress.set_message(format!("Measured {} points", grouped(count)));
        }
        self.finish(output, &summary, session)?;
        if invalid > 0 {
            say(format_args!(
                "warning: points that are not finite, and so misses: {invalid} of {count}"
            ));
        }
        Ok(())
    }

    fn finish(&self, output: Output, summary: &Summary, session: &Session) -> Result<()> {
        match output {
            Output::Table(table, _) => table.finish()?,
            Output::Cloud(cloud) => {
                session.stage("Colouring", None);
                let [low, high] = summary.bulk();
                let reach = if self.max.is_finite() { self.max } else { high.max(-low) };
                session.note(colors::finish(cloud, reach)?);
            }
            Output::Nothing => {}
        }
        session.progress.finish_and_clear();
        match (self.summary, self.out.as_deref().is_some_and(files::is_standard)) {
            (true, true) => say(summary.to_string().trim_end()),
            (true, false) => write!(io::stdout(), "{summary}")?,
            (false, _) => {}
        }
        Ok(())
    }
}

fn reach(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|&x| x >= 0.0).ok_or("expected a distance of zero or more")
}
