//! Tells a comment that lists columns from one that is a sentence.

use crate::table::layout::{Layout, is_named};
use crate::text::to_unicode;

/// Whether a text lists `width` names, after any label such as `columns:`, that may mean something
/// else than the layout's.
pub(super) fn lists_others<const N: usize>(text: &[u8], width: usize, layout: &Layout<N>) -> bool {
    let text = to_unicode(text).to_lowercase();
    let text = text.rsplit(':').next().unwrap_or_default();
    // A unit in brackets belongs to the name before it.
    let words = text.split(['\t', ';', ',', '|', ' ']).filter(|word| !word.starts_with(['(', '[']));
    let names = Vec::from_iter(words.filter(|word| !word.is_empty()).take(width + 1));
    let stems = Vec::from_iter(names.iter().map(|name| name.replace(['x', 'y', 'z'], "")));
    let is_name = |name: &&str| name.starts_with(char::is_alphabetic) && !name.contains('=');
    let is_code = |name: &&str| name.len() <= 2 || !name.chars().all(char::is_alphabetic);
    let is_list = text.matches(['\t', ';', ',', '|']).count() + 1 >= width
        || stems.windows(3).any(|axes| axes[0] == axes[1] && axes[1] == axes[2])
        || names.iter().all(is_code);
    let are_corners = stems.iter().all(|stem| is_named(stem.as_bytes(), "0 1 2 lo hi"))
        && names.iter().zip("xyzxyz".chars()).all(|(name, axis)| name.starts_with(axis));
    names.len() == width
        && names.iter().all(is_name)
        && names.windows(2).all(|pair| pair[0] != pair[1])
        && is_list
        && !(layout.is_two_corners && are_corners)
}
