//! Runs each snippet in a process of its own, sealed in with a scripted model.

use std::process::{Command, ExitCode, Termination};

use towline::{Reply, testing::ScriptedModel};

/// Its place, its script and its `main`.
type Snippet = (&'static str, &'static str, fn() -> ExitCode);

include!(concat!(env!("OUT_DIR"), "/snippets.rs"));

fn main() -> ExitCode {
    if let Ok(wanted) = std::env::var("SNIPPET") {
        return snippets().into_iter().find(|(name, ..)| *name == wanted).unwrap().2();
    }
    // Like a test that is marked `#[ignore]`, so that `cargo test` with a filter stays quick.
    if !std::env::args().any(|argument| argument == "--ignored") {
        println!("snippets: left to `tests/run manual`");
        return ExitCode::SUCCESS;
    }
    let cli = std::env::var("CLAUDE_CLI").expect("set CLAUDE_CLI to what tools/install-cli prints");
    assert!(!snippets().is_empty());
    for (name, script, _) in snippets() {
        let model = ScriptedModel::start(serde_json::from_str::<Vec<Reply>>(script).unwrap()).unwrap();
        model.add([Reply::say("Done.").repeat(true)]).unwrap();
        let sealed =
            model.options().env.into_iter().flatten().filter_map(|(name, value)| Some((name, value?)));
        let mut command = Command::new(std::env::current_exe().unwrap());
        command
            .current_dir(model.cwd())
            .env_clear()
            .envs(sealed)
            .envs([("CLAUDE_CLI", &*cli), ("SNIPPET", name)]);
        let output = command.output().unwrap();
        assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    }
    println!("snippets: {} passed, 0 failed", snippets().len());
    ExitCode::SUCCESS
}
