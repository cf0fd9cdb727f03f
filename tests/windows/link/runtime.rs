//! The symbols that Rust expects from Microsoft's static C runtime, and that MinGW-w64 does not define.

#![no_std]

// A function with a large frame calls this with the size in `rax`. Windows grows a stack one page at a time, so
// each page is touched in order. MinGW's own code calls it by the second name.
core::arch::global_asm!(
    ".globl __chkstk, ___chkstk_ms",
    "__chkstk:",
    "___chkstk_ms:",
    "push rax",
    "push rcx",
    "lea rcx, [rsp + 24]",
    "2:",
    "cmp rax, 4096",
    "jb 3f",
    "sub rcx, 4096",
    "test [rcx], rcx",
    "sub rax, 4096",
    "jmp 2b",
    "3:",
    "sub rcx, rax",
    "test [rcx], rcx",
    "pop rcx",
    "pop rax",
    "ret",
);

/// Code that uses floating point refers to this, and never reads it.
#[unsafe(no_mangle)]
static _fltused: i32 = 0;

/// The vtable of C++'s `type_info`. A panic's descriptor points to it, but exceptions are matched by name.
#[unsafe(export_name = "??_7type_info@@6B@")]
static TYPE_INFO: usize = 0;
