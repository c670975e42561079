//! A tool call, read and checked before anyone is asked for a grant.

mod arguments;
mod catalogue;
mod combo;

use std::time::Duration;

pub use arguments::*;
pub use catalogue::{Action, TOOLS, Tool};
pub use combo::{Combo, Key};
use mcptend_store::Level;
use serde_json::{Map, Value};

/// How long the user has to answer a prompt. Most agents give up on a call after 60 s.
pub const PROMPT_LIMIT: Duration = Duration::from_secs(50);
const TEXT_LIMIT: usize = 100_000;
const STEP_LIMIT: usize = 100;

pub struct Call {
    pub tool: &'static Tool,
    pub app: Option<Target>,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// The pid chooses among several processes with the name.
    Named(String, Option<u32>),
    Pid(u32),
}

impl Call {
    pub fn parse(name: &str, mut arguments: Map<String, Value>) -> Result<Self, String> {
        let tool = Tool::named(name).ok_or_else(|| format!("There is no tool {name:?}."))?;
        let wrong =
            |why: &str| format!("Wrong arguments for {}{}: {why}.", Tool::PREFIX, tool.name);
        tidy(&mut arguments);
        let app = tool
            .takes_app()
            .then(|| take_target(&mut arguments))
            .transpose()
            .map_err(wrong)?;
        let action = (tool.parse)(arguments.into()).map_err(|error| wrong(&error.to_string()))?;
        check(&action).map_err(wrong)?;
        Ok(Self { tool, app, action })
    }

    /// A part of a tool that only looks needs less than the tool.
    pub fn level(&self) -> Level {
        match &self.action {
            Action::Window(ManageWindow {
                action: WindowAction::List,
                ..
            }) => Level::None,
            Action::Computer(Computer {
                action: ComputerAction::Screenshot,
                ..
            }) => Level::View,
            _ => self.tool.level,
        }
    }

    /// How long the call may take once it is allowed.
    pub fn time_limit(&self) -> Duration {
        let usual = Duration::from_secs(30);
        match &self.action {
            Action::WaitFor(wait) => usual + wait.patience(),
            Action::Batch(_)
            | Action::Type(_)
            | Action::Computer(Computer {
                action: ComputerAction::Type,
                ..
            }) => 4 * usual,
            _ => usual,
        }
    }
}

impl Target {
    pub fn pid(&self) -> Option<u32> {
        match *self {
            Self::Named(_, pid) => pid,
            Self::Pid(pid) => Some(pid),
        }
    }
}

impl WaitFor {
    pub fn patience(&self) -> Duration {
        Duration::from_secs_f64(self.timeout.unwrap_or(10.0).clamp(0.5, 60.0))
    }
}

/// Models send null or "" for what they mean to leave out, words in any case, and 5.0 for 5.
fn tidy(arguments: &mut Map<String, Value>) {
    arguments.retain(|name, value| !value.is_null() && (value != "" || name == "text"));
    for (name, value) in arguments.iter_mut() {
        match (name.as_str(), value) {
            ("do" | "action" | "direction" | "button" | "format", Value::String(word)) => {
                word.make_ascii_lowercase()
            }
            ("steps", Value::Array(steps)) => steps
                .iter_mut()
                .filter_map(Value::as_object_mut)
                .for_each(tidy),
            (_, Value::Number(number)) if !number.is_i64() => {
                if let Some(whole) = number.as_f64().filter(|number| number.fract() == 0.0) {
                    *number = (whole as i64).into();
                }
            }
            _ => {}
        }
    }
    if arguments.get("do").is_some_and(|kind| kind == "scroll") {
        arguments.entry("direction").or_insert("down".into());
    }
}

fn take_target(arguments: &mut Map<String, Value>) -> Result<Target, &'static str> {
    let (name, pid) = (
        arguments.remove("bundleId").or(arguments.remove("app")),
        arguments.remove("pid"),
    );
    let pid = pid.and_then(|pid| pid.as_u64()?.try_into().ok());
    let target = match name {
        Some(name) => name.as_str().map(|name| Target::Named(name.into(), pid)),
        None => pid.map(Target::Pid),
    };
    target.ok_or("give the app's name or id as the string bundleId, or its pid as a number")
}

/// What the types alone do not say.
fn check(action: &Action) -> Result<(), &'static str> {
    let require = |holds: bool, complaint| if holds { Ok(()) } else { Err(complaint) };
    let text = |text: &str| {
        require(
            text.chars().count() <= TEXT_LIMIT,
            "text has over 100,000 characters",
        )?;
        let is_typable = |character: char| !character.is_control() || "\n\r\t".contains(character);
        require(
            text.chars().all(is_typable),
            "text has a control character; press such keys with desktop_key",
        )
    };
    let click = |click: &Click| {
        let is_aimed =
            click.r#ref.is_some() || click.query.is_some() || click.x.and(click.y).is_some();
        require(is_aimed, "a click needs ref, query, or x and y")
    };
    match action {
        Action::Click(arguments) => click(arguments),
        Action::Type(arguments) => text(&arguments.text),
        Action::Permissions(Permissions {
            action: Some(PermissionsAction::Revoke),
            bundle_id,
        }) => require(bundle_id.is_some(), "revoke needs bundleId"),
        Action::Window(window) => match window.action {
            WindowAction::Move => require(window.x.and(window.y).is_some(), "move needs x and y"),
            WindowAction::Resize => require(
                window.width.and(window.height).is_some(),
                "resize needs width and height",
            ),
            _ => Ok(()),
        },
        Action::Computer(computer) => match computer.action {
            ComputerAction::Screenshot | ComputerAction::Scroll => Ok(()),
            ComputerAction::Type => text(computer.text.as_deref().ok_or("type needs text")?),
            ComputerAction::Key => require(computer.combo.is_some(), "key needs combo"),
            _ => require(
                computer.x.and(computer.y).is_some(),
                "a click needs x and y",
            ),
        },
        Action::Batch(Batch { steps }) => {
            require(
                (1..=STEP_LIMIT).contains(&steps.len()),
                "a batch has 1 to 100 steps",
            )?;
            steps.iter().try_for_each(|step| match step {
                Step::Click(arguments) => click(arguments),
                Step::Type(arguments) => text(&arguments.text),
                _ => Ok(()),
            })
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests;
