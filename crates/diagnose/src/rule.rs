//! A rule, and the notes that it makes. Each refers to the other, so they share a module.

use std::borrow::Cow;

use mcptend_config::profile::{Basis, Cost, Effect, Fact, Quirk};
use mcptend_config::{Edit, Profile, Span};
use mcptend_launch::Launch;
use mcptend_model::{Confidence, Kind, Seen, Severity, Stage};
use mcptend_probe::Failure;

use crate::attempt::Attempt;
use crate::concern::Concern;
use crate::evidence::{AcrossEvidence, Evidence, FileEvidence};
use crate::output::ServerError;
use crate::trial::Trial;
use crate::use_evidence::UseEvidence;

/// One kind of finding: its check, and the manual that `mcptend explain` prints.
pub struct Rule {
    /// The id that reports show and that users type, such as `command-not-found`.
    pub code: &'static str,
    /// A few words that head a finding, and fit a row of the panel. A note may have its own.
    pub title: &'static str,
    /// The usual severity. A note may have another.
    pub severity: Severity,
    pub kind: Kind,
    pub(crate) check: Check,
    /// What the finding means.
    pub meaning: &'static str,
    /// Why it matters, or how it comes about.
    pub why: &'static str,
    /// A piece of config or output that shows it.
    pub example: &'static str,
    /// What to do about it.
    pub cure: &'static str,
}

