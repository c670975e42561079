//! `.mcptend.toml` silences rules for the configs in its folder and below. It never changes a server's state.

use std::collections::HashMap;
use std::path::Path;

use mcptend_config::{Disk, Node, Unreadable, name_key};
use mcptend_diagnose::Rule;
use mcptend_redact::Clean;

use crate::{Checkup, Error, Noted};

const FILE: &str = ".mcptend.toml";

/// A rule, for one server or for all.
type Ignored = (Option<String>, &'static str);

impl Checkup {
    pub(crate) fn drop_ignored(&mut self) -> Result<(), Error> {
        let mut by_folder: HashMap<&Path, Vec<Ignored>> = HashMap::new();
        let mut by_file = Vec::new();
        for (reading, _) in &self.files {
            let mut ignored = Vec::new();
            for folder in reading.file.path.ancestors().skip(1) {
                if !by_folder.contains_key(folder) {
                    let path = folder.join(FILE);
                    by_folder.insert(
                        folder,
                        read(&path, &self.disk).map_err(|fault| {
                            Error::Settings(
                                Clean::plain(&path.to_string_lossy()),
                                Clean::plain(&fault),
                            )
                        })?,
                    );
                }
                ignored.extend(by_folder[folder].iter().cloned());
            }
            by_file.push(ignored);
        }
        let of_files = self
            .files
            .iter_mut()
            .enumerate()
            .map(|(index, (_, notes))| (index, None, notes));
        let of_cases = self
            .cases
            .iter_mut()
            .map(|case| (case.file, Some(&case.entry.name), &mut case.notes));
        for (file, server, notes) in of_files.chain(of_cases) {
            let is_ignored = |noted: &mut Noted| {
                by_file[file].iter().any(|(only, code)| {
                    *code == noted.note.rule.code
                        && (only.is_none() || *only == server.map(|name| name_key(name)))
                })
            };
            self.ignored += notes.extract_if(.., is_ignored).count();
        }
        Ok(())
    }
}

fn read(path: &Path, disk: &Disk) -> Result<Vec<Ignored>, String> {
    let file = disk.read(path);
    let root = match &file.tree {
        Ok(root) => root,
        Err(Unreadable::Missing) => return Ok(Vec::new()),
        Err(Unreadable::Syntax(error)) => {
            return Err(format!(
                "line {}: {}",
                file.position(error.span.start).line,
                error.message
            ));
        }
        Err(_) => return Err("it cannot be read as UTF-8 text".into()),
    };
    let servers = root
        .get("servers")
        .map(Node::members)
        .unwrap_or_default()
        .iter()
        .map(|server| (Some(name_key(&server.key)), &server.node));
    let mut ignored = Vec::new();
    for (server, table) in [(None, root)].into_iter().chain(servers) {
        for member in table
            .members()
            .iter()
            .filter(|member| server.is_some() || member.key != "servers")
        {
            if member.key != "ignore" || !member.node.is_list() {
                return Err(format!(
                    "line {}: expected ignore = [\"rule-id\", …]",
                    file.position(member.key_span.start).line
                ));
            }
            for code in member.node.items() {
                let rule = code.text().and_then(Rule::named).ok_or_else(|| {
                    format!(
                        "{} is no rule; `mcptend explain` lists them",
                        file.source(code.span)
                    )
                })?;
                ignored.push((server.clone(), rule.code));
            }
        }
    }
    Ok(ignored)
}
