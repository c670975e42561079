//! Acting on one element.

use std::time::Duration;

use async_io::block_on;
use zbus::zvariant::{Fd, StructureBuilder, Value};

use super::link::{
    self, ACCESSIBLE, ACTION, COMPONENT, EDITABLE_TEXT, Link, PROPERTIES, Reference, SELECTION,
    TEXT, VALUE,
};
use super::{Atspi, Source, Toolkit};
use crate::error::{Result, failed};
use crate::gate::Permit;
use crate::model::{ElementAction, Node, Purpose};

/// The names of the actions that do what a click does, the best first.
const PRESSES: [&str; 9] = [
    "click",
    "press",
    "toggle",
    "check",
    "uncheck",
    "jump",
    "select",
    "open",
    "clickancestor",
];
/// An action that opens a dialog may not return until the dialog closes.
const ACTION_PATIENCE: Duration = Duration::from_secs(1);
const ACTION_LIMIT: i32 = 500;
const ANYWHERE: u32 = 6;
const COMBO_BOX: u32 = 11;

struct Element<'a> {
    source: &'a Source,
    link: &'a Link,
    path: &'a str,
    permit: &'a Permit<'a>,
    interfaces: Vec<String>,
}

impl Atspi {
    pub fn commands(&self, permit: &Permit, window: &Node) -> Result<Vec<String>> {
        let source = self.source_of(window)?;
        if source.toolkit != Toolkit::Gtk4 {
            return Ok(Vec::new());
        }
        block_on(async {
            Element::find(&source, window, permit)
                .await?
                .actions()
                .await
        })
    }

    pub fn perform(&self, permit: &Permit, node: &Node, deed: ElementAction) -> Result<bool> {
        let source = self.source_of(node)?;
        block_on(async {
            let element = Element::find(&source, node, permit).await?;
            match (deed, source.toolkit) {
                (ElementAction::Press, _) => element.press(node.role.purpose).await,
                (ElementAction::Command(name), _) => element.act(&[name]).await,
                (ElementAction::Submit, Toolkit::Gtk3 | Toolkit::Gtk4) => {
                    element.act(&["activate"]).await
                }
                (ElementAction::Submit, _) | (ElementAction::Focus, Toolkit::Gtk4) => Ok(false),
                // Unlike `GrabFocus`, this leaves the user's focus alone.
                (ElementAction::Focus, Toolkit::Chromium) => element.focus_on_page().await,
                (ElementAction::Focus, _) => element.order(COMPONENT, "GrabFocus", vec![]).await,
                (ElementAction::Replace(text), _) => element.replace(node, text).await,
                (ElementAction::Insert(text), _) => element.insert(text).await,
                (ElementAction::Step(lines), _) => element.step(lines).await,
                (ElementAction::ScrollIntoView, _) => {
                    element
                        .order(COMPONENT, "ScrollTo", vec![ANYWHERE.into()])
                        .await
                }
            }
        })
    }
}

impl<'a> Element<'a> {
    async fn find(source: &'a Source, node: &'a Node, permit: &'a Permit<'a>) -> Result<Self> {
        let (link, path) = (&source.link, &*node.handle.path);
        let interfaces = link.call(path, ACCESSIBLE, "GetInterfaces", &()).await?;
        Ok(Self {
            source,
            link,
            path,
            permit,
            interfaces: interfaces.ok_or_else(|| failed!("The element is gone."))?,
        })
    }

    fn has(&self, interface: &str) -> bool {
        self.interfaces.iter().any(|offered| offered == interface)
    }

    async fn order(
        &self,
        interface: &str,
        method: &str,
        arguments: Vec<Value<'_>>,
    ) -> Result<bool> {
        if self.has(interface) {
            self.order_at(self.path, interface, method, arguments).await
        } else {
            Ok(false)
        }
    }

    /// GTK 3 stops answering on the connection whose call opened a dialog, so each order gets one to throw away. An
    /// order without an answer may have been carried out, so it counts as done and is never repeated.
    async fn order_at(
        &self,
        path: &str,
        interface: &str,
        method: &str,
        arguments: Vec<Value<'_>>,
    ) -> Result<bool> {
        let (link, socket) = self.source.direct_link(self.permit).await.unzip();
        let link = link.as_ref().unwrap_or(self.link);
        // If that connection closes while the dialog is open, the next key that is pressed freezes the app for good.
        // So the order carries our end of the socket as a spare argument, and the app holds it until the order is done.
        let fields = arguments
            .into_iter()
            .chain(socket.as_ref().map(|socket| Fd::from(socket).into()));
        let body = fields
            .fold(StructureBuilder::new(), StructureBuilder::append_field)
            .build();
        let call = async {
            match &body {
                Ok(body) => link.call::<bool>(path, interface, method, body).await,
                Err(_is_empty) => link.call(path, interface, method, &()).await,
            }
        };
        self.permit.check_control()?;
        Ok(!matches!(
            link::within(ACTION_PATIENCE, call).await,
            Some(Ok(Some(false) | None))
        ))
    }

