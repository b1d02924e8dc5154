//! The options of every call, and which of them each takes.

use crate::arrays::{grown, input};
use crate::rays::lanecast_hit;
use crate::status::{Outcome, guard, lanecast_status, refuse};
use lanecast::{Backend, Bulk, Filter, Quality, Scene, world};
use lanecast_core::memory;
use lanecast_dispatch::{alone_if_one, check_threads};
use std::borrow::Cow;
use std::ffi::c_void;

/// A flag: see only the objects whose mask shares a bit with `mask`.
pub const LANECAST_USE_MASK: u32 = 1;
/// A flag: do not see the objects whose group is `ignore`.
pub const LANECAST_USE_IGNORE: u32 = 2;
/// A flag: search no farther than `max_distance`.
pub const LANECAST_USE_MAX_DISTANCE: u32 = 4;
/// A flag: rays hit only front faces.
pub const LANECAST_FRONT_FACES: u32 = 8;
/// A flag: rays hit only back faces.
pub const LANECAST_BACK_FACES: u32 = 16;
/// A flag: each ray starts on a surface, and does not hit it there. For any hits, the same holds at its end.
pub const LANECAST_LEAVING: u32 = 32;
/// A flag: closed meshes have an inside. A piece wholly within one collides, and a contact frees a whole piece.
pub const LANECAST_SOLID: u32 = 64;
/// A flag: the inside of open meshes is decided by the parity of crossings, and not by the winding number.
pub const LANECAST_PARITY: u32 = 128;
/// A flag: a point that is not finite gives a miss, and not an error.
pub const LANECAST_SKIP_INVALID: u32 = 256;

/// The scene's back end, or the fastest that this CPU has.
pub const LANECAST_BACKEND_AUTO: u32 = 0;
pub const LANECAST_BACKEND_SCALAR: u32 = 1;
pub const LANECAST_BACKEND_PORTABLE: u32 = 2;
pub const LANECAST_BACKEND_AVX2: u32 = 3;
pub const LANECAST_BACKEND_AVX512: u32 = 4;

/// A good tree at a moderate cost.
pub const LANECAST_QUALITY_BALANCED: u32 = 0;
/// The quickest build.
pub const LANECAST_QUALITY_FAST: u32 = 1;
/// The quickest queries.
pub const LANECAST_QUALITY_BEST: u32 = 2;

/// Zero in any field but `size`, or NULL for the whole, means the default. Every call takes `threads`,
/// `backend` and `quality`. Any other option is an error in a call that is not listed for it here.
/// Flags are shown without `LANECAST_`. `mask`, `ignore` and `max_distance` each need their `USE_` flag too.
///
/// ```text
/// Any query on a scene or world   mask, ignore
/// A batch on one                  masks, ignore_each, stride_bytes
/// Rays                            FRONT_FACES, BACK_FACES, LEAVING; on a scene, accept, accept_each
/// Closest points, distances       max_distance; SKIP_INVALID, except on a grid
/// Signed distances, inside        PARITY; SKIP_INVALID, except on a grid; max_distance for the first
/// Collisions                      margin, SOLID
/// Clearances                      max_distance
/// Overlaps, contacts              margin, SOLID, limit
/// Casts, slides, robot motions    margin
/// Clashes                         margin, limit, tolerance, between
/// An assembly with no scene       stride_bytes, and those of collisions or clearances
/// Self-intersections              limit
/// A new broad phase               limit
/// Pairs, a broad phase's query    stride_bytes, limit; mask for the query
/// Frustum culling                 stride_bytes
/// ```
#[derive(Clone, Copy)]
#[repr(C)]
pub struct lanecast_options {
    pub size: usize,
    pub flags: u32,
    /// 0 means one for each core.
    pub threads: u32,
    pub backend: u32,
    /// That of the trees which the call builds.
    pub quality: u32,
    pub mask: u32,
    pub ignore: u32,
    /// A mask for each ray, point, sweep or pose.
    pub masks: *const u32,
    /// A group to ignore for each of them.
    pub ignore_each: *const u32,
    /// Bodies and objects that are at most this far apart count as touching.
    pub margin: f32,
    pub max_distance: f32,
    /// The most pairs, contacts or clashes that a call may find.
    pub limit: usize,
    /// That of the rays, points, sweeps, poses or volumes.
    pub stride_bytes: usize,
    /// Says whether a ray's hit counts. It is called with `user`, from any thread of the call, in no set
    /// order, and for some hits more than once. It must not throw or longjmp.
    pub accept: Option<unsafe extern "C" fn(hit: *const lanecast_hit, user: *mut c_void) -> bool>,
    pub user: *mut c_void,
    /// As `accept`, with the index of the ray in its call. If both are set, a hit must pass both.
    pub accept_each: Option<
        unsafe extern "C" fn(ray: usize, hit: *const lanecast_hit, user: *mut c_void) -> bool,
    >,
    /// A clash that overlaps by no more than this is a touch.
    pub tolerance: f32,
    /// Only the clashes that have an object in each of these two lists of ids are found. NULL with a count of 0 is
    /// an empty list, unless both are.
    pub between: [*const u32; 2],
    pub between_counts: [usize; 2],
}

