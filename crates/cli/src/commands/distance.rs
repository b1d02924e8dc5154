use std::path::PathBuf;

use anyhow::Result;
use lanecast::world::ClosestPoints;
use lanecast_io::{Value, ValueType};

use crate::exit::say;
use crate::files;
use crate::input::points::Points;
use crate::input::rows::Block;
use crate::input::scene::SceneFiles;
use crate::session::{Session, grouped, timed};

/// Points in memory at once. They keep many cores busy, and the progress bar moving.
const BLOCK_POINTS: usize = 1 << 16;

#[derive(clap::Args)]
pub struct Distance {
    /// A CSV or NPY table of x,y,z, or a cloud whose name ends in .ply; - is standard input
    #[arg(long, value_name = "FILE")]
    points: PathBuf,
    /// Make the distance negative inside
    #[arg(long)]
    signed: bool,
    /// Look no farther than this, which is quicker; a point with nothing so near gets inf
    #[arg(long, value_name = "D", default_value_t = f32::INFINITY, value_parser = reach,
          allow_negative_numbers = true)]
    max: f32,
    /// Where to write: NPY if the name ends in .npy, otherwise CSV; - is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,
    #[command(flatten)]
    scene: SceneFiles,
}

impl Distance {
    pub fn run(self, session: &mut Session) -> Result<()> {
        use ValueType::{F32, U32, U64};
        session.use_files(self.scene.paths().chain([self.points.as_path()]), Some(&self.out))?;
        session.stage(format!("Reading {}", files::name(&self.points)), None);
        let mut points = timed(&mut session.stats.load, || Points::open(&self.points))?;
        let loaded = self.scene.load(session)?;
        let inputs_are_f32 = points.fit_f32();
        let is_f32 = loaded.world.has_f32_results(inputs_are_f32)?;
        let [x, y, z] = files::position_columns(is_f32);
        let columns =
            [("point", U64), ("distance", F32), ("object", U32), ("primitive", U32), x, y, z];
        let mut out = files::create_table(&self.out, &columns)?;
        loaded.build(session, |world| world.scene_for(inputs_are_f32))?;

        session.make_way_for(&self.out);
        session.stage("Measuring", points.total());
        let Session { stats, progress, .. } = session;
        let mut block = Block::new(inputs_are_f32);
        let (mut nearest, mut inside) = (ClosestPoints::new(), Vec::new());
        let (mut count, mut invalid) = (0, 0);
        while timed(&mut stats.load, || points.read_block(&mut block, BLOCK_POINTS))? > 0 {
            invalid += block.count(|point| !point.iter().all(|x| x.is_finite()));
            let query =
                timed(&mut stats.build, || loaded.world.points(block.rows()).skip_invalid());
            timed(&mut stats.query, || query.clone().within(self.max).closest(&mut nearest))?;
            if self.signed {
                timed(&mut stats.query, || query.inside(&mut inside))?;
            }
            for (i, &distance) in nearest.distance.iter().enumerate() {
                // A point on a surface has no sign.
                let is_negative = distance > 0.0 && inside.get(i) == Some(&true);
                let distance = Value::F32(if is_negative { -distance } else { distance });
                let [object, primitive] = [nearest.object[i], nearest.primitive[i]].map(Value::U32);
                let [x, y, z] = files::position(nearest.point[i], is_f32);
                out.write_row(&[Value::U64(count), distance, object, primitive, x, y, z])?;
                count += 1;
            }
            progress.set_position(count);
            progress.set_message(format!("Measured {} points", grouped(count)));
        }
        out.finish()?;
        progress.finish_and_clear();
        if invalid > 0 {
            say(format_args!(
                "warning: points that are not finite, written as misses: {invalid} of {count}"
            ));
        }
        Ok(())
    }
}

fn reach(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|&x| x >= 0.0).ok_or("expected a distance of zero or more")
}
