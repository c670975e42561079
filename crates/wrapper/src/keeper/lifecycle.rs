//! Starts the server, accounts for its death, and starts it again.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;
use std::time::Duration;

use mcptend_model::IncidentKind;
use mcptend_process::Exit;
use mcptend_redact::Clean;
use tokio::time::{Instant, timeout};

use super::{Flow, Keeper};
use crate::account::{self, masked, may_have_been_stopped, tool_in};
use crate::message::DISCOVER;
use crate::secrets::Fetched;
use crate::server::Server;
use crate::stderr::Drain;

/// A process that has lived so long was no part of a crash loop.
const SOUND_AFTER: Duration = Duration::from_secs(60);
/// An agent that quits may end the server this long before it ends the wrapper.
const QUITTING_TIME: Duration = Duration::from_secs(2);
/// How long a server that never started waits for a request that it can refuse with the reason.
const GREETING_DELAY: Duration = Duration::from_secs(1);
/// The exit codes for a secret that is not available, as `EX_CONFIG`, and for a command that cannot run.
const NO_SECRET: u8 = 78;
const CANNOT_RUN: u8 = 127;

/// Why a process ended, or never began.
pub(super) struct Failure {
    kind: IncidentKind,
    tool: Option<Clean>,
    /// For the agent, which has sent the arguments itself.
    shown: Clean,
    /// For the incident. `None` once that is written.
    to_store: Option<Clean>,
    /// It is no incident if the agent quits before this.
    doubted_until: Option<Instant>,
}

impl Failure {
    pub(super) fn doubted_until(&self) -> Option<Instant> {
        self.doubted_until
    }
}

impl Keeper {
    pub(super) async fn start(&mut self) -> Flow {
        let (reason, code) = match self.spawn().await {
            Ok(server) => {
                self.server = Some(server);
                self.relay.server_started();
                return Continue(());
            }
            Err(refusal) => refusal,
        };
        let failure = self.failure(IncidentKind::FailedStart, &reason);
        self.log(format!("mcptend: error: {}", failure.shown).into_bytes());
        self.fail(failure, code, false).await
    }

    pub(super) async fn restart(&mut self) -> Flow {
        if !self.relay.has_served {
            // The last process quit on `server/discover`, which is the way of older servers.
            self.last_failure = None;
            return self.start().await;
        }
        self.record_failure();
        if let Some(objection) = self.backoff.objection(Instant::now().into_std()) {
            let error = format!("{} {objection}", self.account_of_last_failure());
            self.relay.refuse_waiting(&error);
            return Continue(());
        }
        let text = Clean::plain("it was started again for the next request");
        self.incidents.note(IncidentKind::Restart, None, text);
        self.start().await
    }

    /// Ends what is left of the process. `reason` is ours, if we have given up on one that still runs.
    pub(super) async fn bury(&mut self, reason: Option<String>) -> Flow {
        let Some(server) = self.server.take() else {
            return Continue(());
        };
        let lifetime = server.started_at.elapsed();
        let remains = server.end().await;
        let was_ready = self.relay.is_up();
        self.take_output(remains.pieces);
        self.record_junk(None);
        let code = exit_code(remains.exit);
        if self.job.is_trial {
            self.show_to_probe(&remains.unfinished);
            return Break(code);
        }
        let is_idle = self.relay.unanswered().next().is_none();
        if self.closing_at.is_some() && is_idle {
            return Break(code);
        }

        let on_stdout = self.junk.take_since_last_message();
        let kind = if was_ready && self.relay.has_served {
            IncidentKind::Death
        } else {
            IncidentKind::FailedStart
        };
        // In a call, what is on stdout may be a result.
        let printed = match kind {
            IncidentKind::FailedStart if remains.stderr.trim().is_empty() => {
                String::from_utf8_lossy(&on_stdout).into_owned()
            }
            _ => remains.stderr,
        };
        let reason = reason.unwrap_or_else(|| account::of_exit(remains.exit, &printed));
        let mut failure = self.failure(kind, &reason);
        let may_be_quitting = is_idle || self.closing_at.is_some();
        if kind == IncidentKind::Death && may_be_quitting && may_have_been_stopped(remains.exit) {
            failure.doubted_until = Some(Instant::now() + QUITTING_TIME);
        }
        let was_sound = self.relay.has_completed_a_call || (was_ready && lifetime > SOUND_AFTER);
        self.fail(failure, code, was_sound).await
    }

