//! Running the command, sealed in with a scripted model.

#[cfg(unix)]
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::{
    fs::File,
    io::{Read, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::Instant,
};

#[cfg(unix)]
use nix::sys::signal::{SigHandler, Signal, kill, signal};

pub use crate::support::*;

pub const TOWLINE: &str = env!("CARGO_BIN_EXE_towline");

pub fn echo() -> Value {
    json!({"afterTool": false, "text": "{prompt}", "repeat": true})
}

/// A reply that does not end within a test.
pub fn endless(when: &str) -> Value {
    json!({"when": when, "text": "one two three four", "wordDelayMs": 120_000})
}

/// A program that sees nothing but the model's directory and environment.
pub fn sealed(lab: &Lab, program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    let variables =
        lab.options.env.iter().flatten().filter_map(|(name, value)| Some((name, value.as_ref()?)));
    command
        .env_clear()
        .envs(variables)
        .env("CLAUDE_CLI", cli())
        .env("TZ", "UTC")
        .current_dir(lab.model.cwd());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    // Tests that run as a background job would pass on an ignored SIGINT.
    // SAFETY: setting the default action is allowed between fork and exec.
    #[cfg(unix)]
    unsafe {
        command.pre_exec(|| Ok(signal(Signal::SIGINT, SigHandler::SigDfl).map(drop)?))
    };
    #[cfg(windows)]
    command.envs(["PATHEXT", "SYSTEMROOT", "TEMP"].map(|name| (name, std::env::var_os(name).unwrap())));
    command
}

pub fn towline(lab: &Lab, args: &[&str]) -> Command {
    let mut command = sealed(lab, TOWLINE);
    command.args(args);
    command
}

pub fn script(lab: &Lab, name: &str, body: &str) -> PathBuf {
    std::fs::create_dir_all(lab.path(name).parent().unwrap()).unwrap();
    program(&lab.path(name), body)
}

#[track_caller]
pub fn until(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < PATIENCE, "the condition never held");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
}

#[derive(Debug)]
pub struct Ended {
    /// As a shell reports it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    #[track_caller]
    pub fn expect(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn saying(self, words: &str) -> Self {
        assert!(self.stdout.contains(words) || self.stderr.contains(words), "no {words:?} in {self:#?}");
        self
    }

    pub fn json(&self) -> Vec<Value> {
        json_lines(&self.stdout)
    }
}

pub fn run(command: &mut Command, input: &str) -> Ended {
    let mut running = Running::start(command);
    running.send(input);
    running.finish()
}

#[derive(Default)]
struct Collected(Arc<Mutex<Vec<u8>>>, Option<std::thread::JoinHandle<()>>);

impl Collected {
    fn from(mut source: impl Read + Send + 'static) -> Self {
        let bytes = Arc::<Mutex<Vec<u8>>>::default();
        let (kept, mut chunk) = (bytes.clone(), [0; 4096]);
        let reader = std::thread::spawn(move || {
            while let Ok(length @ 1..) = source.read(&mut chunk) {
                kept.lock().extend(&chunk[..length]);
            }
        });
        Self(bytes, Some(reader))
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.0.lock()).into()
    }

    fn whole(&mut self) -> String {
        until(|| self.1.as_ref().is_none_or(|reader| reader.is_finished()));
        self.text()
    }
}

