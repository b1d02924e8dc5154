use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::Result;
use indicatif::ProgressDrawTarget;
use lanecast::{AnyHits, Hits};
use lanecast_io::{Layout, TableWriter, Value, ValueType};

use crate::exit::say;
use crate::files;
use crate::scene::{self, SceneFiles};
use crate::session::{Session, grouped, timed};

/// Rays in memory at once. With their hits they take under 20 MB, and keep many cores busy.
const BLOCK_RAYS: usize = 1 << 18;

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
}

impl Query {
    fn columns(self) -> &'static [(&'static str, ValueType)] {
        use ValueType::{Bool, F32, U32, U64};
        match self {
            Self::Closest => &[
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
        files::check(self.scene.paths().chain([self.rays.as_path()]), Some(&self.out))?;
        // A wrong name should not wait for the scene to be built.
        let mut table = files::open_table(&self.rays, Layout::RAYS)?;
        let mut out = files::create_table(&self.out, self.query.columns())?;
        let scene = scene::build(&self.scene.load(session)?, session)?;

        if files::is_standard(&self.out) && io::stdout().is_terminal() {
            session.progress.finish_and_clear();
            session.progress.set_draw_target(ProgressDrawTarget::hidden());
        }
        session.stage("Casting", table.total_rows());
        let Session { stats, progress, .. } = session;
        let (mut rays, mut hits, mut any_hits) = (Vec::new(), Hits::new(), AnyHits::new());
        let mut invalid = 0;
        while timed(&mut stats.load, || table.read_block(&mut rays, BLOCK_RAYS))? > 0 {
            let batch = scene.batch(rays.as_slice());
            match self.query {
                Query::Closest => {
                    timed(&mut stats.query, || batch.closest(&mut hits))?;
                    invalid += hits.invalid_rays() as u64;
                    write_closest(&mut out, stats.rays, &hits)?;
                }
                Query::Any => {
                    timed(&mut stats.query, || batch.any(&mut any_hits))?;
                    invalid += any_hits.invalid_rays() as u64;
                    for (ray, &hit) in (stats.rays..).zip(any_hits.hit()) {
                        out.write_row(&[Value::U64(ray), Value::Bool(hit)])?;
                    }
                }
            }
            stats.rays += rays.len() as u64;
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
        Ok(())
    }
}

fn write_closest(out: &mut TableWriter, first_ray: u64, hits: &Hits) -> Result<()> {
    use Value::{F32, U32, U64};
    for i in 0..hits.len() {
        let ray = U64(first_ray + i as u64);
        let (object, primitive) = (U32(hits.object()[i]), U32(hits.primitive()[i]));
        let ([u, v], [nx, ny, nz]) = (hits.uv()[i].map(F32), hits.normal()[i].map(F32));
        out.write_row(&[ray, F32(hits.t()[i]), object, primitive, u, v, nx, ny, nz])?;
    }
    Ok(())
}
