use std::collections::BTreeSet;
use std::fmt;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use super::npy_header;
use crate::error::{Error, Result};
use crate::output::OutputFile;

const BUFFER_BYTES: usize = 1 << 16;

/// The type of a column that is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValueType {
    /// In CSV, the shortest decimal that reads back as the same `f32`.
    F32,
    /// An unsigned integer of 32 bits.
    U32,
    /// An unsigned integer of 64 bits.
    U64,
    /// In CSV, 0 or 1.
    Bool,
    /// In CSV, the shortest decimal that reads back as the same `f64`.
    F64,
    /// For CSV only. See [`TableWriter::write_row_with_text`].
    Text,
}

/// One cell of a row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// For a [`ValueType::F32`] column.
    F32(f32),
    /// For a [`ValueType::U32`] column.
    U32(u32),
    /// For a [`ValueType::U64`] column.
    U64(u64),
    /// For a [`ValueType::Bool`] column.
    Bool(bool),
    /// For a [`ValueType::F64`] column.
    F64(f64),
}

impl ValueType {
    fn descr(self) -> &'static str {
        match self {
            Self::F32 => "'<f4'",
            Self::U32 => "'<u4'",
            Self::U64 => "'<u8'",
            Self::Bool => "'|b1'",
            Self::F64 => "'<f8'",
            Self::Text => "'|O'",
        }
    }
}

impl Value {
    fn value_type(&self) -> ValueType {
        match self {
            Self::F32(_) => ValueType::F32,
            Self::U32(_) => ValueType::U32,
            Self::U64(_) => ValueType::U64,
            Self::Bool(_) => ValueType::Bool,
            Self::F64(_) => ValueType::F64,
        }
    }

    fn write_text(self, out: &mut Vec<u8>) {
        match self {
            Self::F32(x) => out.extend_from_slice(ryu::Buffer::new().format(x).as_bytes()),
            Self::U32(x) => out.extend_from_slice(itoa::Buffer::new().format(x).as_bytes()),
            Self::U64(x) => out.extend_from_slice(itoa::Buffer::new().format(x).as_bytes()),
            Self::Bool(x) => out.push(b'0' + u8::from(x)),
            Self::F64(x) => out.extend_from_slice(ryu::Buffer::new().format(x).as_bytes()),
        }
    }

    fn write_binary(self, out: &mut Vec<u8>) {
        match self {
            Self::F32(x) => out.extend_from_slice(&x.to_le_bytes()),
            Self::U32(x) => out.extend_from_slice(&x.to_le_bytes()),
            Self::U64(x) => out.extend_from_slice(&x.to_le_bytes()),
            Self::Bool(x) => out.push(x.into()),
            Self::F64(x) => out.extend_from_slice(&x.to_le_bytes()),
        }
    }
}

/// Writes one CSV field, which a spreadsheet will not run as a formula.
fn write_field(text: &str, out: &mut Vec<u8>) {
    // Where the decimal mark is a comma, spreadsheets split at semicolons.
    let quote = if text.contains([',', ';', '"', '\t', '\r', '\n']) { "\"" } else { "" };
    for piece in
        [quote, if is_converted(text) { "'" } else { "" }, &text.replace('"', "\"\""), quote]
    {
        out.extend_from_slice(piece.as_bytes());
    }
}

/// Whether a spreadsheet would take a text for a formula, a number, a date, a time or a truth value.
fn is_converted(text: &str) -> bool {
    const WORDS: &str = "e t am pm jan january feb february mar march apr april may jun june \
        jul july aug august sep sept september oct october nov november dec december";
    let (trimmed, is) = (text.trim(), |word: &str, known: &str| word.eq_ignore_ascii_case(known));
    let mut words = trimmed.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    // `E5` and `T1` are names, `1E5` is a number, and `MAR1` is a date.
    let is_value = trimmed.contains(char::is_numeric)
        && words.clone().next().is_none_or(|word| word.len() > 2 || !trimmed.starts_with(word))
        && !trimmed.contains('_')
        && words.all(|word| WORDS.split(' ').any(|known| is(word, known)));
    is_value
        || text.starts_with(['\t', '\r'])
        || trimmed.starts_with(['=', '+', '-', '@', '#', '\''])
        || is(trimmed, "true")
        || is(trimmed, "false")
}

