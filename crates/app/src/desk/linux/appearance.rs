//! Follows the desktop's theme and its wish for less motion, through the settings portal.

use futures_util::StreamExt;
use tokio::sync::watch;
use zbus::zvariant::OwnedValue;
use zbus::{Connection, Proxy};

use crate::event::{Event, Events};

/// Sends both as events, now and whenever a setting changes.
pub(super) async fn follow(events: Events) -> zbus::Result<()> {
    let bus = Connection::session().await?;
    let portal = Proxy::new(
        &bus,
        "org.freedesktop.portal.Desktop",
        "/org/freedesktop/portal/desktop",
        "org.freedesktop.portal.Settings",
    )
    .await?;

    // Unread signals would hold up the replies, so another task drains them.
    let mut signals = portal.receive_signal("SettingChanged").await?;
    let (changed, mut changes) = watch::channel(());
    tokio::task::spawn_local(async move {
        while signals.next().await.is_some() {
            if changed.send(()).is_err() {
                break;
            }
        }
    });

    loop {
        let is_dark = is_on(&portal, "color-scheme").await;
        events.send(Event::Theme { is_dark });
        let is_reduced = is_gnome_still(&portal).await || is_on(&portal, "reduced-motion").await;
        events.send(Event::Motion { is_reduced });
        if changes.changed().await.is_err() {
            return Ok(());
        }
    }
}

/// For the colour scheme, 1 stands for dark.
async fn is_on(portal: &Proxy<'_>, key: &str) -> bool {
    let value = read(portal, "org.freedesktop.appearance", key).await;
    value.is_some_and(|value| value.downcast_ref::<u32>() == Ok(1))
}

/// Before the portal had a key for less motion, GNOME had its own.
async fn is_gnome_still(portal: &Proxy<'_>) -> bool {
    let animates = read(portal, "org.gnome.desktop.interface", "enable-animations").await;
    animates.is_some_and(|value| value.downcast_ref::<bool>() == Ok(false))
}

/// A portal answers with an error for a key that it does not know.
async fn read(portal: &Proxy<'_>, namespace: &str, key: &str) -> Option<OwnedValue> {
    portal.call("Read", &(namespace, key)).await.ok()
}
