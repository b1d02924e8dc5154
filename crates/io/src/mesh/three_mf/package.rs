//! The ZIP archive of a 3MF file, whose XML parts are read as streams of tags.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{BufReader, Cursor, Read};

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use zip::ZipArchive;

use crate::error::{Error, Result, quote, refuse};
use crate::number::parse_integer;
use crate::{memory, text};

const MAX_MEMBERS: usize = 1 << 16;
/// What the parts that are read may unpack to: this much, and so many times the file's size.
const BASE_BYTES: u64 = 64 << 20;
const MAX_RATIO: u64 = 256;
/// These bound what the XML reader holds.
const MAX_TAG_BYTES: u64 = 16 << 20;
const MAX_NAME_BYTES: usize = 1024;
const MAX_DEPTH: usize = 256;

pub(super) struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// The index of each member, by its [`normal_name`].
    members: HashMap<String, usize>,
    bytes_left: u64,
}

/// Parts are named by URIs, in which case does not matter.
pub(super) fn normal_name(name: &str) -> String {
    let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
    name.replace('\\', "/").trim_start_matches("./").trim_start_matches('/').to_lowercase()
}

fn broken(what: &str, cause: impl ToString) -> Error {
    Error::invalid(format!("{what}: {}", cause.to_string().escape_debug()))
}

impl<'a> Package<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> Result<Self> {
        if memchr::memmem::find_iter(bytes, b"PK\x01\x02").count() > MAX_MEMBERS {
            refuse!("its archive has more than the limit of {MAX_MEMBERS} members");
        }
        let archive = ZipArchive::new(Cursor::new(bytes));
        let archive =
            archive.map_err(|cause| broken("its archive is cut short or damaged", cause))?;
        let names = archive.file_names_raw().map(|name| normal_name(&text::to_unicode(name)));
        let members = names.zip(0..).collect();
        Ok(Self { archive, members, bytes_left: BASE_BYTES + MAX_RATIO * bytes.len() as u64 })
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.members.contains_key(name)
    }

    /// Gives `visit` each opening tag of a part, and what it returned for the tag's parent.
    pub(super) fn walk<T: Copy>(
        &mut self,
        name: &str,
        root: T,
        visit: impl FnMut(T, Tag<'_>) -> Result<T>,
    ) -> Result<()> {
        let walk = || {
            let Some(&index) = self.members.get(name) else { refuse!("it is not in the archive") };
            let member = self.archive.by_index(index);
            let member = member.map_err(|cause| broken("it cannot be unpacked", cause))?;
            let size = member.size();
            let Some(left) = self.bytes_left.checked_sub(size) else {
                let base = BASE_BYTES >> 20;
                refuse!(
                    "it unpacks past the limit of {base} MiB plus {MAX_RATIO} times the file's size"
                )
            };
            self.bytes_left = left;
            // The extra byte lets the archive reach the member's end, where it tests the checksum.
            walk_xml(text::decode(member.take(size + 1)), root, visit)
        };
        walk().map_err(|error| error.about(&quote(name.as_bytes())))
    }
}

fn walk_xml<T: Copy>(
    source: impl Read,
    root: T,
    mut visit: impl FnMut(T, Tag<'_>) -> Result<T>,
) -> Result<()> {
    let mut reader = Reader::from_reader(BufReader::with_capacity(1 << 16, source).take(0));
    let mut buffer = Vec::new();
    let mut open = Vec::new();
    loop {
        buffer.clear();
        reader.get_mut().set_limit(MAX_TAG_BYTES);
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().limit() == 0 {
            refuse!("a tag or text is longer than the limit of {} MiB", MAX_TAG_BYTES >> 20);
        }
        let parent = open.last().copied().unwrap_or(root);
        let event = event.map_err(|cause| match cause {
            quick_xml::Error::Io(cause) => broken("it cannot be unpacked", cause),
            _ => broken("not well-formed XML", cause).at("byte", reader.error_position()),
        })?;
        match event {
            Event::Start(tag) if open.len() == MAX_DEPTH || tag.name().0.len() > MAX_NAME_BYTES => {
                refuse!(
                    "its XML is past the limit of {MAX_DEPTH} levels or {MAX_NAME_BYTES} bytes in a name"
                )
            }
            Event::Start(tag) => open.push(visit(parent, Tag(&tag))?),
            Event::Empty(tag) => drop(visit(parent, Tag(&tag))?),
            Event::End(_) => drop(open.pop()),
            Event::DocType(_) => refuse!("it has a DTD, which 3MF forbids"),
            Event::Eof if open.is_empty() => return Ok(()),
            Event::Eof => refuse!("it ends within an element"),
            _ => {}
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Tag<'a>(&'a BytesStart<'a>);

impl<'a> Tag<'a> {
    /// Its name without a prefix.
    pub(super) fn name(self) -> &'a str {
        self.0.local_name().into_inner()
    }

    /// Some attributes, in one pass. A name that begins with `:` may have any prefix.
    pub(super) fn attributes<const N: usize>(
        self,
        names: [&str; N],
    ) -> Result<[Option<Cow<'a, str>>; N]> {
        let mut values = [const { None }; N];
        for attribute in self.0.attributes().with_checks(false) {
            let attribute = attribute.map_err(|cause| broken("not well-formed XML", cause))?;
            let key = attribute.key.0;
            let matches =
                |name: &&str| key == *name || name.starts_with(':') && key.ends_with(name);
            if let Some(index) = names.iter().position(matches) {
                let value = attribute.normalized_value(XmlVersion::Implicit1_0);
                let value = value.map_err(|cause| broken("not well-formed XML", cause))?;
                if values[index].replace(value).is_some() {
                    refuse!("<{}> has a second {}", self.name(), quote(key.as_bytes()));
                }
            }
        }
        Ok(values)
    }

    /// Parses some attributes that it must have.
    pub(super) fn required<T: Copy + Default, const N: usize>(
        self,
        names: [&str; N],
        parse: impl Fn(&[u8]) -> Result<T>,
    ) -> Result<[T; N]> {
        let mut parsed = [T::default(); N];
        for (index, value) in self.attributes(names)?.iter().enumerate() {
            let Some(value) = value else { refuse!("<{}> has no {}", self.name(), names[index]) };
            parsed[index] = parse(value.as_bytes().trim_ascii())?;
        }
        Ok(parsed)
    }
}

/// An id or an index.
pub(super) fn whole(text: &[u8]) -> Result<u32> {
    match parse_integer(text).map(u32::try_from) {
        Some(Ok(number)) => Ok(number),
        _ => refuse!("{} is not an id or an index", quote(text)),
    }
}

/// A copy of a text whose length the file decides.
pub(super) fn owned(text: &str) -> Result<String> {
    let mut copy = String::new();
    copy.try_reserve_exact(text.len()).map_err(memory::exhausted)?;
    copy.push_str(text);
    Ok(copy)
}
