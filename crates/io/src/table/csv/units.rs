//! Units are not converted, so the columns of a table must agree on one.

use crate::error::{Result, refuse};
use crate::text::to_unicode;

const UNITS: &str = "nm nanometre nanometer,um µm μm micron micrometre micrometer,\
    mm millimetre millimeter,cm centimetre centimeter,dm decimetre decimeter,m metre meter,\
    km kilometre kilometer,in inch inche,ft foot feet,yd yard,mi mile,deg degree °";

/// The last unit that a text names, so `in mm` is millimetres.
pub(super) fn named(text: &[u8]) -> Option<&'static str> {
    let text = to_unicode(text).to_lowercase();
    text.rsplit(|letter: char| letter.is_ascii() && !letter.is_alphabetic()).find_map(|word| {
        let word = word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word);
        UNITS.split(',').find(|names| names.split(' ').any(|name| name == word))?.split(' ').next()
    })
}

/// The one unit among the `known` one and those that the `texts` name.
pub(super) fn common<'a>(
    known: Option<&'static str>,
    texts: impl Iterator<Item = &'a [u8]>,
) -> Result<Option<&'static str>> {
    texts.filter_map(named).try_fold(known, |known, unit| match known {
        Some(other) if other != unit => refuse!("there are both {other} and {unit}; use one unit"),
        _ => Ok(Some(unit)),
    })
}
