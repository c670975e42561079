//! Builds a scratch home and project: config files, variables and scripted servers.

use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use mcptend_checkup::Request;
use mcptend_config::{Disk, Edit, Host, Places, Profile, user_file};
use mcptend_launch::{Platform, Variables};
use tempfile::TempDir;

use crate::background::first_line;
use crate::programs::PYTHON;

/// Something to do to the disk. Steps wait for [`Scene::ready`], since their text may name the
/// port of an HTTP server that is not started yet.
enum Step {
    Entry {
        agent: &'static Profile,
        json: String,
    },
    File {
        path: String,
        text: String,
    },
    Shell(String),
}

/// A scripted HTTP server, which is killed when it is dropped.
struct HttpServer {
    process: Child,
    port: u16,
}

impl Drop for HttpServer {
    fn drop(&mut self) {
        if self.process.kill().is_ok() {
            let _ = self.process.wait();
        }
    }
}

/// A user's machine in a temporary folder, which is removed when the scene is dropped.
pub struct Scene {
    /// It comes before `root`, so that it ends before its folder is removed.
    http: Option<HttpServer>,
    root: TempDir,
    steps: Vec<Step>,
    env: Vec<(String, String)>,
    /// The paths on the command line.
    named: Vec<String>,
    platform: Platform,
    /// The longest that a probe waits, as `--timeout` sets it.
    pub(crate) cap: Duration,
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl Scene {
    /// A scene with no config file, whose `<server>` works.
    pub fn new() -> Self {
        Self::inside(&std::env::temp_dir())
    }

    /// For agents that refuse a home in the system's temporary folder.
    pub fn inside(folder: &Path) -> Self {
        let root = tempfile::Builder::new()
            .prefix("scene")
            .tempdir_in(folder)
            .unwrap();
        let scene = Self {
            root,
            steps: Vec::new(),
            env: Vec::new(),
            named: Vec::new(),
            http: None,
            platform: Platform::CURRENT,
            cap: Duration::from_secs(60),
        };
        fs::create_dir(scene.project()).unwrap();
        scene.write("~/notes/scripted.py", include_str!("../scripted.py"));
        scene
            .env("HOME", "<home>")
            .env("PATH", "/usr/bin:/bin")
            .env("SHELL", "/bin/sh")
            .server("serve()")
    }

    pub fn home(&self) -> PathBuf {
        self.root.path().join("home")
    }

    pub fn project(&self) -> PathBuf {
        self.root.path().join("project")
    }

    /// Adds the entry `notes` to another agent's user file.
    pub fn and(mut self, agent: &str, entry: &str) -> Self {
        self.steps.push(Step::Entry {
            agent: Profile::named(agent).unwrap(),
            json: entry.into(),
        });
        self
    }

    /// A path counts from the project, or from home after `~/`. A text that starts with `#!` is made executable.
    pub fn file(mut self, path: &str, text: &str) -> Self {
        self.steps.push(Step::File {
            path: path.into(),
            text: text.into(),
        });
        self
    }

    /// Runs a script in the project, in its turn among the files and entries.
    pub fn shell(mut self, script: &str) -> Self {
        self.steps.push(Step::Shell(script.into()));
        self
    }

    /// The Python statements that `<server>` runs.
    pub fn server(self, code: &str) -> Self {
        self.file(
            "~/notes/server.py",
            &format!("#!<python> -B\nfrom scripted import *\n{code}\n"),
        )
    }

    /// Starts a server whose Python statements end in `serve_http(…)`.
    pub fn http(mut self, code: &str) -> Self {
        let mut process = Command::new(&*PYTHON)
            .args(["-Bc", &format!("from scripted import *\n{code}")])
            .current_dir(self.home().join("notes"))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let port = first_line(&mut process).parse().unwrap();
        self.http = Some(HttpServer { process, port });
        self
    }

    /// Sets one of the user's variables.
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    /// Names a path on the command line.
    pub fn naming(mut self, path: &str) -> Self {
        self.named.push(path.into());
        self
    }

    /// For a server that never answers.
    pub fn impatient(mut self) -> Self {
        self.cap = Duration::from_secs(2);
        self
    }

    /// Follows another system's paths and rules, on this one's files and processes.
    pub fn on(mut self, platform: Platform) -> Self {
        self.platform = platform;
        self
    }

    /// Lays the scene out on the disk.
    pub fn ready(mut self) -> Self {
        for step in std::mem::take(&mut self.steps) {
            match step {
                Step::Entry { agent, json } => self.write_entry(agent, &json),
                Step::File { path, text } => self.write(&path, &text),
                Step::Shell(script) => self.run_script(&script),
            }
        }
        self
    }

    /// Adds `notes` to an agent's user file, in that file's own format.
    fn write_entry(&self, agent: &'static Profile, json: &str) {
        let host = Arc::new(self.request().host);
        let (path, layer) = user_file(&Places::new(&host, agent, &self.project())).unwrap();
        let keys = layer.server_keys(agent)[0]
            .split('/')
            .chain(["notes"])
            .collect();
        let entry = serde_json::from_str(&self.fill(json)).unwrap();
        let file = Disk::default().read(&path);
        let edited = file
            .with_text(file.text.to_string())
            .edited(&[Edit::Set(keys, entry)]);
        self.write(path.to_str().unwrap(), &edited.unwrap().text);
    }

    fn run_script(&self, script: &str) {
        let mut shell = self.command("/bin/sh");
        let status = shell.args(["-c", &self.fill(script)]).status().unwrap();
        assert!(status.success(), "{script}");
    }

    /// A program that runs in the project with the scene's variables and no others.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.project())
            .env_clear()
            .envs(self.variables().iter())
            .stdin(Stdio::null());
        command
    }

