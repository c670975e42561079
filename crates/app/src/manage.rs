//! What the panel's pages for adding and managing a server show, and what their buttons do.

use anyhow::Context;
use mcptend_checkup::{Checkup, Request};
use mcptend_config::{Disk, Profile};
use mcptend_model::{Clean, name_key};
use mcptend_recipe::{Recipe, Wishes};
use mcptend_repair::{Add, Copy, Session, installed_agents};
use mcptend_store::SetAside;
use mcptend_ui::{AgentName, EntryPlace, Management, Placement, Placements};

/// Where a server is, and which installed agents lack it. With no server, that is all of them.
pub(crate) fn survey(request: Request, server: Option<Clean>) -> anyhow::Result<Placements> {
    let checkup = Checkup::examine(request, Disk::default())?;
    let Request { host, store, .. } = &checkup.request;
    let is_wanted = |name: &str| {
        server
            .as_ref()
            .is_some_and(|server| name_key(server) == name_key(name))
    };
    let place = |agent: &Profile, path| EntryPlace {
        agent: Clean::plain(&agent.id),
        path: Clean::plain(&host.shorten(path)),
    };

    let mut entries: Vec<Placement> = Vec::new();
    for entry in checkup.cases.iter().map(|case| &case.entry) {
        let place = place(entry.agent, &entry.file.path);
        if is_wanted(&entry.name) && entries.iter().all(|known| known.place != place) {
            entries.push(Placement {
                place,
                label: Clean::plain(&entry.label),
                is_on: !entry.is_off(&checkup.disk),
                is_own: !entry.layer.borrowed && !entry.was_found_by_scan(),
                can_be_copied: entry.launch().is_some() && entry.is_permitted,
            });
        }
    }
    let set_aside: SetAside = store.load()?;
    for aside in set_aside
        .entries
        .iter()
        .filter(|aside| is_wanted(&aside.name))
    {
        if let Some(agent) = Profile::named(&aside.agent)
            && entries
                .iter()
                .all(|known| known.place != place(agent, &aside.path))
        {
            entries.push(Placement {
                place: place(agent, &aside.path),
                label: Clean::plain(&agent.name),
                is_own: true,
                ..Placement::default()
            });
        }
    }

    let mut vacant = installed_agents(&checkup);
    vacant.retain(|agent| entries.iter().all(|entry| *entry.place.agent != *agent.id));
    let named = |agent: &Profile| AgentName {
        id: Clean::plain(&agent.id),
        name: Clean::plain(&agent.name),
    };
    Ok(Placements {
        vacant: vacant.into_iter().map(named).collect(),
        server,
        entries,
    })
}

pub(crate) fn title(name: &str, management: &Management) -> String {
    let agent = |id: &Clean| Profile::named(id).map_or(id.to_string(), |agent| agent.name.clone());
    match management {
        Management::Switch(place, true) => format!("Switch {name} on in {}", agent(&place.agent)),
        Management::Switch(place, false) => format!("Switch {name} off in {}", agent(&place.agent)),
        Management::Copy { to, .. } => format!("Copy {name} to {}", agent(to)),
        Management::Remove(Some(place)) => format!("Remove {name} from {}", agent(&place.agent)),
        Management::Remove(None) => format!("Remove {name}"),
    }
}

/// Has a request look only at the entry that was clicked.
pub(crate) fn narrow(request: &mut Request, management: &Management) -> anyhow::Result<()> {
    if let Management::Switch(place, _) | Management::Remove(Some(place)) = management {
        request.agents = vec![profile(&place.agent)?];
        request.only_file = Some(request.host.cwd.join(request.host.expand_home(&place.path)));
    }
    Ok(())
}

pub(crate) async fn manage(
    session: &mut Session<'_>,
    name: &str,
    management: &Management,
) -> anyhow::Result<()> {
    match management {
        Management::Switch(_, on) => session.switch(name, &[], *on)?,
        Management::Remove(_) => session.remove(name)?,
        Management::Copy { from, to } => {
            let copy = Copy {
                name: Some(name),
                from: profile(from)?,
                to: &[profile(to)?],
                into_project: false,
                with_secrets: false,
                is_forced: false,
            };
            session.copy(&copy).await?;
        }
    }
    Ok(())
}

pub(crate) fn recipe(request: &Request, snippet: &str, name: &str) -> anyhow::Result<Recipe> {
    let wishes = Wishes {
        name: (!name.is_empty()).then(|| name.into()),
        ..Wishes::default()
    };
    let mut recipe = Recipe::of_snippet(snippet, &wishes, &request.host)?;
    recipe.adapt(&wishes, &request.host)?;
    Ok(recipe)
}

pub(crate) async fn add(
    session: &mut Session<'_>,
    recipe: Recipe,
    agents: &[Clean],
) -> anyhow::Result<()> {
    let agents: Vec<&'static Profile> = agents
        .iter()
        .map(|id| profile(id))
        .collect::<Result<_, _>>()?;
    let add = Add {
        to: &agents,
        ..Add::default()
    };
    session.add(recipe, &add).await?;
    Ok(())
}

fn profile(id: &str) -> anyhow::Result<&'static Profile> {
    Profile::named(id).with_context(|| format!("{id} is no known agent"))
}
