//! The first contact with an app on the bus: which toolkit it uses, and the best way to reach it.

use std::collections::HashMap;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use async_io::Async;
use atspi_common::Role;
use zbus::address::transport::{Transport, UnixSocket};
use zbus::connection::Builder;
use zbus::{Address, Connection};

use super::cells::Cells;
use super::link::{self, ACCESSIBLE, APPLICATION, COLLECTION, Link, ROOT, Reference, TIMEOUT};
use crate::backend::linux::toolkit::Toolkit;
use crate::error::{Result, failed};
use crate::gate::Permit;

/// How many times Chromium is asked whether it has built a page's tree, and the pause between them.
const WAKE_ATTEMPTS: u32 = 30;
const WAKE_PAUSE: Duration = Duration::from_millis(100);

/// One connection of an app to the bus.
pub struct Source {
    pub link: Link,
    pub toolkit: Toolkit,
    pub cells: Cells,
    /// Whether Firefox has had its time to start measuring the elements of pages.
    pub has_woken: AtomicBool,
    /// Where the app takes connections that bypass the bus.
    address: Option<String>,
}

/// A connection to an app that bypasses the bus.
pub struct DirectLink {
    pub link: Link,
    /// Our end of the connection.
    pub socket: UnixStream,
}

impl Source {
    /// `link` goes through the bus. A direct one takes its place if the app offers that.
    pub async fn open(link: Link, permit: &Permit<'_>) -> Result<Self> {
        let toolkit = toolkit(&link).await?;
        if toolkit == Toolkit::Chromium {
            wake_chromium(&link, permit).await?;
        }
        // Asking for this also makes the app fill its cache, once, with what it has at that moment.
        let address: Option<String> = link
            .call(ROOT, APPLICATION, "GetApplicationBusAddress", &())
            .await?;
        let mut source = Self {
            link,
            toolkit,
            cells: Cells::default(),
            has_woken: AtomicBool::new(toolkit != Toolkit::Gecko),
            address,
        };
        if let Some(direct) = source.direct_link(permit).await {
            source.link = direct.link;
        }
        Ok(source)
    }

    /// Opens a new connection, if the app offers one.
    pub async fn direct_link(&self, permit: &Permit<'_>) -> Option<DirectLink> {
        let connecting = connect_to_peer(self.socket_path()?);
        let (connection, socket) = link::connect_in_time(connecting).await.ok()?;
        // The address is the app's own claim, and could lead to another process.
        let peer = connection.peer_creds().await.ok()?.process_id();
        if peer != Some(permit.pid) {
            return None;
        }
        let link = Link::new(connection, &self.link.name);
        Some(DirectLink { link, socket })
    }

    /// `None` unless the address is that of a socket in the file system.
    fn socket_path(&self) -> Option<PathBuf> {
        let address: Address = self.address.as_ref()?.parse().ok()?;
        let Transport::Unix(unix) = address.transport() else {
            return None;
        };
        let UnixSocket::File(path) = unix.path() else {
            return None;
        };
        Some(path.clone())
    }
}

async fn connect_to_peer(path: PathBuf) -> zbus::Result<(Connection, UnixStream)> {
    let socket = Async::<UnixStream>::connect(path).await?.into_inner()?;
    let connection = Builder::async_io_unix_stream(socket.try_clone()?)
        .p2p()
        .method_timeout(TIMEOUT)
        .build()
        .await?;
    Ok((connection, socket))
}

async fn toolkit(link: &Link) -> Result<Toolkit> {
    let name: Option<String> = link.property(ROOT, APPLICATION, "ToolkitName").await?;
    let version: Option<String> = link.property(ROOT, APPLICATION, "Version").await?;
    Toolkit::named(&name.unwrap_or_default(), &version.unwrap_or_default()).ok_or_else(|| {
        failed!("The app does not say which toolkit it uses, so its elements are not read.")
    })
}

/// Chromium builds its tree only once someone shows interest, and takes a moment over it.
async fn wake_chromium(link: &Link, permit: &Permit<'_>) -> Result<()> {
    link.call::<HashMap<String, String>>(ROOT, ACCESSIBLE, "GetAttributes", &())
        .await?;
    for _ in 0..WAKE_ATTEMPTS {
        if has_filled_page(link).await? {
            break;
        }
        permit.sleep(WAKE_PAUSE)?;
    }
    Ok(())
}

async fn has_filled_page(link: &Link) -> Result<bool> {
    let is_filled = async |(_, page): Reference| {
        let child_count: Option<i32> = link.property(&page, ACCESSIBLE, "ChildCount").await?;
        Ok(child_count.is_some_and(|count| count > 0))
    };
    let pages = web_pages(link).await?;
    Ok(link::concurrently(pages, is_filled).await?.contains(&true))
}

/// Has the app search its whole tree for elements with the role of a web document.
async fn web_pages(link: &Link) -> Result<Vec<Reference>> {
    const MATCH_ALL: i32 = 1;
    const MATCH_ANY: i32 = 2;
    const CANONICAL_ORDER: u32 = 1;
    const MATCH_LIMIT: i32 = 50;

    // A set of roles is a bit for each, in words of 32.
    let role = Role::DocumentWeb as usize;
    let mut roles = [0_i32; 4];
    roles[role / 32] = 1 << (role % 32);

    let states: &[i32] = &[];
    let attributes: HashMap<&str, &str> = HashMap::new();
    let interfaces: &[&str] = &[];
    let is_inverted = false;
    let rule = (
        states,
        MATCH_ALL,
        attributes,
        MATCH_ALL,
        &roles[..],
        MATCH_ANY,
        interfaces,
        MATCH_ALL,
        is_inverted,
    );

    let with_descendants = true;
    let arguments = (&rule, CANONICAL_ORDER, MATCH_LIMIT, with_descendants);
    let found = link
        .call(ROOT, COLLECTION, "GetMatches", &arguments)
        .await?;
    Ok(found.unwrap_or_default())
}
