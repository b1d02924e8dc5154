//! Tells what a line is that holds neither data nor the layout's own names.

use super::decimals::parse_any;
use crate::table::layout::is_named;

/// Whether the fields are 0, 1, 2 and so on, as pandas heads columns that have no names.
pub(super) fn are_column_numbers<'a>(fields: impl Iterator<Item = &'a [u8]>) -> bool {
    fields.zip(0usize..).all(|(field, number)| field == number.to_string().as_bytes())
}

/// Whether the fields under a header are its units, and not a row whose numbers are missing.
pub(super) fn are_units<'a>(mut fields: impl Iterator<Item = &'a [u8]> + Clone) -> bool {
    let is_value = |field: &[u8]| {
        field.iter().any(u8::is_ascii_digit)
            || parse_any(field).is_some()
            || field.starts_with(b"#")
            || is_named(field, "na null none")
    };
    !fields.clone().any(is_value) && fields.any(|field| field.iter().any(u8::is_ascii_alphabetic))
}

/// Whether the fields of a comment are names of columns, and not a sentence, a row or units. They
/// are if all differ, and either none is an ordinary word or three are an x, a y and a z.
pub(super) fn are_names(fields: &[&[u8]], delimiter: u8) -> bool {
    let is_code = |field: &&[u8]| {
        let is_marked = field.iter().any(|byte| *byte == b'_' || byte.is_ascii_digit());
        let is_short = field.len() <= 3 && field.len() == fields[0].len();
        !field.contains(&b' ') && (delimiter != b' ' || is_short || is_marked)
    };
    let are_axes = |names: &[&[u8]]| {
        (0..names[0].len()).any(|at| {
            names.iter().zip(b"xyz").all(|(name, axis)| {
                name.get(at).is_some_and(|letter| letter.eq_ignore_ascii_case(axis))
                    && name[..at] == names[0][..at]
                    && name[at + 1..] == names[0][at + 1..]
            })
        })
    };
    let is_name = |field: &&[u8]| field.first().is_some_and(u8::is_ascii_alphabetic);
    let all_differ = (1..fields.len()).all(|i| !fields[..i].contains(&fields[i]));
    all_differ
        && fields.iter().all(|field| is_name(field) && !field.contains(&b'='))
        && (fields.iter().all(is_code) || fields.windows(3).any(are_axes))
}

/// Whether the fields name two points and nothing else, as `x0 y0 z0 x1 y1 z1` and `xlo … zhi` do.
pub(super) fn are_two_points(fields: &[&[u8]]) -> bool {
    let is_axis = |(field, axis): (&&[u8], &u8)| {
        field.split_first().is_some_and(|(first, rest)| {
            first.eq_ignore_ascii_case(axis) && is_named(rest, "0 1 2 lo hi")
        })
    };
    fields.len() == 6 && fields.iter().zip(b"xyzxyz").all(is_axis)
}
