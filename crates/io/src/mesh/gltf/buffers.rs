//! Fetches buffers and buffer views, each once and only if geometry needs it.

use std::collections::HashMap;
use std::ops::{Deref, Range};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::document::{Document, item};
use super::meshopt;
use crate::error::{Error, Result, quote, refuse};
use crate::memory::{self, Grow};

/// Compression and reuse let a file describe far more than it holds. It may expand to this many
/// bytes, and to `EXPANSION` more for each of its own.
const ALLOWANCE: usize = 64 << 20;
const EXPANSION: usize = 256;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// A shared piece of a buffer.
#[derive(Clone)]
pub(super) struct Bytes(Rc<Vec<u8>>, Range<usize>);

impl Bytes {
    fn new(bytes: Vec<u8>) -> Self {
        let all = 0..bytes.len();
        Self(Rc::new(bytes), all)
    }

    pub(super) fn part(&self, offset: usize, length: usize) -> Result<Self> {
        let end = offset.saturating_add(length);
        if end > self.len() {
            refuse!("{end} bytes are needed, but the data ends after {}", self.len());
        }
        Ok(Self(self.0.clone(), self.1.start + offset..self.1.start + end))
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0[self.1.clone()]
    }
}

pub(super) struct Buffers<'a> {
    pub document: &'a Document,
    folder: &'a Path,
    chunk: Option<Bytes>,
    buffers: HashMap<usize, Bytes>,
    files: HashMap<PathBuf, Bytes>,
    views: HashMap<usize, Bytes>,
    held: usize,
    spent: usize,
}

impl<'a> Buffers<'a> {
    pub(super) fn new(
        document: &'a Document,
        path: &'a Path,
        file: Vec<u8>,
        chunk: Option<Range<usize>>,
    ) -> Self {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        Self {
            document,
            folder: folder.unwrap_or(Path::new(".")),
            held: file.len(),
            chunk: chunk.map(|range| Bytes(Rc::new(file), range)),
            buffers: HashMap::new(),
            files: HashMap::new(),
            views: HashMap::new(),
            spent: 0,
        }
    }

    /// Accounts for `count` items of `size` bytes before they are made.
    pub(super) fn spend(&mut self, count: usize, size: usize) -> Result<()> {
        self.spent = self.spent.saturating_add(count.saturating_mul(size));
        if self.spent > self.held.saturating_mul(EXPANSION).saturating_add(ALLOWANCE) {
            let base = ALLOWANCE >> 20;
            refuse!(
                "the model expands past the limit of {base} MiB plus {EXPANSION} times its size"
            );
        }
        Ok(())
    }

    pub(super) fn view(&mut self, index: usize) -> Result<Bytes> {
        if let Some(bytes) = self.views.get(&index) {
            return Ok(bytes.clone());
        }
        let view = item(&self.document.buffer_views, "buffer view", index)?;
        let mut fetch = || match &view.extensions.meshopt {
            None => self.buffer(view.buffer)?.part(view.byte_offset, view.byte_length),
            Some(packed) => {
                let data = self.buffer(packed.buffer)?;
                let data = data.part(packed.byte_offset, packed.byte_length)?;
                self.spend(packed.count, packed.byte_stride)?;
                meshopt::decode(packed, &data).map(Bytes::new)
            }
        };
        let bytes = fetch().map_err(|error| error.at("buffer view", index))?;
        self.views.try_reserve(1).map_err(memory::exhausted)?;
        self.views.insert(index, bytes.clone());
        Ok(bytes)
    }

    fn buffer(&mut self, index: usize) -> Result<Bytes> {
        if let Some(bytes) = self.buffers.get(&index) {
            return Ok(bytes.clone());
        }
        let bytes = match (&item(&self.document.buffers, "buffer", index)?.uri, &self.chunk) {
            (Some(uri), _) if uri.starts_with("data:") => embedded(uri).map(Bytes::new),
            (Some(uri), _) => self.file(uri),
            (None, Some(chunk)) if index == 0 => Ok(chunk.clone()),
            (None, _) => Err(Error::invalid("it has neither a URI nor a GLB chunk")),
        };
        let bytes = bytes.map_err(|error| error.at("buffer", index))?;
        self.buffers.try_reserve(1).map_err(memory::exhausted)?;
        self.buffers.insert(index, bytes.clone());
        Ok(bytes)
    }

    /// The files that the model names as buffers or images, whether or not they are read.
    pub(super) fn named_files(&self) -> Result<Vec<PathBuf>> {
        let uris = self.document.buffers.iter().chain(&self.document.images.0);
        let mut files = Vec::new();
        for uri in uris.flat_map(|item| &item.uri).filter(|uri| !uri.starts_with("data:")) {
            if let Ok(path) = self.locate(uri) {
                files.try_push(path)?;
            }
        }
        Ok(files)
    }

    fn locate(&self, uri: &str) -> Result<PathBuf> {
        let shown = quote(uri.as_bytes());
        let outside = || {
            Error::invalid(format!(
                "{shown} is not a file in the model's folder, so it is not read"
            ))
        };
        let name = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        let downwards = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        // An unescaped colon in the first segment ends a scheme or a drive (RFC 3986, section 4.2).
        let is_url = uri.split(['/', '\\']).next().is_some_and(|first| first.contains(':'));
        if is_url || !Path::new(&name).components().all(downwards) {
            return Err(outside());
        }
        let failed = |error| Error::io(error).about(&shown);
        let folder = self.folder.canonicalize().map_err(failed)?;
        // Some writers do not escape a percent sign.
        let literal = |error| match name.contains('/') || uri.contains(['/', '\\']) {
            true => Err(error),
            false => folder.join(uri).canonicalize(),
        };
        let path = folder.join(&name).canonicalize().or_else(literal).map_err(failed)?;
        // A link may lead out of the folder, and a pipe may never end.
        if !path.starts_with(&folder) || !path.is_file() {
            return Err(outside());
        }
        Ok(path)
    }

    fn file(&mut self, uri: &str) -> Result<Bytes> {
        let path = self.locate(uri)?;
        let failed = |error| Error::io(error).about(&quote(uri.as_bytes()));
        if let Some(bytes) = self.files.get(&path) {
            return Ok(bytes.clone());
        }
        let bytes = Bytes::new(std::fs::read(&path).map_err(failed)?);
        self.held += bytes.len();
        self.files.insert(path, bytes.clone());
        Ok(bytes)
    }
}

fn embedded(uri: &str) -> Result<Vec<u8>> {
    let Some((_, text)) = uri.split_once(";base64,") else { refuse!("its data is not base64") };
    let mut bytes = memory::with_capacity(base64::decoded_len_estimate(text.len()))?;
    let decoded = BASE64.decode_vec(text, &mut bytes);
    decoded.map(|()| bytes).map_err(|error| Error::invalid(format!("broken base64: {error}")))
}
