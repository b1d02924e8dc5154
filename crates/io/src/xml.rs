//! XML documents, with errors that name their lines.

use roxmltree::{Document, Node, ParsingOptions};

use crate::error::{Error, Result, quote, refuse};
use crate::memory::{self, Grow};
use crate::{number, text};

const MAX_NODES: u32 = 1 << 24;
/// About what the parser takes for each tag and the text after it.
const BYTES_PER_TAG: usize = 400;

/// Parses a file, and gives `read` its root element, which must have a name.
pub(crate) fn with_root<T>(
    bytes: &[u8],
    name: &str,
    read: impl FnOnce(Node<'_, '_>) -> Result<T>,
) -> Result<T> {
    let bytes = text::decode_all(bytes)?;
    memory::check_room(
        memchr::memchr_iter(b'<', &bytes).count().min(MAX_NODES as usize) * BYTES_PER_TAG
            + 2 * bytes.len(),
        1,
    )?;
    let mut text = text::to_unicode(&bytes);
    // A licence or a blank line often comes before the declaration, where XML allows none.
    if let Some(start @ 1..) = text.find("<?xml ") {
        text.to_mut().replace_range(start..start + "<?xml".len(), "<?was");
    }
    let options = ParsingOptions { nodes_limit: MAX_NODES, ..ParsingOptions::default() };
    let document = Document::parse_with_options(&text, options).map_err(|cause| match cause {
        roxmltree::Error::NodesLimitReached => {
            Error::invalid(format!("more than the limit of {MAX_NODES} XML nodes"))
        }
        _ => Error::invalid(format!("not well-formed XML: {}", cause.to_string().escape_debug())),
    })?;
    let root = document.root_element();
    if root.tag_name().name() != name {
        refuse!("its root element is {}, not <{name}>", quote(root.tag_name().name().as_bytes()));
    }
    read(root)
}

pub(crate) trait Element<'a, 'text: 'a>: Copy {
    fn node(self) -> Node<'a, 'text>;

    /// Its children that have a name.
    fn all(self, name: &'static str) -> impl Iterator<Item = Node<'a, 'text>> + Clone {
        self.node().children().filter(move |child| child.tag_name().name() == name)
    }

    fn child(self, name: &'static str) -> Option<Node<'a, 'text>> {
        self.all(name).next()
    }

    fn required_child(self, name: &'static str) -> Result<Node<'a, 'text>> {
        self.child(name).ok_or_else(|| {
            self.error(format!("<{}> has no <{name}>", self.node().tag_name().name()))
        })
    }

    fn required(self, attribute: &str) -> Result<&'a str> {
        let node = self.node();
        node.attribute(attribute)
            .ok_or_else(|| self.error(format!("<{}> has no {attribute}", node.tag_name().name())))
    }

    /// The finite numbers of an attribute, if it has that.
    fn numbers<const N: usize>(self, attribute: &str) -> Result<Option<[f64; N]>> {
        let parse = |text: &str| {
            let all =
                reals(text.as_bytes()).map_err(|cause| self.locate(cause.about(attribute)))?;
            let is_finite = all.iter().all(|x| x.is_finite());
            all.try_into().ok().filter(|_| is_finite).ok_or_else(|| {
                self.error(format!(
                    "{attribute} is {}; it needs {N} finite number{}",
                    quote(text.as_bytes()),
                    &"s"[..usize::from(N > 1)]
                ))
            })
        };
        self.node().attribute(attribute).map(parse).transpose()
    }

    fn required_numbers<const N: usize>(self, attribute: &str) -> Result<[f64; N]> {
        self.required(attribute)?;
        Ok(self.numbers(attribute)?.unwrap_or([0.0; N]))
    }

    /// The words of its text, which comments may interrupt.
    fn words(self) -> impl Iterator<Item = &'a [u8]> {
        let pieces = self.node().children().filter(Node::is_text).filter_map(|piece| piece.text());
        pieces.flat_map(|piece| text::words(piece.as_bytes()))
    }

    fn error(self, cause: String) -> Error {
        self.locate(Error::invalid(cause))
    }

    /// Names its line.
    fn locate(self, error: Error) -> Error {
        let node = self.node();
        error.at("line", node.document().text_pos_at(node.range().start).row)
    }
}

impl<'a, 'text: 'a> Element<'a, 'text> for Node<'a, 'text> {
    fn node(self) -> Self {
        self
    }
}

fn reals(text: &[u8]) -> Result<Vec<f64>> {
    parsed(text::words(text), number::real)
}

/// A list of some words.
pub(crate) fn parsed<'a, T>(
    words: impl Iterator<Item = &'a [u8]>,
    parse: impl Fn(&[u8]) -> Result<T>,
) -> Result<Vec<T>> {
    let mut all = Vec::new();
    for word in words {
        all.try_push(parse(word)?)?;
    }
    Ok(all)
}
