//! Hides the values of variables in text that is quoted from a file.
//!
//! A variable's name need not say that it holds a secret, so quoted lines hide every value that they are not about.

use std::collections::{HashMap, HashSet};

use mcptend_redact::{MASK, is_harmless, is_literal};

use super::document::{Document, Literal};
use super::format::Format;
use super::node::{Member, Node};
use super::span::Span;

/// The keys under which agents keep an entry's variables.
pub(crate) const ENV_KEYS: [&str; 3] = ["env", "envs", "environment"];

impl Document {
    /// In the order of the file.
    pub fn literals(&self) -> &[Literal] {
        self.literals.get_or_init(|| self.find_literals(None))
    }

    /// Those of the whole file, or only those in the values that touch `near`.
    fn find_literals(&self, near: Option<Span>) -> Vec<Literal> {
        let mut literals = Vec::new();
        if let Some(root) = self.root() {
            self.collect_literals("", root, near, &mut literals);
        }
        literals.sort_by_key(|literal| literal.span.start);
        literals
    }

    /// `node` is the value of `key`. The root and the items of a list have the empty key.
    fn collect_literals(
        &self,
        key: &str,
        node: &Node,
        near: Option<Span>,
        literals: &mut Vec<Literal>,
    ) {
        let holds_variables = ENV_KEYS.contains(&key);
        // Each of the keys starts with these letters.
        if !holds_variables && !node.may_hold_key("env") {
            return;
        }
        for item in touching(node.items(), near, |item| item.span) {
            self.collect_literals("", item, near, literals);
        }
        for member in touching(node.members(), near, |member| member.node.span) {
            if holds_variables {
                literals.extend(self.as_literal(member));
            }
            self.collect_literals(&member.key, &member.node, near, literals);
        }
    }

    fn as_literal(&self, variable: &Member) -> Option<Literal> {
        let source = self.source(variable.node.span);
        let value = source.trim_matches(['"', '\'']);
        if !variable.node.is_scalar() || !is_literal(value) {
            return None;
        }
        let opening_quotes = source.len() - source.trim_start_matches(['"', '\'']).len();
        let start = variable.node.span.start + opening_quotes;
        Some(Literal {
            name: variable.key.clone(),
            span: Span::new(start, start + value.len()),
        })
    }

    /// The text of `span` with a mask over each literal that is not spared. Line ends stay.
    pub fn veiled(&self, span: Span, is_spared: impl Fn(&Literal) -> bool) -> String {
        // In JSON each value's span holds those below it, so the rest of a large file need not be searched.
        if self.format == Format::Json {
            self.mask(span, &self.find_literals(Some(span)), is_spared)
        } else {
            self.mask(span, self.literals(), is_spared)
        }
    }

    /// The whole text as one side of a diff. A value shows only if it is harmless, and `other` has changed it.
    pub fn veiled_beside(&self, other: &Self) -> String {
        let mut other_values: HashMap<&str, HashSet<&str>> = HashMap::new();
        for literal in other.literals() {
            let values = other_values.entry(&literal.name).or_default();
            values.insert(other.source(literal.span));
        }
        let has_same_count = self.literals().len() == other.literals().len();
        let is_shown = |literal: &Literal| {
            let value = self.source(literal.span);
            let others = other_values.get(&*literal.name);
            let is_changed = has_same_count && others.is_some_and(|others| !others.contains(value));
            is_changed && is_harmless(&literal.name, value)
        };
        self.veiled(Span::new(0, self.text.len()), is_shown)
    }

    fn mask(
        &self,
        span: Span,
        literals: &[Literal],
        is_spared: impl Fn(&Literal) -> bool,
    ) -> String {
        let first = literals.partition_point(|literal| literal.span.end <= span.start);
        let mut text = String::new();
        let mut copied_to = span.start;
        for literal in &literals[first..] {
            if literal.span.start >= span.end {
                break;
            }
            if is_spared(literal) || literal.span.end <= copied_to {
                continue;
            }
            let hidden = Span::new(
                literal.span.start.max(copied_to),
                literal.span.end.min(span.end),
            );
            text.push_str(self.source(Span::new(copied_to, hidden.start)));
            text.push_str(&mask_each_line(self.source(hidden)));
            copied_to = hidden.end;
        }
        text.push_str(self.source(Span::new(copied_to, span.end)));
        text
    }
}

/// Those of `parts` that overlap `span`, or all of them if there is none. The parts must be in the order of the file.
fn touching<T>(parts: &[T], span: Option<Span>, span_of: impl Fn(&T) -> Span) -> &[T] {
    let Some(span) = span else {
        return parts;
    };
    let first = parts.partition_point(|part| span_of(part).end <= span.start);
    let count = parts[first..].partition_point(|part| span_of(part).start < span.end);
    &parts[first..first + count]
}

fn mask_each_line(text: &str) -> String {
    let masks: Vec<&str> = text.split('\n').map(|_| MASK).collect();
    masks.join("\n")
}

#[test]
fn values_are_hidden_and_references_paths_and_lines_stay() {
    let text = "[a.env]\nDB = 'plain'\nN = 4711\nR = '${R}'\nP = '/bin'\nM = '''x\ny'''\nS = 'spared'\n[b]\nc = 'd'\n";
    let file = Document::parse("a.toml".as_ref(), Format::Toml, text.into());
    let expected = text
        .replace("plain", MASK)
        .replace("4711", MASK)
        .replace("x\ny", "••••\n••••");
    assert_eq!(
        file.veiled(Span::new(0, text.len()), |literal| literal.name == "S"),
        expected
    );
    assert_eq!(file.veiled(Span::new(16, 23), |_| false), "••••'\nN ");
}

#[test]
fn any_part_of_a_json_file_is_veiled_as_in_the_whole() {
    let text =
        r#"{"a": [{"env": {"K": "one", "N": 22}}], "b": "shown", "c": {"envs": {"L": "three"}}}"#;
    let file = Document::parse("a.json".as_ref(), Format::Json, text.into());
    assert_eq!(file.literals().len(), 3);
    for end in 0..=text.len() {
        for start in 0..=end {
            let span = Span::new(start, end);
            let expected = file.mask(span, file.literals(), |_| false);
            assert_eq!(file.veiled(span, |_| false), expected, "{span:?}");
        }
    }
}
