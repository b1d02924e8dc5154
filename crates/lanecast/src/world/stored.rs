//! The stored form of a world: geometry, objects and origins, but no trees.
//!
//! Numbers are little-endian. A list is its `u64` length, and then its entries.
//!
//! | Part | Holds |
//! |---|---|
//! | Start | `LANECAST`, and the `u32` version |
//! | Settings | `u32` quality, `u32` next id, `u32` kind of home; its `f64` origin and radius |
//! | Geometries | A list of: `u32` kind, `f64` origin, and lists of `f32` numbers, `u32` indices and `f64` numbers |
//! | Parts | A list of lists of: a list of UTF-8 bytes, and the `u32` first and end primitive |
//! | Objects | A list of `u32` rows: id, geometry, parts, mask, group and flags. Then a list of `f64` matrices, by column |
//! | End | The `u32` CRC-32 of all before it |
//!
//! A change to a released form raises [`VERSION`]. Versions 1 and 2 were Python's, which migrates them.

use super::geometry::Geometry;
use super::kind::Kind;
use super::objects::{Object, Parts};
use super::rows::{Rows, refuse};
use super::sites::Site;
use super::state::{World, share_origin};
use crate::{Error, ErrorKind, INVALID_ID, Origin, Quality};
use bytemuck::Pod;
use lanecast_core::{error, memory};
use std::collections::HashMap;
use std::sync::Arc;

const MAGIC: &[u8; 8] = b"LANECAST";
const VERSION: u32 = 3;
const QUALITIES: [Quality; 3] = [Quality::Fast, Quality::Balanced, Quality::Best];

// The kinds of home. A radius of zero means that none has been worked out.
const CHOSEN: u32 = 0;
const GIVEN: u32 = 1;

// An object's flags.
const IS_INSTANCE: u32 = 1;
const HAS_GROUP: u32 = 2;

impl World {
    /// Its geometry, objects and origins as bytes, with a version and a checksum. They hold no trees.
    ///
    /// # Errors
    /// Too little memory.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let chosen = self.with_scenes(|scenes| Ok(scenes.sites.chosen))?;
        let origin = chosen.map(|site| site.origin).or(self.given_origin).unwrap_or_default();
        let quality = QUALITIES.iter().position(|&quality| quality == self.quality).unwrap_or(1);
        let home = if self.given_origin.is_some() { GIVEN } else { CHOSEN };
        let mut out = Writer(MAGIC.to_vec());
        out.numbers(&[VERSION, quality as u32, self.objects.next_id, home])?;
        out.numbers(&origin.position())?;
        out.numbers(&[chosen.map_or(0.0, |site| site.radius)])?;

