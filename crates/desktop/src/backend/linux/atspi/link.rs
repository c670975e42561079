//! Plain method calls to one app. There are no proxies here, since they send `Properties.GetAll`, of which Qt 5 dies.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{self, Either};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Serialize;
use zbus::Connection;
use zbus::zvariant::{DynamicDeserialize, DynamicType, OwnedObjectPath, OwnedValue};

use crate::error::{Result, failed};

pub const ROOT: &str = "/org/a11y/atspi/accessible/root";
pub const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";
pub const ACTION: &str = "org.a11y.atspi.Action";
pub const APPLICATION: &str = "org.a11y.atspi.Application";
pub const COMPONENT: &str = "org.a11y.atspi.Component";
pub const EDITABLE_TEXT: &str = "org.a11y.atspi.EditableText";
pub const PROPERTIES: &str = "org.freedesktop.DBus.Properties";
pub const SELECTION: &str = "org.a11y.atspi.Selection";
pub const TEXT: &str = "org.a11y.atspi.Text";
pub const VALUE: &str = "org.a11y.atspi.Value";

pub const PATIENCE: Duration = Duration::from_secs(5);
const CALLS_AT_ONCE: usize = 32;

/// A bus name and an object's path.
pub type Reference = (String, OwnedObjectPath);

#[derive(Clone)]
pub struct Link {
    connection: Connection,
    pub name: Arc<str>,
}

impl Link {
    pub fn new(connection: Connection, name: &str) -> Self {
        Self {
            connection,
            name: name.into(),
        }
    }

    /// `None` if the app declines, as when the element is gone or lacks the method. An error if it does not answer.
    pub async fn call<T>(
        &self,
        path: &str,
        interface: &str,
        method: &str,
        body: &(impl Serialize + DynamicType),
    ) -> Result<Option<T>>
    where
        T: for<'de> DynamicDeserialize<'de>,
    {
        let gone = || failed!("The app has quit, or has left the accessibility bus.");
        match self
            .connection
            .call_method(Some(&*self.name), path, Some(interface), method, body)
            .await
        {
            Ok(reply) => Ok(reply.body().deserialize().ok()),
            Err(zbus::Error::MethodError(name, ..))
                if name.ends_with("ServiceUnknown") || name.ends_with("NoReply") =>
            {
                Err(gone())
            }
            Err(zbus::Error::MethodError(..)) => Ok(None),
            Err(zbus::Error::InputOutput(error)) if error.kind() == io::ErrorKind::TimedOut => {
                Err(failed!("The app does not answer. It may be busy or hung."))
            }
            Err(_) => Err(gone()),
        }
    }

    pub async fn property<T: TryFrom<OwnedValue>>(
        &self,
        path: &str,
        interface: &str,
        name: &str,
    ) -> Result<Option<T>> {
        let value: Option<OwnedValue> = self
            .call(path, PROPERTIES, "Get", &(interface, name))
            .await?;
        Ok(value.and_then(|value| value.try_into().ok()))
    }
}

/// Keeps many calls under way at once, and their results in order.
pub async fn each<T, U, F>(
    items: impl IntoIterator<Item = T>,
    ask: impl FnMut(T) -> F,
) -> Result<Vec<U>>
where
    F: Future<Output = Result<U>>,
{
    stream::iter(items)
        .map(ask)
        .buffered(CALLS_AT_ONCE)
        .try_collect()
        .await
}

pub async fn within<T>(time: Duration, work: impl Future<Output = T>) -> Option<T> {
    match future::select(Box::pin(work), async_io::Timer::after(time)).await {
        Either::Left((result, _)) => Some(result),
        Either::Right(_) => None,
    }
}

pub async fn in_time<T>(connecting: impl Future<Output = zbus::Result<T>>) -> zbus::Result<T> {
    within(PATIENCE, connecting)
        .await
        .unwrap_or_else(|| Err(io::Error::from(io::ErrorKind::TimedOut).into()))
}
