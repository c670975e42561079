//! What the gate has against a change.

/// A reason not to try or make a change without consent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Concern {
    pub risk: Risk,
    /// What the change does, in words that follow "it". It is not masked.
    pub action: String,
}

/// The kinds of concern, from the least to the most grave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    /// To try it does no harm, but nothing shows that the server keeps its target and rights.
    Unshown,
    /// It hands over a withheld secret that the entry or the server's error names. `--yes` is consent.
    NamedSecret,
    /// It drops or replaces something of the entry's own. Consent is a yes, or the rule named with `--rule`.
    Retarget,
    /// It hands over a withheld secret on a guess. Only a person's yes is consent.
    UnnamedSecret,
    /// It reaches into the terminal's folder, which may be a fresh clone. It is never tried.
    UnapprovedFolder,
}

impl Concern {
    pub(crate) fn unshown(action: impl Into<String>) -> Self {
        Self {
            risk: Risk::Unshown,
            action: action.into(),
        }
    }

    pub(crate) fn retarget(action: impl Into<String>) -> Self {
        Self {
            risk: Risk::Retarget,
            action: action.into(),
        }
    }

    /// The gravest risk with every action, so that whoever consents has heard it all.
    pub(crate) fn of_all(mut concerns: Vec<Self>) -> Option<Self> {
        concerns.sort_by_key(|concern| std::cmp::Reverse(concern.risk));
        concerns.dedup();
        let actions: Vec<&str> = concerns.iter().map(|concern| &*concern.action).collect();
        Some(Self {
            risk: concerns.first()?.risk,
            action: actions.join(", and "),
        })
    }
}
