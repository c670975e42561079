//! All that a window is told, and all that it can ask for.

use jiff::Timestamp;
use mcptend_desktop::view::{self as desktop, Decision, Overview};
use mcptend_model::{DiffLine, Entry, Period, Settings, Status};
pub use mcptend_model::{Mark, Memory, Placing, Widget};
use mcptend_redact::Clean;
use mcptend_status::Snapshot;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub status: Status,
    pub settings: Settings,
    pub memory: Memory,
    pub desk: Desk,
    pub broker: desktop::Status,
    /// Kept up to date only while the panel shows it.
    pub overview: Overview,
    /// For each agent's name, the text that adds mcptend's status server to it.
    pub snippets: Vec<(Clean, String)>,
    pub connecting_prompt: String,
    pub updates: Updates,
    pub comparison: Option<Comparison>,
    pub repair: Option<Repair>,
    /// What came of the last action, if the user should know.
    pub notice: Option<Clean>,
    /// Stops the clock, for pictures that must not change.
    pub frozen_at: Option<Timestamp>,
}

/// What the desktop is like.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Desk {
    pub is_dark: bool,
    pub reduces_motion: bool,
    pub is_composited: bool,
    /// The system blurs what lies behind this window.
    pub is_blurred: bool,
    pub has_shortcut: bool,
    pub opens_at_login: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub server: Clean,
    pub agents: Vec<Clean>,
    /// A label, and each agent's value.
    pub fields: Vec<(Clean, Vec<Clean>)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Updates {
    /// This copy's.
    pub version: Clean,
    pub stage: UpdateStage,
    /// How to update a copy that a package manager installed.
    pub advice: Option<Clean>,
}

/// Each holds a version, or a reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum UpdateStage {
    Impossible(Clean),
    Unchecked,
    Checking,
    Newest,
    Available(Clean),
    Installing(Clean),
    Failed(Clean),
}

/// The pages that need more than the app keeps up anyway.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Subject {
    #[default]
    Servers,
    Apps,
    Settings,
}

/// A fix or an undo that is under way.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Repair {
    pub title: Clean,
    pub diffs: Vec<(Clean, Vec<DiffLine>)>,
    pub remarks: Vec<Clean>,
    pub stage: RepairStage,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum RepairStage {
    #[default]
    Working,
    Asking(Clean),
    Done {
        can_undo: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    /// One server, or all of them and a new search for configs.
    Check(Option<Clean>),
    Mark(Clean, Mark, bool),
    AcceptTools(Clean),
    /// The fingerprints of the entries that were shown, so that one which has changed since is not allowed.
    Allow(Vec<Clean>),
    Decide(Decision),
    Compare(Clean),
    FixServer {
        name: Clean,
        agent: Clean,
    },
    FixFile(Clean),
    Undo,
    Answer(bool),
    DismissRepair,
    DismissNotice,
    Copy(String),
    OpenFile(Clean),
    Export(Export),
    Save(Settings),
    OpenAtLogin(bool),
    CheckForUpdate,
    InstallUpdate,
    Welcome {
        only_on_request: bool,
    },
    ProblemsOnly(bool),
    ShowWidget(Widget, bool),
    MoveWidget(Widget, [f32; 2]),
    OpenPanel,
    TurnTo(Subject),
    Close,
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Export {
    Markdown,
    Json,
}

impl View {
    pub fn now(&self) -> jiff::ZonedDateTime {
        self.frozen_at.map_or_else(jiff::ZonedDateTime::now, |at| {
            at.to_zoned_datetime(jiff::tz::TimeZone::UTC)
        })
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            status: self.status.clone(),
            is_monitored: true,
            now: self.now(),
        }
    }

    /// As in "214 calls", or a dash where the agent keeps no record. `None` while counting is off.
    pub(crate) fn calls(&self, entry: &Entry) -> Option<String> {
        let number = entry.calls.map(|calls| match self.settings.usage_period {
            Period::Week => calls.last_7_days,
            Period::Month => calls.last_30_days,
            Period::AllTime => calls.all,
        });
        self.settings.usage.then(|| match number {
            None => "–".into(),
            Some(1) => "1 call".into(),
            Some(few @ ..1000) => format!("{few} calls"),
            Some(many) => format!("{:.1}k calls", many as f64 / 1000.0),
        })
    }
}

impl Default for UpdateStage {
    fn default() -> Self {
        Self::Impossible(Clean::default())
    }
}

impl UpdateStage {
    pub fn is_busy(&self) -> bool {
        matches!(self, Self::Checking | Self::Installing(_))
    }
}
