//! Fetches a server's secrets from the keychain, for each start, so that a restart gets a rotated key.
//!
//! `mcptend secret get` does the asking. The keychain's library would keep threads and memory for the whole session,
//! and could not be left while it waits for the user.

use std::process::Stdio;
use std::time::Duration;

use mcptend_launch::{Handover, Process, SecretName};
use mcptend_redact::{Clean, MASK, Masker, Secret, Secrets};
use tokio::process::Command;
use tokio::time::timeout;

/// How long the user has to unlock the keychain.
const UNLOCK_LIMIT: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(crate) struct Fetched {
    values: Vec<(Handover, Secret)>,
    /// `None` if there are no values.
    masker: Option<Masker>,
}

impl Fetched {
    /// An error is a clause that says which secret is not available, and why.
    pub async fn fetch(handovers: &[Handover]) -> Result<Self, String> {
        let mut fetched = Self::default();
        for handover in handovers {
            let name = &handover.name;
            let value = get(name)
                .await
                .map_err(|reason| format!("{name} is not available: {reason}"))?;
            fetched.values.push((handover.clone(), value));
        }
        if !fetched.is_empty() {
            fetched.masker = Some(fetched.secrets().masker());
        }
        Ok(fetched)
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn secrets(&self) -> Secrets {
        let mut secrets = Secrets::default();
        for (_, value) in &self.values {
            secrets.add(value.expose());
            secrets.add_any(value.expose());
            secrets.add_found_in(value.expose());
        }
        secrets
    }

    /// The process with each value in its variable, and in the arguments that refer to it.
    pub fn handed_to(&self, process: &Process) -> Process {
        let mut process = process.clone();
        for (handover, value) in &self.values {
            process.env.set(&handover.variable, value.expose());
            for arg in &mut process.args {
                *arg = arg.replace(&handover.name.reference(), value.expose());
            }
        }
        process
    }

    /// Whoever reads the server's log does not know these values, and so could not hide them.
    pub fn masked_in_log(&self, lines: Vec<u8>) -> Vec<u8> {
        let Some(masker) = &self.masker else {
            return lines;
        };
        let mask = |line: &[u8]| {
            let text = String::from_utf8_lossy(line);
            let masked = masker.text(&text);
            if masked == Clean::plain(&text) {
                return line.to_vec();
            }
            masked.as_bytes().to_vec()
        };
        let masked: Vec<Vec<u8>> = lines.split(|&byte| byte == b'\n').map(mask).collect();
        masked.join(&b'\n')
    }

    /// The same for a message to a probe, which has to stay JSON.
    pub fn masked_in_message(&self, message: Vec<u8>) -> Vec<u8> {
        if self.is_empty() {
            return message;
        }
        let secrets = self.secrets();
        let holds_secret = |text: &String| secrets.iter().any(|spelling| text.contains(spelling));
        let mask = |line: &[u8]| {
            // Each language escapes other characters, so a secret may show only in our own spelling of the message.
            let respelt =
                serde_json::from_slice::<serde_json::Value>(line).map(|json| json.to_string());
            let text = respelt.ok().filter(holds_secret);
            let text = text.unwrap_or_else(|| String::from_utf8_lossy(line).into());
            secrets
                .iter()
                .fold(text, |text, spelling| text.replace(spelling, MASK))
        };
        let lines: Vec<String> = message.split(|&byte| byte == b'\n').map(mask).collect();
        lines.join("\n").into_bytes()
    }
}

async fn get(name: &SecretName) -> Result<Secret, String> {
    let output = Command::new(own_program()?)
        .args(["secret", "get", name.as_str()])
        .stdin(Stdio::null())
        .kill_on_drop(true)
        .output();
    let output = timeout(UNLOCK_LIMIT, output)
        .await
        .map_err(|_| "the keychain was not unlocked within 60 s")?
        .map_err(|error| error.to_string())?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(complaint.trim().trim_start_matches("mcptend: ").into());
    }
    Ok(Secret::new(String::from_utf8_lossy(&output.stdout)))
}

/// On Linux this holds even after an upgrade has replaced the file.
fn own_program() -> Result<std::path::PathBuf, String> {
    if cfg!(target_os = "linux") {
        return Ok("/proc/self/exe".into());
    }
    std::env::current_exe().map_err(|error| error.to_string())
}
