use serde_json::json;
use towline::{HistoryProblemKind::*, HistoryView::*, *};

use crate::fixture::*;

fn stored(bytes: impl AsRef<[u8]>) -> Home {
    let home = Home::new();
    home.write(&format!("{ID}.jsonl"), bytes);
    home
}

#[test]
fn crlf_a_bom_blank_lines_and_no_final_newline_read_like_a_clean_file() {
    let entries = [prompt("a", ""), reply("b", "a"), json!({"type": "ai-title", "aiTitle": "T"})];
    let home = stored(format!("\u{FEFF}{}", lines(&entries).replace('\n', "\r\n\r\n").trim_end()));
    assert_eq!(home.read(Full), Home::with(&entries).read(Full));
    let sessions = history::list_sessions(&home.listing()).unwrap();
    assert_eq!((sessions[0].title.as_str(), sessions[0].first_prompt.as_deref()), ("T", Some("prompt a")));
    assert!(sessions.problems.is_empty());
}

#[test]
fn a_line_cut_off_in_a_character_is_reported_by_every_reader() {
    let text = lines(&[prompt("a", ""), reply("b", "a"), user("c", "b", "日本")]);
    let home = stored(&text.as_bytes()[..text.find('本').unwrap() + 1]);
    assert_eq!(home.view(Full), "a b");
    for problems in [
        home.read(Context).problems,
        history::list_sessions(&home.listing()).unwrap().problems,
        history::get_session_info(ID, &home.place()).unwrap().problems,
        history::list_subagents(ID, &home.place()).unwrap().problems,
        history::get_usage(&UsageOptions::default().config_dir(home.dir())).unwrap().problems,
        history::search_sessions("x", &SearchSessionsOptions::default().config_dir(home.dir()))
            .unwrap()
            .problems,
    ] {
        assert_eq!(kinds(&problems), [(CutOffLine, Some(3))]);
        assert!(problems[0].path.ends_with(&format!("{ID}.jsonl")));
    }
}

#[test]
fn a_lost_link_does_not_hide_what_came_before() {
    let lost = prompt("c", "b").to_string();
    let home =
        stored(lines(&[prompt("a", ""), reply("b", "a")]) + &lost[..50] + "\n" + &lines(&[reply("d", "c")]));
    for view in [Full, Context] {
        assert_eq!(home.view(view), "a b d");
        assert_eq!(kinds(&home.read(view).problems), [(BadLine, Some(3)), (BrokenChain, Some(4))]);
    }
}

#[test]
fn an_entry_written_right_behind_a_stump_is_recovered() {
    let home =
        stored(lines(&[prompt("a", "")]) + "{\"parentUuid\":\"a\",\"mess\0\0" + &lines(&[reply("b", "a")]));
    assert_eq!(home.view(Full), "a b");
    assert_eq!(kinds(&home.read(Full).problems), [(BadLine, Some(2))]);
}

#[test]
fn a_cycle_is_cut() {
    let home = Home::with(&[prompt("a", ""), reply("b", "d"), prompt("c", "b"), reply("d", "c")]);
    assert_eq!(home.view(Full), "a b c d");
    assert_eq!(kinds(&home.read(Full).problems), [(BrokenChain, Some(2))]);
}

#[test]
fn text_that_is_not_unicode_is_repaired() {
    let text = lines(&[user("a", "", "LONE BYTE PAIR")])
        .replace("LONE", "\\ud83d")
        .replace("PAIR", "\\ud83d\\ude42");
    let (before, after) = text.split_once("BYTE").unwrap();
    let messages = stored([before.as_bytes(), b"\xff", after.as_bytes()].concat()).read(Full);
    assert_eq!((messages[0].text().as_str(), messages.problems.len()), ("\u{FFFD} \u{FFFD} 🙂", 0));
}

#[test]
fn fields_of_the_wrong_type_and_bottomless_nesting_do_no_harm() {
    let odd = reply("b", "a")
        .with(json!({"message": {"content": [7, null], "usage": "lots", "id": 3}, "timestamp": 5}));
    let home = stored(lines(&[prompt("a", ""), odd, json!([1])]) + &"{\"a\":".repeat(100_000) + "\n");
    let messages = home.read(Full);
    assert_eq!(json!(messages[1].content[0]), json!({"type": "unknown", "raw": 7}));
    assert_eq!(kinds(&messages.problems), [(BadLine, Some(3)), (BadLine, Some(4))]);
}

#[test]
fn a_file_of_garbage_does_not_flood_the_report() {
    let problems = stored("garbage\n".repeat(5000)).read(File).problems;
    assert_eq!((problems.len(), problems[100].message.as_str()), (101, "4900 more problems"));
}

#[test]
fn an_unreadable_transcript_does_not_hide_its_neighbours() {
    let home = Home::with(&[prompt("a", ""), reply("b", "a")]);
    std::fs::create_dir(home.path(&format!("{}.jsonl", id(2)))).unwrap();
    let sessions = history::list_sessions(&home.listing()).unwrap();
    assert_eq!((sessions.len(), kinds(&sessions.problems)), (1, vec![(Unreadable, None)]));
    let usage = history::get_usage(&UsageOptions::default().config_dir(home.dir())).unwrap();
    assert_eq!((usage.total.replies, usage.problems.len()), (1, 1));
    assert_eq!(history::get_session_messages(&id(2), &home.reading()).unwrap_err().kind(), "History");
}