    pub(super) fn record_failure(&mut self) {
        let Some(failure) = &mut self.last_failure else {
            return;
        };
        failure.doubted_until = None;
        if let Some(text) = failure.to_store.take() {
            self.incidents.note(failure.kind, failure.tool.take(), text);
        }
    }

    /// Ends the server's tree, and answers what is still open.
    pub(super) async fn end_session(&mut self) {
        if let Some(server) = self.server.take() {
            let remains = server.end().await;
            self.take_output(remains.pieces);
        }
        self.record_junk(None);
        if self
            .last_failure
            .as_ref()
            .and_then(Failure::doubted_until)
            .is_none()
        {
            self.record_failure();
        }
        if !self.job.is_trial {
            self.relay
                .refuse_all(&format!("{} was stopped.", self.subject()));
        }
    }

    /// An error has the reason, and the exit code for it.
    async fn spawn(&mut self) -> Result<Server, (String, u8)> {
        let fetched = Fetched::fetch(&self.job.options.secrets).await;
        self.secrets = Arc::new(fetched.map_err(|reason| (reason, NO_SECRET))?);
        let process = self.secrets.handed_to(&self.job.process);
        let drain = |stderr| {
            let queue = self.stderr.queue.clone();
            Drain::start(
                stderr,
                queue,
                Arc::clone(&self.secrets),
                Arc::clone(&self.incidents),
            )
        };
        Server::start(&process, drain).map_err(|error| {
            (
                format!("{} cannot run: {error}", process.command),
                CANNOT_RUN,
            )
        })
    }

    fn failure(&self, kind: IncidentKind, reason: &str) -> Failure {
        let secrets = self.known_secrets();
        Failure {
            kind,
            tool: tool_in(self.relay.unanswered()).filter(|_| kind == IncidentKind::Death),
            to_store: Some(masked(
                reason,
                secrets.clone(),
                self.relay.recent_requests(),
            )),
            shown: masked(reason, secrets, []),
            doubted_until: None,
        }
    }

    /// Tells the agent of a failure, and decides whether the session goes on.
    async fn fail(&mut self, failure: Failure, code: u8, was_sound: bool) -> Flow {
        let is_doubted = failure.doubted_until.is_some();
        self.last_failure = Some(failure);
        let account = self.account_of_last_failure();
        if self.job.is_trial {
            return Break(code);
        }
        if !self.relay.has_served {
            return self.fail_first_start(&account, code).await;
        }
        if !is_doubted {
            self.record_failure();
        }
        let now = Instant::now().into_std();
        self.backoff.note_death(was_sound, now);
        let objection = self.backoff.objection(now);
        let outlook = objection
            .as_deref()
            .unwrap_or("The next request starts it again.");
        self.relay.server_died(&format!(
            "{account} This request may have had effects, and was not repeated. {outlook}"
        ));
        self.relay.refuse_waiting(&format!("{account} {outlook}"));
        if self.closing_at.is_some() {
            return Break(code);
        }
        Continue(())
    }

    /// A server that has never worked ends the session, as it would unwrapped, but the agent hears why.
    async fn fail_first_start(&mut self, account: &str, code: u8) -> Flow {
        if std::mem::take(&mut self.relay.was_asked_to_discover) {
            self.relay.keep_handshake();
            self.relay.server_died(account);
            return Continue(());
        }
        self.record_failure();
        loop {
            let has_greeting = self.relay.unanswered().any(|request| !request.is(DISCOVER));
            self.relay.server_died(account);
            self.relay.refuse_all(account);
            self.flush().await?;
            if has_greeting {
                return Break(code);
            }
            match timeout(GREETING_DELAY, self.input.recv()).await {
                Ok(Some(line)) => self.relay.agent_sent(line),
                _ => return Break(code),
            }
        }
    }

    fn account_of_last_failure(&self) -> String {
        let subject = self.subject();
        match &self.last_failure {
            Some(failure) => format!("{subject} {} ({}).", failure.kind.label(), failure.shown),
            None => format!("{subject} is not running."),
        }
    }

    fn subject(&self) -> String {
        match &self.job.options.name {
            Some(name) => format!("The server {}", Clean::plain(name)),
            None => "The server".into(),
        }
    }
}

/// As a shell reports it.
fn exit_code(exit: Exit) -> u8 {
    match exit {
        Exit::Code(code) => code.try_into().unwrap_or(1),
        Exit::Signal(signal) => (128 + signal).try_into().unwrap_or(1),
    }
}