// These name the options that are not flags.
pub(crate) const EACH: u32 = 1 << 24;
pub(crate) const MARGIN: u32 = 1 << 25;
pub(crate) const LIMIT: u32 = 1 << 26;
pub(crate) const STRIDE: u32 = 1 << 27;
pub(crate) const ACCEPT: u32 = 1 << 28;
pub(crate) const CLASHES: u32 = 1 << 29;
pub(crate) const FILTER: u32 = LANECAST_USE_MASK | LANECAST_USE_IGNORE;
/// What every batch on a scene takes.
pub(crate) const BATCH: u32 = FILTER | EACH | STRIDE;

const FLAGS: u32 = 2 * LANECAST_SKIP_INVALID - 1;
const NAMES: [(u32, &str); 15] = [
    (LANECAST_USE_MASK, "LANECAST_USE_MASK"),
    (LANECAST_USE_IGNORE, "LANECAST_USE_IGNORE"),
    (LANECAST_USE_MAX_DISTANCE, "LANECAST_USE_MAX_DISTANCE"),
    (LANECAST_FRONT_FACES, "LANECAST_FRONT_FACES"),
    (LANECAST_BACK_FACES, "LANECAST_BACK_FACES"),
    (LANECAST_LEAVING, "LANECAST_LEAVING"),
    (LANECAST_SOLID, "LANECAST_SOLID"),
    (LANECAST_PARITY, "LANECAST_PARITY"),
    (LANECAST_SKIP_INVALID, "LANECAST_SKIP_INVALID"),
    (EACH, "`masks` or `ignore_each`"),
    (MARGIN, "`margin`"),
    (LIMIT, "`limit`"),
    (STRIDE, "`stride_bytes`"),
    (ACCEPT, "`accept` or `accept_each`"),
    (CLASHES, "`tolerance` or `between`"),
];

/// Options that have been checked.
pub(crate) struct Options {
    pub given: lanecast_options,
    pub threads: usize,
    pub backend: Backend,
    pub quality: Quality,
}

/// The masks, and the groups to ignore.
pub(crate) type Each<'a> = [Option<Cow<'a, [u32]>>; 2];

/// Runs the body of a call that takes some options.
#[inline]
pub(crate) unsafe fn with_options(
    options: *const lanecast_options,
    taken: u32,
    work: impl FnOnce(&Options) -> Outcome,
) -> lanecast_status {
    guard(|| {
        let options = Options::read(options, taken)?;
        alone_if_one(options.threads, || work(&options))
    })
}