/// What an NPY header says, apart from the number of rows.
struct NpyArray {
    /// The element type, in NumPy's notation.
    descr: String,
    /// The second dimension, if there is one.
    width: Option<usize>,
}

/// Writes a table a row at a time, as CSV with a header or as NPY.
///
/// A file appears only when [`finish`](Self::finish) succeeds.
///
/// ```
/// use lanecast_io::{TableWriter, Value, ValueType};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("hits.csv");
///
/// let mut table = TableWriter::create(&path, &[("ray", ValueType::U64), ("t", ValueType::F32)])?;
/// table.write_row(&[Value::U64(0), Value::F32(0.1)])?;
/// table.finish()?;
/// assert_eq!(std::fs::read_to_string(&path)?, "ray,t\n0,0.1\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct TableWriter {
    sink: Sink,
    name: PathBuf,
    types: Vec<ValueType>,
    /// `None` for CSV.
    npy: Option<NpyArray>,
    rows: u64,
    buffer: Vec<u8>,
    /// A failed write may have been partial, so trying it again would repeat bytes.
    failure: Option<Error>,
}

enum Sink {
    File(OutputFile),
    Stream(Box<dyn Write + Send>),
}

impl TableWriter {
    /// Starts a file: a structured NPY array if its name ends in `.npy`, and otherwise CSV. A
    /// column's name is made of ASCII letters, digits and underscores. A later version may give
    /// a format of its own to any ending but `.csv` and `.npy`.
    ///
    /// # Errors
    ///
    /// [`Io`](crate::ErrorKind::Io) as for [`OutputFile::create`].
    /// [`Invalid`](crate::ErrorKind::Invalid) if there are no columns or too many for an NPY
    /// header, a name is repeated or has other characters, or NPY is to hold text.
    pub fn create(path: impl AsRef<Path>, columns: &[(&str, ValueType)]) -> Result<Self> {
        let field = |(name, kind): &(&str, ValueType)| format!("('{name}', {})", kind.descr());
        let fields: Vec<_> = columns.iter().map(field).collect();
        Self::file(
            path.as_ref(),
            columns,
            NpyArray { descr: format!("[{}]", fields.join(", ")), width: None },
        )
    }

    /// Like [`create`](Self::create) for columns of one type. In NPY they make a plain array of
    /// two dimensions, or of one if there is one column.
    ///
    /// # Errors
    ///
    /// Those of [`create`](Self::create).
    pub fn create_plain(path: impl AsRef<Path>, names: &[&str], kind: ValueType) -> Result<Self> {
        let columns: Vec<_> = names.iter().map(|&name| (name, kind)).collect();
        let width = (names.len() > 1).then_some(names.len());
        Self::file(path.as_ref(), &columns, NpyArray { descr: kind.descr().to_owned(), width })
    }

    /// Starts CSV on a stream, such as standard output, which errors call `name`.
    ///
    /// # Errors
    ///
    /// [`Invalid`](crate::ErrorKind::Invalid) if the names break the rules of
    /// [`create`](Self::create).
    pub fn new(
        stream: impl Write + Send + 'static,
        name: &str,
        columns: &[(&str, ValueType)],
    ) -> Result<Self> {
        Self::start(Sink::Stream(Box::new(stream)), Path::new(name), columns, None)
    }

