//! Stanford PLY. Memory follows the data that is there, never a count that the header claims.

mod body;
mod header;

use super::builder::Builder;
use crate::error::{Result, refuse};
use crate::memory::Grow;
use crate::text;
use body::{Binary, Body, Text};
use header::{Element, Header, Role};

pub(super) fn read(file: &[u8]) -> Result<Builder> {
    let bytes = text::decode_all(file)?;
    let (header, rest) = Header::read(&bytes)?;
    match header.order {
        Some(order) => read_body(&header, Binary { rest, order }),
        None => read_body(&header, Text::new(rest, header.lines + 1)),
    }
}

fn read_body(header: &Header, body: impl Body) -> Result<Builder> {
    let vertices = header.elements.iter().find(|element| element.name == "vertex");
    let vertex_count = vertices.map_or(0, |element| element.count);
    let mut parser = Parser { body, builder: Builder::default(), list: Vec::new(), vertex_count };
    for element in header.elements.iter().filter(|element| !element.properties.is_empty()) {
        for index in 0..element.count {
            let item = parser.item(element);
            item.map_err(|error| parser.body.locate(error).at(&element.name, index))?;
        }
    }
    let rest = parser.body.rest();
    if !rest.iter().all(|byte| b" \t\r\n\0\x1a".contains(byte)) {
        refuse!("{} bytes follow the last element; a count in the header is wrong", rest.len());
    }
    Ok(parser.builder)
}

struct Parser<B> {
    body: B,
    builder: Builder,
    list: Vec<u32>,
    vertex_count: u64,
}

impl<B: Body> Parser<B> {
    fn item(&mut self, element: &Element) -> Result<()> {
        let mut position = None;
        for property in &element.properties {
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
                    self.builder.face(&self.list)?;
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
            self.builder.vertex(position)?;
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
            [.., a, b, c] if self.list.len() % 2 == 1 => self.builder.face(&[a, b, c]),
            [.., a, b, c] => self.builder.face(&[b, a, c]),
            _ => Ok(()),
        }
    }
}

fn whole(number: f64) -> Option<u32> {
    (f64::from(number as u32) == number).then_some(number as u32)
}
