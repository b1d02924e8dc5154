use std::path::PathBuf;

use anyhow::Result;
use lanecast::{ClosestPoint, INVALID_ID, Origin, Scene};
use lanecast_io::{Value, ValueType};

use crate::exit::say;
use crate::files;
use crate::input::points::Points;
use crate::input::scene::{self, SceneFiles};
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

/// The buffers for one block of points.
#[derive(Default)]
struct Block {
    points: Vec<[f32; 3]>,
    nearest: Vec<Option<ClosestPoint>>,
    /// Empty unless distances are signed.
    inside: Vec<bool>,
}

impl Distance {
    pub fn run(self, session: &mut Session) -> Result<()> {
        use ValueType::{F32, U32, U64};
        session.use_files(self.scene.paths().chain([self.points.as_path()]), Some(&self.out))?;
        session.stage(format!("Reading {}", files::name(&self.points)), None);
        let mut points = timed(&mut session.stats.load, || Points::open(&self.points))?;
        let contents = self.scene.read(session)?;
        // As for rays, input that is all `f32` stays where it is.
        let origin =
            timed(&mut session.stats.load, || match points.fit_f32() && contents.fits_f32() {
                true => Origin::ZERO,
                false => contents.origin([]),
            });
        let [x, y, z] = files::position_columns(origin);
        let columns =
            [("point", U64), ("distance", F32), ("object", U32), ("primitive", U32), x, y, z];
        let mut out = files::create_table(&self.out, &columns)?;
        let scene = scene::build(&contents.into_objects(origin, session)?, origin, session)?;

        session.make_way_for(&self.out);
        session.stage("Measuring", points.total());
        let Session { stats, progress, .. } = session;
        let (mut given, mut block, mut count, mut invalid) = (Vec::new(), Block::default(), 0, 0);
        while timed(&mut stats.load, || points.read_block(&mut given, BLOCK_POINTS))? > 0 {
            block.points.clear();
            block.points.extend(given.iter().map(|&point| origin.to_scene(point)));
            invalid += block.points.iter().filter(|p| !p.iter().all(|x| x.is_finite())).count();
            timed(&mut stats.query, || self.measure(&scene, &mut block))?;
            for index in 0..given.len() {
                out.write_row(&block.row(index, count, origin))?;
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

    fn measure(&self, scene: &Scene, Block { points, nearest, inside }: &mut Block) -> Result<()> {
        scene.closest_points(points).within(self.max).skip_invalid().collect(nearest)?;
        if self.signed {
            // Points on a surface have no sign, so they are skipped too.
            for (point, nearest) in points.iter_mut().zip(nearest) {
                if nearest.is_some_and(|own| own.distance() == 0.0) {
                    *point = [f32::NAN; 3];
                }
            }
            scene.inside(points).skip_invalid().collect(inside)?;
        }
        Ok(())
    }
}

impl Block {
    fn row(&self, index: usize, number: u64, origin: Origin) -> [Value; 7] {
        let miss = (f32::INFINITY, [INVALID_ID; 2], [f32::INFINITY; 3]);
        let (distance, ids, point) = self.nearest[index]
            .map_or(miss, |own| (own.distance(), [own.object(), own.primitive()], own.point()));
        let distance = if self.inside.get(index) == Some(&true) { -distance } else { distance };
        let ([object, primitive], [x, y, z]) =
            (ids.map(Value::U32), files::position(origin, point));
        [Value::U64(number), Value::F32(distance), object, primitive, x, y, z]
    }
}

fn reach(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|&x| x >= 0.0).ok_or("expected a distance of zero or more")
}
