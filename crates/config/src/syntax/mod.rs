//! A config file as text and as a tree. Parsing accepts what any agent does, and records each extension of the syntax that it met.

mod json;
mod lazy;
mod node;
mod toml;
mod veil;
mod xml;
mod yaml;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use lazy::KEY_LIMIT;
pub use node::{Key, Keys, Member, Node, Span, Value};
use serde::Deserialize;
pub(crate) use veil::HOLDERS;
pub use veil::Literal;

const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Json,
    Json5,
    Toml,
    Yaml,
    Xml,
    Plist,
}

impl Format {
    /// A file of any other name is taken for JSON.
    pub fn of(path: &Path) -> Self {
        match path
            .extension()
            .map(|extension| extension.to_string_lossy().to_lowercase())
            .as_deref()
        {
            Some("json5") => Self::Json5,
            Some("toml") => Self::Toml,
            Some("yaml" | "yml") => Self::Yaml,
            Some("xml") => Self::Xml,
            Some("plist") => Self::Plist,
            _ => Self::Json,
        }
    }
}

/// A form that some agents accept and others reject.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SyntaxExtension {
    ByteOrderMark,
    Comment,
    TrailingComma,
    EmptyFile,
}

#[derive(Clone, Debug)]
pub enum Unreadable {
    Missing,
    /// A folder, a pipe or a device.
    NotAFile,
    TooLarge,
    /// JSON with more than [`KEY_LIMIT`] keys or items at its top level.
    TooManyKeys,
    /// The part that holds its servers is over [`SERVERS_LIMIT`](crate::SERVERS_LIMIT).
    ServersTooLarge,
    /// YAML with more values, levels or copies by alias than the parser may follow. It may well be valid.
    TooComplex,
    Inaccessible(String),
    NotUtf8 {
        is_utf16: bool,
        line: usize,
    },
    Syntax(SyntaxError),
}

/// The message never quotes the file.
#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
}

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

pub struct Document {
    pub path: PathBuf,
    pub format: Format,
    /// The tree of a large file shares it.
    pub text: Arc<String>,
    pub tree: Result<Node, Unreadable>,
    pub extensions: Vec<(SyntaxExtension, Span)>,
    landmarks: OnceLock<Vec<(usize, Position)>>,
    literals: OnceLock<Vec<Literal>>,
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

    pub(crate) fn decode(path: &Path, format: Format, bytes: Vec<u8>) -> Self {
        if format == Format::Plist {
            return Self::without_text(
                path,
                format,
                xml::property_list(&bytes).map_err(Unreadable::Inaccessible),
            );
        }
        let is_utf16 = is_utf16(&bytes);
        let line = match String::from_utf8(bytes) {
            Ok(text) if !is_utf16 => return Self::parse(path, format, text),
            Ok(_) => 1,
            Err(error) => error.as_bytes()[..error.utf8_error().valid_up_to()]
                .split(|&byte| byte == b'\n')
                .count(),
        };
        Self::without_text(path, format, Err(Unreadable::NotUtf8 { is_utf16, line }))
    }

    pub(crate) fn without_text(
        path: &Path,
        format: Format,
        tree: Result<Node, Unreadable>,
    ) -> Self {
        let (landmarks, literals) = Default::default();
        Self {
            path: path.into(),
            format,
            text: Arc::default(),
            tree,
            extensions: Vec::new(),
            landmarks,
            literals,
        }
    }

    pub fn root(&self) -> Option<&Node> {
        self.tree.as_ref().ok()
    }

    pub fn exists(&self) -> bool {
        !matches!(self.tree, Err(Unreadable::Missing))
    }

    pub fn source(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or("")
    }

    pub fn position(&self, offset: usize) -> Position {
        let landmarks = self.landmarks.get_or_init(|| self.find_landmarks());
        let (start, position) =
            landmarks[landmarks.partition_point(|(start, _)| *start <= offset) - 1];
        advance(position, self.source(Span::new(start, offset)))
    }

    /// Known positions a few lines apart, so that finding one costs the same in a file of any size or shape.
    fn find_landmarks(&self) -> Vec<(usize, Position)> {
        let mut landmarks = vec![(0, Position { line: 1, column: 1 })];
        while let Some(&(start, position)) = landmarks
            .last()
            .filter(|(start, _)| *start < self.text.len())
        {
            let end = self.text.ceil_char_boundary(start + 512);
            landmarks.push((end, advance(position, &self.text[start..end])));
        }
        landmarks
    }
}

pub(crate) fn is_utf16(bytes: &[u8]) -> bool {
    matches!(
        bytes,
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, ..] | [_, 0, ..]
    )
}

fn advance(from: Position, over: &str) -> Position {
    match over.rsplit_once('\n') {
        Some((lines, rest)) => Position {
            line: from.line + 1 + lines.bytes().filter(|&byte| byte == b'\n').count(),
            column: 1 + rest.chars().count(),
        },
        None => Position {
            column: from.column + over.trim_start_matches(BYTE_ORDER_MARK).chars().count(),
            ..from
        },
    }
}
