//! A variable's name need not say that it holds a secret, so lines that are quoted from a file hide every value
//! that they are not about.

use mcptend_redact::{MASK, is_literal};

use super::{Document, Node, Span};

/// The keys under which agents keep an entry's variables.
pub(crate) const HOLDERS: [&str; 3] = ["env", "envs", "environment"];

/// A variable whose value is written out in the file.
pub struct Literal {
    pub name: String,
    /// The value's, without its quotes.
    pub span: Span,
}

impl Document {
    /// In the order of the file.
    pub fn literals(&self) -> &[Literal] {
        self.literals.get_or_init(|| {
            let mut literals = Vec::new();
            self.root()
                .into_iter()
                .for_each(|root| self.collect_literals("", root, &mut literals));
            literals.sort_by_key(|literal| literal.span.start);
            literals
        })
    }

    fn collect_literals(&self, key: &str, node: &Node, literals: &mut Vec<Literal>) {
        if !HOLDERS.contains(&key) && !node.may_hold_key("env") {
            return;
        }
        node.items()
            .iter()
            .for_each(|item| self.collect_literals("", item, literals));
        for member in node.members() {
            let (node, source) = (&member.node, self.source(member.node.span));
            let value = source.trim_matches(['"', '\'']);
            if HOLDERS.contains(&key) && !node.is_map() && !node.is_list() && is_literal(value) {
                let start =
                    node.span.start + source.len() - source.trim_start_matches(['"', '\'']).len();
                literals.push(Literal {
                    name: member.key.clone(),
                    span: Span::new(start, start + value.len()),
                });
            }
            self.collect_literals(&member.key, node, literals);
        }
    }

    /// The text of `span` with a mask over each literal that is not spared. Line ends stay.
    pub fn veiled(&self, span: Span, is_spared: impl Fn(&Literal) -> bool) -> String {
        let literals = &self.literals()[self
            .literals()
            .partition_point(|literal| literal.span.end <= span.start)..];
        let (mut text, mut shown_to) = (String::new(), span.start);
        for literal in literals
            .iter()
            .take_while(|literal| literal.span.start < span.end)
        {
            if !is_spared(literal) && literal.span.end > shown_to {
                let hidden = Span::new(
                    literal.span.start.max(shown_to),
                    literal.span.end.min(span.end),
                );
                text += self.source(Span::new(shown_to, hidden.start));
                text += &vec![MASK; self.source(hidden).split('\n').count()].join("\n");
                shown_to = hidden.end;
            }
        }
        text + self.source(Span::new(shown_to, span.end))
    }
}

#[test]
fn values_are_hidden_and_references_paths_and_lines_stay() {
    let text = "[a.env]\nDB = 'plain'\nN = 4711\nR = '${R}'\nP = '/bin'\nM = '''x\ny'''\nS = 'spared'\n[b]\nc = 'd'\n";
    let file = Document::parse("a.toml".as_ref(), super::Format::Toml, text.into());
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
