//! Finding the app that an agent names.

use mcptend_ipc::tools::Target;

use super::quoted;
use crate::backend::Backend;
use crate::error::{Result, failed, refused};
use crate::model::{App, Kind, Presence};

pub fn resolve(backend: &dyn Backend, target: &Target) -> Result<App> {
    let fitting = |with_windowless| -> Result<Vec<App>> {
        Ok(backend
            .apps(with_windowless)?
            .into_iter()
            .filter(|app| fits(app, target))
            .collect())
    };
    let mut apps = fitting(false)?;
    if !apps
        .iter()
        .any(|app| target.pid().is_none_or(|pid| pid == app.pid))
    {
        apps = fitting(true)?;
    }
    let is_own = |pid| {
        backend
            .identity(pid)
            .is_some_and(|app| app.kind == Kind::Own)
    };
    if apps.iter().any(|app| is_own(app.pid)) || matches!(target, Target::Pid(pid) if is_own(*pid))
    {
        return Err(refused!("mcptend's own windows are never a target."));
    }
    choose(apps, target)
}

fn fits(app: &App, target: &Target) -> bool {
    let wanted = match target {
        Target::Pid(pid) => return app.pid == *pid,
        Target::Named(name, _) => name.to_lowercase(),
    };
    let id = app.identity.id.as_str();
    let names = [
        Some(id),
        Some(&app.identity.name),
        id.rsplit(['/', ':']).next(),
        app.bundle.as_ref().map(|it| &*it.id),
    ];
    names
        .into_iter()
        .flatten()
        .any(|name| name.to_lowercase() == wanted)
}

/// The process that the user would call the app wins over its helpers. A tie is an error.
fn choose(mut apps: Vec<App>, target: &Target) -> Result<App> {
    let rank = |app: &App| {
        (
            Some(app.pid) == target.pid(),
            app.presence == Presence::Regular,
            !app.windows.is_empty(),
        )
    };
    let best = apps.iter().map(rank).max();
    apps.retain(|app| Some(rank(app)) == best);
    match (apps.len(), target) {
        (1, _) => Ok(apps.remove(0)),
        (0, Target::Pid(pid)) => Err(failed!(
            "No running app has pid {pid}. desktop_list_apps lists them."
        )),
        (0, Target::Named(name, _)) => Err(failed!(
            "No running app is called {}. desktop_list_apps lists them.",
            quoted(name, 80)
        )),
        _ => {
            let line = |app: &App| match app.windows.first() {
                Some(window) => format!(
                    "\n{}, with the window {}",
                    app.pid,
                    quoted(&window.title, 80)
                ),
                None => format!("\n{}", app.pid),
            };
            Err(failed!(
                "Several processes have that name. Give a pid:{}",
                String::from_iter(apps.iter().map(line))
            ))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Bundle, Identity, Rect, Window};

    fn app(pid: u32, presence: Presence, titles: &[&str]) -> App {
        let (id, name, fingerprint) = (
            "/Apps/Chat.app/Contents/MacOS/main".into(),
            Default::default(),
            String::new(),
        );
        let identity = Identity {
            id,
            name,
            kind: Kind::Ordinary,
            fingerprint,
            started: 1,
            is_lasting: true,
            is_script: false,
        };
        let window = |&title: &&str| {
            let (title, bounds) = (title.into(), Rect::default());
            Window {
                id: 1,
                title,
                bounds,
                is_on_screen: true,
                is_active: false,
                is_modal: false,
                layer: 0,
            }
        };
        let bundle = Some(Bundle {
            id: "org.example.Chat".into(),
            path: "/Apps/Chat.app".into(),
        });
        App {
            pid,
            identity,
            windows: titles.iter().map(window).collect(),
            presence,
            bundle,
        }
    }

    #[test]
    fn an_unsigned_app_answers_to_its_bundle_id_and_its_program() {
        let fits = |name: &str| {
            fits(
                &app(1, Presence::Regular, &[]),
                &Target::Named(name.into(), None),
            )
        };
        assert_eq!(
            ["org.example.chat", "main", "org.example"].map(fits),
            [true, true, false]
        );
    }

    #[test]
    fn a_pid_beats_the_dock_which_beats_a_window() {
        let apps = [
            app(1, Presence::Accessory, &["Call"]),
            app(2, Presence::Regular, &[]),
            app(3, Presence::Regular, &["Inbox"]),
            app(4, Presence::Regular, &["Drafts"]),
        ];
        let chosen = |count, pid| {
            let chosen = choose(apps[..count].to_vec(), &Target::Named("main".into(), pid));
            chosen.map(|app| app.pid).map_err(|error| error.to_string())
        };
        assert_eq!(
            [
                chosen(2, None),
                chosen(3, None),
                chosen(3, Some(9)),
                chosen(4, Some(1))
            ],
            [2, 3, 3, 1].map(Ok)
        );
        assert!(
            chosen(4, None)
                .unwrap_err()
                .ends_with("pid:\n3, with the window \"Inbox\"\n4, with the window \"Drafts\"")
        );
    }
}
