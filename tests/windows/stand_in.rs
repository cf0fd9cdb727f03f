//! The small programs that the tests take for granted on Linux. Each is a copy of this one, under its own name.

mod handles;

use std::{
    env,
    io::{self, BufRead, BufReader, Read, Write},
    os::windows::{
        io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle},
        process::CommandExt,
    },
    path::Path,
    process::{Child, Command, Stdio, exit},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

/// Under Wine, Bash can start a program only in its own place, with `exec`. These serve the tests' commands instead.
const FUNCTIONS: &[(&str, &str)] = &[
    ("touch", r#"for file; do : >>"$file"; done"#),
    ("cat", r#"for file; do echo "$(<"$file")"; done; (($#)) || { IFS= read -rd ''; printf %s "$REPLY"; }"#),
    ("printenv", r#"for name; do echo "${!name}"; done"#),
    ("seq", r#"local n; for ((n = 1; n <= $1; n++)); do echo $n; done"#),
    // Without a flag it prints a path as Windows spells it, which the tests compare with their own.
    // The path goes through a file, because `$(...)` would fork, and one fork in twenty hangs under Wine.
    (
        "pwd",
        r#"if (($#)); then builtin pwd "$@"; return; fi
        local file=$BASH.pwd-$$ path
        builtin pwd -W >"$file"
        read -r path <"$file"
        echo "${path//\//\\}""#,
    ),
    ("mkdir", r#"exec python -c "import os, sys; os.mkdir(sys.argv[1])" "$1""#),
    ("python3", r#"exec python "$@""#),
    // A pause of less than a second is part of a longer script.
    ("sleep", r#"[[ $1 == 0.* ]] || exec sleep "$1""#),
];

const DETACHED_PROCESS: u32 = 0x8;
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
const HANDLE_FLAG_INHERIT: u32 = 0x1;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
}

fn main() -> io::Result<()> {
    let own = env::current_exe()?;
    let args: Vec<String> = env::args().skip(1).collect();
    if let Some(script) = script_beside(&own, "py") {
        return hand_over(Command::new("python").arg(script).args(args));
    }
    if let Some(script) = script_beside(&own, "sh") {
        return bash(&[vec![script], args].concat());
    }
    match own.file_stem().and_then(|name| name.to_str()) {
        Some("sleep") => thread::sleep(Duration::from_secs_f64(args[0].parse().map_err(io::Error::other)?)),
        Some("bash" | "sh") => bash(&args)?,
        Some("env") => with_variables(&args)?,
        Some("handles") => handles::print(args[0].parse().map_err(io::Error::other)?)?,
        Some("detach") => detach(&args)?,
        Some("relay") => relay(&args)?,
        _ => return Err(io::Error::other("there is no program of this name")),
    }
    Ok(())
}

fn script_beside(program: &Path, extension: &str) -> Option<String> {
    let script = program.with_extension(extension);
    script.exists().then(|| script.display().to_string())
}

/// Runs a command as nearly in this process's place as Windows allows.
fn hand_over(command: &mut Command) -> io::Result<()> {
    let output = io::stdout().as_raw_handle();
    // The child gets a duplicate as its output. It would inherit this handle as well, and never close it.
    // SAFETY: the call takes no pointer.
    unsafe { SetHandleInformation(output, HANDLE_FLAG_INHERIT, 0) };
    let mut child = command.spawn()?;
    // SAFETY: nothing here writes to the output afterwards. It must end when the child closes it.
    drop(unsafe { OwnedHandle::from_raw_handle(output) });
    exit(child.wait()?.code().unwrap_or(1))
}

/// `env [-i] [NAME=VALUE]... PROGRAM ARGUMENT...`
fn with_variables(args: &[String]) -> io::Result<()> {
    let is_cleared = args[0] == "-i";
    let args = &args[usize::from(is_cleared)..];
    let variables: Vec<_> = args.iter().map_while(|arg| arg.split_once('=')).collect();
    let words = &args[variables.len()..];
    let mut command = Command::new(&words[0]);
    if is_cleared {
        command.env_clear();
    }
    hand_over(command.args(&words[1..]).envs(variables))
}

/// `detach PROGRAM ARGUMENT...` starts a program as a daemon would.
fn detach(args: &[String]) -> io::Result<()> {
    let mut command = Command::new(&args[0]);
    command.args(&args[1..]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP).spawn().map(drop)
}

/// MSYS2's Bash, kept from what makes it hang under Wine: the CLI's output files, and the pipelines of a login
/// shell and of the CLI's snapshot script. The CLI does without a snapshot that fails.
fn bash(args: &[String]) -> io::Result<()> {
    if args.iter().any(|arg| arg.contains("SNAPSHOT_FILE=")) {
        exit(1);
    }
    let mut command = Command::new(env!("MSYS2_BASH"));
    command.args(args.iter().filter(|arg| *arg != "-l").map(|arg| if arg == "-lc" { "-c" } else { arg }));
    for (name, body) in FUNCTIONS {
        command.env(format!("BASH_FUNC_{name}%%"), format!("() {{ {body}; }}"));
    }
    // MSYS2 would rewrite the arguments that look like paths.
    copy_streams(spawn_on_pipes(command.env("MSYS2_ARG_CONV_EXCL", "*"))?)
}

/// `relay [NAME=VALUE]... PROGRAM ARGUMENT...` runs a program on Windows pipes, because Node cannot use those of Linux.
/// It sets the variables too, because Wine replaces PATH, TEMP and USERPROFILE on the way in.
/// If RELAY_PID_FILE names a file, it writes the program's process id there.
fn relay(args: &[String]) -> io::Result<()> {
    let variables: Vec<_> = args.iter().map_while(|arg| arg.split_once('=')).collect();
    let words = &args[variables.len()..];
    let child = spawn_on_pipes(Command::new(&words[0]).args(&words[1..]).envs(variables))?;
    if let Some(file) = env::var_os("RELAY_PID_FILE") {
        std::fs::write(file, child.id().to_string())?;
    }
    copy_streams(child)
}

fn spawn_on_pipes(command: &mut Command) -> io::Result<Child> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
}

/// Connects the child to this process's streams, and exits as it does.
fn copy_streams(mut child: Child) -> io::Result<()> {
    let input = child.stdin.take().unwrap();
    let output = child.stdout.take().unwrap();
    let errors = child.stderr.take().unwrap();
    thread::spawn(|| copy(io::stdin(), input));
    let copying = [thread::spawn(|| copy(output, io::stdout())), thread::spawn(|| copy_errors(errors))];
    let status = child.wait()?;
    // A process that was left running may hold the pipes open.
    let deadline = Instant::now() + Duration::from_secs(2);
    while !copying.iter().all(JoinHandle::is_finished) && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(2));
    }
    exit(status.code().unwrap_or(1))
}

fn copy(mut from: impl Read, mut to: impl Write) -> io::Result<()> {
    let mut buffer = vec![0; 1 << 16];
    while let length @ 1.. = from.read(&mut buffer)? {
        to.write_all(&buffer[..length])?;
        to.flush()?;
    }
    Ok(())
}

/// Leaves out the paragraph in which MSYS2 says that it does not know this version of Windows.
fn copy_errors(from: impl Read) -> io::Result<()> {
    let mut is_in_warning = false;
    for line in BufReader::new(from).split(b'\n') {
        let line = line?;
        if is_in_warning || line.starts_with(b"Cygwin WARNING") {
            is_in_warning = !line.is_empty();
        } else {
            io::stderr().write_all(&[&line[..], b"\n"].concat())?;
        }
    }
    Ok(())
}
