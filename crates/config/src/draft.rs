//! An entry as it would be after some edits, with nothing written.

use std::sync::Arc;

use crate::disk::Disk;
use crate::edit::{Edit, Splice, Unsafe};
use crate::entry::{Entry, Hold};
use crate::read::read;
use crate::resolve::resolve;
use crate::spec::Spec;
use crate::syntax::{Format, Keys, Node, Span};

impl Entry {
    /// What the agent would start under this name if the edits were made. It reads all the agent's files again.
    pub fn after(&self, edits: &[Edit], disk: &Disk) -> Option<Self> {
        let edited = self.file.edited(edits).ok()?;
        let disk = disk.with(Arc::new(edited));
        let mut namesakes: Vec<Self> = read(&self.visit, &disk)
            .into_iter()
            .flat_map(|reading| reading.entries)
            .filter(|entry| entry.name == self.name)
            .collect();
        let itself = namesakes.iter().position(|entry| entry.is_same_as(self));
        let strongest_startable = namesakes.iter().rposition(|entry| entry.hold.is_none());
        let mut entry = namesakes.swap_remove(itself.or(strongest_startable)?);
        // Our own edit does not end the user's trust.
        if self.hold.is_none() && entry.hold == Some(Hold::Untrusted) {
            entry.hold = None;
        }
        Some(entry)
    }

    /// As [`Entry::after`], but it reads the other entries again only if an edit reaches outside this one.
    pub fn draft(&self, edits: &[Edit], disk: &Disk) -> Option<Self> {
        // Edits that cannot be made to the text give no draft.
        self.splices(edits).ok()?;
        self.with_edits(edits, disk)
            .or_else(|| self.after(edits, disk))
    }

    /// This entry alone with the edits, which costs the same in a file of any size. Its hold and its spans are not
    /// brought up to date. `None` if an edit reaches outside the entry.
    pub fn with_edits(&self, edits: &[Edit], disk: &Disk) -> Option<Self> {
        let mut data = self.node.to_json();
        for edit in edits {
            let within_entry = edit.moved(&self.place.keys, &Keys::default())?;
            within_entry.change(&mut data)?;
        }
        let node = Node::from_json(&data, self.place.span);
        let is_misplaced = self.hold == Some(Hold::Misplaced);
        let schema = self.layer.schema(self.agent, is_misplaced);
        let spec = Spec::read(&node, &self.place.keys, schema);
        let resolved = resolve(
            &spec,
            &self.file,
            self.layer,
            &self.places,
            &self.environment,
            disk,
        );
        Some(Self {
            node,
            spec,
            resolved,
            ..self.clone()
        })
    }

    /// The edits as changes to the text of the entry's file.
    pub fn splices(&self, edits: &[Edit]) -> Result<Vec<Splice>, Unsafe> {
        match self.splices_of_excerpt(edits) {
            Some(splices) => Ok(splices),
            None => Ok(self.file.patch(edits)?.splices().to_vec()),
        }
    }

    /// Each edit after the first parses the text again, so that text is cut down to the entry where it can be.
    fn splices_of_excerpt(&self, edits: &[Edit]) -> Option<Vec<Splice>> {
        let Excerpt { span, keys } = self.excerpt()?;
        let excerpt = self.file.with_text(self.file.source(span).into());
        let is_whole_entry = excerpt.root()?.at(&keys.0)?.to_json() == self.node.to_json();
        if !is_whole_entry {
            return None;
        }
        let edits: Vec<Edit> = edits
            .iter()
            .map(|edit| edit.moved(&self.place.keys, &keys))
            .collect::<Option<_>>()?;
        let mut splices = excerpt.patch(&edits).ok()?.splices().to_vec();
        for splice in &mut splices {
            splice.span = splice.span.shifted(span.start);
        }
        Some(splices)
    }

    fn excerpt(&self) -> Option<Excerpt> {
        match self.file.format {
            Format::Json | Format::Json5 => Some(Excerpt {
                span: self.node.span,
                keys: Keys::default(),
            }),
            Format::Toml => Some(Excerpt {
                span: self.lines()?,
                keys: self.place.keys.clone(),
            }),
            Format::Yaml => Some(Excerpt {
                span: self.lines()?,
                keys: Keys::from_iter([self.place.keys.name()]),
            }),
            Format::Xml | Format::Plist => None,
        }
    }

    /// The whole lines from the entry's name to its last value.
    fn lines(&self) -> Option<Span> {
        let text = &self.file.text;
        let before = text.get(..self.place.span.start)?;
        let start = before.rfind('\n').map_or(0, |at| at + 1);
        let last = end_of(&self.node);
        let end = match text.get(last..)?.find('\n') {
            Some(at) => last + at + 1,
            None => text.len(),
        };
        Some(Span::new(start, end))
    }
}

/// The part of a file that holds one entry, to be parsed alone.
struct Excerpt {
    span: Span,
    /// They lead to the entry within the excerpt.
    keys: Keys,
}

/// A table of TOML spans only its header, so its values are asked too.
fn end_of(node: &Node) -> usize {
    node.children().map(end_of).fold(node.span.end, usize::max)
}
