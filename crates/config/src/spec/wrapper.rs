//! Sets `mcptend run` apart from the server's own command line.

use mcptend_launch::RunOptions;

use super::{Spec, Written};

/// The words of an entry that start the wrapper.
#[derive(Clone)]
pub struct WrittenWrapper {
    pub command: Written,
    /// From `run` to `--`.
    pub args: Vec<Written>,
    pub options: RunOptions,
}

/// Leaves the server's own command and arguments in `spec`, so that whatever reads them sees through the wrapper.
pub(super) fn set_apart(spec: &mut Spec) {
    let Some(command) = &mut spec.command else {
        return;
    };
    let words: Vec<&str> = spec.args.iter().map(|arg| arg.text.as_str()).collect();
    let Some((options, length)) = RunOptions::read(&command.text, &words) else {
        return;
    };
    let args = spec.args.drain(..length).collect();
    let command = std::mem::replace(command, spec.args.remove(0));
    spec.wrapper = Some(Box::new(WrittenWrapper {
        command,
        args,
        options,
    }));
}
