//! The `towline` command.

fn main() -> std::process::ExitCode {
    towline::cli::main(std::env::args_os().skip(1), towline::cli::Language::Rust).into()
}
