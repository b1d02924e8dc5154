//! The trees of a world's main scene, which spare a reader their builds.
//!
//! After the name of their form come the scene's `f64` origin and, up to the checksum, for each tree: the
//! `u32` key and flag of its plan, and lists of its nodes' `f32` numbers and of its `u32` ids.

use super::stream::{Reader, Writer};
use crate::world::World;
use crate::world::scenes::builder;
use crate::{Error, Origin, Scene};
use lanecast_bvh::scene::Plans;
use lanecast_bvh::tree::TreePlan;

/// Trees depend on how a release rounds and groups objects, so no other release uses them. The last number
/// goes up with any such change between releases.
const FORM: &str = concat!(env!("CARGO_PKG_VERSION"), " 1");

impl World {
    /// The main scene as a reader will build it, and not as edits have left it.
    pub(super) fn scene_to_store(&self) -> Result<Scene, Error> {
        let scene = self.scene()?;
        if scene.tree.is_as_built() {
            return Ok(scene);
        }
        self.with_scenes(|scenes| {
            let site = scenes.sites.at(scene.origin());
            builder(site, self.objects.from(0), self.len(), &self.empty)?.build()
        })
    }
}

pub(super) fn write(out: &mut Writer<'_>, scene: &Scene) -> Result<(), Error> {
    out.list(FORM.as_bytes())?;
    out.numbers(&scene.origin().position())?;
    for (key, tree) in scene.tree.trees() {
        if let Some(TreePlan { nodes, ids, may_have_splits }) = TreePlan::of(&tree.tree)? {
            out.numbers(&[key, may_have_splits.into()])?;
            out.list::<f32>(bytemuck::cast_slice(&nodes))?;
            out.list(&ids)?;
        }
    }
    Ok(())
}

/// The scene's origin and its trees, if there are any of this form.
pub(super) fn read(reader: &mut Reader<'_>) -> Result<Option<(Origin, Plans)>, Error> {
    if reader.is_at_end() || reader.list::<u8>()? != FORM.as_bytes() {
        return Ok(None);
    }
    let origin = Origin::new(reader.numbers::<f64, 3>()?)?;
    let mut plans = Plans::default();
    while !reader.is_at_end() {
        let [key, has_splits] = reader.numbers::<u32, 2>()?;
        let nodes = reader.rows::<f32, _>()?;
        plans
            .insert(key, TreePlan { nodes, ids: reader.list()?, may_have_splits: has_splits != 0 });
    }
    Ok(Some((origin, plans)))
}
