//! `towline sessions` and `towline usage`.

use std::{io::Write, path::PathBuf};

#[cfg(unix)]
use nix::sys::signal::Signal;

use crate::program::*;

const FIRST: &str = "aaaa1111-0000-4000-8000-000000000001";
const SECOND: &str = "aaaa2222-0000-4000-8000-000000000002";
const HOSTILE: &str = "needle \u{1b}]0;title\u{7}\u{1b}[2J\r\u{9b}31m\u{202e}";

fn exchange(id: &str, day: u32, prompt: &str, reply: &str, tokens: u64) -> String {
    let entry = |role: &str, parent: Option<String>, message: Value| {
        json!({
            "type": role, "uuid": format!("{role}-{day}"), "parentUuid": parent, "sessionId": id, "message": message,
            "cwd": format!("/work/{prompt}"), "timestamp": format!("2026-05-{day:02}T12:00:00.000Z"),
        })
    };
    let content = json!([{"type": "text", "text": reply}, {"type": "tool_use", "id": "t", "name": reply, "input": {"a": reply}}]);
    let usage = json!({"input_tokens": tokens, "output_tokens": 0});
    let answer = json!({"role": "assistant", "id": format!("m{day}"), "model": reply, "content": content, "usage": usage});
    let asked = entry("user", None, json!({"role": "user", "content": prompt}));
    format!("{asked}\n{}\n", entry("assistant", Some(format!("user-{day}")), answer))
}

fn store(lab: &Lab, id: &str, content: &str) -> PathBuf {
    let path = lab.model.home().join(format!(".claude/projects/-work/{id}.jsonl"));
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::File::options()
        .append(true)
        .create(true)
        .open(&path)
        .unwrap()
        .write_all(content.as_bytes())
        .unwrap();
    path
}

fn stocked() -> Lab {
    let lab = Lab::new(json!([]));
    store(&lab, FIRST, &exchange(FIRST, 1, "rivers", "The Nile", 4000));
    store(&lab, SECOND, &exchange(SECOND, 2, HOSTILE, HOSTILE, 1000));
    lab
}

#[tokio::test]
async fn reads_what_the_real_cli_stored() {
    let lab =
        Lab::new(json!([{"tools": [{"name": "Bash", "input": {"command": "seq 10"}}]}, {"text": "Ten."}]));
    run(&mut towline(&lab, &["sessions"]), "").expect(0).saying("Nothing was found");
    let result = lab.claude.query_with("Count", Options::new().allowed_tools(["Bash"])).await.unwrap();
    lab.claude.close().await.unwrap();
    let says = |args: &[&str]| run(&mut towline(&lab, args), "").expect(0);

    says(&["sessions"]).saying(&result.session_id[..8]).saying("Count");
    says(&["sessions", "show"]).saying("→ Run seq 10").saying("… 7 more lines").saying("Ten.");
    says(&["sessions", "show", "--verbose"]).saying("    10\n");
    assert_eq!(says(&["sessions", "search", "ten.", "--json"]).json()[0]["sessionId"], result.session_id);
    run(&mut towline(&lab, &["sessions", "search", "seq 10"]), "").expect(1);
    says(&["sessions", "search", "seq 10", "--tools"]).saying("assistant  seq 10");
    assert_eq!(says(&["usage", "--json"]).json()[0]["total"]["outputTokens"], result.usage.output_tokens);
}

#[test]
fn finds_sessions_by_the_start_of_their_id_and_explains_what_it_cannot() {
    let lab = stocked();
    let says = |args: &[&str]| run(&mut towline(&lab, args), "");
    says(&["sessions", "show", "aaaa1"]).expect(0).saying("The Nile");
    says(&["sessions", "show", "aaaa"]).expect(2).saying(&format!("{FIRST}  rivers")).saying(SECOND);
    says(&["sessions", "show", "bbbb"]).expect(1).saying("bbbb");
    assert_eq!(says(&["sessions", "list", "-n", "1", "--json"]).saying("--limit 0").json().len(), 1);
    says(&["sessions", "search", "Amazon"]).expect(1);
    says(&["sessions", "--since", "2026-05-02", "search", "Nile"]).expect(2);
    says(&["usage", "--since", "soon"]).expect(2).saying("--since");
    assert_eq!(json_lines(&says(&["usage", "--since", "soon", "--json"]).stderr)[0]["exitCode"], 2);
    store(&lab, FIRST, "not json\n");
    says(&["sessions", "show", FIRST]).expect(0).saying("The Nile").saying(".jsonl:3");
}

