//! Writes the text that a window asks to copy, and keeps it on the clipboard.

use mcptend_model::{Clean, FileFault, Server};
use mcptend_status::Snapshot;
use mcptend_status::prose::{Prose, Reader, question};
use mcptend_ui::{CopyRequest, View};

/// On X11 a copied text lives only as long as its process, so the resident holds it and not the window.
#[derive(Default)]
pub(crate) struct Clipboard(Option<arboard::Clipboard>);

impl Clipboard {
    pub fn set_text(&mut self, text: String) -> Result<(), arboard::Error> {
        // The desktop broker borrows the clipboard to paste, and then restores it.
        let _turn = mcptend_desktop::clipboard_turn();
        let clipboard = match &mut self.0 {
            Some(clipboard) => clipboard,
            None => self.0.insert(arboard::Clipboard::new()?),
        };
        clipboard.set_text(text)
    }
}

/// The view's status, in the form that its renderings take.
pub(crate) fn snapshot_of(view: &View) -> Snapshot {
    Snapshot {
        status: view.status.clone(),
        is_monitored: true,
        now: view.now(),
    }
}

/// There is no text if the server or the fault is not in the view.
pub(crate) fn text_for(request: CopyRequest, view: &View) -> Option<String> {
    let snapshot = &snapshot_of(view);
    let for_person = Prose {
        snapshot,
        reader: Reader::Person,
    };
    let for_model = Prose {
        snapshot,
        reader: Reader::Model,
    };
    let text = match request {
        CopyRequest::Text(text) => text,
        CopyRequest::ServerDetails(name) => for_person.server(server(view, &name)?),
        CopyRequest::ServerErrors(name) => for_person.errors(server(view, &name)?),
        CopyRequest::ServerQuestion(name) => question(&for_model.server(server(view, &name)?)),
        CopyRequest::FileError { path, index } => for_person.file_error(fault(view, &path, index)?),
        CopyRequest::FileQuestion { path, index } => {
            question(&for_model.file_error(fault(view, &path, index)?))
        }
    };
    Some(text)
}

fn server<'a>(view: &'a View, name: &Clean) -> Option<&'a Server> {
    let servers = &view.status.servers;
    servers.iter().find(|server| server.name == *name)
}

fn fault<'a>(view: &'a View, path: &Clean, index: usize) -> Option<&'a FileFault> {
    let faults = view.status.files.iter();
    faults.filter(|fault| fault.path == *path).nth(index)
}

#[cfg(test)]
mod tests {
    use mcptend_model::{Clean, Entry, FileFault, Finding, Kind, Server, Severity, State, Tool};
    use mcptend_ui::{CopyRequest, View};

    use super::text_for;

    fn error(message: &str) -> Finding {
        let code = Clean::plain("server-exits").into();
        Finding::new(code, Severity::Error, Kind::Fault, Clean::plain(message))
    }

    /// A server that works in one agent and fails in another, and a file with two faults.
    fn view() -> View {
        let mut fine = Entry::default();
        fine.outcome.state = State::Fine;
        fine.outcome.tools.push(Tool {
            name: Clean::plain("search_notes"),
            description: Clean::default(),
            tokens: 10,
        });
        let mut broken = Entry::default();
        broken.outcome.state = State::Broken;
        broken.outcome.findings.push(error("it quits on start"));
        broken.outcome.stderr_tail.push(Clean::plain("KeyError"));

        let mut view = View::default();
        view.status.servers.push(Server {
            name: Clean::plain("notes"),
            entries: vec![fine, broken],
            ..Server::default()
        });
        for message in ["a comma is missing", "a key is repeated"] {
            view.status.files.push(FileFault {
                path: Clean::plain("~/mcp.json"),
                agent: Clean::plain("cursor"),
                label: Clean::plain("Cursor"),
                finding: error(message),
            });
        }
        view
    }

    #[test]
    fn a_server_is_copied_whole_or_by_its_errors_or_as_a_question() {
        let copied = |request: fn(Clean) -> CopyRequest| {
            text_for(request(Clean::plain("notes")), &view()).unwrap()
        };
        assert!(copied(CopyRequest::ServerDetails).contains("search_notes"));

        let errors = copied(CopyRequest::ServerErrors);
        assert!(errors.contains("it quits on start"), "{errors}");
        assert!(errors.contains("KeyError"), "{errors}");
        assert!(!errors.contains("search_notes"), "{errors}");

        let question = copied(CopyRequest::ServerQuestion);
        assert!(question.contains("before you change anything"));
        assert!(question.contains("<quoted>"));
    }

    #[test]
    fn a_fault_is_found_by_its_place_in_its_file() {
        let copied = |index| {
            let path = Clean::plain("~/mcp.json");
            text_for(CopyRequest::FileError { path, index }, &view())
        };
        assert!(copied(0).unwrap().contains("a comma is missing"));
        assert!(copied(1).unwrap().contains("a key is repeated"));
        assert_eq!(copied(2), None);
    }
}