    fn file(path: &Path, columns: &[(&str, ValueType)], npy: NpyArray) -> Result<Self> {
        let is_npy = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("npy"));
        Self::start(Sink::File(OutputFile::create(path)?), path, columns, is_npy.then_some(npy))
    }

    fn start(
        sink: Sink,
        name: &Path,
        columns: &[(&str, ValueType)],
        npy: Option<NpyArray>,
    ) -> Result<Self> {
        let (names, types): (Vec<_>, Vec<_>) = columns.iter().copied().unzip();
        let plain = |name: &&str| {
            !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
        };
        let distinct = BTreeSet::from_iter(&names).len() == names.len();
        if names.is_empty() || !distinct || !names.iter().all(plain) {
            let cause = format!(
                "columns need distinct names of letters, digits and underscores: {names:?}"
            );
            return Err(Error::invalid(cause).in_file(name));
        }
        if npy.is_some() && types.contains(&ValueType::Text) {
            return Err(Error::invalid("text is written only as CSV").in_file(name));
        }
        let buffer = match &npy {
            Some(NpyArray { descr, width }) => {
                npy_header::encode(descr, 0, width.as_slice()).map_err(|e| e.in_file(name))?
            }
            None => format!("{}\n", names.join(",")).into_bytes(),
        };
        Ok(Self { sink, name: name.to_owned(), types, npy, rows: 0, buffer, failure: None })
    }

    /// Adds a row, whose values have the types of the columns.
    ///
    /// # Errors
    ///
    /// [`Invalid`](crate::ErrorKind::Invalid) if the row does not fit the columns; it is then left
    /// out. [`Io`](crate::ErrorKind::Io) if a write fails; every later call then gives the same
    /// error.
    #[inline]
    pub fn write_row(&mut self, row: &[Value]) -> Result<()> {
        self.write_row_with_text(row, &[])
    }

    /// Adds a row that ends in columns of [text](ValueType::Text).
    ///
    /// A text is quoted where CSV needs that. One that a spreadsheet would convert, such as `=A1`,
    /// `007`, `1E5`, `3-4` or `TRUE`, gets an apostrophe before it.
    ///
    /// # Errors
    ///
    /// Those of [`write_row`](Self::write_row).
    #[inline]
    pub fn write_row_with_text(&mut self, row: &[Value], texts: &[&str]) -> Result<()> {
        self.check_failure()?;
        let numbers = self.types.iter().copied().filter(|&kind| kind != ValueType::Text);
        if row.len() + texts.len() != self.types.len()
            || !numbers.eq(row.iter().map(Value::value_type))
        {
            let cause = format!("{row:?} does not fit columns of {:?}", self.types);
            return Err(Error::invalid(cause).at("row", self.rows).in_file(&self.name));
        }
        if self.npy.is_some() {
            row.iter().for_each(|value| value.write_binary(&mut self.buffer));
        } else {
            let (mut row, mut texts) = (row.iter(), texts.iter());
            for &kind in &self.types {
                match kind {
                    ValueType::Text => write_field(texts.next().unwrap_or(&""), &mut self.buffer),
                    _ => {
                        row.next().into_iter().for_each(|value| value.write_text(&mut self.buffer))
                    }
                }
                self.buffer.push(b',');
            }
            self.buffer.pop();
            self.buffer.push(b'\n');
        }
        self.rows += 1;
        if self.buffer.len() < BUFFER_BYTES { Ok(()) } else { self.flush() }
    }

    #[inline]
    fn check_failure(&self) -> Result<()> {
        self.failure.as_ref().map_or(Ok(()), |failure| Err(failure.repeat()))
    }

    fn flush(&mut self) -> Result<()> {
        self.check_failure()?;
        let sink: &mut dyn Write = match &mut self.sink {
            Sink::File(file) => file,
            Sink::Stream(stream) => stream,
        };
        let written = sink.write_all(&self.buffer).and_then(|()| sink.flush());
        self.failure = written.err().map(|error| Error::io(error).in_file(&self.name));
        self.buffer.clear();
        self.check_failure()
    }

    /// Writes what is left and puts the file in place.
    ///
    /// # Errors
    ///
    /// [`Io`](crate::ErrorKind::Io) if this or an earlier write failed, or an NPY file cannot seek.
    /// An older file then stays as it was.
    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        let Sink::File(mut file) = self.sink else { return Ok(()) };
        if let Some(NpyArray { descr, width }) = &self.npy {
            let header = npy_header::encode(descr, self.rows, width.as_slice())?;
            let written = file.rewind().and_then(|()| file.write_all(&header));
            written.map_err(|error| Error::io(error).in_file(&self.name))?;
        }
        file.commit()
    }
}

impl fmt::Debug for TableWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TableWriter").field("name", &self.name).finish_non_exhaustive()
    }
}
