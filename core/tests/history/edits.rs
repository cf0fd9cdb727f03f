use std::fs;

use serde_json::json;
use towline::{HistoryView::*, *};

use crate::fixture::*;

#[test]
fn a_title_and_a_tag_are_appended_even_after_a_crash() {
    let home = Home::with(&[prompt("a", "")]);
    home.append("{\"type\":\"us");
    let before = fs::read(home.transcript()).unwrap();
    history::rename_session(ID, " Say \"hi\" ", &home.place()).unwrap();
    history::tag_session(ID, Some("keep"), &home.place()).unwrap();
    assert!(fs::read(home.transcript()).unwrap().starts_with(&before));
    let info = &history::list_sessions(&home.listing().tag("keep")).unwrap()[0];
    assert_eq!((info.title.as_str(), info.custom_title.as_deref()), ("Say \"hi\"", Some("Say \"hi\"")));

    history::tag_session(ID, None, &home.place()).unwrap();
    assert!(history::list_sessions(&home.listing().tag("keep")).unwrap().is_empty());
    fs::write(home.transcript(), before).unwrap();
    assert_eq!(history::get_session_info(ID, &home.place()).unwrap().title, "Say \"hi\"", "from the sidecar");
}

#[test]
fn bad_edits_change_nothing() {
    let home = Home::with(&[json!({"type": "mode"})]);
    let fork = ForkSessionOptions::default().config_dir(home.dir());
    assert_eq!(invalid_field(history::rename_session(ID, " ", &home.place())), "title");
    assert_eq!(invalid_field(history::tag_session(ID, Some("a\x1b[2Jb"), &home.place())), "tag");
    assert_eq!(invalid_field(history::fork_session(ID, &fork)), "session_id");
    assert_eq!(invalid_field(history::fork_session(ID, &fork.up_to("x"))), "up_to");
    assert_eq!(history::rename_session(&id(2), "x", &home.place()).unwrap_err().kind(), "SessionNotFound");
    assert_eq!(fs::read_dir(home.path("")).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(home.transcript()).unwrap(), "{\"type\":\"mode\"}\n");
}

#[test]
fn a_fork_is_one_branch_under_a_new_id_and_outlives_its_origin() {
    let spilled = result("r", "c", "<persisted-output>")
        .with(json!({"toolUseResult": {"persistedOutputPath": format!("/x/{ID}/tool-results/1.txt")}}));
    let home = Home::with(
        &[
            &[
                user("a", "", ID),
                reply("old", "a"),
                call("c", "a", "m", "Bash", json!({})),
                spilled,
                reply("b", "r"),
            ][..],
            &compaction("s", "b", &["b"]),
            &[prompt("d", "s"), json!({"type": "cost-state", "totalCostUSD": 1})],
        ]
        .concat(),
    );
    home.write(&format!("{ID}/tool-results/1.txt"), "whole");
    let (options, usage) = (
        ForkSessionOptions::default().config_dir(home.dir()),
        UsageOptions::default().config_dir(home.dir()),
    );
    let (before, spent) = (fs::read(home.transcript()).unwrap(), history::get_usage(&usage).unwrap());
    let fork = history::fork_session(ID, &options).unwrap();
    let side = history::fork_session(ID, &options.up_to("old").title("Side")).unwrap();
    assert_eq!((fork.title, fork.cost, side.title.as_str()), (format!("{ID} (fork)"), None, "Side"));
    assert_eq!((fs::read(home.transcript()).unwrap(), history::get_usage(&usage).unwrap()), (before, spent));

    history::delete_session(ID, &home.place()).unwrap();
    let read = |id, view| {
        history::get_session_messages(id, &home.reading().view(view).raw(true).full_output(true)).unwrap()
    };
    assert_eq!(uuids(&read(&side.session_id, File)), "a old");
    assert_eq!(uuids(&read(&fork.session_id, Context)), "s b d");
    let messages = read(&fork.session_id, File);
    assert_eq!(uuids(&messages), "a c r b s d");
    assert_eq!([messages[0].text(), messages[2].text()], [ID, "whole"]);
    let path = &messages[2].raw.as_ref().unwrap()["toolUseResult"]["persistedOutputPath"];
    assert_eq!(*path, format!("/x/{}/tool-results/1.txt", fork.session_id));
    let raw = messages[0].raw.as_ref().unwrap();
    assert_eq!((&raw["sessionId"], &raw["forkedFrom"]["sessionId"]), (&json!(fork.session_id), &json!(ID)));
}

#[test]
fn delete_takes_all_of_one_session_and_nothing_else() {
    let home = Home::with(&[prompt("a", "")]);
    home.write(&format!("../-moved/{ID}.jsonl"), "");
    home.write(&format!("{ID}/subagents/agent-a.jsonl"), "");
    home.write("agent-mine.jsonl", lines(&[prompt("x", "")]));
    home.write("agent-theirs.jsonl", lines(&[prompt("x", "").with(json!({"sessionId": id(2)}))]));
    home.session(&id(2), &[prompt("a", "")]);
    history::delete_session(ID, &home.place()).unwrap();
    let mut left: Vec<_> =
        fs::read_dir(home.path("")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    left.sort();
    assert_eq!(left, [&format!("{}.jsonl", id(2)), "agent-theirs.jsonl"]);
    assert_eq!(history::delete_session(ID, &home.place()).unwrap_err().kind(), "SessionNotFound");
}
