//! The names that slicers keep in their own settings, and not in the model.

use std::collections::HashMap;

use super::MAX_ELEMENTS;
use super::package::{Package, owned, whole};
use crate::error::{Result, refuse};
use crate::memory;

/// Those of Bambu Studio and OrcaSlicer, and those of PrusaSlicer.
const SETTINGS: [&str; 2] = ["metadata/model_settings.config", "metadata/slic3r_pe_model.config"];

/// What a name is given to. Objects are those of the root part, by id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Named {
    Object(u32),
    Component { object: u32, id: u32 },
}

#[derive(Clone, Copy)]
enum Place {
    Document,
    Settings,
    In(Named),
    Elsewhere,
}

pub(super) fn names(package: &mut Package<'_>) -> Result<HashMap<Named, String>> {
    let mut names = HashMap::new();
    let Some(part) = SETTINGS.into_iter().find(|name| package.has(name)) else { return Ok(names) };
    package.walk(part, Place::Document, |parent, tag| {
        let id = || tag.required(["id"], whole).map(|[id]| id);
        Ok(match (parent, tag.name()) {
            (Place::Document, _) => Place::Settings,
            (Place::Settings, "object") => Place::In(Named::Object(id()?)),
            (Place::In(Named::Object(object)), "part") => {
                Place::In(Named::Component { object, id: id()? })
            }
            (Place::In(named), "metadata") => {
                if let [Some(key), Some(value)] = tag.attributes(["key", "value"])?
                    && key == "name"
                {
                    if names.len() == MAX_ELEMENTS {
                        refuse!("more than the limit of {MAX_ELEMENTS} names");
                    }
                    names.try_reserve(1).map_err(memory::exhausted)?;
                    names.insert(named, owned(&value)?);
                }
                Place::Elsewhere
            }
            _ => Place::Elsewhere,
        })
    })?;
    Ok(names)
}