    /// What the command line would ask for in this scene.
    pub fn request(&self) -> Request {
        let host = Host {
            platform: self.platform,
            home: self.home(),
            cwd: self.project(),
            env: self.variables(),
            projects: Vec::new(),
            login_path: None,
        };
        Request {
            paths: self.named.iter().map(|path| self.path(path)).collect(),
            ..Request::new(host)
        }
    }

    /// A path counts from the project, or from home after `~/`.
    pub fn path(&self, path: &str) -> PathBuf {
        let joined = match path.strip_prefix("~/") {
            Some(rest) => self.home().join(rest),
            None => self.project().join(path),
        };
        // This drops each `.` and a slash at the end.
        joined.components().collect()
    }

    /// The text of a file, or an empty one if it cannot be read.
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_default()
    }

    /// As [`Scene::file`], but at once.
    pub fn write(&self, path: &str, text: &str) {
        let path = self.path(path);
        let text = self.fill(text);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        if text.starts_with("#!") {
            write_executable(&path, &text);
        } else {
            fs::write(path, text).unwrap();
        }
    }

    /// How often the server has called `count_start()`. The HTTP server does so for each request that it accepts.
    pub fn starts(&self) -> usize {
        self.read("~/starts").len()
    }

    /// Replaces `<home>` and the other placeholders in a text.
    pub fn fill(&self, text: &str) -> String {
        let mut text = text.to_owned();
        if text.contains("<free-port>") {
            text = text.replace("<free-port>", &free_port().to_string());
        }
        let port = self.http.as_ref().map_or(0, |server| server.port);
        // The first two stand for text with placeholders of its own.
        text.replace("<server>", "<home>/notes/server.py")
            .replace("<url>", "http://127.0.0.1:<port>/mcp")
            .replace("<port>", &port.to_string())
            .replace("<python>", &PYTHON)
            .replace("<home>", self.home().to_str().unwrap())
            .replace("<project>", self.project().to_str().unwrap())
    }

    fn variables(&self) -> Variables {
        let env = self.env.iter();
        let filled = env.map(|(name, value)| (name, self.fill(value)));
        Variables::on(self.platform, filled)
    }
}

/// A shell writes the file. Another thread's fork could inherit a handle of ours, and a file that
/// is open for writing cannot be run.
fn write_executable(path: &Path, text: &str) {
    let status = Command::new("/bin/sh")
        .args(["-c", r#"printf %s "$1" >"$0" && chmod +x "$0""#])
        .arg(path)
        .arg(text)
        .status()
        .unwrap();
    assert!(status.success());
}

fn free_port() -> u16 {
    let socket = TcpListener::bind("127.0.0.1:0").unwrap();
    socket.local_addr().unwrap().port()
}
