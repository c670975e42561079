//! One file: its text, and its tree or the reason why it has none.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::error::Unreadable;
use super::format::{BYTE_ORDER_MARK, Format, SyntaxExtension};
use super::node::Node;
use super::position::{Landmarks, Position};
use super::span::Span;
use super::{json, toml, xml, yaml};

/// A file that has been read, or that could not be.
pub struct Document {
    pub path: PathBuf,
    pub format: Format,
    /// The tree of a large file shares it.
    pub text: Arc<String>,
    pub tree: Result<Node, Unreadable>,
    /// Each use of a syntax extension in the text.
    pub extensions: Vec<(SyntaxExtension, Span)>,
    landmarks: OnceLock<Landmarks>,
    /// The cache of [`Document::literals`].
    pub(super) literals: OnceLock<Vec<Literal>>,
}

/// A variable whose value is written out in the file.
pub struct Literal {
    pub name: String,
    /// The value's, without its quotes.
    pub span: Span,
}

impl Document {
    pub fn parse(path: &Path, format: Format, text: String) -> Self {
        let text = Arc::new(text);
        let mut extensions = Vec::new();
        let body = text.trim_start_matches(BYTE_ORDER_MARK);
        let offset = text.len() - body.len();
        if offset > 0 {
            extensions.push((SyntaxExtension::ByteOrderMark, Span::new(0, offset)));
        }
        let tree = match format {
            Format::Json => json::parse(&text, offset, &mut extensions),
            Format::Json5 => json::parse_json5(body, offset, &mut extensions),
            Format::Toml => toml::parse(body, offset).map_err(Unreadable::Syntax),
            Format::Yaml => yaml::parse(body, offset),
            Format::Xml | Format::Plist => xml::parse(body, offset).map_err(Unreadable::Syntax),
        };
        Self {
            text,
            extensions,
            ..Self::without_text(path, format, tree)
        }
    }

    /// Parses the bytes of a file, which must be UTF-8 unless it is a property list.
    pub(crate) fn decode(path: &Path, format: Format, bytes: Vec<u8>) -> Self {
        if format == Format::Plist {
            let tree = xml::property_list(&bytes).map_err(Unreadable::Inaccessible);
            return Self::without_text(path, format, tree);
        }
        match utf8_text(bytes) {
            Ok(text) => Self::parse(path, format, text),
            Err(fault) => Self::without_text(path, format, Err(fault)),
        }
    }

    pub(crate) fn without_text(
        path: &Path,
        format: Format,
        tree: Result<Node, Unreadable>,
    ) -> Self {
        Self {
            path: path.into(),
            format,
            text: Arc::default(),
            tree,
            extensions: Vec::new(),
            landmarks: OnceLock::new(),
            literals: OnceLock::new(),
        }
    }

    /// The same file with another text.
    pub fn with_text(&self, text: String) -> Self {
        Self::parse(&self.path, self.format, text)
    }

    pub fn root(&self) -> Option<&Node> {
        self.tree.as_ref().ok()
    }

    pub fn exists(&self) -> bool {
        !matches!(self.tree, Err(Unreadable::Missing))
    }

    /// The text of a span, or the empty text if the file has no such span.
    pub fn source(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or("")
    }

    pub fn position(&self, offset: usize) -> Position {
        let landmarks = self.landmarks.get_or_init(|| Landmarks::of(&self.text));
        landmarks.position(&self.text, offset)
    }
}

fn utf8_text(bytes: Vec<u8>) -> Result<String, Unreadable> {
    let is_utf16 = is_utf16(&bytes);
    match String::from_utf8(bytes) {
        // Without a byte-order mark, ASCII in UTF-16 is also valid UTF-8.
        Ok(_) if is_utf16 => Err(Unreadable::NotUtf8 { is_utf16, line: 1 }),
        Ok(text) => Ok(text),
        Err(error) => {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = valid.split(|&byte| byte == b'\n').count();
            Err(Unreadable::NotUtf8 { is_utf16, line })
        }
    }
}

/// Whether the bytes start with a byte-order mark of UTF-16, or with the zero byte that it gives an ASCII character.
pub(crate) fn is_utf16(bytes: &[u8]) -> bool {
    matches!(
        bytes,
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, ..] | [_, 0, ..]
    )
}
