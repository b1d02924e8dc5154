//! Embree 4, loaded at run time.
#![allow(unsafe_code)]

mod cast;
mod ffi;
mod flush;
mod instances;

use std::ffi::{CString, c_void};
use std::path::Path;
use std::ptr::null_mut;

use anyhow::{Result, ensure};

use crate::Shapes;
use crate::heap::{Meter, Usage};
pub use cast::{Width, casters};
use ffi::{Api, Handle};
pub use instances::{Instances, Layout};

/// `RTCBuildQuality`.
#[derive(Clone, Copy)]
pub enum Quality {
    Low = 0,
    Medium = 1,
    High = 2,
}

impl Quality {
    pub fn name(self) -> &'static str {
        ["LOW", "MEDIUM", "HIGH"][self as usize]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Plain,
    Robust,
}

pub struct Library {
    api: Api,
    config: Option<String>,
}

impl Library {
    pub fn load(path: &Path, config: Option<&str>) -> Result<Self> {
        Ok(Self { api: Api::load(path)?, config: config.map(String::from) })
    }

    /// Embree gives every device the most threads that any living device asked for. The mutable
    /// borrow allows only one at a time, so `threads` holds.
    pub fn device(&mut self, threads: usize) -> Result<Device<'_>> {
        let extra = self.config.as_ref().map_or(String::new(), |config| format!("{config},"));
        let config = CString::new(format!("{extra}threads={threads}"))?;
        // SAFETY: the string ends in a zero and outlives the call.
        let handle = unsafe { (self.api.new_device)(config.as_ptr()) };
        ensure!(!handle.is_null(), "Embree made no device for {config:?}");
        let device = Device { library: self, handle };
        ensure!(
            device.property(ffi::PROPERTY_VERSION) / 10_000 == 4,
            "the library is not Embree 4"
        );
        Ok(device)
    }
}

/// Shapes laid out so that Embree can use them in place, with no copy on its clock.
pub struct Input<'a> {
    shapes: &'a Shapes,
    /// The vertices, spheres or ends, and a spare number: Embree reads 16 bytes at the last vertex.
    points: Vec<f32>,
    /// For each capsule, its first end.
    starts: Vec<u32>,
}

impl<'a> Input<'a> {
    pub fn new(shapes: &'a Shapes) -> Self {
        let (mut points, mut starts) = (Vec::new(), Vec::new());
        match shapes {
            Shapes::Mesh(mesh) => points.extend(mesh.vertices.as_flattened()),
            Shapes::Spheres(spheres) => points.extend(spheres.as_flattened()),
            Shapes::Capsules(capsules) => {
                for (own, start) in capsules.iter().zip((0..).step_by(2)) {
                    points.extend(
                        [own.a, own.b].into_iter().flat_map(|[x, y, z]| [x, y, z, own.radius]),
                    );
                    starts.push(start);
                }
            }
        }
        points.push(0.0);
        Self { shapes, points, starts }
    }
}

pub struct Device<'a> {
    library: &'a Library,
    handle: Handle,
}

