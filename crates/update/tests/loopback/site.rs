//! A publisher on loopback, who packs with `tar` and signs with `minisign`, and a user's installed copy.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;

use mcptend_launch::Platform;
use mcptend_store::Store;
use mcptend_update::{Build, Channel, Error, Installation, Release};
use tempfile::TempDir;

pub const TOP: &str = "mcptend-1.2.0-a-target";
pub const BOTH: &str = "mcptend mcptend-app";
pub const PACK: &str = "tar czf site/release.tar.gz mcptend-*";
pub const SIGN: &str = "minisign -S -s secret.key -m site/feed.json";
/// `programs FOLDER WORD NAME…` writes programs that print the word.
const PROGRAMS: &str = r#"programs() {
    mkdir -p "$1"; (cd "$1"; word=$2; shift 2; for name; do printf '#!/bin/sh\necho %s\n' $word >$name; chmod +x $name; done)
}"#;

pub struct Site {
    folder: TempDir,
    pub address: String,
}

impl Site {
    /// Version 1.2.0 is published, and the user's copy is in `bin`.
    pub fn new() -> Self {
        let site = Self::empty();
        site.run(&format!(
            "programs bin old {BOTH}; programs {TOP} new {BOTH}; echo words >{TOP}/README.md"
        ));
        site.publish();
        site
    }

    pub fn empty() -> Self {
        mcptend_testkit::require_packages("minisign");
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self {
            folder: tempfile::tempdir().unwrap(),
            address: format!("http://{}", listener.local_addr().unwrap()),
        };
        let files = site.path("site");
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let _ = answer(stream, &files);
            }
        });
        site.run("mkdir site; minisign -G -W -p public.key -s secret.key");
        site
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    #[track_caller]
    pub fn run(&self, script: &str) -> String {
        let mut shell = Command::new("/bin/sh");
        let output = shell
            .args(["-ec", &format!("{PROGRAMS}\n{script}")])
            .current_dir(&self.folder)
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{script}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout)
            .unwrap()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn publish(&self) {
        self.run(PACK);
        self.describe_the_archive();
    }

    pub fn describe_the_archive(&self) {
        let archive = serde_json::json!({
            "url": "release.tar.gz",
            "sha256": self.run("sha256sum site/release.tar.gz")[..64],
            "size": fs::metadata(self.path("site/release.tar.gz")).unwrap().len(),
        });
        let feed =
            serde_json::json!({"format": 1, "version": "1.2.0", "archives": {"a-target": archive}});
        fs::write(self.path("site/feed.json"), feed.to_string()).unwrap();
        self.run(SIGN);
    }

    pub async fn check(&self, version: &str) -> Result<Option<Release>, Error> {
        let key = fs::read_to_string(self.path("public.key")).unwrap();
        let channel = Channel::new(&format!("{}/feed.json", self.address), &key)?;
        channel
            .check(&Build {
                version: version.parse().unwrap(),
                target: "a-target",
            })
            .await
    }

    pub async fn update(&self, program: &str, platform: Platform) -> Result<(), Error> {
        let release = self.check("1.0.0").await?.unwrap();
        release
            .install(
                &Installation::of(&self.path(program), platform),
                &Store::at(self.path("state")),
            )
            .await
    }

    /// What the programs in `bin` print, and all that lies there.
    pub fn installed(&self) -> String {
        self.run("bin/mcptend; bin/mcptend-app; ls -A bin")
    }

    pub async fn refuses(&self, complaint: &str) {
        let error = self
            .update("bin/mcptend", Platform::Linux)
            .await
            .unwrap_err()
            .to_string();
        assert!(error.contains(complaint), "{error}");
        assert_eq!(self.installed(), format!("old old {BOTH}"));
    }
}

/// `NAME.to` redirects the request for NAME, and `NAME.cut` has the line drop halfway through it.
fn answer(mut stream: TcpStream, files: &Path) -> std::io::Result<()> {
    let head: Vec<String> = BufReader::new(&stream)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let name = &head[0].split(' ').nth(1).unwrap()[1..];
    if let Ok(target) = fs::read_to_string(files.join(format!("{name}.to"))) {
        return write!(
            stream,
            "HTTP/1.1 302 Found\r\nConnection: close\r\nLocation: {}\r\n\r\n",
            target.trim()
        );
    }
    let Ok(body) = fs::read(files.join(name)) else {
        return write!(stream, "HTTP/1.1 404 Not Found\r\n\r\n");
    };
    write!(
        stream,
        "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
        body.len()
    )?;
    if files.join(format!("{name}.cut")).exists() {
        return stream.write_all(&body[..body.len() / 2]);
    }
    stream.write_all(&body)
}
