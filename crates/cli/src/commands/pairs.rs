use std::path::PathBuf;

use anyhow::{Result, bail};
use lanecast::packet::Kernels;
use lanecast::world::Search;
use lanecast::{Backend, ErrorKind};
use lanecast_io::Value;

use crate::files;
use crate::input::volumes::VolumeFile;
use crate::session::{Session, timed};

#[derive(clap::Args)]
pub struct Pairs {
    #[command(flatten)]
    set: VolumeFile,
    /// A second table of the same kind; a is then a row of the first, and b a row of this
    #[arg(long, value_name = "FILE")]
    with: Option<PathBuf>,
    /// Stop with an error past this many pairs; each takes 16 bytes of memory or more
    #[arg(long, value_name = "N", default_value_t = lanecast::DEFAULT_PAIR_LIMIT)]
    limit: usize,
    /// Where to write: NPY if the name ends in .npy, otherwise CSV; - is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,
}

impl Pairs {
    pub fn run(self, session: &mut Session) -> Result<()> {
        let Self { set, with, limit, out } = self;
        session.use_files(with.as_deref().into_iter().chain([set.path()]), Some(&out))?;
        let mut out = files::create_indices(&out, &["a", "b"])?;
        let backend = match Kernels::new(session.settings.backend)?.backend() {
            Backend::Scalar => Backend::Portable,
            backend => backend,
        };
        session.stats.backend = backend;
        let first = set.load(set.path(), session)?;
        let second = with.map(|path| set.load(&path, session)).transpose()?;
        session.stage("Finding pairs", None);
        let search = Search::new().backend(backend).limit(limit);
        let find = || search.pairs(first.rows(), second.as_ref().map(|table| table.rows()));
        let pairs = match timed(&mut session.stats.query, find) {
            Err(error) if error.kind() == ErrorKind::LimitExceeded => {
                bail!("{}: there are more than {limit} pairs; raise --limit", set.path().display())
            }
            result => result?,
        };
        session.progress.finish_and_clear();
        pairs.iter().try_for_each(|pair| out.write_row(&pair.map(Value::U32)))?;
        Ok(out.finish()?)
    }
}