impl Device<'_> {
    fn property(&self, property: u32) -> isize {
        // SAFETY: the device is alive.
        unsafe { (self.library.api.device_property)(self.handle, property) }
    }

    fn has_native_16(&self) -> bool {
        self.property(ffi::PROPERTY_NATIVE_RAY16) != 0
    }

    /// A sentence for the report.
    pub fn describe(&self) -> String {
        let version = self.property(ffi::PROPERTY_VERSION);
        format!(
            "Embree {}.{}.{}{}, {} flush-to-zero; its 16-ray calls are {}.",
            version / 10_000,
            version / 100 % 100,
            version % 100,
            self.library.config.as_ref().map_or(String::new(), |config| format!(" ({config})")),
            if flush::SUPPORTED { "with" } else { "without" },
            if self.has_native_16() { "native (AVX-512)" } else { "not native, and left out" },
        )
    }

    pub fn build<'a>(&'a self, input: &'a Input, quality: Quality, mode: Mode) -> Result<Tree<'a>> {
        let api = &self.library.api;
        let points = input.points.as_ptr().cast();
        // SAFETY: the handles are alive where they are used, and a null one only sets the device's
        // error. The buffers have the stated strides and counts, and the tree borrows them.
        let (scene, error) = flush::with_flush_to_zero(|| unsafe {
            let share = |geometry, kind, format, data, stride, count| {
                (api.share_buffer)(geometry, kind, 0, format, data, 0, stride, count);
            };
            let geometry = match input.shapes {
                Shapes::Mesh(mesh) => {
                    let new = (api.new_geometry)(self.handle, ffi::GEOMETRY_TRIANGLE);
                    let (vertices, faces) = (mesh.vertices.len(), mesh.faces.as_ptr().cast());
                    share(new, ffi::BUFFER_VERTEX, ffi::FORMAT_FLOAT3, points, 12, vertices);
                    share(new, ffi::BUFFER_INDEX, ffi::FORMAT_UINT3, faces, 12, mesh.faces.len());
                    new
                }
                Shapes::Spheres(spheres) => {
                    let new = (api.new_geometry)(self.handle, ffi::GEOMETRY_SPHERE_POINT);
                    share(new, ffi::BUFFER_VERTEX, ffi::FORMAT_FLOAT4, points, 16, spheres.len());
                    new
                }
                Shapes::Capsules(all) => {
                    let new = (api.new_geometry)(self.handle, ffi::GEOMETRY_ROUND_LINEAR_CURVE);
                    let starts = input.starts.as_ptr().cast();
                    share(new, ffi::BUFFER_VERTEX, ffi::FORMAT_FLOAT4, points, 16, 2 * all.len());
                    share(new, ffi::BUFFER_INDEX, ffi::FORMAT_UINT, starts, 4, all.len());
                    new
                }
            };
            // A LOW scene uses its fastest builder only if the geometry is LOW too.
            (api.set_geometry_quality)(geometry, quality as u32);
            (api.commit_geometry)(geometry);
            let scene = (api.new_scene)(self.handle);
            (api.set_scene_flags)(scene, if mode == Mode::Robust { ffi::SCENE_ROBUST } else { 0 });
            (api.set_scene_quality)(scene, quality as u32);
            (api.attach_geometry)(scene, geometry);
            (api.release_geometry)(geometry);
            (api.commit_scene)(scene);
            (scene, (api.device_error)(self.handle))
        });
        let tree =
            Tree { api, scene, name: quality.name().into(), native_16: self.has_native_16() };
        ensure!(error == 0, "Embree's {} build failed with RTCError {error}", quality.name());
        Ok(tree)
    }

    /// Builds a tree under Embree's memory monitor.
    pub fn memory_use(&self, input: &Input, quality: Quality) -> Result<Usage> {
        static METER: Meter = Meter::new();
        extern "C" fn monitor(_: *mut c_void, bytes: isize, _: bool) -> bool {
            METER.record(bytes);
            true
        }
        // SAFETY: the device is alive, and the monitor may be called from any thread at any time.
        unsafe { (self.library.api.set_monitor)(self.handle, Some(monitor), null_mut()) };
        let (usage, tree) = METER.watch(|| self.build(input, quality, Mode::Plain));
        tree.map(|_| usage)
    }
}

impl Drop for Device<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the only release, and the trees that borrowed the device are gone.
        unsafe { (self.library.api.release_device)(self.handle) }
    }
}

/// A committed scene.
pub struct Tree<'a> {
    api: &'a Api,
    scene: Handle,
    /// The settings that it was built with.
    pub name: String,
    native_16: bool,
}

// SAFETY: Embree lets any number of threads query a committed scene.
unsafe impl Sync for Tree<'_> {}

impl Drop for Tree<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the only release.
        unsafe { (self.api.release_scene)(self.scene) }
    }
}
