//! The part of Embree 4's C interface that the comparison uses.

use std::ffi::{c_char, c_void};
use std::path::Path;

use anyhow::{Context, Result};

pub type Handle = *mut c_void;
pub type Monitor = extern "C" fn(user: *mut c_void, bytes: isize, post: bool) -> bool;
/// `rtcIntersect1` or `rtcOccluded1`: a scene, a `Packet<1>` and arguments.
pub type CastOne = unsafe extern "C" fn(Handle, *mut c_void, *mut Arguments);
/// Their wider forms, which first take a mask of the lanes in use.
pub type CastMany = unsafe extern "C" fn(*const i32, Handle, *mut c_void, *mut Arguments);

pub const PROPERTY_VERSION: u32 = 0;
pub const PROPERTY_NATIVE_RAY16: u32 = 34;
pub const GEOMETRY_TRIANGLE: u32 = 0;
pub const GEOMETRY_ROUND_LINEAR_CURVE: u32 = 16;
pub const GEOMETRY_SPHERE_POINT: u32 = 50;
pub const GEOMETRY_INSTANCE: u32 = 121;
pub const GEOMETRY_INSTANCE_ARRAY: u32 = 122;
pub const BUFFER_INDEX: u32 = 0;
pub const BUFFER_VERTEX: u32 = 1;
pub const BUFFER_TRANSFORM: u32 = 23;
pub const FORMAT_UINT: u32 = 0x5001;
pub const FORMAT_UINT3: u32 = 0x5003;
pub const FORMAT_FLOAT3: u32 = 0x9003;
pub const FORMAT_FLOAT4: u32 = 0x9004;
pub const FORMAT_COLUMNS_4X4: u32 = 0x9244;
pub const SCENE_DYNAMIC: u32 = 1;
pub const SCENE_ROBUST: u32 = 1 << 2;
pub const QUERY_COHERENT: u32 = 1 << 16;
pub const INVALID_ID: u32 = u32::MAX;

/// `RTCIntersectArguments` and `RTCOccludedArguments`.
#[repr(C)]
pub struct Arguments {
    flags: u32,
    feature_mask: u32,
    context_and_callbacks: [*mut c_void; 3],
    /// Read only by builds with the minimum-width feature.
    min_width_factor: f32,
}

impl Arguments {
    pub fn new(flags: u32) -> Self {
        let context_and_callbacks = [std::ptr::null_mut(); 3];
        Self { flags, feature_mask: u32::MAX, context_and_callbacks, min_width_factor: 0.0 }
    }
}

/// `RTCRayHit`, `RTCRayHit8` or `RTCRayHit16`. Each begins with the `RTCRay` of its width.
#[repr(C, align(64))]
pub struct Packet<const N: usize> {
    pub origin: [[f32; N]; 3],
    pub t_near: [f32; N],
    pub direction: [[f32; N]; 3],
    time: [f32; N],
    pub t_far: [f32; N],
    mask: [u32; N],
    id: [u32; N],
    flags: [u32; N],
    normal: [[f32; N]; 3],
    pub u: [f32; N],
    pub v: [f32; N],
    pub primitive: [u32; N],
    pub geometry: [u32; N],
    /// Two ids for each level of instancing that Embree was built with: room for four levels.
    instance: [[u32; N]; 8],
}

impl<const N: usize> Packet<N> {
    pub fn new() -> Self {
        let (zero, invalid) = ([0.0; N], [INVALID_ID; N]);
        Self {
            origin: [zero; 3],
            t_near: zero,
            direction: [zero; 3],
            time: zero,
            t_far: zero,
            mask: [u32::MAX; N],
            id: [0; N],
            flags: [0; N],
            normal: [zero; 3],
            u: zero,
            v: zero,
            primitive: invalid,
            geometry: invalid,
            instance: [invalid; 8],
        }
    }
}

macro_rules! api {
    ($($field:ident = $symbol:literal: $signature:ty;)*) => {
        /// Functions of a library that stays loaded for good, as its worker threads outlive it.
        pub struct Api {
            $(pub $field: $signature,)*
        }

        impl Api {
            pub fn load(path: &Path) -> Result<Self> {
                // SAFETY: the user names this file as Embree, whose start-up code is harmless.
                let library = Box::leak(Box::new(unsafe { libloading::Library::new(path) }?));
                Ok(Self {
                    // SAFETY: each signature is that of Embree 4's headers.
                    $($field: *unsafe { library.get::<$signature>($symbol) }
                        .context("the library is not Embree 4")?,)*
                })
            }
        }
    };
}

api! {
    new_device = "rtcNewDevice": unsafe extern "C" fn(*const c_char) -> Handle;
    release_device = "rtcReleaseDevice": unsafe extern "C" fn(Handle);
    device_error = "rtcGetDeviceError": unsafe extern "C" fn(Handle) -> u32;
    device_property = "rtcGetDeviceProperty": unsafe extern "C" fn(Handle, u32) -> isize;
    set_monitor = "rtcSetDeviceMemoryMonitorFunction":
        unsafe extern "C" fn(Handle, Option<Monitor>, *mut c_void);
    new_geometry = "rtcNewGeometry": unsafe extern "C" fn(Handle, u32) -> Handle;
    share_buffer = "rtcSetSharedGeometryBuffer":
        unsafe extern "C" fn(Handle, u32, u32, u32, *const c_void, usize, usize, usize);
    new_buffer = "rtcSetNewGeometryBuffer":
        unsafe extern "C" fn(Handle, u32, u32, u32, usize, usize) -> *mut c_void;
    update_buffer = "rtcUpdateGeometryBuffer": unsafe extern "C" fn(Handle, u32, u32);
    set_instanced_scene = "rtcSetGeometryInstancedScene": unsafe extern "C" fn(Handle, Handle);
    set_transform = "rtcSetGeometryTransform": unsafe extern "C" fn(Handle, u32, u32, *const c_void);
    set_geometry_quality = "rtcSetGeometryBuildQuality": unsafe extern "C" fn(Handle, u32);
    commit_geometry = "rtcCommitGeometry": unsafe extern "C" fn(Handle);
    release_geometry = "rtcReleaseGeometry": unsafe extern "C" fn(Handle);
    new_scene = "rtcNewScene": unsafe extern "C" fn(Handle) -> Handle;
    set_scene_flags = "rtcSetSceneFlags": unsafe extern "C" fn(Handle, u32);
    set_scene_quality = "rtcSetSceneBuildQuality": unsafe extern "C" fn(Handle, u32);
    attach_geometry = "rtcAttachGeometry": unsafe extern "C" fn(Handle, Handle) -> u32;
    commit_scene = "rtcCommitScene": unsafe extern "C" fn(Handle);
    release_scene = "rtcReleaseScene": unsafe extern "C" fn(Handle);
    intersect1 = "rtcIntersect1": CastOne;
    intersect8 = "rtcIntersect8": CastMany;
    intersect16 = "rtcIntersect16": CastMany;
    occluded1 = "rtcOccluded1": CastOne;
    occluded8 = "rtcOccluded8": CastMany;
    occluded16 = "rtcOccluded16": CastMany;
}
