//! Stanford PLY. Memory follows the data that is there, never a count that the header claims.

mod body;
mod bulk;
mod header;
mod points;

use super::builder::Builder;
use crate::error::{Error, Result, refuse};
use crate::memory::Grow;
use crate::text;
use crate::window::is_padding;
use body::{Binary, Body, Text};
use header::{Element, Header, Role};

pub(super) use bulk::read as read_in_bulk;
pub(crate) use points::Points;

pub(super) fn read(file: &[u8]) -> Result<Builder> {
    let bytes = text::decode_all(file)?;
    let (header, rest) = Header::read(&bytes)?;
    if header.is_cloud() {
        // It is read through first, as a wrong count can make a mesh look like a cloud.
        let count = read_into(&mut Vec::new(), &header, rest)?.len();
        refuse!(
            "{count} vertices but no faces; mesh the point cloud first, or in Rust or Python, \
             call read_points"
        );
    }
    read_into(Builder::default(), &header, rest)
}

/// What takes a file's vertices and faces.
trait Sink {
    fn add_vertex(&mut self, position: [f64; 3], line: Option<u64>) -> Result<()>;
    fn add_face(&mut self, corners: &[u32]) -> Result<()>;
}

impl Sink for Builder {
    #[inline]
    fn add_vertex(&mut self, position: [f64; 3], line: Option<u64>) -> Result<()> {
        self.line = line;
        self.vertex(position).map(drop)
    }

    #[inline]
    fn add_face(&mut self, corners: &[u32]) -> Result<()> {
        self.face(corners)
    }
}

impl Sink for &mut Vec<[f64; 3]> {
    fn add_vertex(&mut self, position: [f64; 3], _: Option<u64>) -> Result<()> {
        self.try_push(position)
    }

    fn add_face(&mut self, _: &[u32]) -> Result<()> {
        Ok(())
    }
}

fn read_into<S: Sink>(sink: S, header: &Header, rest: &[u8]) -> Result<S> {
    match header.order {
        Some(order) => read_body(sink, header, Binary { rest, order }),
        None => read_body(sink, header, Text::new(rest, header.lines + 1)),
    }
}

fn read_body<S: Sink>(sink: S, header: &Header, body: impl Body) -> Result<S> {
    let mut parser = Parser::new(body, sink, header);
    for element in header.elements.iter().filter(|element| !element.properties.is_empty()) {
        for index in 0..element.count {
            let item = parser.item(element);
            item.map_err(|error| locate(error, parser.body.line(), element, index))?;
        }
    }
    let rest = parser.body.rest();
    if is_padding(rest) { Ok(parser.sink) } else { Err(surplus(rest.len() as u64)) }
}

/// Names the line of an item, or in binary its index.
fn locate(error: Error, line: Option<u64>, element: &Element, index: u64) -> Error {
    match line {
        Some(line) => error.at("line", line),
        None => error.at(&element.name, index),
    }
}

fn surplus(bytes: u64) -> Error {
    Error::invalid(format!("{bytes} bytes follow the last element; a count in the header is wrong"))
}

struct Parser<B, S> {
    body: B,
    sink: S,
    list: Vec<u32>,
    vertex_count: u64,
}

impl<B: Body, S: Sink> Parser<B, S> {
    fn new(body: B, sink: S, header: &Header) -> Self {
        let vertex_count = header.vertices().map_or(0, |element| element.count);
        Self { body, sink, list: Vec::new(), vertex_count }
    }

    fn item(&mut self, element: &Element) -> Result<()> {
        let mut position = None;
        for (index, property) in element.properties.iter().enumerate() {
            let length = match property.length {
                Some(scalar) => self.body.number(scalar)?,
                None => 1.0,
            };
            let Some(length) = whole(length) else { refuse!("{length} is not a list length") };
            match property.role {
                Role::Coordinate(axis) => {
                    position.get_or_insert([0.0; 3])[axis] =
                        self.body.number(property.kind.scalar()?)?;
                }
                Role::Ignored => (0..length).try_for_each(|_| self.body.skip(&property.kind))?,
                Role::Corners => {
                    self.list.clear();
                    for _ in 0..length {
                        let number = self.body.number(property.kind.scalar()?)?;
                        self.push_index(number)?;
                    }
                    self.sink.add_face(&self.list)?;
                    // Older VCG declares a face's colour as bytes, but in text writes a list.
                    if index + 1 < element.properties.len() && self.body.skip_line() {
                        break;
                    }
                }
                Role::Strips => {
                    self.list.clear();
                    for _ in 0..length {
                        let number = self.body.number(property.kind.scalar()?)?;
                        self.extend_strip(number)?;
                    }
                }
            }
        }
        if let Some(position) = position {
            self.sink.add_vertex(position, self.body.line())?;
        }
        self.body.end_item()
    }

    #[inline]
    fn push_index(&mut self, number: f64) -> Result<()> {
        match whole(number) {
            Some(index) if u64::from(index) < self.vertex_count => self.list.try_push(index),
            _ => refuse!("vertex {number} does not exist; the file has {}", self.vertex_count),
        }
    }

    /// Each triangle of a strip counts as a face, and -1 starts another strip.
    fn extend_strip(&mut self, number: f64) -> Result<()> {
        if number == -1.0 {
            self.list.clear();
            return Ok(());
        }
        self.push_index(number)?;
        match self.list[..] {
            [.., a, b, c] if self.list.len() % 2 == 1 => self.sink.add_face(&[a, b, c]),
            [.., a, b, c] => self.sink.add_face(&[b, a, c]),
            _ => Ok(()),
        }
    }
}

fn whole(number: f64) -> Option<u32> {
    (f64::from(number as u32) == number).then_some(number as u32)
}
