use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use lanecast::world::{Rays, Rows};
use lanecast::{Columns, Hits, Lidar};
use lanecast_io::Layout;

use crate::cloud::{self, Cloud, Content};
use crate::exit::Usage;
use crate::files;
use crate::input::scene::SceneFiles;
use crate::session::{Session, grouped, timed};

/// Poses are cast together until they have this many rays.
const BLOCK_RAYS: usize = 1 << 18;

const CONTENT: Content = Content {
    properties: "property float range\nproperty uint pose\nproperty uint object\n",
    bytes: 12,
};

#[derive(clap::Args)]
pub struct Scan {
    /// A CSV or NPY table of x,y,z[,qx,qy,qz,qw]; the lidar spins about its own z
    #[arg(long, value_name = "FILE")]
    poses: PathBuf,
    /// The point cloud to write
    #[arg(long, value_name = "FILE.ply", value_parser = ply_name)]
    out: PathBuf,
    /// Beams, spread evenly over the elevations
    #[arg(long, value_name = "N", default_value_t = 32,
          value_parser = clap::value_parser!(u32).range(1..=1024))]
    channels: u32,
    /// Steps in a full turn
    #[arg(long, value_name = "N", default_value_t = 1024,
          value_parser = clap::value_parser!(u32).range(1..=65_536))]
    columns: u32,
    /// The first and last beam's degrees above the lidar's xy plane
    #[arg(long, value_name = "FIRST,LAST", default_value = "-15,15", value_parser = angles,
          allow_hyphen_values = true)]
    elevations: [f32; 2],
    /// The greatest range
    #[arg(long, value_name = "R", default_value_t = f32::INFINITY, allow_negative_numbers = true)]
    range: f32,
    /// The least range; what is nearer is not seen and blocks nothing
    #[arg(long, value_name = "R", default_value_t = 0.0, allow_negative_numbers = true)]
    min_range: f32,
    #[command(flatten)]
    scene: SceneFiles,
}

impl Scan {
    pub fn run(self, session: &mut Session) -> Result<()> {
        let lidar = self.lidar().map_err(|error| Usage(error.to_string()))?;
        session.use_files(self.scene.paths().chain([self.poses.as_path()]), Some(&self.out))?;
        let out = cloud::create(&self.out)?;
        let (mut table, mut rows) = (files::open_table(&self.poses, Layout::POSES)?, Vec::new());
        timed(&mut session.stats.load, || table.read_precise_block(&mut rows, usize::MAX))?;
        // No list of headings could name every form of rotation.
        let ignored = table.ignored_columns();
        if !ignored.is_empty() && rows.iter().all(|row| row[3..6] == [0.0; 3]) {
            session.note(format_args!(
                "{}: the columns {ignored:?} are ignored; only qx,qy,qz,qw turn a pose",
                files::name(&self.poses)
            ));
        }
        for index in 0..rows.len() {
            poses(&rows)
                .pose(index)
                .with_context(|| format!("{}: pose {index}", files::name(&self.poses)))?;
        }
        let loaded = self.scene.load(session)?;
        loaded.build(session, |world| world.scene_for(false))?;
        session.stage("Scanning", Some(rows.len() as u64));
        let (mut cloud, mut hits) = (
            Cloud::new(out, &self.out, loaded.world.has_f32_results(false)?, CONTENT)?,
            Hits::new(),
        );
        let (turn, mut points) = ((self.channels * self.columns) as usize, Vec::new());
        let step = BLOCK_RAYS.div_ceil(turn);
        for (first, rows) in (0..).step_by(step).zip(rows.chunks(step)) {
            let batch = timed(&mut session.stats.build, || {
                loaded.world.batch(Rays::from_sensor(&lidar, poses(rows)))
            });
            let batch = batch.columns(Columns::IDS);
            timed(&mut session.stats.query, || {
                batch.closest_with_points(&mut hits, Some(&mut points))
            })?;
            for (i, &position) in
                points.iter().enumerate().filter(|&(i, _)| hits.t()[i].is_finite())
            {
                let (range, object, pose) = (hits.t()[i], hits.object()[i], first + i / turn);
                let content = [range.to_bits(), pose as u32, object].map(u32::to_le_bytes);
                cloud.add(position, content.as_flattened())?;
            }
            session.stats.rays += hits.len() as u64;
            session.progress.inc(rows.len() as u64);
        }
        let (points, rays) = (grouped(cloud.finish("scan")?), grouped(session.stats.rays));
        session.progress.finish_and_clear();
        writeln!(io::stdout(), "{}: {points} points from {rays} rays", self.out.display())
            .context("standard output")
    }

    fn lidar(&self) -> Result<Lidar, lanecast::Error> {
        let [first, last] = self.elevations.map(f64::from);
        let share = |channel: u32| match self.channels {
            1 => 0.5,
            count => f64::from(channel) / f64::from(count - 1),
        };
        let elevations = (0..self.channels).map(|i| (first + (last - first) * share(i)) as f32);
        Lidar::new(&Vec::from_iter(elevations), self.columns)?
            .with_range(self.min_range, self.range)
    }
}

/// The table's reader has made sure which columns are a quaternion.
fn poses(rows: &[[f64; 7]]) -> Rows<'_> {
    Rows::from(rows).with_any_quaternions()
}

fn ply_name(text: &str) -> Result<PathBuf, &'static str> {
    let is_ply = text.to_ascii_lowercase().ends_with(".ply");
    is_ply.then(|| text.into()).ok_or("the point cloud is a PLY, so its name must end in .ply")
}

fn angles(text: &str) -> Result<[f32; 2], &'static str> {
    let angle = |text: &str| text.trim().parse().ok().filter(|x| (-90.0..=90.0).contains(x));
    text.split_once(',')
        .and_then(|(first, last)| Some([angle(first)?, angle(last)?]))
        .ok_or("expected two angles from -90 to 90, such as -25,15")
}
