//! STL, in text and in binary. Stored normals are ignored, and vertices are not merged.

use super::builder::Builder;
use super::names;
use crate::error::{Error, Result, quote, refuse};
use crate::memory::Grow;
use crate::text::{self, Lines, is_any, words};

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;

fn binary_count(bytes: &[u8]) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(HEADER_BYTES - 4..)?.first_chunk()?))
}

/// The length that the file claims, if it is a binary STL.
pub(super) fn binary_length(bytes: &[u8]) -> Option<u64> {
    Some(HEADER_BYTES as u64 + u64::from(binary_count(bytes)?) * FACET_BYTES as u64)
}

pub(super) fn read_binary(bytes: &[u8]) -> Result<Builder> {
    let Some(count) = binary_count(bytes) else { refuse!("the file ends within the STL header") };
    let (facets, rest) = bytes[HEADER_BYTES..].as_chunks::<FACET_BYTES>();
    let (count, held) = (count as usize, facets.len());
    if held < count {
        refuse!("the header claims {count} triangles, but the file ends after {held}");
    }
    // Padding and notes may trail the facets. Further facets mean that the count is wrong.
    let extra = &facets[count..];
    if let Some(first) = extra.first()
        && (is_sound_facet(first) || rest.is_empty() && extra.iter().all(looks_like_a_facet))
    {
        refuse!("the header claims {count} triangles, but the file holds {held}");
    }
    let mut builder = Builder::default();
    for (index, facet) in facets[..count].iter().enumerate() {
        let mut add = || {
            let [a, b, c] = corners(facet);
            let face = [builder.vertex(a)?, builder.vertex(b)?, builder.vertex(c)?];
            builder.face(&face)
        };
        add().map_err(|error| error.at("triangle", index))?;
    }
    Ok(builder)
}

fn corners(facet: &[u8; FACET_BYTES]) -> [[f64; 3]; 3] {
    let numbers = facet.as_chunks::<4>().0;
    [3, 6, 9].map(|first| [0, 1, 2].map(|axis| f32::from_le_bytes(numbers[first + axis]).into()))
}

fn looks_like_a_facet(facet: &[u8; FACET_BYTES]) -> bool {
    let padding = facet.iter().all(|&byte| byte == facet[0]);
    let note = facet.iter().all(|&byte| byte == 0 || byte >= b'\t' && byte.is_ascii())
        && facet.windows(8).any(|run| run.iter().all(|&byte| byte >= b' '));
    !padding && !note
}

/// Other data is unlikely to start with a normal that is zero or of unit length, and three corners.
fn is_sound_facet(facet: &[u8; FACET_BYTES]) -> bool {
    let normal = facet.as_chunks::<4>().0[..3].iter().map(|&x| f64::from(f32::from_le_bytes(x)));
    let square: f64 = normal.map(|x| x * x).sum();
    let [a, b, c] = corners(facet);
    // Small integers read as subnormal numbers.
    let ordinary = |&x: &f64| x == 0.0 || (x as f32).is_normal();
    (square == 0.0 || (square - 1.0).abs() < 0.01)
        && a != b
        && b != c
        && c != a
        && [a, b, c].as_flattened().iter().all(ordinary)
        && looks_like_a_facet(facet)
}

pub(super) fn read_text(bytes: &[u8]) -> Result<Builder> {
    let mut parser = TextParser::default();
    let mut lines = Lines::new(text::decode(bytes));
    let mut last = 0;
    while let Some((number, line)) = lines.next()? {
        parser.builder.line = Some(number);
        parser.line(line).map_err(|error| error.at("line", number))?;
        last = number;
    }
    if parser.in_solid || parser.in_facet {
        return Err(Error::invalid("the file ends before \"endsolid\"").at("line", last));
    }
    Ok(parser.builder)
}

#[derive(Default)]
struct TextParser {
    builder: Builder,
    corners: Vec<u32>,
    in_solid: bool,
    in_facet: bool,
}

impl TextParser {
    fn line(&mut self, line: &[u8]) -> Result<()> {
        let mut words = keywords(line).peekable();
        while let Some(word) = words.next() {
            let starts = |with: &str| word.get(..with.len()).is_some_and(|w| is_any(w, &[with]));
            if self.in_facet && is_any(word, &["vertex"]) {
                self.corners.try_push(self.builder.text_vertex(&mut words)?)?;
            } else if !self.in_facet && is_any(word, &["facet"]) {
                (self.in_solid, self.in_facet) = (true, true);
            } else if is_any(word, &["normal"]) {
                // Its numbers may be missing, or spelled like `-1.#IND`.
                while words
                    .next_if(|word| !is_any(word, &["outer", "outerloop", "vertex"]))
                    .is_some()
                {}
            } else if self.in_facet && is_any(word, &["endfacet"]) {
                if self.corners.len() < 3 {
                    refuse!("{} vertices; a facet needs 3", self.corners.len());
                }
                self.builder.face(&self.corners)?;
                self.corners.clear();
                self.in_facet = false;
            } else if !self.in_facet && (starts("solid") || starts("endsolid")) {
                self.in_solid = starts("solid");
                // The rest is a name, unless the whole file is on this line.
                let is_one_line = keywords(line).any(|word| is_any(word, &["endfacet"]));
                let ends_name = |word: &[u8]| is_one_line && is_any(word, &["facet", "endsolid"]);
                let mut opening = self.in_solid.then_some(word);
                while let Some(word) = words.next_if(|word| !ends_name(word)) {
                    // On one line, the next solid opens among the words after `endsolid`.
                    opening = opening.or((is_one_line && is_any(word, &["solid"])).then_some(word));
                }
                let start =
                    opening.map_or(line.len(), |w| text::offset_in(line, w) + "solid".len());
                let end = words.peek().map_or(line.len(), |next| text::offset_in(line, next));
                self.builder
                    .start_part(&names::decode(line.get(start..end).unwrap_or_default()))?;
            } else if !self.in_solid || is_any(word, &["color"]) {
                break;
            } else if !is_any(word, &["outer", "loop", "outerloop", "endloop"]) {
                refuse!("{} is out of place in an STL file", quote(word));
            }
        }
        Ok(())
    }
}

/// The words of a line, with `end loop` and its like joined into one.
fn keywords(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut words = words(line).peekable();
    std::iter::from_fn(move || {
        let word = words.next()?;
        if is_any(word, &["end"]) {
            for joined in ["endloop", "endfacet", "endsolid"] {
                if words.next_if(|next| is_any(next, &[&joined[3..]])).is_some() {
                    return Some(joined.as_bytes());
                }
            }
        }
        Some(word)
    })
}
