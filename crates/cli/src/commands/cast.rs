use std::path::PathBuf;

use anyhow::Result;
use lanecast::{AllHits, AnyHits, Hits, Origin};
use lanecast_io::{Layout, TableReader, TableWriter, Value, ValueType};

use crate::exit::say;
use crate::files;
use crate::input::scene::{self, SceneFiles};
use crate::session::{Session, grouped, timed};

/// Rays in memory at once. With their hits they take under 20 MB, and keep many cores busy.
const BLOCK_RAYS: usize = 1 << 18;
/// Rays whose hits are all in memory at once. Each may have hundreds.
const ALL_RAYS: usize = 1 << 14;
/// Rays that are held as `f64` at once.
const PRECISE_RAYS: usize = 1 << 12;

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
        let contents = self.scene.read(session)?;
        // The origin is chosen before the rays are read, and moving `f32` rays to it could round
        // them. So input that is all `f32` stays where it is.
        let origin =
            timed(&mut session.stats.load, || match table.is_f32() && contents.fits_f32() {
                true => Origin::ZERO,
                false => contents.origin([]),
            });
        let scene = scene::build(&contents.into_objects(origin, session)?, origin, session)?;

        session.make_way_for(&self.out);
        session.stage("Casting", table.total_rows());
        let Session { stats, progress, .. } = session;
        let (mut rays, mut hits, mut any_hits) = (Vec::new(), Hits::new(), AnyHits::new());
        let (mut all_hits, mut invalid, mut has_range) = (AllHits::new(), 0, false);
        while timed(&mut stats.load, || read_rays(&mut table, origin, &mut rays))? > 0 {
            has_range |= table.ignored_columns().is_empty()
                || rays.iter().any(|ray| ray[7] != f32::INFINITY);
            let batch = scene.batch(rays.as_slice());
            match self.query {
                Query::Closest => {
                    timed(&mut stats.query, || batch.closest(&mut hits))?;
                    invalid += hits.invalid_rays() as u64;
                    for (ray, row) in (stats.rays..).zip(0..hits.len()) {
                        write_hit(&mut out, ray, &hits, row)?;
                    }
                }
                Query::All => {
                    for (first, rays) in (stats.rays..).step_by(ALL_RAYS).zip(rays.chunks(ALL_RAYS))
                    {
                        timed(&mut stats.query, || scene.batch(rays).all(&mut all_hits))?;
                        invalid += all_hits.invalid_rays() as u64;
                        for (ray, index) in (first..).zip(0..rays.len()) {
                            for row in all_hits.rows(index) {
                                write_hit(&mut out, ray, all_hits.hits(), row)?;
                            }
                        }
                    }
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

/// Replaces `rays` with the next block, in the scene's frame, and returns its length.
fn read_rays(
    table: &mut TableReader<8>,
    origin: Origin,
    rays: &mut Vec<[f32; 8]>,
) -> Result<usize> {
    if origin == Origin::ZERO {
        return Ok(table.read_block(rays, BLOCK_RAYS)?);
    }
    rays.clear();
    let mut rows = Vec::new();
    while rays.len() < BLOCK_RAYS && table.read_precise_block(&mut rows, PRECISE_RAYS)? > 0 {
        rays.extend(rows.iter().map(|row| {
            let mut ray = row.map(|x| x as f32);
            ray[..3].copy_from_slice(&origin.to_scene([row[0], row[1], row[2]]));
            ray
        }));
    }
    Ok(rays.len())
}

fn write_hit(out: &mut TableWriter, ray: u64, hits: &Hits, row: usize) -> Result<()> {
    use Value::{F32, U32, U64};
    let (object, primitive) = (U32(hits.object()[row]), U32(hits.primitive()[row]));
    let ([u, v], [nx, ny, nz]) = (hits.uv()[row].map(F32), hits.normal()[row].map(F32));
    Ok(out.write_row(&[U64(ray), F32(hits.t()[row]), object, primitive, u, v, nx, ny, nz])?)
}
