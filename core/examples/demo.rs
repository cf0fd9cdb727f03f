//! Streams one turn. `examples/demo` runs this.

use std::{error::Error, io::Write, process::ExitCode};

use futures_util::StreamExt;
use serde_json::json;
use towline::{Claude, Event, Options, Reply, testing::ScriptedModel};

#[tokio::main]
async fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let outcome = match &arguments[..] {
        [] => scripted().await,
        [flag, prompt] if flag == "--live" => show(Options::new(), prompt).await,
        _ => Err(r#"usage: examples/demo [--live "prompt"]"#.into()),
    };
    outcome.inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

async fn scripted() -> Result<(), Box<dyn Error>> {
    println!("The CLI is real. The model is scripted, so this needs no login and costs nothing.\n");
    let model = ScriptedModel::start([
        Reply::call("Read", json!({"file_path": "tide.txt"})).text("Let me look at the file."),
        Reply::say("The file says: {result}").word_delay_ms(40),
    ])?;
    std::fs::write(model.cwd().join("tide.txt"), "High water is at noon, so cast off by eleven.")?;
    show(model.options(), "When should we leave? See tide.txt.").await
}

async fn show(options: Options, prompt: &str) -> Result<(), Box<dyn Error>> {
    println!("> {prompt}");
    let claude = Claude::new(options)?;
    let mut turn = claude.stream(prompt);
    while let Some(event) = turn.next().await {
        match event? {
            Event::Text(piece) => {
                print!("{}", piece.text.replace(|c: char| c.is_control() && !"\n\t".contains(c), ""))
            }
            Event::ToolUse(call) => println!("\n[{} {}]", call.tool_name, call.tool_input),
            Event::Result(result) => println!("\n\nDone in {} ms.", result.duration_ms),
            _ => {}
        }
        std::io::stdout().flush()?;
    }
    Ok(claude.close().await?)
}
