//! The calls that store a world and read it.

use super::stream::{Reader, Writer, damaged};
use super::{objects, trees};
use crate::world::state::{World, share_origin};
use crate::{Error, ErrorKind, Quality};
use lanecast_core::{error, memory};
use std::io::{self, BufReader, Read, Write};

impl World {
    /// Its geometry, objects and origins as bytes, with a version and a checksum. They hold no trees.
    ///
    /// # Errors
    /// Too little memory.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let mut all = Vec::new();
        Writer::run(&mut |bytes| memory::append(&mut all, bytes), |out| objects::write(out, self))?;
        Ok(all)
    }

    /// Writes the same and its trees too, which it first builds. This is what a `.lanecast` file holds, and
    /// `lanecast_io::save` writes one whole or not at all.
    ///
    /// # Errors
    /// Those of `out`, and of [`scene`](Self::scene).
    ///
    /// ```
    /// let mut world = lanecast::World::new();
    /// world.add_shapes(lanecast::world::Kind::Spheres, &[[0.0, 0.0, 5.0, 1.0]])?;
    /// let mut bytes = Vec::new();
    /// world.write_to(&mut bytes)?;
    /// assert_eq!(lanecast::World::from_bytes(&bytes)?.len(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write_to(&self, mut out: impl Write) -> io::Result<()> {
        let scene = self.scene_to_store().map_err(for_stream)?;
        let mut failure = None;
        let send = &mut |bytes: &[u8]| {
            out.write_all(bytes).map_err(|cause| {
                failure = Some(cause);
                error(ErrorKind::Unavailable, "the scene could not be written")
            })
        };
        Writer::run(send, |out| objects::write(out, self).and_then(|()| trees::write(out, &scene)))
            .map_err(|cause| failure.unwrap_or_else(|| for_stream(cause)))
    }

    /// Reads what [`to_bytes`](Self::to_bytes) or [`write_to`](Self::write_to) gave, in this release or an
    /// earlier one. The back end and the threads are the defaults.
    ///
    /// # Errors
    /// Bytes that are damaged, or are in a newer format, or too little memory.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let mut world = Self::new();
        world.add_read(&mut Reader::new(&mut { bytes }, bytes.len() as u64))?;
        Ok(world)
    }

    /// Reads a stored world of `length` bytes, adds its objects, and returns their ids.
    ///
    /// If this world has never had an object and has no other origin, it becomes the stored one, with its ids
    /// and its trees. It keeps its own back end and threads. Otherwise the objects get the next ids.
    ///
    /// # Errors
    /// Those of `source`. Those of [`from_bytes`](Self::from_bytes) have the kind `InvalidData` or `OutOfMemory`.
    pub fn add_stored(&mut self, source: impl Read, length: u64) -> io::Result<Vec<u32>> {
        let source = &mut BufReader::new(source.take(length));
        let mut reader = Reader::new(source, length);
        self.add_read(&mut reader)
            .map_err(|cause| reader.failure.unwrap_or_else(|| for_stream(cause)))
    }

    fn add_read(&mut self, reader: &mut Reader<'_>) -> Result<Vec<u32>, Error> {
        let (mut stored, trees) =
            reader.run(|reader| Ok((objects::read(reader)?, trees::read(reader)?)))?;
        let mut ids = memory::gather(stored.ids())?;
        if self.objects.next_id > 0
            || self.given_origin.is_some_and(|origin| Some(origin) != stored.given_origin)
        {
            let objects = memory::gather(stored.objects.from(0).map(|entry| entry.1.clone()))?;
            let added = self.objects.add(objects.into_iter())?;
            for (_, object) in stored.objects.from(0).filter(|entry| !entry.1.is_instance) {
                share_origin(&mut self.shared_origins, &object.geometry);
            }
            ids.iter_mut().zip(added).for_each(|(id, new)| *id = new);
            return Ok(ids);
        }
        if self.quality != Quality::default() {
            stored.quality = self.quality;
        }
        stored.empty = self.empty.clone().quality(stored.quality);
        if let Some((origin, plans)) = trees {
            let World { objects, empty, .. } = &stored;
            stored
                .with_scenes(|scenes| scenes.get(origin, objects, empty, plans))
                .map_err(damaged)?;
        }
        *self = stored;
        Ok(ids)
    }
}

fn for_stream(cause: Error) -> io::Error {
    match cause.kind() {
        ErrorKind::OutOfMemory => io::Error::new(io::ErrorKind::OutOfMemory, cause),
        _ => io::Error::new(io::ErrorKind::InvalidData, cause),
    }
}