        let (mut geometries, mut parts) = (Numbered::default(), Numbered::default());
        let mut rows = memory::with_capacity(self.len())?;
        for (id, object) in self.objects.from(0) {
            let geometry = geometries.index(&object.geometry.0)?;
            let names = object.parts.as_ref().map_or(Ok(INVALID_ID), |own| parts.index(own))?;
            let flags = (u32::from(object.is_instance) * IS_INSTANCE)
                | (u32::from(object.group.is_some()) * HAS_GROUP);
            rows.push([id, geometry, names, object.mask, object.group.unwrap_or(0), flags]);
        }
        out.length(geometries.all.len())?;
        for geometry in geometries.all {
            let (kind, numbers, faces) = Kind::of(&geometry.rounded);
            out.numbers(&[Kind::ALL.iter().position(|&each| each == kind).unwrap_or(0) as u32])?;
            out.numbers(&geometry.origin.position())?;
            match &geometry.precise {
                Some(precise) => {
                    out.list::<f32>(&[]).and(out.list(faces.as_flattened())).and(out.list(precise))
                }
                None => {
                    out.list(numbers).and(out.list(faces.as_flattened())).and(out.list::<f64>(&[]))
                }
            }?;
        }
        out.length(parts.all.len())?;
        for runs in parts.all {
            out.length(runs.len())?;
            for (name, run) in runs {
                out.list(name.as_bytes())?;
                out.numbers(&[run.start, run.end])?;
            }
        }
        out.list(rows.as_flattened())?;
        out.length(16 * rows.len())?;
        self.objects
            .from(0)
            .try_for_each(|(_, object)| out.numbers(object.matrix.as_flattened()))?;
        out.numbers(&[crc32fast::hash(&out.0)])?;
        Ok(out.0)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave, in this release or an earlier one. The back end and
    /// the threads are the defaults.
    ///
    /// # Errors
    /// Bytes that are damaged, or are in a newer format, or too little memory.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let damaged = |cause: Error| match cause.kind() {
            ErrorKind::OutOfMemory => cause,
            _ => error(ErrorKind::InvalidArgument, format!("the stored scene is damaged: {cause}")),
        };
        let mut reader = Reader(bytes.strip_prefix(MAGIC).unwrap_or_default());
        match reader.number::<u32>() {
            Ok(VERSION) => {}
            Ok(version @ VERSION..) => {
                return refuse(format!(
                    "the scene was stored in version {version} of the format, and this lanecast reads up \
                     to {VERSION}; upgrade it"
                ));
            }
            _ => return refuse("it has no version".into()).map_err(damaged),
        }
        let body = bytes
            .split_last_chunk()
            .filter(|&(body, &sum)| crc32fast::hash(body) == u32::from_le_bytes(sum));
        match body.and_then(|(body, _)| body.get(MAGIC.len() + 4..)) {
            Some(body) => Reader(body).world(),
            None => refuse("its checksum does not match".into()),
        }
        .map_err(damaged)
    }
}

/// Distinct shared values, in the order that they are first met.
struct Numbered<'a, T> {
    all: Vec<&'a T>,
    indices: HashMap<*const T, u32>,
}

impl<T> Default for Numbered<'_, T> {
    fn default() -> Self {
        Self { all: Vec::new(), indices: HashMap::new() }
    }
}

impl<'a, T> Numbered<'a, T> {
    fn index(&mut self, value: &'a Arc<T>) -> Result<u32, Error> {
        let index = *self.indices.entry(Arc::as_ptr(value)).or_insert(self.all.len() as u32);
        if index as usize == self.all.len() {
            memory::push(&mut self.all, value)?;
        }
        Ok(index)
    }
}

/// Puts the bytes of numbers in little-endian order, or takes them out of it.
fn swap_if_big_endian<T>(bytes: &mut [u8]) {
    if cfg!(target_endian = "big") {
        bytes.chunks_mut(size_of::<T>()).for_each(<[u8]>::reverse);
    }
}

struct Writer(Vec<u8>);

impl Writer {
    fn numbers<T: Pod>(&mut self, numbers: &[T]) -> Result<(), Error> {
        let start = self.0.len();
        memory::append(&mut self.0, bytemuck::cast_slice(numbers))?;
        swap_if_big_endian::<T>(&mut self.0[start..]);
        Ok(())
    }

    fn length(&mut self, length: usize) -> Result<(), Error> {
        self.numbers(&[length as u64])
    }