impl Options {
    #[inline]
    pub unsafe fn read(pointer: *const lanecast_options, taken: u32) -> Outcome<Self> {
        if pointer.is_null() {
            let (threads, backend, quality) = Default::default();
            // Zero is valid in every field.
            return Ok(Self { given: std::mem::zeroed(), threads, backend, quality });
        }
        let given = grown(pointer, std::mem::offset_of!(lanecast_options, accept_each), "options")?;
        given.check(taken)?;
        let backend = match given.backend {
            LANECAST_BACKEND_AUTO => Backend::Auto,
            LANECAST_BACKEND_SCALAR => Backend::Scalar,
            LANECAST_BACKEND_PORTABLE => Backend::Portable,
            LANECAST_BACKEND_AVX2 => Backend::Avx2,
            LANECAST_BACKEND_AVX512 => Backend::Avx512,
            other => {
                return refuse(format!(
                    "the backend is {other}, which is no LANECAST_BACKEND value"
                ));
            }
        };
        let quality = match given.quality {
            LANECAST_QUALITY_BALANCED => Quality::Balanced,
            LANECAST_QUALITY_FAST => Quality::Fast,
            LANECAST_QUALITY_BEST => Quality::Best,
            other => {
                return refuse(format!(
                    "the quality is {other}, which is no LANECAST_QUALITY value"
                ));
            }
        };
        check_threads(given.threads as usize)?;
        Ok(Self { given, threads: given.threads as usize, backend, quality })
    }

    #[inline]
    pub fn has(&self, flags: u32) -> bool {
        self.given.flags & flags != 0
    }

    pub fn backend_for(&self, scene: &Scene) -> Backend {
        if self.backend == Backend::Auto { scene.backend() } else { self.backend }
    }

    pub fn limit(&self) -> Option<usize> {
        (self.given.limit > 0).then_some(self.given.limit)
    }

    pub fn max_distance(&self) -> Option<f32> {
        self.has(LANECAST_USE_MAX_DISTANCE).then_some(self.given.max_distance)
    }

    /// What the filter leaves of a scene.
    #[inline]
    pub fn view<'a>(&self, scene: &'a Scene) -> Cow<'a, Scene> {
        if !self.has(FILTER | LANECAST_FRONT_FACES | LANECAST_BACK_FACES) {
            return Cow::Borrowed(scene);
        }
        Cow::Owned(scene.filtered(self.filter()))
    }

    /// What every query of a world takes.
    pub fn for_world<'a>(&self, [masks, groups]: &'a Each<'_>) -> world::Options<'a> {
        let mut options = world::Options::default();
        options.filter = self.filter();
        options.masks = masks.as_deref();
        options.ignore_each = groups.as_deref();
        options.threads = self.threads;
        options.backend = self.backend;
        options
    }

    #[inline]
    fn filter(&self) -> Filter {
        Filter::new()
            .with(self.has(LANECAST_USE_MASK).then_some(self.given.mask), Filter::mask)
            .with(self.has(LANECAST_USE_IGNORE).then_some(self.given.ignore), Filter::ignore)
            .when(self.has(LANECAST_FRONT_FACES), Filter::front_faces)
            .when(self.has(LANECAST_BACK_FACES), Filter::back_faces)
    }

    /// The rows that the stride applies to.
    pub unsafe fn rows<'a, T: bytemuck::Pod>(
        &self,
        first: *const impl Sized,
        count: usize,
        name: &str,
    ) -> Outcome<Cow<'a, [T]>> {
        input(first, count, self.given.stride_bytes, name)
    }

    /// The same, each converted.
    pub unsafe fn converted<R: bytemuck::Pod, T>(
        &self,
        (first, count): (*const R, usize),
        name: &str,
        convert: impl Fn(usize, &R) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        let rows = self.rows::<R>(first, count, name)?;
        let mut all = memory::with_capacity(count)?;
        for (index, row) in rows.iter().enumerate() {
            all.push(convert(index, row)?);
        }
        Ok(all)
    }

    pub unsafe fn each<'a>(&self, count: usize) -> Outcome<Each<'a>> {
        let read = |first: *const u32, name| {
            (!first.is_null()).then(|| input(first, count, 0, name)).transpose()
        };
        Ok([read(self.given.masks, "masks")?, read(self.given.ignore_each, "ignore_each")?])
    }

    /// The two lists of a search for clashes, if it has any.
    pub unsafe fn between<'a>(&self) -> Outcome<Option<[Cow<'a, [u32]>; 2]>> {
        let read = |side: usize| {
            input(self.given.between[side], self.given.between_counts[side], 0, "between")
        };
        self.given.has_between().then(|| Ok([read(0)?, read(1)?])).transpose()
    }

    /// Runs a query on points or sweeps.
    pub unsafe fn collect<T: Clone + Default + Send>(
        &self,
        query: Bulk<'_, T>,
        scene: &Scene,
        count: usize,
    ) -> Outcome<Vec<T>> {
        let ([masks, groups], mut results) = (self.each(count)?, Vec::new());
        query
            .threads(self.threads)
            .backend(self.backend_for(scene))
            .with(masks.as_deref(), Bulk::masks)
            .with(groups.as_deref(), Bulk::ignore_each)
            .with(self.max_distance(), Bulk::within)
            .when(self.has(LANECAST_SKIP_INVALID), Bulk::skip_invalid)
            .when(self.has(LANECAST_PARITY), Bulk::by_parity)
            .collect(&mut results)?;
        Ok(results)
    }
}

