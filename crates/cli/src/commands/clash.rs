use std::collections::hash_map::{Entry, HashMap};
use std::io::Write;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use glam::Vec3;
use lanecast::world::{Clashes, Kind};
use lanecast::{ClashKind, Error, ErrorKind};
use lanecast_io::{OutputFile, Value};

use crate::clashes::{ClashTable, Findings, Title};
use crate::exit::{Usage, say};
use crate::input::parts::Parts;
use crate::input::scene::SceneFiles;
use crate::session::{Session, timed};
use crate::{camera, files};

#[derive(clap::Args)]
pub struct Clash {
    /// Also list the parts that are at most this far apart
    #[arg(long, value_name = "D", default_value_t = 0.0, value_parser = margin,
          allow_negative_numbers = true)]
    margin: f32,
    /// Count an overlap of up to this depth as a touch
    #[arg(long, value_name = "D", default_value_t = 0.0, value_parser = margin,
          allow_negative_numbers = true)]
    tolerance: f32,
    /// Check the scene's parts only against those of this mesh file, which may be given again
    #[arg(long, value_name = "FILE")]
    between: Vec<PathBuf>,
    /// List only these kinds, of duplicate,inside,overlap,touch,near
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    kinds: Vec<ClashKind>,
    /// Also write a page with the counts, the deepest clashes, and pictures of the worst
    #[arg(long, value_name = "FILE.html", value_parser = page_name)]
    report: Option<PathBuf>,
    /// The direction that is up in those pictures [default: 0,1,0]
    #[arg(long, value_name = "X,Y,Z", value_parser = camera::direction, allow_hyphen_values = true,
          requires = "report")]
    up: Option<Vec3>,
    /// List the faces of each mesh that pass through each other instead: object,a,b
    #[arg(long = "self", conflicts_with_all = ["margin", "tolerance", "between", "kinds", "report"])]
    within_meshes: bool,
    /// Stop with an error past this many clashes, of any kind, or pairs of faces
    #[arg(long, value_name = "N", default_value_t = lanecast::DEFAULT_PAIR_LIMIT / 4)]
    limit: usize,
    /// Where to write: NPY, which has no names, if the name ends in .npy, otherwise CSV; - is
    /// standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,
    #[command(flatten)]
    scene: SceneFiles,
}

impl Clash {
    pub fn run(self, session: &mut Session) -> Result<()> {
        let inputs = || self.scene.paths().chain(self.between.iter().map(PathBuf::as_path));
        session.use_files(inputs(), Some(&self.out))?;
        if let Some(report) = &self.report {
            let is_taken = |path: &Path| files::check_spared(path, report).is_err();
            if inputs().any(is_taken) || path::absolute(report)? == path::absolute(&self.out)? {
                bail!(Usage(format!(
                    "{} is also an input or --out; give --report another name",
                    report.display()
                )));
            }
        }
        if self.within_meshes { self.list_faces(session) } else { self.list_parts(session) }
    }

