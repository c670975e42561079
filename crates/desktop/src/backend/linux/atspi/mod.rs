//! Elements through AT-SPI. An app is found on the bus by its process, never by the name that it gives itself.

mod actions;
mod cache;
mod cells;
mod children;
mod item;
mod link;
mod places;
mod roles;
mod slot;
mod source;
mod states;
mod table;
mod walk;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use async_io::block_on;
use zbus::Connection;
use zbus::connection::Builder;

use self::link::{ACCESSIBLE, Link, ROOT, Reference, TIMEOUT};
pub use self::places::Frames;
use self::source::Source;
use super::process;
use super::toolkit::Toolkit;
use crate::error::{Result, failed};
use crate::gate::Permit;
use crate::locks::lock;
use crate::model::{Node, Reach, Tree};

/// The bus daemon's name, which is also that of its interface.
const DAEMON: &str = "org.freedesktop.DBus";
const DAEMON_PATH: &str = "/org/freedesktop/DBus";

/// A client of the accessibility bus. It connects when it is first needed, and again after the bus has closed.
#[derive(Default)]
pub struct Atspi {
    bus: Mutex<Option<Connection>>,
    /// By bus name, which is never given out twice.
    sources: Mutex<HashMap<String, Arc<Source>>>,
}

/// An app as the bus's registry lists it.
struct Member {
    bus_name: String,
    pid: u32,
}

impl Atspi {
    /// The processes that are on the bus.
    pub fn pids(&self) -> Result<Vec<u32>> {
        let members = block_on(self.members())?;
        Ok(members.iter().map(|member| member.pid).collect())
    }

    /// `None` if the app is not on the bus.
    pub fn toolkit(&self, permit: &Permit) -> Result<Option<Toolkit>> {
        let sources = block_on(self.sources(permit))?;
        // Chromium may load GTK for its dialogs, and then has a source for each.
        if sources
            .iter()
            .any(|source| source.toolkit == Toolkit::Chromium)
        {
            return Ok(Some(Toolkit::Chromium));
        }
        Ok(sources.last().map(|source| source.toolkit))
    }

    /// `None` if the app shows no elements.
    pub fn tree(&self, permit: &Permit, reach: Reach) -> Result<Option<Tree>> {
        let mut tree = Tree::default();
        for source in block_on(self.sources(permit))? {
            block_on(walk::read(&source, permit, reach, &mut tree))?;
        }
        if tree.nodes.is_empty() {
            return Ok(None);
        }
        Ok(Some(tree))
    }

    /// To be called after any input, which may have emptied a sheet's cell.
    pub fn doubt_cells(&self) {
        for source in lock(&self.sources).values() {
            source.cells.doubt_until(Instant::now());
        }
    }

    fn source_of(&self, node: &Node) -> Result<Arc<Source>> {
        lock(&self.sources)
            .get(&*node.handle.source)
            .cloned()
            .ok_or_else(|| failed!("The element is gone."))
    }

    async fn bus(&self) -> Result<Connection> {
        let known = lock(&self.bus).clone();
        if let Some(bus) = known
            && !bus.is_closed()
        {
            return Ok(bus);
        }
        let bus = link::connect_in_time(connect_to_bus())
            .await
            .map_err(|error| {
                failed!("No app's elements can be read, with no accessibility bus: {error}.")
            })?;
        lock(&self.sources).clear();
        *lock(&self.bus) = Some(bus.clone());
        Ok(bus)
    }

    /// Lists the apps on the bus without asking any of them, and forgets the sources of those that have left.
    async fn members(&self) -> Result<Vec<Member>> {
        let bus = self.bus().await?;
        let registry = Link::new(bus.clone(), "org.a11y.atspi.Registry");
        let daemon = Link::new(bus, DAEMON);

        let roots: Vec<Reference> = registry
            .call(ROOT, ACCESSIBLE, "GetChildren", &())
            .await?
            .unwrap_or_default();
        let found =
            link::concurrently(roots, |(bus_name, _)| Member::find(&daemon, bus_name)).await?;
        let members: Vec<Member> = found.into_iter().flatten().collect();

        lock(&self.sources).retain(|name, _| members.iter().any(|member| member.bus_name == *name));
        Ok(members)
    }

    /// The connections that the permit's app has to the bus. Without a bus there are none.
    async fn sources(&self, permit: &Permit<'_>) -> Result<Vec<Arc<Source>>> {
        let mut sources = Vec::new();
        for member in self.members().await.unwrap_or_default() {
            if process::speaks_for(member.pid, permit.pid) {
                sources.push(self.source(member.bus_name, permit).await?);
            }
        }
        Ok(sources)
    }

    async fn source(&self, bus_name: String, permit: &Permit<'_>) -> Result<Arc<Source>> {
        let known = lock(&self.sources).get(&bus_name).cloned();
        let source = match known {
            Some(source) => source,
            None => {
                let link = Link::new(self.bus().await?, &bus_name);
                Arc::new(Source::open(link, permit).await?)
            }
        };
        lock(&self.sources).insert(bus_name, Arc::clone(&source));
        Ok(source)
    }
}

impl Member {
    /// Asks the bus daemon which process has the name. `None` if it does not know.
    async fn find(daemon: &Link, bus_name: String) -> Result<Option<Self>> {
        let pid = daemon
            .call(DAEMON_PATH, DAEMON, "GetConnectionUnixProcessID", &bus_name)
            .await?;
        Ok(pid.map(|pid| Self { bus_name, pid }))
    }
}

/// Accessibility has a bus of its own, whose address a service on the session bus gives.
async fn connect_to_bus() -> zbus::Result<Connection> {
    let session = Builder::session()?.method_timeout(TIMEOUT).build().await?;
    let service = Some("org.a11y.Bus");
    let reply = session
        .call_method(service, "/org/a11y/bus", service, "GetAddress", &())
        .await?;
    let address: String = reply.body().deserialize()?;
    Builder::address(address.as_str())?
        .method_timeout(TIMEOUT)
        .build()
        .await
}
