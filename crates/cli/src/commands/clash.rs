use std::collections::hash_map::{Entry, HashMap};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use lanecast::world::{Clashes, Kind};
use lanecast::{Error, ErrorKind};
use lanecast_io::{Value, ValueType};

use crate::files;
use crate::input::parts;
use crate::input::scene::SceneFiles;
use crate::session::{Session, timed};

#[derive(clap::Args)]
pub struct Clash {
    /// Also list the parts that are at most this far apart
    #[arg(long, value_name = "D", default_value_t = 0.0, value_parser = margin,
          allow_negative_numbers = true)]
    margin: f32,
    /// List the faces of each mesh that pass through each other instead: object,a,b
    #[arg(long = "self", conflicts_with = "margin")]
    within_meshes: bool,
    /// Stop with an error past this many rows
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
        session.use_files(self.scene.paths(), Some(&self.out))?;
        if self.within_meshes { self.list_faces(session) } else { self.list_parts(session) }
    }

    fn list_parts(&self, session: &mut Session) -> Result<()> {
        use ValueType::{Bool, F32, Text, U32};
        let parts = parts::split(&self.scene.load(session)?, session)?;
        let is_f32 = parts.world.has_f32_bounds()?;
        let mut columns = vec![("a", U32), ("b", U32), ("distance", F32), ("nested", Bool)];
        columns.extend(files::position_columns(is_f32));
        let names = if files::is_npy(&self.out) { &[][..] } else { &["name_a", "name_b"] };
        columns.extend(names.iter().map(|&name| (name, Text)));
        let mut out = files::create_table(&self.out, &columns)?;

        if parts.world.len() < 2 {
            session.note("a clash takes two parts, and a table of shapes is one; --self looks within one mesh");
        }
        parts.build(session, lanecast::World::scene)?;
        session.stage("Finding clashes", Some(1));
        let (Session { stats, progress, .. }, mut clashes) = (session, Clashes::new());
        let report = |done: usize, total: usize| {
            progress.set_length(total as u64);
            progress.set_position(done as u64);
        };
        let search = timed(&mut stats.build, || parts.world.clashes(self.margin))
            .limit(self.limit)
            .progress(&report);
        timed(&mut stats.query, || search.collect(&mut clashes))
            .map_err(|error| self.explain(error, "clashes"))?;
        progress.finish_and_clear();

        for (row, objects) in clashes.objects.iter().enumerate() {
            let [a, b] = objects.map(Value::U32);
            let [on_a, on_b] = clashes.points[row];
            let [x, y, z] = files::position([0, 1, 2].map(|i| on_a[i].midpoint(on_b[i])), is_f32);
            let distance = Value::F32(clashes.distance[row]);
            let nested = Value::Bool(clashes.is_nested[row]);
            let texts = objects.map(|id| parts.sources[id as usize].as_str());
            out.write_row_with_text(&[a, b, distance, nested, x, y, z], &texts[..names.len()])?;
        }
        Ok(out.finish()?)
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
