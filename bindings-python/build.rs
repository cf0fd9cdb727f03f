fn main() {
    // maturin passes these on macOS, but a plain `cargo build` does not.
    pyo3_build_config::add_extension_module_link_args();
}
