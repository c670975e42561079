//! Hides the values of variables in text that is quoted from a file.
//!
//! A variable's name need not say that it holds a secret, so quoted lines hide every value that they are not about.

use mcptend_redact::{MASK, is_literal};

use super::document::{Document, Literal};
use super::node::{Member, Node};
use super::span::Span;

/// The keys under which agents keep an entry's variables.
pub(crate) const ENV_KEYS: [&str; 3] = ["env", "envs", "environment"];

impl Document {
    /// In the order of the file.
    pub fn literals(&self) -> &[Literal] {
        self.literals.get_or_init(|| {
            let mut literals = Vec::new();
            if let Some(root) = self.root() {
                self.collect_literals("", root, &mut literals);
            }
            literals.sort_by_key(|literal| literal.span.start);
            literals
        })
    }

    /// `node` is the value of `key`. The root and the items of a list have the empty key.
    fn collect_literals(&self, key: &str, node: &Node, literals: &mut Vec<Literal>) {
        let holds_variables = ENV_KEYS.contains(&key);
        // Each of the keys starts with these letters.
        if !holds_variables && !node.may_hold_key("env") {
            return;
        }
        for item in node.items() {
            self.collect_literals("", item, literals);
        }
        for member in node.members() {
            if holds_variables {
                literals.extend(self.as_literal(member));
            }
            self.collect_literals(&member.key, &member.node, literals);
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
        let literals = self.literals();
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

fn mask_each_line(text: &str) -> String {
    let masks: Vec<&str> = text.split('\n').map(|_| MASK).collect();
    masks.join("\n")
}

#[test]
fn values_are_hidden_and_references_paths_and_lines_stay() {
    let text = "[a.env]\nDB = 'plain'\nN = 4711\nR = '${R}'\nP = '/bin'\nM = '''x\ny'''\nS = 'spared'\n[b]\nc = 'd'\n";
    let file = Document::parse("a.toml".as_ref(), super::format::Format::Toml, text.into());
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
