use std::time::Duration;

use mcptend_ipc::tools::{Batch, Step};

use super::{clamped, keyboard, menu, pointer, read};
use crate::error::{Error, Result};
use crate::gate::Permit;

/// The grant is checked again for each step. Once it has gone, what the earlier steps saw is not told.
pub fn run(permit: &Permit, Batch { steps }: &Batch) -> Result<String> {
    let mut report = String::new();
    for (number, step) in steps.iter().enumerate() {
        let ran = format!("Ran {number} of {} steps.", steps.len());
        let kind = kind(step);
        match permit.check().and_then(|()| run_step(permit, step)) {
            Ok(outcome) => report += &format!("\n[{number}] {kind}: {outcome}"),
            Err(Error::Failed(why)) => {
                return Err(Error::Failed(format!(
                    "{ran}{report}\n[{number}] {kind}: FAILED: {why}"
                )));
            }
            Err(Error::Refused(why)) => {
                return Err(Error::Refused(format!(
                    "{ran}\n[{number}] {kind}: FAILED: {why}"
                )));
            }
        }
    }
    Ok(format!("Ran {0} of {0} steps.{report}", steps.len()))
}

fn run_step(permit: &Permit, step: &Step) -> Result<String> {
    match step {
        Step::Click(arguments) => pointer::click(permit, arguments),
        Step::Type(arguments) => keyboard::type_text(permit, arguments, None),
        Step::Key(arguments) => keyboard::press(permit, arguments, None),
        Step::Scroll(arguments) => pointer::scroll(permit, arguments),
        Step::Menu(arguments) => menu::menu(permit, arguments),
        Step::Wait(arguments) => read::wait_for(permit, arguments),
        Step::Delay(delay) => {
            let time = clamped(delay.ms, 200, 0, 10_000);
            permit
                .sleep(Duration::from_millis(time.into()))
                .map(|()| format!("Waited {time} ms."))
        }
    }
}

fn kind(step: &Step) -> &'static str {
    match step {
        Step::Click(_) => "click",
        Step::Type(_) => "type",
        Step::Key(_) => "key",
        Step::Scroll(_) => "scroll",
        Step::Menu(_) => "menu",
        Step::Wait(_) => "wait",
        Step::Delay(_) => "delay",
    }
}
