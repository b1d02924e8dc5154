//! `distance --grid`: a field over the scene's bounds.

use std::path::Path;

use anyhow::{Context, Result};
use lanecast::world::Grid;

use crate::exit::Usage;
use crate::files;
use crate::input::scene::SceneFiles;
use crate::session::{Session, grouped, timed};

pub struct Field<'a> {
    pub shape: [usize; 3],
    pub signed: bool,
    pub max: f32,
    pub out: &'a Path,
}

impl Field<'_> {
    pub fn run(self, scene: &SceneFiles, session: &mut Session) -> Result<()> {
        if !files::is_npy(self.out) {
            return Err(Usage("--grid needs --out with a name that ends in .npy".into()).into());
        }
        session.use_files(scene.paths(), Some(self.out))?;
        let loaded = scene.load(session)?;
        loaded.build(session, |world| world.scene())?;
        let [low, high] = loaded.world.bounds()?.context("the scene has no bounds for a grid")?;
        let grid = Grid::new(low, high, self.shape)?;
        session.note(format_args!("the grid runs from {low:?} to {high:?}"));
        session.stage(format!("Measuring {} points", grouped(grid.count() as u64)), None);
        lanecast_io::write_field(self.out, self.shape, || {
            let (query, mut field) = (loaded.world.grid(&grid).within(self.max), Vec::new());
            timed(&mut session.stats.query, || match self.signed {
                true => query.signed_distances(&mut field),
                false => query.distances(&mut field),
            })?;
            Ok(field)
        })
    }
}

/// Reads `N` or `NX,NY,NZ`.
pub fn shape(text: &str) -> Result<[usize; 3], String> {
    let sides: Result<Vec<usize>, _> =
        text.split([',', 'x']).map(|side| side.trim().parse()).collect();
    let shape = match sides.as_deref() {
        Ok(&[side]) => [side; 3],
        Ok(&[x, y, z]) => [x, y, z],
        _ => return Err("expected one whole number or three, as in 128,128,64".into()),
    };
    Grid::new([0.0; 3], [0.0; 3], shape).map(|_| shape).map_err(|error| error.to_string())
}
