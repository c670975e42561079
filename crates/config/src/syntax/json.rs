//! JSON and JSON5, with the extensions of JSON that some agents accept.
//!
//! JSON is parsed strictly first. If that fails, its comments and trailing commas are noted and blanked out, and it is
//! parsed strictly again.

use std::sync::Arc;

use jsonc_parser::ast::{ObjectProp, Value as Ast};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseError;
use jsonc_parser::tokens::Token;
use jsonc_parser::{
    CollectOptions, ParseOptions, Scanner, ScannerOptions, parse_to_ast, parse_to_serde_value,
};
use mcptend_launch::without_lone_surrogates;
use serde::de::IgnoredAny;

use super::error::{SyntaxError, Unreadable};
use super::format::{Format, SyntaxExtension};
use super::node::{Member, Node, Value, lazy};
use super::span::Span;

/// Reads `file` from `offset` on, which is past any byte-order mark.
pub(super) fn parse(
    file: &Arc<String>,
    offset: usize,
    extensions: &mut Vec<(SyntaxExtension, Span)>,
) -> Result<Node, Unreadable> {
    let strict = parse_strict(file, offset, extensions);
    if !matches!(strict, Err(Unreadable::Syntax(_))) {
        return strict;
    }
    let found = find_extensions(&without_lone_surrogates(&file[offset..]));
    if found.is_empty() {
        return strict;
    }
    // Spaces take their place, so that every span stays true.
    let mut blanked = String::clone(file);
    for (extension, span) in found {
        let span = span.shifted(offset);
        blanked.replace_range(span.range(), &" ".repeat(span.range().len()));
        extensions.push((extension, span));
    }
    parse_strict(&Arc::new(blanked), offset, extensions)
}

/// `offset` is where `text` starts in its file.
pub(super) fn parse_json5(
    text: &str,
    offset: usize,
    extensions: &mut Vec<(SyntaxExtension, Span)>,
) -> Result<Node, Unreadable> {
    let root = build_tree(text, offset, Format::Json5)?;
    Ok(root.unwrap_or_else(|| empty_file(offset + text.len(), extensions)))
}

fn parse_strict(
    file: &Arc<String>,
    offset: usize,
    extensions: &mut Vec<(SyntaxExtension, Span)>,
) -> Result<Node, Unreadable> {
    let text = &file[offset..];
    if text.len() >= lazy::LARGE && text.trim_ascii_start().starts_with(['{', '[']) {
        return parse_large(file, offset);
    }
    let Some(root) = build_tree(text, offset, Format::Json)? else {
        return Ok(empty_file(file.len(), extensions));
    };
    // jsonc-parser lets through what `JSON.parse` refuses, such as a line break in a string.
    match serde_json::from_str::<IgnoredAny>(text) {
        Ok(_) => Ok(root),
        Err(error) => Err(serde_error(&error, text, offset)),
    }
}

fn parse_large(file: &Arc<String>, offset: usize) -> Result<Node, Unreadable> {
    match lazy::root(file, offset) {
        Ok(root) => Ok(root),
        Err(lazy::Refusal::TooManyKeys) => Err(Unreadable::TooManyKeys),
        Err(lazy::Refusal::NotJson) => Err(large_file_error(&file[offset..], offset)),
    }
}

/// `None` for a text that holds no value.
fn build_tree(text: &str, offset: usize, format: Format) -> Result<Option<Node>, Unreadable> {
    let build = |text: &str| -> Result<Option<Node>, ParseError> {
        let parsed = parse_to_ast(text, &CollectOptions::default(), &options(format))?;
        Ok(parsed.value.map(|ast| convert(ast, offset)))
    };
    // JavaScript takes half of a surrogate pair in a string, and jsonc-parser does not.
    let built = build(text).or_else(|_| build(&without_lone_surrogates(text)));
    built.map_err(|error| jsonc_error(&error, offset))
}

/// A file without a value counts as an empty map.
fn empty_file(end: usize, extensions: &mut Vec<(SyntaxExtension, Span)>) -> Node {
    extensions.push((SyntaxExtension::EmptyFile, Span::at(0)));
    Node {
        span: Span::at(end),
        value: Value::Map(Vec::new()),
    }
}

