//! The files of desktop grants and of the calls made with them.

use mcptend_model::{Activity, Grants};

use crate::store::Stored;

impl Stored for Grants {
    const FILE: &str = "grants.json";
}

impl Stored for Activity {
    const FILE: &str = "activity.json";
}

#[cfg(test)]
mod tests {
    use mcptend_model::{CallOutcome, Grant, Level};

    use super::*;
    use crate::Store;

    fn samples() -> Store {
        Store::at(std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/1"))
    }

    #[test]
    fn version_1_opens_whole() {
        let grants: Grants = samples().load().unwrap();
        assert!(grants.paused);
        assert_eq!(
            grants.apps["/usr/bin/mousepad"],
            Grant {
                name: "Mousepad".into(),
                fingerprint: "system".into(),
                level: Level::View,
                denied: Some(Level::Full)
            }
        );
        let call = &samples().load::<Activity>().unwrap().calls[0];
        assert_eq!(
            (call.tool.as_str(), call.app.as_deref()),
            ("click", Some("Mousepad"))
        );
        assert_eq!(call.outcome, CallOutcome::Refused);
    }

    #[test]
    fn revoking_keeps_denials() {
        let mut grants: Grants = samples().load().unwrap();
        assert_eq!(grants.revoke(Some("GALCULATOR")), ["Galculator"]);
        assert_eq!(grants.revoke(None), ["Mousepad"]);
        let left: Vec<_> = grants
            .apps
            .values()
            .map(|grant| (grant.level, grant.denied))
            .collect();
        assert_eq!(left, [(Level::None, Some(Level::Full))]);
    }
}
