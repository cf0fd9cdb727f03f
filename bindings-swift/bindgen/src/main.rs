//! `towline-swift-bindgen LIBRARY DIRECTORY` writes the library's Swift glue and C header into the directory.

use uniffi_bindgen::bindings::{SwiftBindingsOptions, generate_swift_bindings};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [library, directory] = &arguments[..] else {
        return Err("usage: towline-swift-bindgen LIBRARY DIRECTORY".into());
    };
    Ok(generate_swift_bindings(SwiftBindingsOptions {
        generate_swift_sources: true,
        generate_headers: true,
        source: library.into(),
        out_dir: directory.into(),
        ..SwiftBindingsOptions::default()
    })?)
}