    async fn actions(&self) -> Result<Vec<String>> {
        let count = if self.has(ACTION) {
            self.link.property(self.path, ACTION, "NActions").await?
        } else {
            None
        };
        let name = async |index: i32| {
            Ok(self
                .link
                .call(self.path, ACTION, "GetName", &index)
                .await?
                .unwrap_or_default())
        };
        link::each(0..count.unwrap_or(0).min(ACTION_LIMIT), name).await
    }

    async fn act(&self, wanted: &[&str]) -> Result<bool> {
        let actions = self.actions().await?;
        match wanted.iter().find_map(|wanted| {
            actions
                .iter()
                .position(|action| action.eq_ignore_ascii_case(wanted))
        }) {
            Some(index) => {
                self.order(ACTION, "DoAction", vec![(index as i32).into()])
                    .await
            }
            None => Ok(false),
        }
    }

    async fn press(&self, purpose: Purpose) -> Result<bool> {
        // Qt would mark the item, and leave the box open with its old choice.
        if (purpose, self.source.toolkit) == (Purpose::Choice, Toolkit::Qt)
            && self.is_in_combo_box().await?
        {
            return Ok(false);
        }
        if self.act(&PRESSES).await? {
            return Ok(true);
        }
        match purpose {
            // On a field or a row, this would be Return or a double click.
            Purpose::Control => self.act(&["activate"]).await,
            Purpose::Choice => self.select().await,
            _ => Ok(false),
        }
    }

    async fn parent(&self, path: &str) -> Result<Option<Reference>> {
        self.link.property(path, ACCESSIBLE, "Parent").await
    }

    async fn is_in_combo_box(&self) -> Result<bool> {
        let Some((_, list)) = self.parent(self.path).await? else {
            return Ok(false);
        };
        let Some((_, holder)) = self.parent(&list).await? else {
            return Ok(false);
        };
        Ok(self.link.call(&holder, ACCESSIBLE, "GetRole", &()).await? == Some(COMBO_BOX))
    }

    async fn select(&self) -> Result<bool> {
        let parent = self.parent(self.path).await?;
        let index: Option<i32> = self
            .link
            .call(self.path, ACCESSIBLE, "GetIndexInParent", &())
            .await?;
        let Some(((_, parent), index)) = parent.zip(index) else {
            return Ok(false);
        };
        let offered: Vec<String> = self
            .link
            .call(&parent, ACCESSIBLE, "GetInterfaces", &())
            .await?
            .unwrap_or_default();
        Ok(offered.iter().any(|it| it == SELECTION)
            && self
                .order_at(&parent, SELECTION, "SelectChild", vec![index.into()])
                .await?)
    }

    /// The page's process acts a moment later, and keys must not overtake it.
    async fn focus_on_page(&self) -> Result<bool> {
        let is_done = self.act(&["activate"]).await?;
        self.permit
            .sleep(Duration::from_millis(50))
            .map(|()| is_done)
    }

    async fn replace(&self, node: &Node, text: &str) -> Result<bool> {
        // GTK would show a spin button's new text and keep its old number.
        if let Some(number) = text
            .trim()
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite() && self.has(VALUE))
        {
            return self.set_number(number).await;
        }
        // Qt would overwrite it, and GTK would claim to.
        if self.has(EDITABLE_TEXT) && !self.has(VALUE) && !node.states.editable {
            return Err(failed!("That {} is read-only.", node.role.name));
        }
        self.order(EDITABLE_TEXT, "SetTextContents", vec![text.into()])
            .await
    }

    async fn insert(&self, text: &str) -> Result<bool> {
        // Typing would replace a selection.
        if !self.has(EDITABLE_TEXT)
            || self
                .link
                .call(self.path, TEXT, "GetNSelections", &())
                .await?
                != Some(0)
        {
            return Ok(false);
        }
        let Some(caret) = self
            .link
            .property::<i32>(self.path, TEXT, "CaretOffset")
            .await?
        else {
            return Ok(false);
        };
        // Given a length in bytes, Qt inserts garbage.
        let length = if self.source.toolkit == Toolkit::Qt {
            text.encode_utf16().count()
        } else {
            text.len()
        };
        self.order(
            EDITABLE_TEXT,
            "InsertText",
            vec![caret.into(), text.into(), (length as i32).into()],
        )
        .await
    }

    async fn step(&self, lines: i32) -> Result<bool> {
        if !self.has(VALUE) || !matches!(self.source.toolkit, Toolkit::Gtk3 | Toolkit::Qt) {
            return Ok(false);
        }
        let number = async |name| self.link.property::<f64>(self.path, VALUE, name).await;
        let (now, line) = (
            number("CurrentValue").await?,
            number("MinimumIncrement").await?,
        );
        let (Some(now), Some(line)) = (now, line.filter(|&line| line > 0.0)) else {
            return Ok(false);
        };
        let (least, most) = (
            number("MinimumValue").await?.unwrap_or(now),
            number("MaximumValue").await?.unwrap_or(now),
        );
        self.set_number((now + line * f64::from(lines)).min(most).max(least))
            .await
    }

    async fn set_number(&self, number: f64) -> Result<bool> {
        let value = Value::from(number);
        self.permit.check_control()?;
        Ok(self
            .link
            .call::<()>(
                self.path,
                PROPERTIES,
                "Set",
                &(VALUE, "CurrentValue", value),
            )
            .await?
            .is_some())
    }
}