    fn list_parts(&self, session: &mut Session) -> Result<()> {
        let page = self.report.as_ref().map(OutputFile::create).transpose()?;
        let mut loaded = self.scene.load(session)?;
        let first_count = loaded.world.len();
        SceneFiles::of_meshes(&self.between).add_to(&mut loaded, session)?;
        session.stage("Finding the parts", None);
        let parts = timed(&mut session.stats.load, || Parts::new(&loaded))?;
        let world = parts.split.world();
        let mut table = ClashTable::create(&self.out, world.has_f32_bounds()?)?;
        if world.len() < 2 {
            session.note("a clash takes two parts; --self looks within one mesh");
        }
        session.stats.backend = lanecast::packet::Kernels::new(session.settings.backend)?.backend();

        let ids = Vec::from_iter(loaded.world.ids());
        let [first, second] =
            [&ids[..first_count], &ids[first_count..]].map(|ids| parts.split.parts_of(ids));
        let (first, second) = (first?, second?);
        let search = timed(&mut session.stats.build, || world.clashes(self.margin));
        session.stage("Finding clashes", Some(1));
        let (Session { stats, progress, .. }, mut clashes) = (&mut *session, Clashes::new());
        let report = |done: usize, total: usize| {
            progress.set_length(total as u64);
            progress.set_position(done as u64);
        };
        let search = search.tolerance(self.tolerance).limit(self.limit).progress(&report);
        let search = if self.between.is_empty() { search } else { search.between(&first, &second) };
        timed(&mut stats.query, || search.collect(&mut clashes))
            .map_err(|error| self.explain(error, "clashes"))?;

        let Self { margin, tolerance, .. } = *self;
        let findings =
            Findings { parts: &parts, clashes: &clashes, kinds: &self.kinds, margin, tolerance };
        if let Some((mut page, path)) = page.zip(self.report.as_ref()) {
            let title = Title { scene: &self.scene, between: &self.between };
            let text = findings.page(&title, self.up, session)?;
            page.write_all(text.as_bytes()).with_context(|| path.display().to_string())?;
            page.commit()?;
        }
        session.progress.finish_and_clear();
        table.write(&findings)?;
        table.finish()?;
        say(findings.summary());
        Ok(())
    }

    fn list_faces(&self, session: &mut Session) -> Result<()> {
        let mut out = files::create_indices(&self.out, &["object", "a", "b"])?;
        let world = self.scene.load(session)?.world;
        let backend = session.settings.backend;
        session.stats.backend = lanecast::packet::Kernels::new(backend)?.backend();
        // Instances of one mesh have their faces at one address, and share a search.
        let meshes = Vec::from_iter(world.ids()).into_iter().filter_map(|id| {
            let mesh = world.geometry(id).filter(|own| own.kind() == Kind::Triangles)?;
            Some((id, mesh, mesh.faces().as_ptr()))
        });
        if meshes.clone().next().is_none() {
            session.note("--self looks within meshes, and the scene has none");
        }
        let faces = meshes.clone().map(|(_, mesh, _)| mesh.len() as u64).sum();
        session.stage("Finding faces that intersect", Some(faces));
        let Session { stats, progress, settings, .. } = session;
        let (mut found, mut room, mut before) = (HashMap::new(), self.limit, 0);
        for (_, mesh, address) in meshes.clone() {
            if let Entry::Vacant(entry) = found.entry(address) {
                let report = |done, _| progress.set_position((before + done) as u64);
                let search = mesh.rounded()?.0.self_intersections().backend(backend).limit(room);
                let mut pairs = Vec::new();
                timed(&mut stats.build, || mesh.build_tree(settings.quality))?;
                timed(&mut stats.query, || search.progress(&report).collect(&mut pairs))
                    .map_err(|error| self.explain(error, "pairs of faces"))?;
                entry.insert(pairs);
            }
            room = (room.checked_sub(found[&address].len()))
                .ok_or_else(|| self.too_many("pairs of faces"))?;
            before += mesh.len();
        }
        progress.finish_and_clear();
        for (id, _, address) in meshes {
            for &[a, b] in &found[&address] {
                out.write_row(&[id, a, b].map(Value::U32))?;
            }
        }
        Ok(out.finish()?)
    }

    fn explain(&self, error: Error, results: &str) -> anyhow::Error {
        if error.kind() == ErrorKind::LimitExceeded { self.too_many(results) } else { error.into() }
    }

    fn too_many(&self, results: &str) -> anyhow::Error {
        anyhow!("there are more than {} {results}; raise --limit", self.limit)
    }
}

fn margin(text: &str) -> Result<f32, &'static str> {
    let margin = text.parse().ok().filter(|x| (0.0..f32::INFINITY).contains(x));
    margin.ok_or("expected a finite distance of zero or more")
}

fn page_name(text: &str) -> Result<PathBuf, &'static str> {
    let is_page = [".html", ".htm"].iter().any(|end| text.to_ascii_lowercase().ends_with(end));
    is_page.then(|| text.into()).ok_or("the report is a web page, so its name must end in .html")
}