#[test]
fn every_id_that_usage_prints_can_be_opened() {
    let lab = stocked();
    let twin = "aaaa1111-0500-4000-8000-000000000003";
    store(&lab, twin, &exchange(twin, 3, "lakes", "Baikal", 10));
    let table = run(&mut towline(&lab, &["usage", "--by=session"]), "").expect(0).stdout;
    let ids: Vec<_> = table.lines().skip(1).filter_map(|row| row.split(' ').next()).collect();
    assert_eq!(ids, ["aaaa1111-00", "aaaa2222", "aaaa1111-05", "Total"]);
    for (id, words) in ids.into_iter().zip(["Nile", "needle", "Baikal"]) {
        run(&mut towline(&lab, &["sessions", "show", id]), "").expect(0).saying(words);
    }
}

#[test]
fn a_period_selects_the_same_messages_in_every_subcommand() {
    // Both files were written just now, and their messages long ago.
    let lab = stocked();
    let subcommands: [&[&str]; 3] =
        [&["sessions", "list"], &["sessions", "search", "e"], &["usage", "--by=session"]];
    let periods = [
        ("--until=2026-05-01T18:00Z", [true, false]),
        ("--since=2026-05-02T00:00Z", [false, true]),
        ("--until=yesterday", [true, true]),
        ("--since=7d", [false, false]),
    ];
    for (flag, expected) in periods {
        for subcommand in subcommands {
            let output = run(towline(&lab, subcommand).arg(flag), "").stdout;
            assert_eq!(
                [FIRST, SECOND].map(|id| output.contains(&id[..8])),
                expected,
                "{subcommand:?} {flag}"
            );
        }
    }
}

#[cfg(unix)]
#[test]
fn everything_fits_a_narrow_terminal_and_a_hit_shows_its_match() {
    let lab = Lab::new(json!([]));
    let prompt = format!("{}\tthe needle in the haystack {}", "日本語 word ".repeat(20), "x".repeat(200));
    store(&lab, FIRST, &exchange(FIRST, 1, &prompt, &prompt, 123_456_789));
    let commands: [&[&str]; 8] = [
        &["sessions"],
        &["sessions", "search", "the needle in the haystack"],
        &["sessions", "show"],
        &["sessions", "show", "--verbose"],
        &["usage"],
        &["usage", "--by=project"],
        &["usage", "--by=model"],
        &["usage", "--by=session"],
    ];
    for columns in [60, 79, 80, 120] {
        for args in commands {
            let mut running = Running::in_terminal_of(columns, towline(&lab, args).env("NO_COLOR", "1"));
            let screen = running.finish().expect(0).stdout;
            let screen = screen.rsplit("\u{1b}[2K").next().unwrap();
            let fits = |row: &str| console::measure_text_width(row) <= columns.into() && !row.contains('\t');
            assert!(screen.lines().all(fits), "{columns} columns:\n{screen}");
            assert!(!args.contains(&"search") || screen.matches(args[2]).count() == 2, "{screen}");
        }
    }
}

#[tokio::test]
async fn follow_goes_on_after_clear_and_shows_no_markup() {
    let lab = Lab::new(json!([echo()]));
    let followed = lab.claude.session_with(Options::new().expand(true));
    let other = lab.claude.session_with(Options::new().expand(true));
    let id = followed.query("before").await.unwrap().session_id;
    let following = Running::start(&mut towline(&lab, &["sessions", "follow", &id]));
    following.wait_for("before");
    for (session, prompt) in [(&other, "unrelated"), (&followed, "after")] {
        session.query("/clear").await.unwrap();
        session.query(prompt).await.unwrap();
    }
    let output = following.wait_for("after");
    assert!(
        output.contains("  /clear\n") && !output.contains('<') && !output.contains("unrelated"),
        "{output}"
    );
}

