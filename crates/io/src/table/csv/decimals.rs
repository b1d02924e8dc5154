//! Numbers with a decimal point or a decimal comma, but never both in one table.

use crate::error::{Error, Result, quote, refuse};
use crate::number::{not_a_number, parse_real};

#[derive(Default)]
pub(super) struct Decimals {
    point: bool,
    comma: bool,
    /// Some comma can only have been a decimal one.
    settled: bool,
    /// The first number whose comma may separate thousands.
    doubt: Option<Error>,
}

/// Reads a number as a spreadsheet or a word processor may have spelled it.
pub(super) fn parse_any(field: &[u8]) -> Option<f64> {
    // Microsoft's C library writes `-nan(ind)`.
    let text = std::str::from_utf8(field).ok()?.trim().trim_end_matches("(ind)");
    parse_real(text.replace(',', ".").replace('\u{2212}', "-").replace('∞', "inf").as_bytes())
}

impl Decimals {
    #[inline]
    pub(super) fn parse(&mut self, field: &[u8], delimiter: u8, line: u64) -> Result<f64> {
        let number =
            parse_real(field).map_or_else(|| self.parse_unusual(field, delimiter, line), Ok)?;
        self.point = self.point || field.contains(&b'.');
        if self.point && self.comma {
            refuse!("at {}, there are both points and commas; use one decimal mark", quote(field));
        }
        Ok(number)
    }

    fn parse_unusual(&mut self, field: &[u8], delimiter: u8, line: u64) -> Result<f64> {
        let number = parse_any(field).ok_or_else(|| not_a_number(field))?;
        if let Some(comma) = field.iter().position(|&byte| byte == b',') {
            self.comma = true;
            let thousands = (1.0..1000.0).contains(&number.abs())
                && field.len() - comma == 4
                && field[comma + 1..].iter().all(u8::is_ascii_digit);
            // Semicolons are used where the comma is the decimal mark.
            self.settled |= !thousands || delimiter == b';';
            if !self.settled && self.doubt.is_none() {
                let cause = "may have a decimal comma or a thousands separator; use decimal points";
                self.doubt =
                    Some(Error::invalid(format!("{} {cause}", quote(field))).at("line", line));
            }
        }
        Ok(number)
    }

    /// Fails if every comma in the table could be either a decimal mark or a thousands separator.
    pub(super) fn finish(&mut self) -> Result<()> {
        self.doubt.take().filter(|_| !self.settled).map_or(Ok(()), Err)
    }
}
