//! A world's settings, geometries and objects, which every later release reads.

use super::stream::{Reader, Writer};
use crate::world::geometry::{Geometry, Shared};
use crate::world::kind::Kind;
use crate::world::objects::{Object, Parts};
use crate::world::rows::{Rows, refuse};
use crate::world::sites::Site;
use crate::world::state::{World, share_origin};
use crate::{Error, INVALID_ID, Origin, Quality};
use lanecast_core::memory;
use std::collections::HashMap;
use std::sync::Arc;

const QUALITIES: [Quality; 3] = [Quality::Fast, Quality::Balanced, Quality::Best];

// The kinds of home. A radius of zero means that none has been worked out.
const CHOSEN: u32 = 0;
const GIVEN: u32 = 1;

// An object's flags.
const IS_INSTANCE: u32 = 1;
const HAS_GROUP: u32 = 2;

pub(super) fn write(out: &mut Writer<'_>, world: &World) -> Result<(), Error> {
    let chosen = world.with_scenes(|scenes| Ok(scenes.sites.chosen))?;
    let origin = chosen.map(|site| site.origin).or(world.given_origin).unwrap_or_default();
    let quality = QUALITIES.iter().position(|&quality| quality == world.quality).unwrap_or(1);
    let home = if world.given_origin.is_some() { GIVEN } else { CHOSEN };

    out.numbers(&[quality as u32, world.objects.next_id, home])?;
    out.numbers(&origin.position())?;
    out.numbers(&[chosen.map_or(0.0, |site| site.radius)])?;

    let mut geometries = Numbered::default();
    let mut parts = Numbered::default();
    let mut rows = memory::with_capacity(world.len())?;
    for (id, object) in world.objects.from(0) {
        let geometry = geometries.index(&object.geometry.0)?;
        let names = object.parts.as_ref().map_or(Ok(INVALID_ID), |names| parts.index(names))?;
        let flags = (u32::from(object.is_instance) * IS_INSTANCE)
            | (u32::from(object.group.is_some()) * HAS_GROUP);
        rows.push([id, geometry, names, object.mask, object.group.unwrap_or(0), flags]);
    }
    out.length(geometries.all.len())?;
    geometries.all.into_iter().try_for_each(|geometry| write_geometry(out, geometry))?;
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
    world.objects.from(0).try_for_each(|(_, object)| out.numbers(object.matrix.as_flattened()))
}

pub(super) fn write_geometry(out: &mut Writer<'_>, geometry: &Shared) -> Result<(), Error> {
    let (kind, numbers, faces) = Kind::of(&geometry.rounded);
    out.numbers(&[Kind::ALL.iter().position(|&each| each == kind).unwrap_or(0) as u32])?;
    out.numbers(&geometry.origin.position())?;
    if let Some(field) = geometry.rounded.shared().primitives.height_field() {
        return [field.xs(), field.ys(), field.heights()]
            .into_iter()
            .try_for_each(|all| out.list(all));
    }
    out.list(if geometry.precise.is_some() { &[] } else { numbers })?;
    out.list(faces.as_flattened())?;
    out.list(geometry.precise.as_deref().unwrap_or_default())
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

pub(super) fn read(reader: &mut Reader<'_>) -> Result<World, Error> {
    let [quality, next_id, home] = reader.numbers()?;
    let origin = Origin::new(reader.numbers::<f64, 3>()?)?;
    let radius: f64 = reader.number()?;
    let mut world = World::new().quality(*entry(&QUALITIES, quality, "quality")?);
    if *entry(&[CHOSEN, GIVEN], home, "kind of origin")? == GIVEN {
        world = world.with_origin(origin);
    }
    let geometries = reader.each(read_geometry)?;
    let parts = reader.each(read_parts)?;
    let rows = reader.list::<u32>()?;
    let matrices = reader.list::<f64>()?;
    let matrices = Rows::flat(&matrices, 16);
    for (index, &[id, geometry, names, mask, group, flags]) in rows.as_chunks().0.iter().enumerate()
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

pub(super) fn read_geometry(reader: &mut Reader<'_>) -> Result<Geometry, Error> {
    let kind = *entry(&Kind::ALL, reader.number()?, "kind of geometry")?;
    let origin = Origin::new(reader.numbers::<f64, 3>()?)?;
    if kind == Kind::HeightField {
        let field = crate::Geometry::of_grid(reader.list()?, reader.list()?, reader.list()?)?;
        return Ok(Geometry::from_rounded(&field, origin));
    }
    let numbers = reader.list::<f32>()?;
    let faces = reader.rows::<u32, [u32; 3]>()?;
    let precise = reader.list::<f64>()?;
    let rounded = match kind {
        _ if !precise.is_empty() => {
            return Geometry::with_origin(
                kind,
                Rows::flat(&precise, kind.width()),
                &faces,
                |_, _| origin,
            );
        }
        Kind::Triangles => match bytemuck::try_cast_vec(numbers) {
            Ok(vertices) => crate::Geometry::of_arrays(vertices, faces),
            Err(_) => refuse("a vertex is cut short".into()),
        },
        _ => kind.make(&numbers, &faces),
    };
    Ok(Geometry::from_rounded(&rounded?, origin))
}

pub(super) fn read_name(reader: &mut Reader<'_>) -> Result<String, Error> {
    String::from_utf8(reader.list()?).or_else(|_| refuse("a name is not UTF-8".into()))
}

fn read_parts(reader: &mut Reader<'_>) -> Result<Parts, Error> {
    let run = |reader: &mut Reader<'_>| {
        let name = read_name(reader)?;
        reader.numbers().map(|[first, end]| (name, first..end))
    };
    reader.each(run).map(Arc::new)
}

pub(super) fn entry<'a, T>(all: &'a [T], index: u32, name: &str) -> Result<&'a T, Error> {
    all.get(index as usize).map_or_else(|| refuse(format!("there is no {name} {index}")), Ok)
}
