//! Elements through AT-SPI. An app is found on the bus by its process, never by the name that it gives itself.

mod actions;
mod item;
mod link;
mod places;
mod roles;
mod walk;

use std::collections::HashMap;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_io::{Async, block_on};
use zbus::address::transport::{Transport, UnixSocket};
use zbus::connection::Builder;
use zbus::{Address, Connection};

use self::link::{ACCESSIBLE, APPLICATION, Link, PATIENCE, ROOT, Reference};
use super::process;
use crate::error::{Result, failed};
use crate::gate::Permit;
use crate::lock;
use crate::model::{Node, Reach, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Toolkit {
    Gtk3,
    Gtk4,
    Qt,
    Chromium,
    Other,
}

#[derive(Default)]
pub struct Atspi {
    bus: Mutex<Option<Connection>>,
    /// By bus name, which is never given out twice.
    sources: Mutex<HashMap<String, Arc<Source>>>,
}

/// One connection of an app to the bus.
struct Source {
    link: Link,
    toolkit: Toolkit,
    /// Where the app takes connections that bypass the bus.
    address: Option<String>,
}

impl Atspi {
    pub fn pids(&self) -> Result<Vec<u32>> {
        Ok(block_on(self.members())?
            .into_iter()
            .map(|(_, pid)| pid)
            .collect())
    }

    pub fn toolkit(&self, permit: &Permit) -> Result<Option<Toolkit>> {
        let toolkits = block_on(self.sources(permit))?
            .into_iter()
            .map(|source| source.toolkit);
        // Chromium may load GTK for its dialogs.
        Ok(toolkits.max_by_key(|&toolkit| toolkit == Toolkit::Chromium))
    }

    pub fn tree(&self, permit: &Permit, reach: Reach) -> Result<Option<Tree>> {
        let (sources, mut tree) = (block_on(self.sources(permit))?, Tree::default());
        for source in &sources {
            block_on(walk::read(source, permit, reach, &mut tree))?;
        }
        Ok(Some(tree).filter(|tree| !tree.nodes.is_empty()))
    }

    fn source_of(&self, node: &Node) -> Result<Arc<Source>> {
        lock(&self.sources)
            .get(&*node.handle.source)
            .cloned()
            .ok_or_else(|| failed!("The element is gone."))
    }

    async fn bus(&self) -> Result<Connection> {
        if let Some(bus) = lock(&self.bus).clone().filter(|bus| !bus.is_closed()) {
            return Ok(bus);
        }
        let connected = async {
            let session = Builder::session()?.method_timeout(PATIENCE).build().await?;
            let name = Some("org.a11y.Bus");
            let address: String = session
                .call_method(name, "/org/a11y/bus", name, "GetAddress", &())
                .await?
                .body()
                .deserialize()?;
            Builder::address(address.as_str())?
                .method_timeout(PATIENCE)
                .build()
                .await
        };
        let bus = link::in_time(connected).await;
        let bus = bus.map_err(|error| {
            failed!("No app's elements can be read, with no accessibility bus: {error}.")
        })?;
        lock(&self.sources).clear();
        Ok(lock(&self.bus).insert(bus).clone())
    }

    /// The apps' bus names and processes. It asks none of the apps.
    async fn members(&self) -> Result<Vec<(String, u32)>> {
        let bus = self.bus().await?;
        let registry = Link::new(bus.clone(), "org.a11y.atspi.Registry");
        let daemon = Link::new(bus, "org.freedesktop.DBus");
        let roots: Vec<Reference> = registry
            .call(ROOT, ACCESSIBLE, "GetChildren", &())
            .await?
            .unwrap_or_default();
        let pid = async |(name, _): Reference| {
            let method = "GetConnectionUnixProcessID";
            let pid = daemon
                .call(
                    "/org/freedesktop/DBus",
                    "org.freedesktop.DBus",
                    method,
                    &name,
                )
                .await?;
            Ok(pid.map(|pid| (name, pid)))
        };
        let members: Vec<(String, u32)> = link::each(roots, pid)
            .await?
            .into_iter()
            .flatten()
            .collect();
        lock(&self.sources).retain(|known, _| members.iter().any(|(name, _)| name == known));
        Ok(members)
    }

    async fn sources(&self, permit: &Permit<'_>) -> Result<Vec<Arc<Source>>> {
        let mut sources = Vec::new();
        let members = self.members().await.unwrap_or_default();
        for (name, _) in members
            .into_iter()
            .filter(|&(_, pid)| process::speaks_for(pid, permit.pid))
        {
            let known = lock(&self.sources).get(&name).cloned();
            let source = match known {
                Some(source) => source,
                None => Arc::new(Source::meet(Link::new(self.bus().await?, &name), permit).await?),
            };
            lock(&self.sources).insert(name, Arc::clone(&source));
            sources.push(source);
        }
        Ok(sources)
    }
}

impl Source {
    async fn meet(link: Link, permit: &Permit<'_>) -> Result<Self> {
        let name: String = link
            .property(ROOT, APPLICATION, "ToolkitName")
            .await?
            .unwrap_or_default();
        let version: String = link
            .property(ROOT, APPLICATION, "Version")
            .await?
            .unwrap_or_default();
        let toolkit = match name.to_lowercase().as_str() {
            "gtk" | "gail" if version.starts_with(['2', '3']) => Toolkit::Gtk3,
            "gtk" => Toolkit::Gtk4,
            "qt" => Toolkit::Qt,
            "chromium" => Toolkit::Chromium,
            "" => {
                return Err(failed!(
                    "The app does not say which toolkit it uses, so its elements are not read."
                ));
            }
            _ => Toolkit::Other,
        };
        if toolkit == Toolkit::Chromium {
            wake(&link, permit).await?;
        }
        // Asking for this also makes the app fill its cache, once, with what it has at that moment.
        let address: Option<String> = link
            .call(ROOT, APPLICATION, "GetApplicationBusAddress", &())
            .await?;
        let mut source = Self {
            link,
            toolkit,
            address,
        };
        if let Some((link, _)) = source.direct_link(permit).await {
            source.link = link;
        }
        Ok(source)
    }

    /// A connection of its own with our end of its socket, if the app offers one.
    async fn direct_link(&self, permit: &Permit<'_>) -> Option<(Link, UnixStream)> {
        let address: Address = self.address.as_ref()?.parse().ok()?;
        let Transport::Unix(unix) = address.transport() else {
            return None;
        };
        let UnixSocket::File(path) = unix.path() else {
            return None;
        };
        let connecting = async {
            let socket = Async::<UnixStream>::connect(path).await?.into_inner()?;
            let builder = Builder::async_io_unix_stream(socket.try_clone()?)
                .p2p()
                .method_timeout(PATIENCE);
            Ok((builder.build().await?, socket))
        };
        let (connection, socket) = link::in_time(connecting).await.ok()?;
        let is_the_apps = connection.peer_creds().await.ok()?.process_id() == Some(permit.pid);
        is_the_apps.then(|| (Link::new(connection, &self.link.name), socket))
    }
}

/// Chromium builds its tree only once someone shows interest, and takes a moment over it.
async fn wake(link: &Link, permit: &Permit<'_>) -> Result<()> {
    const ALL: i32 = 1;
    const ANY: i32 = 2;
    const WEB_DOCUMENTS: [i32; 4] = [0, 0, 1 << (95 - 64), 0];
    link.call::<HashMap<String, String>>(ROOT, ACCESSIBLE, "GetAttributes", &())
        .await?;
    let (no_states, no_attributes, no_interfaces): (&[i32], HashMap<&str, &str>, &[&str]) =
        Default::default();
    let rule = (
        no_states,
        ALL,
        no_attributes,
        ALL,
        &WEB_DOCUMENTS[..],
        ANY,
        no_interfaces,
        ALL,
        false,
    );
    for _ in 0..30 {
        let found = link
            .call(
                ROOT,
                "org.a11y.atspi.Collection",
                "GetMatches",
                &(&rule, 1u32, 0, true),
            )
            .await?;
        let pages: Vec<Reference> = found.unwrap_or_default();
        let is_filled = async |(_, page): Reference| {
            Ok(link.property(&page, ACCESSIBLE, "ChildCount").await? > Some(0))
        };
        if link::each(pages, is_filled).await?.contains(&true) {
            break;
        }
        permit.sleep(Duration::from_millis(100))?;
    }
    Ok(())
}
