//! Streams a query on the real CLI. Given `tests/fixtures/command` and a `towline` program, it runs every subcommand too.

use std::{env, error::Error, fs, path::Path, process::Command};

use futures_util::StreamExt;
use towline::{Claude, Event, Reply, testing::ScriptedModel};

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let cli = env::var("CLAUDE_CLI")?;
    let model = ScriptedModel::start([Reply::say("One two three.")])?;
    let claude = Claude::new(model.options().executable(&cli))?;
    let (mut turn, mut pieces) = (claude.stream("Count"), Vec::new());
    while let Some(event) = turn.next().await {
        if let Event::Text(piece) = event? {
            pieces.push(piece.text);
        }
    }
    assert!(pieces.len() > 1 && pieces.concat() == "One two three.", "{pieces:?}");
    claude.close().await?;
    #[cfg(unix)]
    check_key_order(&cli).await?;

    if let [shared, program] = &env::args().skip(1).collect::<Vec<_>>()[..] {
        let script = fs::read_to_string(Path::new(shared).join("script.json"))?;
        let model = ScriptedModel::start(serde_json::from_str::<Vec<Reply>>(&script)?)?;
        let sealed =
            model.options().env.into_iter().flatten().filter_map(|(name, value)| Some((name, value?)));
        let mut check = Command::new(Path::new(shared).join("check"));
        check
            .args(["rust", program])
            .current_dir(model.cwd())
            .env_clear()
            .envs(sealed)
            .env("CLAUDE_CLI", cli);
        assert!(check.status()?.success());
    }
    Ok(())
}

/// This program's serde_json still sorts keys, and yet the CLI gets a type's fields in their own order.
#[cfg(unix)]
async fn check_key_order(cli: &str) -> Result<(), Box<dyn Error>> {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Verdict {
        reasoning: String,
        doubt: Option<String>,
        answer: bool,
    }
    let answer = serde_json::json!({"reasoning": "because", "answer": true});
    assert_eq!(answer.to_string(), r#"{"answer":true,"reasoning":"because"}"#);

    let model = ScriptedModel::start([Reply::call("StructuredOutput", answer), Reply::say("Done.")])?;
    let log = model.cwd().join("input.jsonl").display().to_string();
    let record_input = ["bash", "-c", r#"exec "$@" < <(tee -a "$0")"#, &log];
    let claude = Claude::new(model.options().executable(cli).command_prefix(record_input))?;
    let verdict: Verdict = claude.query_as("Decide").await?;
    assert_eq!((&*verdict.reasoning, verdict.doubt, verdict.answer), ("because", None, true));
    claude.close().await?;
    let input = fs::read_to_string(log)?;
    let places = ["reasoning", "doubt", "answer"].map(|name| input.find(&format!("\"{name}\":")));
    assert!(places[0].is_some() && places.is_sorted() && !input.contains("x-towline"), "{input}");
    Ok(())
}