impl lanecast_options {
    #[inline]
    fn has_between(&self) -> bool {
        self.between.iter().any(|ids| !ids.is_null()) || self.between_counts != [0; 2]
    }

    #[inline]
    fn check(&self, taken: u32) -> Outcome {
        const SIDES: u32 = LANECAST_FRONT_FACES | LANECAST_BACK_FACES;
        if self.flags & !FLAGS != 0 {
            return refuse(format!(
                "the flags are {:#x}, of which {:#x} is no flag",
                self.flags,
                self.flags & !FLAGS
            ));
        } else if self.flags & SIDES == SIDES {
            return refuse("LANECAST_FRONT_FACES and LANECAST_BACK_FACES are both set; for both sides, set neither".into());
        }
        // A value without its flag is an easy slip, and would quietly do nothing.
        for (is_set, name, flag) in [
            (self.mask != 0, "mask", NAMES[0]),
            (self.ignore != 0, "ignore", NAMES[1]),
            (self.max_distance.to_bits() != 0, "max_distance", NAMES[2]),
        ] {
            if is_set && self.flags & flag.0 == 0 {
                return refuse(format!("`{name}` is set, but `flags` lacks {}", flag.1));
            }
        }
        let bit = |is_set: bool, bit: u32| if is_set { bit } else { 0 };
        let set = self.flags
            | bit(!self.masks.is_null() || !self.ignore_each.is_null(), EACH)
            | bit(self.margin.to_bits() != 0, MARGIN)
            | bit(self.limit != 0, LIMIT)
            | bit(self.stride_bytes != 0, STRIDE)
            | bit(self.accept.is_some() || self.accept_each.is_some(), ACCEPT)
            | bit(self.tolerance.to_bits() != 0 || self.has_between(), CLASHES);
        match NAMES.iter().find(|own| own.0 & set & !taken != 0) {
            Some((_, name)) => refuse(format!("{name} is not an option of this call")),
            None => Ok(()),
        }
    }
}

/// Calls to a builder's methods that depend on an option.
pub(crate) trait Chain: Sized {
    fn with<T>(self, value: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }

    fn when(self, is_set: bool, set: impl FnOnce(Self) -> Self) -> Self {
        if is_set { set(self) } else { self }
    }
}

impl<T> Chain for T {}
