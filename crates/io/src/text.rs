//! Lines and words of text files. They stay bytes, so a comment may be in any encoding.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::WINDOWS_1252;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Error, Result};
use crate::memory::Grow;

/// Bounds the memory that a file without line breaks can take.
pub(crate) const MAX_LINE_BYTES: usize = 64 << 20;

pub(crate) const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Drops a byte-order mark, and turns UTF-16 that has one into UTF-8.
pub(crate) fn decode(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

/// As [`decode`], for a file that is in memory.
pub(crate) fn decode_all(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    if !matches!(bytes, [0xef, 0xbb, 0xbf, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        return Ok(bytes.into());
    }
    let mut decoded = Vec::new();
    decode(bytes).read_to_end(&mut decoded).map_err(Error::io)?;
    Ok(decoded.into())
}

/// UTF-8, in which any other byte is taken as Windows-1252, the usual superset of Latin-1.
pub(crate) fn to_unicode(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = std::str::from_utf8(bytes) {
        return text.into();
    }
    let legacy = |bytes| WINDOWS_1252.decode_without_bom_handling(bytes).0;
    let pieces = bytes.utf8_chunks().flat_map(|c| [c.valid().into(), legacy(c.invalid())]);
    String::from_iter(pieces).into()
}

/// Splits at LF, CRLF or CR.
pub(crate) struct Lines<R> {
    source: BufReader<R>,
    line: Vec<u8>,
    number: u64,
    after_cr: bool,
}

impl<R: Read> Lines<R> {
    pub(crate) fn new(source: R) -> Self {
        let source = BufReader::with_capacity(1 << 16, source);
        Self { source, line: Vec::new(), number: 0, after_cr: false }
    }

    /// The next line without its ending, and its number from 1.
    pub(crate) fn next(&mut self) -> Result<Option<(u64, &[u8])>> {
        self.line.clear();
        loop {
            let buffer = match self.source.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                other => other.map_err(Error::io)?,
            };
            if buffer.is_empty() {
                if self.line.is_empty() {
                    return Ok(None);
                }
                break;
            }
            if std::mem::take(&mut self.after_cr) && buffer[0] == b'\n' {
                self.source.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let length = end.unwrap_or(buffer.len());
            self.line.try_extend(&buffer[..length])?;
            if self.line.len() > MAX_LINE_BYTES {
                let cause = format!("longer than the limit of {} MiB", MAX_LINE_BYTES >> 20);
                return Err(Error::invalid(cause).at("line", self.number + 1));
            }
            if end.is_some() {
                self.after_cr = buffer[length] == b'\r';
                self.source.consume(length + 1);
                break;
            }
            self.source.consume(length);
        }
        self.number += 1;
        Ok(Some((self.number, &self.line)))
    }
}

pub(crate) fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// Where one of the [`words`] of a line starts.
pub(crate) fn offset_in(line: &[u8], word: &[u8]) -> usize {
    word.first().and_then(|first| line.element_offset(first)).unwrap_or(line.len())
}

/// Whether `word` is one of `keywords`, in any letter case.
#[inline]
pub(crate) fn is_any(word: &[u8], keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| word.eq_ignore_ascii_case(keyword.as_bytes()))
}
