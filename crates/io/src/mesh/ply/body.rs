//! The numbers after a PLY header, in text or in binary.

use super::header::Type;
use crate::error::{Error, Result, refuse};
use crate::number::{self, ByteOrder, Scalar};

pub(super) trait Body {
    fn number(&mut self, scalar: Scalar) -> Result<f64>;
    fn skip(&mut self, kind: &Type) -> Result<()>;
    fn end_item(&mut self) -> Result<()>;
    /// What has not been read.
    fn rest(&self) -> &[u8];
    /// Passes over the rest of the item's line, and returns whether there are lines.
    fn skip_line(&mut self) -> bool;
    fn line(&self) -> Option<u64>;
}

fn cut_short() -> Error {
    Error::invalid("the file ends here, before all that its header declares")
}

pub(super) struct Binary<'a> {
    pub rest: &'a [u8],
    pub order: ByteOrder,
}

impl Body for Binary<'_> {
    #[inline]
    fn number(&mut self, scalar: Scalar) -> Result<f64> {
        let number = scalar.read(self.rest, self.order).ok_or_else(cut_short)?;
        self.rest = &self.rest[scalar.size()..];
        Ok(number)
    }

    #[inline]
    fn skip(&mut self, kind: &Type) -> Result<()> {
        self.rest = self.rest.get(kind.size()?..).ok_or_else(cut_short)?;
        Ok(())
    }

    fn end_item(&mut self) -> Result<()> {
        Ok(())
    }

    fn rest(&self) -> &[u8] {
        self.rest
    }

    fn skip_line(&mut self) -> bool {
        false
    }

    fn line(&self) -> Option<u64> {
        None
    }
}

/// Requires each item to be on one line, so that a missing value cannot shift all the later ones.
pub(super) struct Text<'a> {
    rest: &'a [u8],
    line: u64,
    in_item: bool,
}

impl<'a> Text<'a> {
    pub(super) fn new(rest: &'a [u8], first_line: u64) -> Self {
        Self { rest, line: first_line, in_item: false }
    }

    /// The next word, which is empty at the end of the item's line or of the file.
    fn word(&mut self) -> &'a [u8] {
        loop {
            self.rest = match self.rest {
                [b' ' | b'\t', rest @ ..] => rest,
                [b'\r', b'\n', rest @ ..] | [b'\r' | b'\n', rest @ ..] if !self.in_item => {
                    self.line += 1;
                    rest
                }
                _ => break,
            };
        }
        self.in_item = true;
        let end = self.rest.iter().position(u8::is_ascii_whitespace).unwrap_or(self.rest.len());
        let word;
        (word, self.rest) = self.rest.split_at(end);
        word
    }

    fn value(&mut self) -> Result<&'a [u8]> {
        match self.word() {
            [] if self.rest.is_empty() => Err(cut_short()),
            [] => refuse!("fewer values than the header declares"),
            word => Ok(word),
        }
    }
}

impl Body for Text<'_> {
    fn number(&mut self, _: Scalar) -> Result<f64> {
        number::real(self.value()?)
    }

    fn skip(&mut self, _: &Type) -> Result<()> {
        self.value().map(drop)
    }

    fn end_item(&mut self) -> Result<()> {
        if !self.word().is_empty() {
            refuse!("more values than the header declares");
        }
        self.in_item = false;
        Ok(())
    }

    fn rest(&self) -> &[u8] {
        self.rest
    }

    fn skip_line(&mut self) -> bool {
        while !self.word().is_empty() {}
        true
    }

    fn line(&self) -> Option<u64> {
        Some(self.line)
    }
}
