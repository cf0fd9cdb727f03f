//! Timelines of transcripts that older and interactive CLIs wrote, and pages of long ones.

use serde_json::{Value, json};
use towline::{HistoryProblemKind, SessionTimelineOptions, Timeline, history};

use crate::fixture::*;

fn reading(home: &Home) -> SessionTimelineOptions {
    SessionTimelineOptions::default().config_dir(home.dir())
}

fn timeline(home: &Home) -> Timeline {
    history::get_timeline(ID, &reading(home)).unwrap()
}

/// One field of each item.
fn column(timeline: &Timeline, key: &str) -> Value {
    timeline.items.iter().map(|item| json!(item)[key].clone()).collect()
}

#[test]
fn the_clis_markup_is_never_a_persons_words() {
    let opened = json!([
        {"type": "text", "text": "<ide_opened_file>The user opened a.rs</ide_opened_file>"},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}},
        {"type": "text", "text": "Fix it"},
    ]);
    let notification = "<task-notification>\n<task-id>t</task-id>\n<status>failed</status>\n\
        <summary>a &amp;&amp; b failed</summary>\n</task-notification>\nRead the output file.";
    let [boundary, summary] = compaction("summary", "g", &[]);
    let home = Home::with(&[
        user("a", "", opened),
        user("b", "a", "Caveat: for the model").with(json!({"isMeta": true})),
        user("c", "b", "<bash-input>ls</bash-input>"),
        user("d", "c", "<bash-stdout>a.rs</bash-stdout><bash-stderr></bash-stderr>"),
        user("e", "d", notification),
        user("f", "e", "[Request interrupted by user]"),
        user("g", "f", "<bash-input>typed</bash-input>").with(json!({"promptSource": "sdk"})),
        boundary,
        summary,
    ]);
    let timeline = timeline(&home);
    let texts = [
        "Fix it",
        "!ls",
        "a && b failed",
        "Interrupted",
        "<bash-input>typed</bash-input>",
        "Conversation compacted",
    ];
    assert_eq!(column(&timeline, "text"), json!(texts));
    assert_eq!(column(&timeline, "kind"), json!([null, "command", "task", "interrupt", null, "compaction"]));
    assert_eq!(column(&timeline, "output"), json!([null, "a.rs", null, null, null, "A summary."]));
    assert_eq!(column(&timeline, "attachments")[0], json!([{"mediaType": "image/png"}]));

    let messages = history::get_session_messages(ID, &home.reading()).unwrap();
    let authors: Value = messages.iter().map(|message| json!(message.author)).collect();
    assert_eq!(authors, json!(["human", "command", "command", "task", "system", "human", "system"]));
}

#[test]
fn an_old_transcript_tells_denied_from_failed_and_stopped() {
    let failure = |uuid, call, text: &str| {
        let mut line = result(uuid, call, text);
        line["message"]["content"][0]["is_error"] = true.into();
        line
    };
    let todos = json!({"todos": [{"content": "Test", "status": "completed"}]});
    let home = Home::with(&[
        call("a", "", "1", "Bash", json!({"command": "ls"})),
        failure("b", "a", "The user doesn't want to proceed with this tool use."),
        call("c", "b", "2", "Read", json!({"file_path": "C:\\app\\a.rs"})),
        failure("d", "c", "<tool_use_error>File does not exist.</tool_use_error>"),
        call("e", "d", "3", "TodoWrite", todos),
        result("f", "e", "Noted."),
        call("g", "f", "4", "mcp__shop__refund", json!({"path": "not a file"})),
    ]);
    home.append("not JSON\n");
    let timeline = timeline(&home);
    assert_eq!(column(&timeline, "status"), json!(["denied", "failed", "done", "stopped"]));
    assert_eq!(column(&timeline, "title"), json!(["Run ls", "Read a.rs", "Update the todo list", "refund"]));
    assert_eq!(column(&timeline, "output")[1], "File does not exist.");
    assert_eq!(column(&timeline, "paths")[3], json!([]));
    assert_eq!(json!(timeline.todos), json!([{"text": "Test", "status": "completed"}]));
    assert_eq!(kinds(&timeline.problems), [(HistoryProblemKind::BadLine, Some(8))]);
}

#[test]
fn a_page_has_the_last_items_and_the_state_of_the_whole() {
    let mut entries = vec![
        call("write", "", "1", "Write", json!({"file_path": "/a.rs", "content": "x"})),
        result("r0", "write", "File created"),
    ];
    for turn in 1..=200 {
        entries.push(prompt(&format!("p{turn}"), &format!("r{}", turn - 1)));
        entries.push(reply(&format!("r{turn}"), &format!("p{turn}")));
    }
    let home = Home::with(&entries);
    let page = |options| history::get_timeline(ID, &options).unwrap();

    let last = page(reading(&home).limit(2));
    assert_eq!(column(&last, "text"), json!(["prompt p200", "reply r200"]));
    assert_eq!((last.has_earlier, &last.changed_files), (true, &vec!["/a.rs".to_owned()]));
    assert_eq!(column(&page(reading(&home).limit(1).before("p100")), "text"), json!(["reply r99"]));
    let first = page(reading(&home).limit(5).before("p1"));
    assert_eq!((column(&first, "id"), first.has_earlier), (json!(["toolu_write"]), false));
    assert_eq!(page(reading(&home).limit(0)).items, []);
    assert_eq!(invalid_field(history::get_timeline(ID, &reading(&home).limit(1).before("x"))), "before");
}

#[test]
fn ids_differ_even_if_the_api_repeats_its_own() {
    let turn = |prompt_id, parent, call_id, result_id| {
        let mut asking = call(call_id, prompt_id, "same", "Bash", json!({}));
        asking["message"]["content"][0]["id"] = "toolu_same".into();
        let answer = result(result_id, "same", result_id).with(json!({"parentUuid": call_id}));
        [prompt(prompt_id, parent), asking, answer]
    };
    let timeline = timeline(&Home::with(&[turn("a", "", "b", "c"), turn("d", "c", "e", "f")].concat()));
    assert_ne!(timeline.items[1].id(), timeline.items[3].id());
    assert_eq!(column(&timeline, "output"), json!([null, "c", null, "f"]));
}

/// A whole timeline gives out its items while it reads. A page is built first, so the two must agree.
#[test]
fn a_line_megabytes_later_still_changes_its_item() {
    let launched = json!({"toolUseResult": {"status": "async_launched", "agentId": "t"}});
    let notification = "<task-notification><task-id>t</task-id><status>completed</status>\
        <result>late</result></task-notification>";
    let late_result = result("z", "b", "late").with(json!({"parentUuid": "filler200"}));
    let cases = [
        ("Bash", reply("c", "b"), late_result.clone()),
        ("Bash", result("c", "b", "early"), late_result),
        ("Agent", result("c", "b", "Launched.").with(launched), user("z", "filler200", notification)),
    ];
    for (tool_name, early, late) in cases {
        let start = vec![prompt("a", ""), call("b", "a", "1", tool_name, json!({})), early];
        let home = Home::with(&[start, long_stretch("filler", "c", 200), vec![late]].concat());
        let whole = timeline(&home);
        assert_eq!(column(&whole, "output")[1], "late", "{tool_name}");
        assert!(whole == history::get_timeline(ID, &reading(&home).limit(1000)).unwrap());
    }
}