/// The error that a small file would get, found without building a tree.
fn large_file_error(text: &str, offset: usize) -> Unreadable {
    let mended = without_lone_surrogates(text);
    if let Err(error) = parse_to_serde_value::<IgnoredAny>(&mended, &options(Format::Json)) {
        return jsonc_error(&error, offset);
    }
    match serde_json::from_str::<IgnoredAny>(text) {
        Err(error) => serde_error(&error, text, offset),
        Ok(_) => Unreadable::Inaccessible("it cannot be read as JSON".into()),
    }
}

fn jsonc_error(error: &ParseError, offset: usize) -> Unreadable {
    Unreadable::Syntax(SyntaxError {
        span: Span::at(offset + error.range().start),
        message: error.kind().to_string().to_lowercase(),
    })
}

/// serde_json gives the place as a line and a column in bytes, and repeats it in its message.
fn serde_error(error: &serde_json::Error, text: &str, offset: usize) -> Unreadable {
    let lines_above = text.split_inclusive('\n').take(error.line() - 1);
    let line_start: usize = lines_above.map(str::len).sum();
    let start = text.floor_char_boundary((line_start + error.column()).saturating_sub(1));
    let message = error.to_string();
    let without_place = message.split(" at line").next().unwrap_or_default();
    Unreadable::Syntax(SyntaxError {
        span: Span::at(offset + start),
        message: without_place.into(),
    })
}

fn options(format: Format) -> ParseOptions {
    let is_json5 = format == Format::Json5;
    ParseOptions {
        allow_comments: is_json5,
        allow_loose_object_property_names: is_json5,
        allow_trailing_commas: is_json5,
        allow_missing_commas: false,
        allow_single_quoted_strings: is_json5,
        allow_hexadecimal_numbers: is_json5,
        allow_unary_plus_numbers: is_json5,
        allow_bare_decimal_point_numbers: is_json5,
        allow_non_finite_numbers: is_json5,
        allow_extended_string_escapes: is_json5,
    }
}

/// The comments and trailing commas, up to the first token that cannot be read.
fn find_extensions(text: &str) -> Vec<(SyntaxExtension, Span)> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let mut found = Vec::new();
    // These two describe the last token that was no comment.
    let mut comma_after_value = None;
    let mut follows_value = false;
    while let Ok(Some(token)) = scanner.scan() {
        let span = Span::new(scanner.token_start(), scanner.token_end());
        if matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)) {
            found.push((SyntaxExtension::Comment, span));
            continue;
        }
        if let Some(comma) = comma_after_value.take()
            && matches!(token, Token::CloseBrace | Token::CloseBracket)
        {
            found.push((SyntaxExtension::TrailingComma, comma));
        }
        if token == Token::Comma && follows_value {
            comma_after_value = Some(span);
        }
        follows_value = !matches!(
            token,
            Token::Comma | Token::Colon | Token::OpenBrace | Token::OpenBracket
        );
    }
    found
}

fn convert(ast: Ast<'_>, offset: usize) -> Node {
    let span = span_of(&ast, offset);
    let value = match ast {
        Ast::NullKeyword(_) => Value::Null,
        Ast::BooleanLit(flag) => Value::Flag(flag.value),
        Ast::NumberLit(number) => Value::number_or_zero(number.value.parse().ok()),
        Ast::StringLit(text) => Value::Text(text.value.into_owned()),
        Ast::Array(list) => {
            let items = list.elements.into_iter();
            Value::List(items.map(|item| convert(item, offset)).collect())
        }
        Ast::Object(map) => {
            let members = map.properties.into_iter();
            Value::Map(
                members
                    .map(|member| convert_member(member, offset))
                    .collect(),
            )
        }
    };
    Node { span, value }
}

fn convert_member(property: ObjectProp<'_>, offset: usize) -> Member {
    Member {
        key_span: span_of(&property.name, offset),
        key: property.name.into_string(),
        node: convert(property.value, offset),
    }
}

fn span_of(ranged: &impl Ranged, offset: usize) -> Span {
    Span::new(ranged.start(), ranged.end()).shifted(offset)
}
