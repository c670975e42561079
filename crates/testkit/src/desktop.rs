//! A desktop of a scene's own: Xvfb, a session bus and a window manager.

use std::fs;
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::process::{Command, Stdio};

use crate::{Background, Scene, eventually, require_packages};

const WIDTH: usize = 1280;
const HEIGHT: usize = 800;
const BASICS: &str = "xvfb openbox dbus xdotool x11-utils fonts-dejavu-core";
/// What a window of `mcptend-app` loads, with software GL.
const FOR_OUR_WINDOWS: &str =
    "libgl1 libgl1-mesa-dri libglx-mesa0 libegl1 libxkbcommon-x11-0 libxcursor1 libxi6";

pub struct Desktop {
    /// The newest first, which is the order in which they are stopped.
    programs: Vec<Background>,
    pub scene: Scene,
}

impl Desktop {
    pub fn start(scene: Scene) -> Self {
        require_packages(&format!("{BASICS} {FOR_OUR_WINDOWS}"));
        let scene = scene
            .shell("mkdir -m 700 ~/run")
            .env("XDG_RUNTIME_DIR", "<home>/run")
            .env("LANG", "C.UTF-8")
            .ready();
        let first_line = |command: &mut Command| {
            let mut program =
                Background::start(command.stdout(Stdio::piped()).stderr(Stdio::null()));
            (
                BufReader::new(program.0.stdout.take().unwrap())
                    .lines()
                    .next()
                    .unwrap()
                    .unwrap(),
                program,
            )
        };
        let screen = format!(
            "-displayfd 1 -nolisten tcp -noreset -screen 0 {WIDTH}x{HEIGHT}x24 -fbdir <home>/run"
        );
        let (display, server) =
            first_line(scene.command("Xvfb").args(scene.fill(&screen).split(' ')));
        let scene = scene
            .env("DISPLAY", &format!(":{display}"))
            .env("DBUS_SYSTEM_BUS_ADDRESS", "unix:path=<home>/run/none");
        let mut desktop = Self {
            programs: vec![server],
            scene: scene.env("DBUS_SESSION_BUS_ADDRESS", "unix:path=<home>/run/bus"),
        };
        let bus = desktop
            .scene
            .fill("--session --nofork --print-address --address=unix:path=<home>/run/bus");
        desktop.programs.insert(
            0,
            first_line(desktop.command("dbus-daemon").args(bus.split(' '))).1,
        );
        desktop.keep(
            desktop
                .command("openbox")
                .stdout(Stdio::null())
                .stderr(Stdio::null()),
        );
        eventually(
            || desktop.run("xprop -root _NET_SUPPORTING_WM_CHECK"),
            |answer| answer.contains("window id"),
        );
        desktop
    }

    /// A program on this desktop, with no network.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = self.scene.command("unshare");
        command
            .arg("--net")
            .args((!rustix::process::geteuid().is_root()).then_some("--map-current-user"))
            .arg(program);
        command
    }

    /// Starts a program that runs until the desktop ends, and returns its id.
    pub fn keep(&mut self, command: &mut Command) -> u32 {
        self.programs.insert(0, Background::start(command));
        self.programs[0].0.id()
    }

    /// Runs a line of shell, and returns what it prints.
    pub fn run(&self, line: &str) -> String {
        String::from_utf8_lossy(
            &self
                .scene
                .command("/bin/sh")
                .args(["-c", line])
                .output()
                .unwrap()
                .stdout,
        )
        .trim()
        .into()
    }

    /// The middle of the topmost stretch of `colour`, written 0xRRGGBB, that is `length` pixels long in one of `rows`.
    pub fn find(&self, colour: u32, length: usize, rows: Range<usize>) -> Option<[usize; 2]> {
        let dump = fs::read(self.scene.path("~/run/Xvfb_screen0")).unwrap();
        let (pixels, _) = dump[dump.len() - WIDTH * HEIGHT * 4..].as_chunks::<4>();
        let is_near = |pixel: &[u8; 4]| {
            pixel
                .iter()
                .zip(colour.to_le_bytes())
                .take(3)
                .all(|(seen, wanted)| seen.abs_diff(wanted) < 8)
        };
        let in_row = |y: usize| {
            pixels[y * WIDTH..][..WIDTH]
                .windows(length)
                .position(|stretch| stretch.iter().all(is_near))
        };
        rows.take_while(|y| *y < HEIGHT)
            .find_map(|y| Some([in_row(y)? + length / 2, y]))
    }

    pub fn click(&self, [x, y]: [usize; 2]) {
        self.run(&format!("xdotool mousemove {x} {y} sleep 0.2 click 1"));
    }

    /// The id of the visible window with this title, or an empty text.
    pub fn window(&self, title: &str) -> String {
        self.run(&format!(
            "xdotool search --onlyvisible --name '^{title}$' | head -n 1"
        ))
    }
}
