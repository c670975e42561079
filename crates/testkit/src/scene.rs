use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use mcptend_checkup::{Checkup, Experiments, Probing, Request};
use mcptend_config::{Disk, Edit, Host, Places, Profile, user_file};
use mcptend_launch::{Platform, Variables};
use tempfile::TempDir;

use crate::Outcome;
use crate::programs::PYTHON;

/// The steps of a scene, which wait until its HTTP server has a port.
enum Step {
    Entry(&'static Profile, String),
    File(String, String),
    Shell(String),
}

pub struct Scene {
    root: TempDir,
    steps: Vec<Step>,
    env: Vec<(String, String)>,
    named: Vec<String>,
    http: Option<(Child, u16)>,
    platform: Platform,
    pub(crate) cap: Duration,
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl Scene {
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
        self.steps
            .push(Step::Entry(Profile::named(agent).unwrap(), entry.into()));
        self
    }

    /// A path counts from the project, or from home after `~/`. A text that starts with `#!` is made executable.
    pub fn file(mut self, path: &str, text: &str) -> Self {
        self.steps.push(Step::File(path.into(), text.into()));
        self
    }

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
        let mut command = Command::new(&*PYTHON);
        command
            .args(["-Bc", &format!("from scripted import *\n{code}")])
            .current_dir(self.home().join("notes"));
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let port = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap()
            .parse()
            .unwrap();
        self.http = Some((child, port));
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

    pub fn check(self) -> Outcome {
        self.check_with(|_| {})
    }

    pub fn check_with(self, change: impl FnOnce(&mut Request)) -> Outcome {
        let scene = self.ready();
        let mut request = scene.request();
        change(&mut request);
        let report = Checkup::examine(request, Disk::default())
            .unwrap()
            .report(false);
        Outcome::new(scene, &report)
    }

    pub fn doctor(self) -> Outcome {
        let scene = self.ready();
        let probing = Probing {
            cap: scene.cap,
            experiments: Experiments::OnFailures,
            observer: &(),
        };
        let report = block_on(Checkup::diagnose(scene.request(), Disk::default(), probing))
            .unwrap()
            .report(false);
        Outcome::new(scene, &report)
    }

    /// Lays the scene out on the disk.
    pub fn ready(mut self) -> Self {
        for step in std::mem::take(&mut self.steps) {
            match step {
                Step::File(path, text) => self.write(&path, &text),
                Step::Shell(script) => assert!(
                    self.command("/bin/sh")
                        .args(["-c", &self.fill(&script)])
                        .status()
                        .unwrap()
                        .success(),
                    "{script}"
                ),
                Step::Entry(agent, entry) => {
                    let (path, layer) = user_file(&Places::new(
                        &Arc::new(self.request().host),
                        agent,
                        &self.project(),
                    ))
                    .unwrap();
                    let keys = layer.server_keys(agent)[0]
                        .split('/')
                        .chain(["notes"])
                        .collect();
                    let file = Disk::default().read(&path);
                    let edited = file.with_text(file.text.to_string()).edited(&[Edit::Set(
                        keys,
                        serde_json::from_str(&self.fill(&entry)).unwrap(),
                    )]);
                    self.write(path.to_str().unwrap(), &edited.unwrap().text);
                }
            }
        }
        self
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

    pub fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("~/")
            .map_or_else(|| self.project().join(path), |rest| self.home().join(rest))
            .components()
            .collect()
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_default()
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        if text.starts_with("#!") {
            // Another thread's fork could inherit our handle, and a file that is open for writing cannot be run.
            let script = r#"printf %s "$1" >"$0" && chmod +x "$0""#;
            assert!(
                Command::new("/bin/sh")
                    .args(["-c", script])
                    .arg(path)
                    .arg(self.fill(text))
                    .status()
                    .unwrap()
                    .success()
            );
        } else {
            fs::write(path, self.fill(text)).unwrap();
        }
    }

    /// How often the server has called `count_start()`. The HTTP server does so for each request that it accepts.
    pub fn starts(&self) -> usize {
        self.read("~/starts").len()
    }

    pub fn fill(&self, text: &str) -> String {
        let port = self.http.as_ref().map_or(0, |(_, port)| *port).to_string();
        let free_port = || {
            std::net::TcpListener::bind("127.0.0.1:0")
                .unwrap()
                .local_addr()
                .unwrap()
                .port()
                .to_string()
        };
        let text = if text.contains("<free-port>") {
            text.replace("<free-port>", &free_port())
        } else {
            text.into()
        };
        let text = text
            .replace("<server>", "<home>/notes/server.py")
            .replace("<url>", "http://127.0.0.1:<port>/mcp");
        let text = text.replace("<port>", &port).replace("<python>", &PYTHON);
        text.replace("<home>", self.home().to_str().unwrap())
            .replace("<project>", self.project().to_str().unwrap())
    }

    fn variables(&self) -> Variables {
        Variables::on(
            self.platform,
            self.env
                .iter()
                .map(|(name, value)| (name, self.fill(value))),
        )
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        if let Some((child, _)) = &mut self.http {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

pub(crate) fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap()
        .block_on(work)
}