#[test]
fn the_chart_is_to_scale() {
    let output = run(&mut towline(&stocked(), &["usage"]), "").expect(0).stdout;
    let rows: Vec<Vec<_>> = output.lines().skip(1).map(|row| row.split_whitespace().collect()).collect();
    assert_eq!(rows[0], ["2026-05-01", "4.0k", "0", "0", "0", "-", &"█".repeat(40)]);
    assert_eq!(rows[1], ["2026-05-02", "1.0k", "0", "0", "0", "-", &"█".repeat(10)]);
    assert_eq!(rows[2][..2], ["Total", "5.0k"]);
}

#[test]
fn an_estimate_and_an_incomplete_cost_are_marked() {
    let lab = stocked();
    let report = run(&mut towline(&lab, &["usage", "--json"]), "").json().remove(0);
    let (model, _) = report["byModel"].as_object().unwrap().iter().next().unwrap();
    let prices = lab.path("prices.json");
    std::fs::write(&prices, json!({model: {"input": 1000, "output": 0}}).to_string()).unwrap();
    let arguments = ["usage", "--prices", prices.to_str().unwrap()];
    let output = run(&mut towline(&lab, &arguments), "")
        .expect(0)
        .saying("is estimated")
        .saying("Replies with no price: 1");
    let total = output.stdout.lines().last().unwrap().split_whitespace().last().unwrap();
    assert!(total.starts_with("~$") && total.ends_with(".00+"), "{total}");
}

#[cfg(unix)]
#[test]
fn a_terminal_gets_colour_and_rows_that_fit_but_no_control_character_of_a_transcript() {
    let lab = stocked();
    let tables: [&[&str]; 4] = [
        &["sessions"],
        &["sessions", "search", "needle"],
        &["usage", "--by=project"],
        &["usage", "--by=model"],
    ];
    let others: [&[&str]; 4] = [
        &["sessions", "show", SECOND],
        &["sessions", "show", SECOND, "--json"],
        &["sessions", "follow", SECOND, "--idle-timeout=1ms"],
        &["usage", "--json"],
    ];
    for args in tables.iter().chain(&others) {
        let screen = Running::in_terminal(towline(&lab, args).env("NO_COLOR", "1")).finish().expect(0).stdout;
        // A slow run shows a spinner, and then erases its line.
        let screen = screen.rsplit("\u{1b}[2K").next().unwrap().replace("\r\n", "\n");
        assert!(
            screen.contains("u{202e}") || screen.contains("u202e") || screen.contains("needle"),
            "{screen}"
        );
        assert!(!screen.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'), "{screen:?}");
        assert!(others.contains(args) || screen.lines().all(|row| row.chars().count() <= 80), "{screen}");
    }
    Running::in_terminal(&mut towline(&lab, &["sessions"])).finish().saying("\u{1b}[36maaaa1111");
}

#[cfg(unix)]
#[test]
fn follow_prints_what_is_added_until_a_signal() {
    let lab = stocked();
    let mut following = Running::start(&mut towline(&lab, &["sessions", "follow", FIRST, "--new"]));
    following.wait_for("Following");
    store(&lab, FIRST, &exchange(FIRST, 3, "more", "The Danube", 1));
    assert!(!following.wait_for("The Danube").contains("Nile"));
    following.signal(Signal::SIGINT);
    following.finish().expect(130);
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let lab = stocked();
    let closed: [&[&str]; 4] =
        [&["sessions"], &["usage"], &["completions", "bash"], &["sessions", "follow", FIRST, "--new"]];
    for args in closed {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ended = run(towline(&lab, args).stdout(writer), "").expect(141);
        assert!(ended.stderr.lines().all(|line| line.starts_with("Following")), "{ended:?}");
    }
}
