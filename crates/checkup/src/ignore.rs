//! `.mcptend.toml` silences rules for the configs in its folder and below. It never changes a server's state.

use std::collections::HashMap;
use std::path::Path;

use mcptend_config::{Disk, Document, Node, Span, Unreadable};
use mcptend_diagnose::{Note, Rule, raised};
use mcptend_model::name_key;

use crate::checkup::{Checkup, PathNote};
use crate::snippet::region;

const FILE: &str = ".mcptend.toml";

#[derive(Clone)]
struct Ignored {
    /// The key of a server's name, or `None` for all.
    server: Option<String>,
    code: &'static str,
}

/// What one file says. A part that is wrong does not undo the others.
#[derive(Default)]
struct IgnoreFile {
    ignored: Vec<Ignored>,
    faults: Vec<PathNote>,
}

impl Checkup {
    pub(crate) fn drop_ignored(&mut self) {
        let ignored_in_file = self.read_ignore_files();
        for ((_, notes), ignored) in self.files.iter_mut().zip(&ignored_in_file) {
            self.ignored += drop_notes(notes, ignored, None);
        }
        for case in &mut self.cases {
            let server = name_key(&case.entry.name);
            self.ignored += drop_notes(&mut case.notes, &ignored_in_file[case.file], Some(&server));
        }
    }

    /// What is ignored in each of the checkup's files.
    fn read_ignore_files(&mut self) -> Vec<Vec<Ignored>> {
        let mut by_folder: HashMap<&Path, Vec<Ignored>> = HashMap::new();
        let mut by_file = Vec::new();
        for (reading, _) in &self.files {
            let mut ignored = Vec::new();
            for folder in reading.file.path.ancestors().skip(1) {
                let of_folder = by_folder.entry(folder).or_insert_with(|| {
                    let file = IgnoreFile::read(&folder.join(FILE), &self.disk);
                    self.path_notes.extend(file.faults);
                    file.ignored
                });
                ignored.extend_from_slice(of_folder);
            }
            by_file.push(ignored);
        }
        by_file
    }
}

/// Returns how many were dropped.
fn drop_notes(notes: &mut Vec<Note>, ignored: &[Ignored], server: Option<&str>) -> usize {
    let is_ignored = |note: &mut Note| {
        ignored.iter().any(|ignored| {
            let is_for_it = ignored.server.is_none() || ignored.server.as_deref() == server;
            is_for_it && ignored.code == note.rule.code
        })
    };
    notes.extract_if(.., is_ignored).count()
}

impl IgnoreFile {
    fn read(path: &Path, disk: &Disk) -> Self {
        let mut read = Self::default();
        let file = disk.read(path);
        match &file.tree {
            Ok(root) => read.add_table(&file, root, None),
            Err(Unreadable::Missing) => {}
            Err(Unreadable::Syntax(error)) => {
                read.add_fault(
                    &file,
                    error.span,
                    &format!("the file is not valid TOML: {}", error.message),
                );
            }
            Err(_) => read.add_fault(&file, Span::at(0), "the file cannot be read as UTF-8 text"),
        }
        read
    }

    fn add_table(&mut self, file: &Document, table: &Node, server: Option<&str>) {
        for member in table.members() {
            let holds_tables = member.node.is_map()
                && member
                    .node
                    .members()
                    .iter()
                    .all(|inner| inner.node.is_map());
            if member.key == "ignore" && member.node.is_list() {
                self.add_codes(file, member.node.items(), server);
            } else if member.key == "servers" && server.is_none() && holds_tables {
                for inner in member.node.members() {
                    self.add_table(file, &inner.node, Some(&inner.key));
                }
            } else {
                self.add_fault(
                    file,
                    member.key_span,
                    &format!("\"{}\" is no list of rules to ignore", member.key),
                );
            }
        }
    }

    fn add_codes(&mut self, file: &Document, codes: &[Node], server: Option<&str>) {
        for code in codes {
            match code.text().and_then(Rule::named) {
                Some(rule) => self.ignored.push(Ignored {
                    server: server.map(name_key),
                    code: rule.code,
                }),
                None => self.add_fault(
                    file,
                    code.span,
                    &format!("{} is no rule", file.source(code.span)),
                ),
            }
        }
    }

    fn add_fault(&mut self, file: &Document, span: Span, fault: &str) {
        self.faults.push(PathNote {
            path: file.path.clone(),
            region: Some(region(file, span)),
            note: raised::invalid_ignore_file(fault),
        });
    }
}
