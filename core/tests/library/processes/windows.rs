//! Looking at other processes on 64-bit Windows, which keeps a process's command line and environment in its memory.

use std::{
    os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle},
    path::{Path, PathBuf},
    ptr::null_mut,
};

use windows_sys::Win32::System::Threading::{
    OpenProcess, PROCESS_ALL_ACCESS, TerminateProcess, WaitForSingleObject,
};

#[link(name = "kernel32")]
unsafe extern "system" {
    fn K32EnumProcesses(ids: *mut i32, size: u32, used: *mut u32) -> i32;
    fn ReadProcessMemory(process: RawHandle, from: usize, to: *mut u8, size: usize, read: *mut usize) -> i32;
}

#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtQueryInformationProcess(
        process: RawHandle,
        class: u32,
        information: *mut BasicInformation,
        size: u32,
        used: *mut u32,
    ) -> i32;
}

/// `PROCESS_BASIC_INFORMATION`.
#[repr(C)]
#[derive(Default)]
struct BasicInformation {
    _exit_status: usize,
    environment_block: usize,
    _others: [usize; 3],
    parent: usize,
}

// Offsets in `PEB`, and then in the `RTL_USER_PROCESS_PARAMETERS` that it points to.
const PARAMETERS: usize = 0x20;
const COMMAND_LINE_SIZE: usize = 0x70;
const COMMAND_LINE: usize = 0x78;
const ENVIRONMENT: usize = 0x80;
const ENVIRONMENT_SIZE: usize = 0x3f0;

struct Process(OwnedHandle);

impl Process {
    /// None unless it is running.
    fn open(pid: i32) -> Option<Self> {
        // SAFETY: the call takes no pointer.
        let handle = unsafe { OpenProcess(PROCESS_ALL_ACCESS, 0, pid.cast_unsigned()) };
        if handle.is_null() {
            return None;
        }
        // SAFETY: the handle is open, and nothing else owns it.
        let process = Self(unsafe { OwnedHandle::from_raw_handle(handle) });
        // SAFETY: `process` keeps the handle open.
        let has_exited = unsafe { WaitForSingleObject(handle, 0) } == 0;
        (!has_exited).then_some(process)
    }

    fn information(&self) -> BasicInformation {
        let mut information = BasicInformation::default();
        let size = size_of::<BasicInformation>() as u32;
        // SAFETY: the size is that of the buffer.
        unsafe { NtQueryInformationProcess(self.0.as_raw_handle(), 0, &mut information, size, null_mut()) };
        information
    }

    fn bytes(&self, address: usize, size: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0; size];
        // SAFETY: the size is that of the buffer.
        let read = unsafe {
            ReadProcessMemory(self.0.as_raw_handle(), address, bytes.as_mut_ptr(), size, null_mut())
        };
        (read != 0).then_some(bytes)
    }

    fn number(&self, address: usize) -> Option<usize> {
        Some(usize::from_le_bytes(self.bytes(address, 8)?.try_into().ok()?))
    }

    fn text(&self, pointer: usize, size: usize) -> Option<String> {
        let bytes = self.bytes(self.number(pointer)?, size)?;
        let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
        Some(String::from_utf16_lossy(&units))
    }

    /// Its command line, if its environment has this variable.
    fn command_line_given(&self, variable: &str) -> Option<String> {
        let parameters = self.number(self.information().environment_block + PARAMETERS)?;
        let environment = self.text(parameters + ENVIRONMENT, self.number(parameters + ENVIRONMENT_SIZE)?)?;
        let size = self.number(parameters + COMMAND_LINE_SIZE)? & 0xffff;
        self.text(parameters + COMMAND_LINE, size).filter(|_| environment.contains(variable))
    }
}

/// The ids and command lines of the processes that have this home. A line starts with the program's bare name.
pub fn with_home(home: &Path) -> Vec<(i32, String)> {
    let variable = format!("USERPROFILE={}\0", home.display());
    let mut ids = [0; 4096];
    let mut used = 0;
    // SAFETY: the size is that of the buffer.
    assert_ne!(unsafe { K32EnumProcesses(ids.as_mut_ptr(), size_of_val(&ids) as u32, &mut used) }, 0);
    ids[..used as usize / size_of::<i32>()]
        .iter()
        .filter_map(|pid| Some((*pid, Process::open(*pid)?.command_line_given(&variable)?)))
        .map(|(pid, line)| (pid, with_bare_name(&line)))
        .collect()
}

fn with_bare_name(line: &str) -> String {
    let parts = match line.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"'),
        None => line.split_once(' '),
    };
    let (program, arguments) = parts.unwrap_or((line, ""));
    format!("{} {}", Path::new(program).file_stem().unwrap_or_default().display(), arguments.trim_start())
}

pub fn is_own_child(pid: i32) -> bool {
    Process::open(pid).is_some_and(|process| process.information().parent == std::process::id() as usize)
}

pub fn exists(pid: i32) -> bool {
    Process::open(pid).is_some()
}

pub fn kill(pid: i32) {
    if let Some(process) = Process::open(pid) {
        // SAFETY: `process` keeps the handle open.
        unsafe { TerminateProcess(process.0.as_raw_handle(), 1) };
    }
}

/// Makes a program that runs a shell script, with a copy of `tests/windows/stand_in.rs`.
pub fn program(path: &Path, body: &str) -> PathBuf {
    let program = path.with_extension("exe");
    std::fs::write(path.with_extension("sh"), body).unwrap();
    std::fs::copy(which::which("stand_in").unwrap(), &program).unwrap();
    program
}
