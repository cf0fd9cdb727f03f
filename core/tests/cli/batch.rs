#[cfg(unix)]
use nix::sys::signal::Signal;

use crate::program::*;

const RESULTS: &str = "prompts.results.jsonl";

fn batch(lab: &Lab, flags: &[&str]) -> std::process::Command {
    towline(lab, &[&["batch", "prompts.jsonl", "--json"], flags].concat())
}

fn stored(lab: &Lab) -> String {
    std::fs::read_to_string(lab.path(RESULTS)).unwrap_or_default()
}

fn texts(lab: &Lab) -> Vec<String> {
    let mut texts: Vec<_> = json_lines(&stored(lab))
        .iter()
        .filter_map(|result| Some(result["text"].as_str()?.to_owned()))
        .collect();
    texts.sort();
    texts
}

fn counts(ended: &Ended) -> [u64; 4] {
    ["skipped", "succeeded", "failed", "notRun"].map(|name| ended.json()[0][name].as_u64().unwrap())
}

#[test]
fn a_rerun_does_only_what_failed_or_changed() {
    let lab = Lab::new(json!([
        {"when": "model", "text": "{model}"},
        {"when": "loop", "tools": [{"name": "Bash", "input": {"command": "true"}}]},
        echo(),
    ]));
    let own =
        json!({"id": 7, "prompt": "model", "options": {"model": "claude-haiku-4-5"}, "metadata": {"row": 1}});
    let failing = json!({"id": "x", "prompt": "loop", "options": {"max_turns": 1}});
    lab.write("prompts.jsonl", format!("\u{feff}\"a\"\r\n\r\n\"a\"\r\n{own}\r\n{failing}"));
    assert_eq!(counts(&run(&mut batch(&lab, &["--dry-run"]), "").expect(0)), [0, 0, 0, 4]);
    assert!(!lab.path(RESULTS).exists());

    let first = run(&mut batch(&lab, &["-j2"]), "").expect(1).saying(r#"id "x" failed"#);
    assert_eq!(counts(&first), [0, 3, 1, 0]);
    let results = json_lines(&stored(&lab));
    let of = |id: Value| results.iter().find(|result| result["id"] == id).unwrap();
    assert_eq!((&of(json!(7))["line"], &of(json!(7))["metadata"]), (&json!(4), &own["metadata"]));
    assert_eq!(of(json!("x"))["error"]["kind"], "Limit");

    lab.write(
        "prompts.jsonl",
        format!("{failing}\n{own}\n\"a\"\n{}\n", json!({"prompt": "a", "input": "b"})),
    );
    assert_eq!(counts(&run(&mut batch(&lab, &["-j1"]), "").expect(0)), [2, 2, 0, 0]);
    assert_eq!(texts(&lab), ["a", "a", "a\n\nb", "claude-haiku-4-5", "loop"]);
}

#[cfg(unix)]
#[test]
fn a_signal_or_a_kill_loses_nothing_that_had_finished() {
    let lab = Lab::new(json!([endless("slow"), endless("slow"), echo()]));
    lab.write("prompts.jsonl", "\"a\"\n\"slow\"\n\"z\"\n");
    let asked = |prompt: &str| lab.model.requests().iter().filter(|request| request.prompt == prompt).count();

    let mut running = Running::start(&mut batch(&lab, &["-j1"]));
    until(|| asked("slow") == 1 && is_filled(&lab.path(RESULTS)));
    run(&mut batch(&lab, &[]), "").expect(1).saying("another batch");
    running.signal(Signal::SIGKILL);
    running.finish().expect(137);

    let whole = stored(&lab);
    lab.write(RESULTS, format!("{whole}{}", &whole[..60]));
    let mut running = Running::start(&mut batch(&lab, &["-j1"]));
    until(|| asked("slow") == 2);
    running.signal(Signal::SIGTERM);
    assert_eq!(counts(&running.finish().expect(143).saying("cut off")), [1, 0, 0, 2]);

    lab.write(RESULTS, stored(&lab).trim_end());
    let screen = Running::in_terminal(&mut towline(&lab, &["batch", "prompts.jsonl", "-j1"])).finish();
    screen.expect(0).saying("░").saying("1/3").saying("2 succeeded, 1 done earlier");
    assert_eq!((texts(&lab), asked("a")), (["a", "slow", "z"].map(String::from).into(), 1));
}

#[test]
fn the_budget_covers_every_run() {
    let lab = Lab::new(json!([{"text": "ok", "inputTokens": 100_000, "repeat": true}]));
    lab.write("prompts.jsonl", "\"a\"\n".repeat(50));
    let within = |budget| run(&mut batch(&lab, &["-j1", "--model=claude-haiku-4-5", "--budget", budget]), "");
    // Each prompt costs about ten cents.
    assert_eq!(counts(&within("0.15").expect(1).saying("--budget")), [0, 2, 0, 48]);
    assert_eq!(counts(&within("0.15").expect(1)), [2, 0, 0, 48]);
    assert_eq!(lab.model.requests().len(), 2);
}

#[test]
fn missing_credentials_stop_the_batch_early() {
    let lab = Lab::new(json!([]));
    lab.write("prompts.jsonl", "\"a\"\n".repeat(50));
    let ended = run(batch(&lab, &["-j1"]).env_remove("ANTHROPIC_API_KEY"), "");
    assert!(counts(&ended.expect(1).saying("the rest would fail too"))[3] > 40);
}

#[test]
fn wrong_input_is_named_before_anything_runs() {
    let lab = Lab::new(json!([echo()]));
    let faults = [
        (r#"{"promt": "a"}"#, "line 2: `promt`: is not a known name"),
        (r#"{"prompt": " "}"#, "line 2: `prompt`: is empty"),
        (r#"{"prompt": "a", "id": 1}"#, "line 2: line 1 has the same `id`"),
        (
            r#"{"prompt": "a", "options": {"modle": "x"}}"#,
            "line 2: `modle`: is not a known name. Did you mean `model`?",
        ),
        (r#"{"prompt": "a", "options": {"cwd": "nowhere"}}"#, "line 2: `cwd`"),
        (r#"{"prompt": "a", "options": {"budget": 1}}"#, "line 2: `budget`"),
        ("plain words", "line 2: it is not one whole JSON value"),
        (r#"["a"]"#, "line 2: expected a string, or an object"),
    ];
    for (line, complaint) in faults {
        let input = format!("{}\n{line}\n", json!({"id": 1, "prompt": "fine"}));
        run(&mut towline(&lab, &["batch", "-", "-o", RESULTS]), &input).expect(2).saying(complaint);
    }
    run(&mut batch(&lab, &[]), "").expect(2).saying("cannot read prompts.jsonl");
    let prompts = lab.write("prompts.jsonl", "\"a\"");
    run(&mut batch(&lab, &["--max-turns=0"]), "").expect(2).saying("--max-turns");
    run(&mut batch(&lab, &["-o", "prompts.jsonl"]), "").expect(2).saying("line 1 is not a result");
    assert_eq!(std::fs::read_to_string(prompts).unwrap(), "\"a\"");
    assert!(lab.model.requests().is_empty() && !lab.path(RESULTS).exists());
}

/// The files were written by the command of version 0.1.0. The last prompt had failed.
#[test]
fn a_results_file_of_the_first_release_resumes() {
    let lab = Lab::new(json!([echo()]));
    for name in ["prompts.jsonl", RESULTS] {
        lab.write(name, std::fs::read(fixture("batch-0.1.0").join(name)).unwrap());
    }
    let before = stored(&lab);
    assert_eq!(counts(&run(&mut batch(&lab, &[]), "").expect(0)), [3, 1, 0, 0]);
    assert!(stored(&lab).starts_with(&before));
    let results = json_lines(&stored(&lab));
    assert_eq!((results.len(), &results[4]["key"]), (5, &results[3]["key"]));
}

#[test]
fn a_rerun_with_another_model_asks_again() {
    let lab = Lab::new(json!([{"repeat": true, "text": "{model}"}]));
    lab.write("prompts.jsonl", "\"a\"\n");
    let rerun = |flags: &[&str]| run(&mut batch(&lab, flags), "").expect(0);
    assert_eq!(counts(&rerun(&["--model=claude-haiku-4-5"])), [0, 1, 0, 0]);
    assert_eq!(counts(&rerun(&["--model=claude-haiku-4-5", "--retries=2", "-j40"])), [1, 0, 0, 0]);
    assert_eq!(counts(&rerun(&["--model=claude-opus-4-6"]).saying("have changed")), [0, 1, 0, 0]);
    assert_eq!(counts(&rerun(&["--model=claude-opus-4-6"])), [1, 0, 0, 0]);
    assert_eq!(texts(&lab), ["claude-haiku-4-5", "claude-opus-4-6"]);
}
