//! `handles PID` prints a line for each file, process and job that a process has open, with its rights and any name.
//! Pipes and sockets are files.

use std::{
    fs::File,
    io,
    os::windows::io::{AsRawHandle, RawHandle},
    ptr::{null, null_mut},
};

const SYSTEM_EXTENDED_HANDLE_INFORMATION: u32 = 64;
const OBJECT_NAME_INFORMATION: u32 = 1;
const PROCESS_DUP_HANDLE: u32 = 0x40;
const DUPLICATE_SAME_ACCESS: u32 = 0x2;
const THIS_PROCESS: isize = -1;
const MAX_HANDLES: usize = 1 << 17;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn CreateJobObjectW(security: *const u8, name: *const u16) -> RawHandle;
    fn DuplicateHandle(
        from: RawHandle,
        handle: usize,
        to: isize,
        copy: *mut usize,
        access: u32,
        is_inherited: i32,
        options: u32,
    ) -> i32;
    fn OpenProcess(access: u32, is_inherited: i32, pid: u32) -> RawHandle;
}

#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtQueryObject(handle: usize, class: u32, name: *mut Name, size: u32, used: *mut u32) -> i32;
    fn NtQuerySystemInformation(class: u32, table: *mut Table, size: u32, used: *mut u32) -> i32;
}

/// `SYSTEM_HANDLE_INFORMATION_EX`.
#[repr(C)]
struct Table {
    count: usize,
    _reserved: usize,
    entries: [Entry; MAX_HANDLES],
}

/// `SYSTEM_HANDLE_TABLE_ENTRY_INFO_EX`.
#[repr(C)]
struct Entry {
    _object: usize,
    pid: usize,
    handle: usize,
    access: u32,
    _creator: u16,
    type_number: u16,
    _others: [u32; 2],
}

/// `OBJECT_NAME_INFORMATION`, and the room after it where the system puts the text.
#[repr(C)]
struct Name {
    bytes: u16,
    _pointer: usize,
    text: [u16; 1024],
}

pub fn print(pid: u32) -> io::Result<()> {
    // The numbers of the types vary, so this process opens one of each and looks them up.
    let file = File::open(std::env::current_exe()?)?;
    // SAFETY: null asks for the default security and no name.
    let job = unsafe { CreateJobObjectW(null(), null()) };
    // SAFETY: the call takes no pointer.
    let process = unsafe { OpenProcess(PROCESS_DUP_HANDLE, 0, pid) };

    let table = all_handles()?;
    let handles_of =
        |pid: u32| table.entries[..table.count].iter().filter(move |entry| entry.pid == pid as usize);
    for (kind, example) in [("file", file.as_raw_handle()), ("job", job), ("process", process)] {
        let own = handles_of(std::process::id()).find(|entry| entry.handle == example as usize);
        let own = own.ok_or_else(|| io::Error::other(format!("cannot open a {kind}")))?;
        for entry in handles_of(pid).filter(|entry| entry.type_number == own.type_number) {
            println!("{kind} {:#x} {}", entry.access, name_of(process, entry.handle));
        }
    }
    Ok(())
}

fn name_of(process: RawHandle, handle: usize) -> String {
    let mut copy = 0;
    let mut name = Name { bytes: 0, _pointer: 0, text: [0; 1024] };
    // SAFETY: both pointers are to local values, and the size is that of the second.
    unsafe {
        DuplicateHandle(process, handle, THIS_PROCESS, &mut copy, 0, 0, DUPLICATE_SAME_ACCESS);
        NtQueryObject(copy, OBJECT_NAME_INFORMATION, &mut name, size_of::<Name>() as u32, null_mut());
    }
    String::from_utf16_lossy(&name.text[..usize::from(name.bytes) / 2])
}

fn all_handles() -> io::Result<Box<Table>> {
    // SAFETY: the table holds only numbers, so zeroes are valid.
    let mut table = unsafe { Box::<Table>::new_zeroed().assume_init() };
    let size = size_of::<Table>() as u32;
    // SAFETY: the size is that of the buffer.
    match unsafe {
        NtQuerySystemInformation(SYSTEM_EXTENDED_HANDLE_INFORMATION, &mut *table, size, null_mut())
    } {
        0 => Ok(table),
        status => Err(io::Error::other(format!("cannot list the handles: status {status:#x}"))),
    }
}
