use std::path::PathBuf;

use anyhow::Result;
use lanecast::Hits;
use lanecast::world::HitRows;
use lanecast_io::{Layout, Value, ValueType};

use crate::exit::say;
use crate::files;
use crate::input::rows::Block;
use crate::input::scene::SceneFiles;
use crate::session::{Session, grouped, timed};

/// Rays in memory at once. With their hits they take under 20 MB, and keep many cores busy.
const BLOCK_RAYS: usize = 1 << 18;
/// Rays whose hits are all in memory at once. Each may have hundreds.
const ALL_RAYS: usize = 1 << 14;

#[derive(clap::Args)]
pub struct Cast {
    /// A CSV or NPY table of ox,oy,oz,dx,dy,dz[,t_min,t_max]; - is standard input
    #[arg(long, value_name = "FILE")]
    rays: PathBuf,
    /// What to find for each ray
    #[arg(long, value_enum, default_value_t = Query::Closest)]
    query: Query,
    /// Where to write: NPY if the name ends in .npy, otherwise CSV; - is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,
    #[command(flatten)]
    scene: SceneFiles,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Query {
    /// The first hit: ray,t,object,primitive,u,v,nx,ny,nz
    Closest,
    /// Whether there is a hit: ray,hit
    Any,
    /// Every hit, a row each, with the columns of closest
    All,
}

impl Query {
    fn columns(self) -> &'static [(&'static str, ValueType)] {
        use ValueType::{Bool, F32, U32, U64};
        match self {
            Self::Closest | Self::All => &[
                ("ray", U64),
                ("t", F32),
                ("object", U32),
                ("primitive", U32),
                ("u", F32),
                ("v", F32),
                ("nx", F32),
                ("ny", F32),
                ("nz", F32),
            ],
            Self::Any => &[("ray", U64), ("hit", Bool)],
        }
    }
}

impl Cast {
    pub fn run(self, session: &mut Session) -> Result<()> {
        session.use_files(self.scene.paths().chain([self.rays.as_path()]), Some(&self.out))?;
        // Open the files first, so that a wrong name is reported before a long build.
        let mut table = files::open_table(&self.rays, Layout::RAYS)?;
        let mut out = files::create_table(&self.out, self.query.columns())?;
        let loaded = self.scene.load(session)?;
        let world = &loaded.world;
        // Near zero, text is rounded just once, as it is read.
        let is_f32 = table.is_f32() || world.has_f32_results(false)?;
        loaded.build(session, |world| world.scene_for(is_f32))?;
        session.make_way_for(&self.out);
        session.stage("Casting", table.total_rows());
        let Session { stats, progress, .. } = session;
        let length = if matches!(self.query, Query::All) { ALL_RAYS } else { BLOCK_RAYS };
        let mut rays = Block::new(is_f32);
        let (mut hits, mut flags) = (Hits::new(), Vec::new());
        let (mut offsets, mut all) = (Vec::new(), HitRows::new());
        let (mut invalid, mut has_range) = (0, false);
        while timed(&mut stats.load, || rays.read(&mut table, length))? > 0 {
            has_range |=
                table.ignored_columns().is_empty() || rays.count(|ray| ray[7] != f32::INFINITY) > 0;
            let batch = timed(&mut stats.build, || world.batch(rays.rows()));
            match self.query {
                Query::Closest => {
                    invalid += timed(&mut stats.query, || batch.closest(&mut hits))?;
                    for (ray, i) in (stats.rays..).zip(0..hits.len()) {
                        let ids = [hits.object()[i], hits.primitive()[i]];
                        out.write_row(&row(ray, hits.t()[i], ids, hits.uv()[i], hits.normal()[i]))?;
                    }
                }
                Query::All => {
                    invalid += timed(&mut stats.query, || batch.all(&mut offsets, &mut all))?;
                    for (ray, ends) in (stats.rays..).zip(offsets.windows(2)) {
                        for i in ends[0]..ends[1] {
                            let ids = [all.object[i], all.primitive[i]];
                            out.write_row(&row(ray, all.t[i], ids, all.uv[i], all.normal[i]))?;
                        }
                    }
                }
                Query::Any => {
                    invalid += timed(&mut stats.query, || batch.any(&mut flags))?;
                    for (ray, &hit) in (stats.rays..).zip(&flags) {
                        out.write_row(&[Value::U64(ray), Value::Bool(hit)])?;
                    }
                }
            }
            stats.rays += rays.rows().len() as u64;
            progress.set_position(stats.rays);
            progress.set_message(format!("Cast {} rays", grouped(stats.rays)));
        }
        out.finish()?;
        progress.finish_and_clear();
        if invalid > 0 {
            say(format_args!(
                "warning: invalid rays, written as misses: {invalid} of {} (a NaN, an infinite \
                 origin or direction, or a zero direction)",
                stats.rays
            ));
        }
        // No list of headings could name every form of range.
        let ignored = table.ignored_columns();
        if !has_range && session.stats.rays > 0 {
            session.note(format_args!(
                "{}: the columns {ignored:?} are ignored; only t_min and t_max limit a ray",
                files::name(&self.rays)
            ));
        }
        Ok(())
    }
}

fn row(ray: u64, t: f32, ids: [u32; 2], uv: [f32; 2], normal: [f32; 3]) -> [Value; 9] {
    let [object, primitive] = ids.map(Value::U32);
    let ([u, v], [nx, ny, nz]) = (uv.map(Value::F32), normal.map(Value::F32));
    [Value::U64(ray), Value::F32(t), object, primitive, u, v, nx, ny, nz]
}
