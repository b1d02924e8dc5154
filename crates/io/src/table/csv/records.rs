//! Lines, joined where a quoted field has line breaks in it.

use std::collections::VecDeque;

use super::fields::DELIMITERS;
use crate::error::{Error, Result};
use crate::memory::Grow;
use crate::table::stream::Stream;
use crate::text::{BYTE_ORDER_MARK, Lines, MAX_LINE_BYTES};

pub(super) const UNCLOSED: &str = "a quote is not closed on this line";

/// A record, and the number of its first line.
pub(super) type Line = (u64, Vec<u8>);

pub(super) struct Records {
    lines: Lines<Stream>,
    /// Those that were put back.
    pub ahead: VecDeque<Line>,
}

impl Records {
    pub(super) fn new(source: Stream) -> Self {
        Self { lines: Lines::new(source), ahead: VecDeque::new() }
    }

    /// Replaces `text` with the next record, and returns the number of its first line.
    pub(super) fn next(&mut self, text: &mut Vec<u8>) -> Result<Option<u64>> {
        if let Some((number, line)) = self.ahead.pop_front() {
            *text = line;
            return Ok(Some(number));
        }
        let Some((number, line)) = self.lines.next()? else { return Ok(None) };
        text.clear();
        // Files that were joined end to end keep their byte-order marks.
        text.try_extend(line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line))?;
        let is_odd = |line: &[u8]| memchr::memchr_iter(b'"', line).fold(false, |odd, _| !odd);
        let is_edge = |byte: Option<&u8>| byte.is_none_or(|byte| DELIMITERS[..4].contains(byte));
        let is_quote = |byte: &u8| *byte == b'"';
        // A quote within a field is only a mark for inches.
        let mut is_open = is_odd(line)
            && comment(line).is_none()
            && line.rsplit(is_quote).skip(1).any(|part| is_edge(part.trim_ascii_end().last()));
        while is_open {
            // Two stray quotes must not swallow the rows between them.
            let line = self.lines.next()?.map(|(_, line)| line).filter(|line| {
                let mut outside = line.split(is_quote).skip(1).step_by(2);
                text.len() < MAX_LINE_BYTES && outside.all(|part| is_edge(part.first()))
            });
            let line = line.ok_or_else(|| Error::invalid(UNCLOSED).at("line", number))?;
            text.try_push(b'\n').and_then(|()| text.try_extend(line))?;
            is_open = !is_odd(line);
        }
        Ok(Some(number))
    }
}

/// What follows the marks, if a line begins as a comment does.
pub(super) fn comment(line: &[u8]) -> Option<&[u8]> {
    let line = line.trim_ascii_start();
    matches!(line, [b'#' | b'%', ..] | [b'/', b'/', ..])
        .then(|| &line[line.iter().take_while(|byte| b"#%/ ".contains(byte)).count()..])
}

/// Whether a line has nothing but delimiters and white space.
pub(super) fn is_empty(line: &[u8]) -> bool {
    line.iter().all(|byte| byte.is_ascii_whitespace() || b",;|\"\x1a".contains(byte))
}