    fn list<T: Pod>(&mut self, numbers: &[T]) -> Result<(), Error> {
        self.length(numbers.len()).and_then(|()| self.numbers(numbers))
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn fill<T: Pod>(&mut self, numbers: &mut [T]) -> Result<(), Error> {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(numbers);
        let Some(given) = self.0.split_off(..bytes.len()) else {
            return refuse("it is cut short".into());
        };
        bytes.copy_from_slice(given);
        swap_if_big_endian::<T>(bytes);
        Ok(())
    }

    fn numbers<T: Pod, const N: usize>(&mut self) -> Result<[T; N], Error> {
        let mut numbers = [T::zeroed(); N];
        self.fill(&mut numbers).map(|()| numbers)
    }

    fn number<T: Pod>(&mut self) -> Result<T, Error> {
        self.numbers().map(|[number]| number)
    }

    /// That of a list whose entries take at least `size` bytes each.
    fn length(&mut self, size: usize) -> Result<usize, Error> {
        let length = usize::try_from(self.number::<u64>()?).ok();
        length
            .filter(|&length| length <= self.0.len() / size)
            .map_or_else(|| refuse("it is cut short".into()), Ok)
    }

    fn list<T: Pod>(&mut self) -> Result<Vec<T>, Error> {
        let mut numbers = memory::zeroed(self.length(size_of::<T>())?)?;
        self.fill(&mut numbers).map(|()| numbers)
    }

    fn each<T>(&mut self, read: fn(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let mut all = Vec::new();
        (0..self.length(8)?).try_for_each(|_| memory::push(&mut all, read(self)?))?;
        Ok(all)
    }

    fn world(&mut self) -> Result<World, Error> {
        let [quality, next_id, home] = self.numbers()?;
        let origin = Origin::new(self.numbers::<f64, 3>()?)?;
        let radius: f64 = self.number()?;
        let mut world = World::new().quality(*entry(&QUALITIES, quality, "quality")?);
        if *entry(&[CHOSEN, GIVEN], home, "kind of origin")? == GIVEN {
            world = world.with_origin(origin);
        }
        let geometries = self.each(Self::geometry)?;
        let parts = self.each(Self::parts)?;
        let rows = self.list::<u32>()?;
        let matrices = self.list::<f64>()?;
        let matrices = Rows::flat(&matrices, 16);
        for (index, &[id, geometry, names, mask, group, flags]) in
            rows.as_chunks().0.iter().enumerate()
        {
            if !(world.objects.next_id..next_id).contains(&id) {
                return refuse("its ids are out of order".into());
            }
            let object = Object {
                geometry: entry(&geometries, geometry, "geometry")?.clone(),
                matrix: matrices.transform(index)?,
                mask,
                group: (flags & HAS_GROUP != 0).then_some(group),
                parts: (names != INVALID_ID)
                    .then(|| entry(&parts, names, "list of parts").cloned())
                    .transpose()?,
                is_instance: flags & IS_INSTANCE != 0,
            };
            if !object.is_instance {
                share_origin(&mut world.shared_origins, &object.geometry);
            }
            world.objects.next_id = id;
            world.objects.add([object].into_iter())?;
        }
        world.objects.next_id = next_id;
        if radius > 0.0 {
            let World { scenes, objects, .. } = &mut world;
            let scenes = scenes.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner);
            scenes.sites.adopt(Some(Site { origin, radius }), objects);
        }
        Ok(world)
    }

    fn geometry(&mut self) -> Result<Geometry, Error> {
        let kind = *entry(&Kind::ALL, self.number()?, "kind of geometry")?;
        let origin = Origin::new(self.numbers::<f64, 3>()?)?;
        let rounded = self.list::<f32>()?;
        let faces = self.list::<u32>()?;
        let precise = self.list::<f64>()?;
        if precise.is_empty() {
            return Ok(Geometry::from_rounded(&kind.make(&rounded, faces.as_chunks().0)?, origin));
        }
        Geometry::with_origin(
            kind,
            Rows::flat(&precise, kind.width()),
            faces.as_chunks().0,
            |_, _| origin,
        )
    }

    fn parts(&mut self) -> Result<Parts, Error> {
        let run = |reader: &mut Self| {
            let name = String::from_utf8(reader.list()?)
                .or_else(|_| refuse("a name is not UTF-8".into()))?;
            reader.numbers().map(|[first, end]| (name, first..end))
        };
        self.each(run).map(Arc::new)
    }
}

fn entry<'a, T>(all: &'a [T], index: u32, name: &str) -> Result<&'a T, Error> {
    all.get(index as usize).map_or_else(|| refuse(format!("there is no {name} {index}")), Ok)
}