/// When a rule runs, and which evidence it gets.
pub(crate) enum Check {
    /// For a config file as a whole.
    File(fn(&FileEvidence<'_>) -> Vec<Note>),
    /// For every entry, also one that is off or hidden.
    Written(fn(&Evidence<'_>) -> Vec<Note>),
    /// For an entry that its agent would start.
    Entry(fn(&Evidence<'_>) -> Vec<Note>),
    /// For a server whose probe failed.
    Failure(fn(&Attempt<'_>, &Failure) -> Vec<Note>),
    /// For a server that failed, and said why.
    Error(fn(&Attempt<'_>, &ServerError) -> Vec<Note>),
    /// For a server that answered.
    Session(fn(&Attempt<'_>) -> Vec<Note>),
    /// For a server of which its agent's records tell.
    Use(fn(&UseEvidence<'_>) -> Vec<Note>),
    /// For all entries together. Each note comes with the index of its subject.
    Across(fn(&AcrossEvidence<'_>) -> Vec<(usize, Note)>),
    /// The pipeline raises it, through a function in [`raised`](crate::raised).
    Raised,
}

impl Rule {
    pub fn is_among(&self, rules: &[&Self]) -> bool {
        rules.iter().any(|rule| rule.code == self.code)
    }

    /// Whether it reads other entries or an agent's records, which change while its own entry does not.
    pub fn looks_beyond_its_entry(&self) -> bool {
        matches!(self.check, Check::Across(_) | Check::Use(_))
    }

    /// Starts a note with this rule's usual severity and weight.
    pub(crate) fn note(&'static self, message: impl Into<String>, hint: impl Into<String>) -> Note {
        Note {
            rule: self,
            severity: self.severity,
            kind: self.kind,
            weight: self.usual_weight(),
            title: self.title.into(),
            message: message.into(),
            hint: hint.into(),
            changes: Vec::new(),
            span: None,
            change: None,
            is_hedged: false,
            may_cost_file: false,
            is_edit_sure: false,
            is_local: false,
            support: Support::Stated,
            stage: Stage::Config,
            trial: Trial::Untried,
            is_suspected: false,
            seen: None,
            is_cure_partial: false,
        }
    }

    fn usual_weight(&self) -> Weight {
        if self.kind == Kind::Advice || self.severity == Severity::Info {
            return Weight::Remark;
        }
        let is_error = self.severity == Severity::Error;
        match self.check {
            Check::Failure(_) | Check::Error(_) => Weight::Cause,
            Check::Session(_) | Check::Written(_) if is_error => Weight::Cause,
            Check::File(_) if is_error => Weight::CauseForFile,
            Check::Entry(_) if is_error => Weight::Prediction,
            Check::Entry(_) => Weight::Suspect,
            _ => Weight::Remark,
        }
    }
}

/// How a note bears on whether the server works.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    /// Not at all.
    Remark,
    /// It is reported only if its change cures a failure.
    Guess,
    /// It is reported in any case, and may explain a failure.
    Suspect,
    /// It foretells a failure, and is dropped if the server works after all.
    Prediction,
    /// The agent does not get this server's tools.
    Cause,
    /// The agent gets none of the file's servers.
    CauseForFile,
}

/// How well the evidence bears out an explanation of a failure, from the best. Of rival causes, the best is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    /// The entry or the machine agrees with the server's error.
    Confirmed,
    /// The error, or the way in which the server failed, says so.
    Stated,
    /// The error is of a kind that has several causes.
    Loose,
}

/// What a note proposes to try, or to write to the config.
#[derive(Clone)]
pub enum Change {
    Edit(Proposal),
    /// A change that no config can make. It only proves the cause.
    Launch(Box<Launch>),
    Search(Search),
}

/// Edits that are made together.
#[derive(Clone)]
pub struct Proposal {
    pub edits: Vec<Edit>,
    /// Its rule holds that the server stays the same program, with the same target and rights.
    is_vouched_for: bool,
}

impl Proposal {
    pub(crate) fn for_review(edits: Vec<Edit>) -> Self {
        Self {
            edits,
            is_vouched_for: false,
        }
    }

    /// An edit is for review unless its rule vouches for it. For an entry, the gate has the last word.
    pub fn doubt(&self) -> Option<Concern> {
        (!self.is_vouched_for).then(|| Concern::unshown("may change the server's target or rights"))
    }
}

/// One edit or several, which a rule may have failed to make.
pub trait IntoEdits {
    fn into_edits(self) -> Option<Vec<Edit>>;
}

impl IntoEdits for Edit {
    fn into_edits(self) -> Option<Vec<Edit>> {
        Some(vec![self])
    }
}

impl IntoEdits for Vec<Edit> {
    fn into_edits(self) -> Option<Vec<Edit>> {
        Some(self)
    }
}

impl<T: IntoEdits> IntoEdits for Option<T> {
    fn into_edits(self) -> Option<Vec<Edit>> {
        self?.into_edits()
    }
}

/// Finds the fewest of the user's variables that make the server start.
#[derive(Clone)]
pub struct Search {
    /// The likeliest first.
    pub names: Vec<String>,
    /// Makes the note, given the variables that turned out to be needed.
    pub conclude: fn(&Attempt<'_>, &[String]) -> Note,
}

/// What a rule has found, in text that is not masked yet. The checkup decides by its weight whether it is reported,
/// and then masks it into a [`Finding`](mcptend_model::Finding).
#[derive(Clone)]
pub struct Note {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub kind: Kind,
    pub weight: Weight,
    pub support: Support,
    pub title: Cow<'static, str>,
    /// The cause, in a plain sentence.
    pub message: String,
    /// What to do, which is also what `change` does.
    pub hint: String,
    /// For a note on something that has changed: the old lines after `-`, and the new ones after `+`.
    pub changes: Vec<String>,
    /// Left out for the entry or the file as a whole.
    pub span: Option<Span>,
    pub change: Option<Change>,
    /// It rests on a fact about the agent that nobody has verified.
    pub is_hedged: bool,
    /// If the unverified fact holds, the agent gets none of the file's servers.
    pub may_cost_file: bool,
    /// Its edit is right whether or not it makes the server start.
    pub is_edit_sure: bool,
    /// It is about what this machine has installed or set, and may not hold on another.
    pub is_local: bool,
    /// Whether the config shows it, or only a probe did.
    pub stage: Stage,
    /// What came of trying its change.
    pub trial: Trial,
    /// It is offered as the cause of a failure on thin evidence.
    pub is_suspected: bool,
    /// For a note from an agent's records.
    pub seen: Option<Seen>,
    /// Its change got the server only as far as a sign-in, which a gateway may ask for at any address.
    pub is_cure_partial: bool,
}

impl Note {
    /// Points at a place in the config file.
    pub fn at(self, span: Span) -> Self {
        Self {
            span: Some(span),
            ..self
        }
    }

    /// Replaces its rule's title with one that names the thing at fault.
    pub(crate) fn titled(self, title: impl Into<Cow<'static, str>>) -> Self {
        Self {
            title: title.into(),
            ..self
        }
    }

    pub fn weighing(self, weight: Weight) -> Self {
        Self { weight, ..self }
    }

    pub(crate) fn supported(self, support: Support) -> Self {
        Self { support, ..self }
    }

    pub fn graded(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// Proposes an edit that counts only once it has been seen to help.
    pub fn trying(self, edits: impl IntoEdits) -> Self {
        let proposal = edits.into_edits().map(|edits| Proposal {
            edits,
            is_vouched_for: false,
        });
        Self {
            change: proposal.map(Change::Edit),
            ..self
        }
    }

    /// Proposes an edit that is right whether or not the server then starts.
    pub fn curing(self, edits: impl IntoEdits) -> Self {
        Self {
            is_edit_sure: true,
            ..self.trying(edits)
        }
    }

    /// Vouches that the edit leaves the server the same program, with the same target and rights.
    pub(crate) fn safe(self) -> Self {
        self.safe_if(true)
    }

    /// As [`Note::safe`], if `holds`.
    pub(crate) fn safe_if(mut self, holds: bool) -> Self {
        if let Some(Change::Edit(proposal)) = &mut self.change {
            proposal.is_vouched_for = holds;
        }
        self
    }

    /// Proposes a changed launch, which proves the cause if it works.
    pub fn proving(self, launch: Launch) -> Self {
        Self {
            change: Some(Change::Launch(Box::new(launch))),
            ..self
        }
    }

    /// Marks it as being about this machine only.
    pub(crate) fn local(self) -> Self {
        Self {
            is_local: true,
            ..self
        }
    }

    /// Marks it as shown by a probe.
    pub(crate) fn probed(self) -> Self {
        Self {
            stage: Stage::Probe,
            ..self
        }
    }

    /// A start with its change proves nothing about a fault that comes only in use.
    pub fn is_proven(&self) -> bool {
        self.trial == Trial::Cured && self.stage != Stage::Use
    }

    pub fn confidence(&self) -> Confidence {
        if self.is_proven() && self.is_cure_partial {
            Confidence::Likely
        } else if self.is_proven() {
            Confidence::Certain
        } else if self.is_suspected || self.support == Support::Loose {
            Confidence::Possible
        } else if self.stage != Stage::Config || self.is_hedged {
            Confidence::Likely
        } else {
            Confidence::Certain
        }
    }

    pub fn is_fault(&self) -> bool {
        self.kind == Kind::Fault && self.severity != Severity::Info
    }

    /// `named` are the rules of `--rule`. With none, `fix` is about faults.
    pub fn is_wanted_by_fix(&self, named: &[&Rule]) -> bool {
        if named.is_empty() {
            self.is_fault()
        } else {
            self.rule.is_among(named)
        }
    }

    pub fn proposal(&self) -> Option<&Proposal> {
        match &self.change {
            Some(Change::Edit(proposal)) => Some(proposal),
            _ => None,
        }
    }

    /// Whether it says that the agent does not get the server's tools.
    pub fn is_cause(&self) -> bool {
        matches!(self.weight, Weight::Cause | Weight::CauseForFile)
    }

    pub fn edits(&self) -> Option<&[Edit]> {
        Some(&self.proposal()?.edits)
    }

    /// An error that rests on an unverified fact becomes a warning that says so.
    pub(crate) fn resting_on(self, basis: Basis, agent: &Profile) -> Self {
        if basis.supports_an_error() || agent.is_generic() {
            return self;
        }
        let weight = if self.is_cause() {
            Weight::Remark
        } else {
            self.weight
        };
        let message = format!("(unverified for {}) {}", agent.name, self.message);
        Self {
            severity: self.severity.max(Severity::Warning),
            weight,
            message,
            is_hedged: true,
            may_cost_file: self.weight == Weight::CauseForFile,
            ..self
        }
    }

    /// For an entry that is invalid in any case; only how much else it takes with it may be unknown.
    pub(crate) fn costing(self, cost: Fact<Cost>, agent: &Profile) -> Self {
        let name = &agent.name;
        let (weight, consequence) = match *cost {
            Cost::Nothing => return self.graded(Severity::Warning).weighing(Weight::Suspect),
            Cost::File if *agent.syntax.stops_agent => (
                Weight::CauseForFile,
                format!("; {name} refuses to run, so every server is lost"),
            ),
            Cost::File => (
                Weight::CauseForFile,
                format!("; {name} drops the whole file, so every server in it is lost"),
            ),
            Cost::Entry if cost.basis.supports_an_error() => {
                (Weight::Cause, format!("; {name} skips this server"))
            }
            Cost::Entry => (Weight::Cause, String::new()),
        };
        Self {
            weight,
            message: self.message + &consequence,
            ..self
        }
    }
}

impl Attempt<'_> {
    /// Grades a note by what this agent makes of a quirk, and puts that before its message. `None` if it is tolerated.
    pub(crate) fn judged(&self, quirk: Quirk, note: Note) -> Option<Note> {
        self.with_effect(self.entry.agent.effect_of(quirk), note)
    }

    pub(crate) fn with_effect(&self, effect: Fact<Effect>, note: Note) -> Option<Note> {
        let agent = self.agent();
        let (severity, weight, consequence) = match *effect {
            Effect::Tolerated => return None,
            Effect::ToolLost => (
                Severity::Warning,
                Weight::Remark,
                format!("{agent} leaves out a tool"),
            ),
            Effect::ChatFails => (
                Severity::Warning,
                Weight::Remark,
                format!("chats in {agent} can fail while this server is on"),
            ),
            Effect::ServerLost => (
                Severity::Error,
                Weight::Cause,
                format!("{agent} gets none of its tools"),
            ),
        };
        let note = Note {
            severity,
            weight,
            message: format!("{consequence}, because {}", note.message),
            ..note
        };
        Some(note.resting_on(effect.basis, self.entry.agent))
    }
}
