//! The vertices of a PLY file, as a stream. Its other elements are checked and passed over.

use std::io::Read;

use super::body::{Binary, Body, Text};
use super::header::{Element, Header};
use super::{Parser, locate, surplus};
use crate::cloud::{Source, wanted};
use crate::error::{Result, refuse};
use crate::text;
use crate::window::Window;

/// The largest value in binary. A parser that stops nearer than this to the end of the window may
/// only lack the bytes that follow.
const MAX_VALUE_BYTES: usize = 16;

pub(crate) struct Points {
    header: Header,
    window: Window,
    /// The element that is being read, and its next item.
    element: usize,
    item: u64,
    line: u64,
}

/// How far a parser came with whole items.
struct Progress {
    bytes: usize,
    items: u64,
    line: Option<u64>,
    needs_more: bool,
}

impl Points {
    pub(crate) fn new(file: Box<dyn Read + Send>) -> Result<Self> {
        let mut window = Window::new(text::decode(file));
        let header = Header::take(&mut window)?;
        if header.vertices().is_none() {
            refuse!("the PLY header has no \"vertex\" element");
        }
        Ok(Self { line: header.lines + 1, header, window, element: 0, item: 0 })
    }

    /// Parses the element's items that are in the window, until the block is full.
    fn parse(
        &self,
        body: impl Body,
        element: &Element,
        block: &mut Vec<[f64; 3]>,
        max_points: usize,
    ) -> Result<Progress> {
        let mut parser = Parser::new(body, block, &self.header);
        let mut progress = Progress { bytes: 0, items: 0, line: None, needs_more: false };
        while self.item + progress.items < element.count && parser.sink.len() < max_points {
            let points = parser.sink.len();
            let result = parser.item(element);
            let left = parser.body.rest().len();
            if left < MAX_VALUE_BYTES && !self.window.is_last() {
                parser.sink.truncate(points);
                progress.needs_more = true;
                break;
            }
            let index = self.item + progress.items;
            result.map_err(|error| locate(error, parser.body.line(), element, index))?;
            progress.bytes = self.window.rest().len() - left;
            progress.items += 1;
            progress.line = parser.body.line();
        }
        Ok(progress)
    }
}

impl Source for Points {
    fn read(&mut self, block: &mut Vec<[f64; 3]>, max_points: usize) -> Result<()> {
        while block.len() < max_points {
            let Some(element) = self.header.elements.get(self.element) else {
                return self.window.surplus()?.map_or(Ok(()), |length| Err(surplus(length)));
            };
            if self.item == element.count || element.properties.is_empty() {
                self.element += 1;
                self.item = 0;
                continue;
            }
            if let Some(rows) = self.header.order.and_then(|order| element.fixed_rows(order)) {
                let count = wanted(block, max_points, element.count - self.item);
                let found = rows.read(&mut self.window, block, count)?;
                self.item += found as u64;
                // Otherwise the parser says where the file ends.
                if found == count {
                    continue;
                }
            }
            let rest = self.window.rest();
            let progress = match self.header.order {
                Some(order) => self.parse(Binary { rest, order }, element, block, max_points),
                None => self.parse(Text::new(rest, self.line), element, block, max_points),
            }?;
            self.window.consume(progress.bytes);
            self.item += progress.items;
            self.line = progress.line.unwrap_or(self.line);
            if progress.needs_more {
                self.window.extend()?;
            }
        }
        Ok(())
    }

    fn total(&self) -> Option<u64> {
        self.header.vertices().map(|element| element.count)
    }

    fn is_f32(&self) -> bool {
        let rows = self.header.order.and_then(|order| self.header.vertices()?.fixed_rows(order));
        rows.is_some_and(|rows| rows.is_f32())
    }
}
