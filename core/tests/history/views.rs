use serde_json::json;
use towline::{HistoryView::*, SessionMessageType as Type, history};

use crate::fixture::*;

#[test]
fn a_rewind_leaves_its_branch_to_the_file_view() {
    let home = Home::with(&[
        prompt("a", ""),
        reply("b", "a"),
        prompt("old", "b"),
        reply("older", "old"),
        prompt("c", "b"),
        reply("d", "c"),
    ]);
    assert_eq!(home.view(Full), "a b c d");
    assert_eq!(home.view(Context), "a b c d");
    assert_eq!(home.view(File), "a b old older c d");
    assert_eq!(uuids(&history::get_session_messages(ID, &home.reading()).unwrap()), "a b c d");
}

#[test]
fn links_run_through_hidden_and_unknown_entries_but_not_through_bookkeeping() {
    let home = Home::with(&[
        prompt("a", ""),
        node("attachment", "x", "a"),
        node("progress", "y", "x"),
        prompt("meta", "y").with(json!({"isMeta": true})),
        node("hologram", "z", "meta"),
        reply("b", "z"),
        json!({"type": "api-request-blob", "uuid": "blob", "message": {"role": "user", "content": "not a turn"}}),
        node("progress", "stray", "a"),
    ]);
    assert_eq!(home.view(Full), "a z b");
    assert!(home.read(Full).problems.is_empty());
}

#[test]
fn every_result_of_parallel_calls_is_kept() {
    let home = Home::with(&[
        prompt("a", ""),
        call("c1", "a", "m", "Read", json!({})),
        call("c2", "c1", "m", "Read", json!({})),
        call("c3", "c2", "m", "Read", json!({})),
        result("r3", "c3", "three"),
        result("r2", "c2", "two"),
        result("r1", "c1", "one"),
        reply("b", "r1"),
    ]);
    assert_eq!(home.view(Context), "a c1 c2 c3 r3 r2 r1 b");
}

#[test]
fn an_abandoned_reply_stays_hidden_when_the_api_reuses_its_id() {
    let same = |uuid, parent| block(uuid, parent, "m", json!({"type": "text", "text": uuid}));
    let home = Home::with(&[
        prompt("a", ""),
        same("b", "a"),
        prompt("x", "b"),
        same("y", "x"),
        prompt("c", "b"),
        same("d", "c"),
    ]);
    assert_eq!(home.view(Full), "a b c d");
}

#[test]
fn a_result_that_comes_after_a_rewind_does_not_revive_its_branch() {
    let home = Home::with(&[
        prompt("a", ""),
        reply("b", "a"),
        prompt("x", "b"),
        call("slow", "x", "m", "Bash", json!({})),
        prompt("c", "b"),
        reply("d", "c"),
        result("late", "slow", "done"),
    ]);
    assert_eq!(home.view(Full), "a b c d");
}

#[test]
fn compactions_hide_nothing_from_the_full_view_and_kept_entries_appear_once() {
    let home = Home::with(
        &[
            &[prompt("a", ""), reply("b", "a")][..],
            &compaction("s1", "b", &[]),
            &[prompt("c", "s1"), reply("d", "c"), prompt("e", "d"), reply("f", "e")],
            &compaction("s2", "f", &["e", "f"]),
        ]
        .concat(),
    );
    assert_eq!(home.view(Context), "s2 e f");
    assert_eq!(home.view(Full), "a b s1 c d e f s2");
    // The next prompt may name the summary or the last kept entry.
    for parent in ["s2", "f"] {
        home.append(lines(&[prompt("g", parent)]));
        assert_eq!(home.view(Context), "s2 e f g");
        assert_eq!(home.view(Full), "a b s1 c d e f s2 g");
    }
    home.append(lines(&[prompt("back", "d")]));
    assert_eq!(home.view(Context), "s1 c d back");
    assert_eq!(home.view(Full), "a b s1 c d back");
}

#[test]
fn a_kept_segment_may_be_given_by_its_ends_and_a_logical_parent_may_be_missing() {
    let [boundary, summary] = compaction("s", "gone", &[]);
    let segment = json!({"preservedSegment": {"headUuid": "b", "tailUuid": "d", "anchorUuid": "s"}});
    let boundary = boundary.with(json!({"compactMetadata": segment}));
    let home = Home::with(&[
        prompt("a", ""),
        reply("b", "a"),
        prompt("c", "b"),
        reply("d", "c"),
        boundary,
        summary,
        prompt("e", "s"),
    ]);
    assert_eq!(home.view(Context), "s b c d e");
    assert_eq!(home.view(Full), "a b c d s e");
}

#[test]
fn the_context_of_a_large_file_reaches_back_for_what_was_kept_and_no_further() {
    let entries = [
        long_stretch("old", "", 150),
        vec![reply("edge", "old150"), reply("kept", "edge")],
        long_stretch("mid", "kept", 60),
        compaction("s", "mid60", &["kept"]).to_vec(),
        vec![prompt("z", "s")],
    ];
    let home = Home::new();
    home.write(&format!("{ID}.jsonl"), format!("not json\n{}", lines(&entries.concat())));
    let (context, full) = (home.read(Context), home.read(Full));
    assert_eq!(uuids(&context), "s kept z");
    assert_eq!((context.problems.len(), full.problems.len(), full.len()), (0, 1, 214));
}

#[test]
fn input_that_arrived_mid_turn_is_a_user_message() {
    let queued = |uuid, parent, source| {
        node("attachment", uuid, parent).with(
            json!({"attachment": {"type": "queued_command", "prompt": "also this", "source_uuid": source}}),
        )
    };
    let home = Home::with(&[
        prompt("a", ""),
        queued("q1", "a", "sent"),
        reply("b", "q1"),
        queued("q2", "b", "c"),
        prompt("c", "q2"),
        queued("q3", "c", ""),
    ]);
    let messages = home.read(Context);
    assert_eq!(uuids(&messages), "a sent b c q3");
    assert_eq!((messages[1].r#type, messages[1].text().as_str()), (Type::User, "also this"));
}