pub struct Running {
    child: Child,
    input: Option<Box<dyn Write>>,
    stdout: Collected,
    stderr: Collected,
    pub terminal: Option<File>,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        Self {
            input: child.stdin.take().map(|input| Box::new(input) as _),
            stdout: child.stdout.take().map(Collected::from).unwrap_or_default(),
            stderr: child.stderr.take().map(Collected::from).unwrap_or_default(),
            terminal: None,
            child,
        }
    }

    /// With all three streams on a terminal of 80 columns, whose screen counts as standard output.
    #[cfg(unix)]
    pub fn in_terminal(command: &mut Command) -> Self {
        Self::in_terminal_of(80, command)
    }

    #[cfg(unix)]
    pub fn in_terminal_of(columns: u16, command: &mut Command) -> Self {
        let size = nix::pty::Winsize { ws_row: 24, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 };
        let pty = nix::pty::openpty(&size, None).unwrap();
        // Clones are closed on exec, so that other tests' children do not hold them.
        let (terminal, theirs) =
            (File::from(pty.master.try_clone().unwrap()), pty.slave.try_clone().unwrap());
        drop(pty);
        let stream = || theirs.try_clone().unwrap();
        let mut running =
            Self::start(command.env("TERM", "xterm").stdin(stream()).stdout(stream()).stderr(stream()));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        running.input = Some(Box::new(terminal.try_clone().unwrap()));
        running.stdout = Collected::from(terminal.try_clone().unwrap());
        running.terminal = Some(terminal);
        running
    }

    pub fn send(&mut self, text: &str) {
        // The program may have ended without reading.
        self.input.iter_mut().for_each(|input| drop(input.write_all(text.as_bytes())));
    }

    /// Returns standard output so far.
    #[track_caller]
    pub fn wait_for(&self, words: &str) -> String {
        let started = Instant::now();
        while !(self.stdout.text() + &self.stderr.text()).contains(words) {
            assert!(
                started.elapsed() < PATIENCE,
                "no {words:?} in {}\n{}",
                self.stdout.text(),
                self.stderr.text()
            );
            std::thread::sleep(Duration::from_millis(10));
        }
        self.stdout.text()
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: Signal) {
        kill(nix::unistd::Pid::from_raw(self.child.id().cast_signed()), signal).unwrap();
    }

    pub fn finish(&mut self) -> Ended {
        self.input = None;
        until(|| self.child.try_wait().unwrap().is_some());
        let status = self.child.wait().unwrap();
        #[cfg(unix)]
        let code = status.code().unwrap_or_else(|| 128 + status.signal().unwrap());
        #[cfg(windows)]
        let code = status.code().unwrap();
        Ended { code, stdout: self.stdout.whole(), stderr: self.stderr.whole() }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Whether the process whose id is in this file has ended.
#[cfg(unix)]
pub fn has_ended(pid_file: &Path) -> bool {
    let pid = std::fs::read_to_string(pid_file).unwrap().trim().to_owned();
    let is_zombie =
        std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    is_zombie || kill(nix::unistd::Pid::from_raw(pid.parse().unwrap()), None).is_err()
}

pub fn is_filled(path: &Path) -> bool {
    std::fs::read_to_string(path).is_ok_and(|content| content.ends_with('\n'))
}

/// What one of the project's install scripts prints.
pub fn installed(tool: &str, args: &[&str]) -> PathBuf {
    let output = Command::new(repository().join("tools").join(tool)).args(args).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().into()
}

#[test]
fn help_completions_and_wrong_arguments() {
    let lab = Lab::new(json!([]));
    for name in ["setup", "doctor", "sessions", "usage", "batch", "agentproc", "completions"] {
        run(&mut towline(&lab, &["--help"]), "").expect(0).saying(name);
        run(&mut towline(&lab, &[name, "--help"]), "").expect(0).saying(&format!("Usage: towline {name}"));
    }
    run(&mut towline(&lab, &["sesions"]), "").expect(2).saying("'sessions'");
    for shell in ["zsh", "fish"] {
        run(&mut towline(&lab, &["completions", shell]), "").expect(0).saying("concurrency");
    }
    let complete = r#"eval "$("$0" completions bash)"; COMP_WORDS=(towline batch --conc) COMP_CWORD=2
        _towline towline --conc batch; echo "${COMPREPLY[@]}""#;
    assert_eq!(run(sealed(&lab, "bash").args(["-c", complete, TOWLINE]), "").stdout, "--concurrency\n");
}
