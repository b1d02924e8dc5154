//! Embree's two kinds of instancing.

use crate::scenes::Matrix;
use anyhow::{Result, ensure};

use super::ffi::{self, Handle};
use super::flush::with_flush_to_zero;
use super::{Device, Quality, Tree};

/// How the instances are handed over.
#[derive(Clone, Copy)]
pub enum Layout {
    /// A geometry for each.
    Separate,
    /// One geometry with a buffer of transforms.
    Array,
}

/// A scene of instances of one tree.
pub struct Instances<'a> {
    pub tree: Tree<'a>,
    device: &'a Device<'a>,
    /// The tree keeps them alive.
    geometries: Vec<Handle>,
    /// An array's transforms, which its geometry owns.
    buffer: Option<*mut Matrix>,
    count: usize,
}

impl<'a> Instances<'a> {
    /// `dynamic` tells Embree that the scene will be committed often.
    pub fn new(
        device: &'a Device,
        prototype: &'a Tree,
        matrices: &[Matrix],
        (layout, quality, dynamic): (Layout, Quality, bool),
    ) -> Result<Self> {
        let (api, count) = (&device.library.api, matrices.len());
        let (kind, geometries, name) = match layout {
            Layout::Separate => (ffi::GEOMETRY_INSTANCE, count, "instances"),
            Layout::Array => (ffi::GEOMETRY_INSTANCE_ARRAY, 1, "array"),
        };
        // SAFETY: the handles are alive where they are used, and a null one only sets the device's
        // error. The scene holds each geometry from when it is attached.
        let (scene, geometries, buffer) = unsafe {
            let scene = (api.new_scene)(device.handle);
            (api.set_scene_flags)(scene, if dynamic { ffi::SCENE_DYNAMIC } else { 0 });
            (api.set_scene_quality)(scene, quality as u32);
            let attach = |_| {
                let geometry = (api.new_geometry)(device.handle, kind);
                (api.set_instanced_scene)(geometry, prototype.scene);
                (api.attach_geometry)(scene, geometry);
                (api.release_geometry)(geometry);
                geometry
            };
            let geometries: Vec<_> = (0..geometries).map(attach).collect();
            let buffer = matches!(layout, Layout::Array).then(|| {
                let (kind, format) = (ffi::BUFFER_TRANSFORM, ffi::FORMAT_COLUMNS_4X4);
                (api.new_buffer)(geometries[0], kind, 0, format, size_of::<Matrix>(), count).cast()
            });
            (scene, geometries, buffer)
        };
        let flag = if dynamic { " dynamic" } else { "" };
        let name = format!("{}{flag} {name} of {}", quality.name(), prototype.name);
        let tree = Tree { api, scene, name, native_16: prototype.native_16 };
        ensure!(!buffer.is_some_and(<*mut Matrix>::is_null), "this Embree has no instance arrays");
        let mut instances = Self { tree, device, geometries, buffer, count };
        instances.place(matrices)?;
        Ok(instances)
    }

    /// Sets every transform, and commits.
    pub fn place(&mut self, matrices: &[Matrix]) -> Result<()> {
        ensure!(matrices.len() == self.count, "each instance needs one transform");
        self.place_some(matrices.iter().copied().enumerate())
    }

    /// Sets the transforms of some instances, given with their indices, and commits.
    pub fn place_some(&mut self, matrices: impl Iterator<Item = (usize, Matrix)>) -> Result<()> {
        let api = self.tree.api;
        // SAFETY: the handles are alive, nobody is casting, and the buffer holds `count` matrices.
        let error = with_flush_to_zero(|| unsafe {
            if let Some(buffer) = self.buffer {
                let all = std::slice::from_raw_parts_mut(buffer, self.count);
                matrices.for_each(|(index, matrix)| all[index] = matrix);
                (api.update_buffer)(self.geometries[0], ffi::BUFFER_TRANSFORM, 0);
                (api.commit_geometry)(self.geometries[0]);
            } else {
                for (geometry, matrix) in matrices.map(|(index, own)| (self.geometries[index], own))
                {
                    (api.set_transform)(
                        geometry,
                        0,
                        ffi::FORMAT_COLUMNS_4X4,
                        matrix.as_ptr().cast(),
                    );
                    (api.commit_geometry)(geometry);
                }
            }
            (api.commit_scene)(self.tree.scene);
            (api.device_error)(self.device.handle)
        });
        ensure!(error == 0, "Embree's {} failed with RTCError {error}", self.tree.name);
        Ok(())
    }
}
