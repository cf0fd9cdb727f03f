use std::fs;

use serde_json::json;
use towline::{HistoryProblemKind::Unreadable, HistoryView::*, SessionMessageType as Type, *};

use crate::fixture::*;

fn image() -> serde_json::Value {
    json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "aGk="}})
}

#[test]
fn blocks_are_typed() {
    let parts = json!([{"type": "text", "text": "one"}, image(), {"type": "text", "text": "\"two\""}]);
    let home = Home::with(&[
        user("a", "", json!([{"type": "text", "text": "é\u{2028}\n"}, {"type": "hologram", "depth": 3}])),
        block("t", "a", "m", json!({"type": "thinking", "thinking": "hm", "signature": "x"})),
        call("c", "t", "m", "Read", json!({"file_path": "a.png", "type": "user"})),
        user(
            "r",
            "c",
            json!([{"type": "tool_result", "tool_use_id": "toolu_c", "content": parts, "is_error": true}]),
        ),
    ]);
    let messages = home.read(Full);
    let types: Vec<_> = messages.iter().map(|message| message.r#type).collect();
    assert_eq!(types, [Type::User, Type::Assistant, Type::Assistant, Type::ToolResult]);
    let unknown = json!({"type": "unknown", "raw": {"type": "hologram", "depth": 3}});
    assert_eq!(json!(messages[0].content), json!([{"type": "text", "text": "é\u{2028}\n"}, unknown]));
    assert_eq!(json!(messages[1].content), json!([{"type": "thinking", "text": "hm"}]));
    let input = json!({"file_path": "a.png", "type": "user"});
    let expected = json!({
        "type": "assistant",
        "uuid": "c",
        "parentUuid": "t",
        "timestamp": "2026-05-17T12:00:00.000Z",
        "content": [{"type": "tool_use", "toolUseId": "toolu_c", "toolName": "Read", "toolInput": input}],
        "model": "sonnet",
        "messageId": "m",
        "usage": {"inputTokens": 1, "outputTokens": 10, "cacheCreationInputTokens": 100, "cacheReadInputTokens": 1000},
    });
    assert_eq!(messages[2], serde_json::from_value(expected).unwrap());
    let extra = json!([{"type": "image", "mediaType": "image/png", "data": ""}]);
    let result = json!({"type": "tool_result", "toolUseId": "toolu_c", "text": "one\n\"two\"", "extra": extra, "isError": true});
    assert_eq!(json!(messages[3].content), json!([result]));
}

#[test]
fn types_meta_and_pages_are_chosen() {
    let future = json!({"type": "future", "payload": [1, {"deep": true}]});
    let home = Home::with(&[
        prompt("a", ""),
        prompt("meta", "a").with(json!({"isMeta": true})),
        reply("b", "meta").with(json!({"isApiErrorMessage": true})),
        node("system", "n", "b").with(json!({"subtype": "local_command", "content": "ok"})),
        node("attachment", "x", "n").with(json!({"attachment": {"type": "todo"}})),
        node("progress", "p", "x").with(json!({"data": {"type": "hook_progress"}})),
        json!({"type": "tag", "tag": "t"}),
        future.clone(),
    ]);
    let read = |options: SessionMessagesOptions| history::get_session_messages(ID, &options).unwrap();
    assert_eq!(uuids(&read(home.reading().include_meta(true))), "a meta b");
    assert_eq!(read(home.reading().include_meta(true).offset(1).limit(1))[0].is_meta, Some(true));
    assert_eq!(read(home.reading().types([Type::Assistant]))[0].is_api_error, Some(true));
    assert!(read(home.reading().limit(0)).is_empty());
    let others =
        read(home.reading().view(File).types([Type::System, Type::Attachment, Type::Progress, Type::Record]));
    let subtypes: Vec<_> = others.iter().map(|message| message.subtype.as_deref().unwrap()).collect();
    assert_eq!(subtypes, ["local_command", "todo", "hook_progress", "tag"]);
    assert_eq!(others[0].text(), "ok");
    assert!(others.iter().all(|message| message.raw.is_some()));
    let file = home.read(File);
    assert_eq!(
        (file[0].raw.as_ref(), file[2].r#type, file[2].raw.as_ref()),
        (None, Type::Unknown, Some(&future))
    );
    assert_eq!(read(home.reading().raw(true))[0].raw, Some(prompt("a", "")));
    assert_eq!(
        invalid_field(history::get_session_messages(ID, &home.reading().types([Type::User; 0]))),
        "types"
    );
}

#[test]
fn calls_are_paired_with_results_and_either_may_be_alone() {
    let home = Home::with(&[
        result("orphan", "lost", "from nowhere").with(json!({"parentUuid": null})),
        call("c1", "orphan", "m", "Read", json!({"n": 1})),
        call("c2", "c1", "m", "Bash", json!({})),
        call("c3", "c2", "m", "Edit", json!({})),
        result("r2", "c2", "two"),
        result("r1", "c1", "one"),
    ]);
    let calls = history::get_tool_calls(ID, &home.reading()).unwrap();
    let pairs: Vec<_> = calls
        .iter()
        .map(|call| (call.tool_name.as_str(), call.result.as_ref().map(|result| result.text.as_str())))
        .collect();
    assert_eq!(
        pairs,
        [("", Some("from nowhere")), ("Read", Some("one")), ("Bash", Some("two")), ("Edit", None)]
    );
    assert_eq!((calls[1].call_uuid.as_deref(), calls[1].result_uuid.as_deref()), (Some("c1"), Some("r1")));
    assert_eq!(
        history::get_tool_calls(ID, &home.reading().offset(1).limit(1)).unwrap().items,
        [calls[1].clone()]
    );
    assert_eq!(invalid_field(history::get_tool_calls(ID, &home.reading().raw(true))), "raw");
}

#[test]
fn images_come_on_demand() {
    let home = Home::with(&[user("a", "", json!([image()]))]);
    let whole =
        [serde_json::from_value::<Block>(json!({"type": "image", "mediaType": "image/png", "data": "aGk="}))
            .unwrap()];
    assert_ne!(home.read(Full)[0].content, whole);
    assert_eq!(history::get_session_messages(ID, &home.reading().images(true)).unwrap()[0].content, whole);
    assert_eq!(history::get_session_message(ID, "a", &home.place()).unwrap().content, whole);
    assert_eq!(invalid_field(history::get_session_message(ID, "b", &home.place())), "uuid");
}

fn spilled(uuid: &str, path: &str) -> serde_json::Value {
    result(uuid, "c", "<persisted-output>\npreview")
        .with(json!({"toolUseResult": {"persistedOutputPath": path}}))
}

#[test]
fn spilled_output_is_found_in_the_sessions_own_folder() {
    let home = Home::with(&[
        spilled("a", "/another/machine/tool-results/b1.txt"),
        result("b", "c", "<persisted-output>\nSaved to: C:\\x\\tool-results\\b1.txt\n\npreview"),
        spilled("gone", "/x/b2.txt"),
    ]);
    home.write(&format!("{ID}/tool-results/b1.txt"), "all\nof it");
    assert_eq!(home.read(File)[0].text(), "<persisted-output>\npreview");
    let messages = history::get_session_messages(ID, &home.reading().view(File).full_output(true)).unwrap();
    let texts: Vec<_> = messages.iter().map(SessionMessage::text).collect();
    assert_eq!(texts, ["all\nof it", "all\nof it", "<persisted-output>\npreview"]);
    assert_eq!(kinds(&messages.problems), [(Unreadable, None)]);
}

#[cfg(unix)]
#[test]
fn nothing_leads_outside_the_config_directory() {
    use std::os::unix::fs::symlink;
    let outside = Home::with(&[user("secret", "", "secret")]);
    let secret = outside.transcript();
    let climbing = format!("../../../../../../../..{}", secret.display());
    let paths = [secret.to_str().unwrap(), &climbing, "..", "link.txt"];
    let home = Home::with(&paths.map(|path| spilled(path, path)));
    home.write(&format!("{ID}/tool-results/other.txt"), "");
    symlink(&secret, home.path(&format!("{ID}/tool-results/link.txt"))).unwrap();
    symlink(outside.path(""), home.path(&format!("{ID}/subagents"))).unwrap();
    outside.write("agent-a.jsonl", lines(&[prompt("x", "")]));
    symlink(&secret, home.path(&format!("{}.jsonl", id(2)))).unwrap();

    let messages = history::get_session_messages(ID, &home.reading().view(File).full_output(true)).unwrap();
    assert!(messages.iter().all(|message| message.text().ends_with("preview")));
    assert_eq!((messages.len(), messages.problems.len()), (4, 4));
    let agents = history::list_subagents(ID, &home.place()).unwrap();
    assert_eq!((agents.len(), agents.problems.len()), (0, 1));
    let sessions = history::list_sessions(&home.listing()).unwrap();
    assert_eq!((sessions.len(), sessions.problems.len()), (1, 1));
    assert_eq!(history::rename_session(&id(2), "x", &home.place()).unwrap_err().kind(), "History");
    for id in ["../x", "", &format!("../{FOLDER}/{ID}"), &ID.replace('-', "")] {
        assert_eq!(invalid_field(history::get_session_messages(id, &home.reading())), "session_id");
        assert_eq!(invalid_field(history::delete_session(id, &home.place())), "session_id");
    }
    assert_eq!(invalid_field(history::get_subagent_messages(ID, "../a", &home.reading())), "agent_id");
    history::delete_session(ID, &home.place()).unwrap();
    assert!(secret.exists() && outside.path("agent-a.jsonl").exists());
}

#[cfg(unix)]
#[test]
fn a_projects_folder_may_be_a_link_to_another_disk() {
    use std::os::unix::fs::symlink;
    let disk = Home::with(&[spilled("a", "long.txt"), spilled("b", "link.txt")]);
    disk.write(&format!("{ID}/tool-results/long.txt"), "all of it");
    disk.write(&format!("{ID}/subagents/agent-a.jsonl"), lines(&[prompt("x", "")]));
    let secret = disk.write("../secret.txt", "secret");
    symlink(secret, disk.path(&format!("{ID}/tool-results/link.txt"))).unwrap();
    let home = Home::new();
    fs::create_dir(home.dir().join("projects")).unwrap();
    symlink(disk.path(""), home.dir().join("projects").join(FOLDER)).unwrap();

    let messages = history::get_session_messages(ID, &home.reading().view(File).full_output(true)).unwrap();
    let texts: Vec<_> = messages.iter().map(SessionMessage::text).collect();
    assert_eq!(texts, ["all of it", "<persisted-output>\npreview"]);
    assert_eq!(history::list_subagents(ID, &home.place()).unwrap().len(), 1);
    history::rename_session(ID, "Moved", &home.place()).unwrap();
    let sessions = history::list_sessions(&home.listing()).unwrap();
    assert_eq!((sessions.len(), sessions.problems.len()), (1, 0));
    history::delete_session(ID, &home.place()).unwrap();
    assert!(!disk.transcript().exists());
}

#[test]
fn a_file_may_grow_or_shrink_while_it_is_iterated() {
    let home = Home::with(&long_stretch("a", "", 40));
    let reader = history::iter_session_messages(ID, &home.reading()).unwrap();
    home.append(lines(&[prompt("later", "a40")]));
    assert_eq!(reader.count(), 40);

    let mut reader = history::iter_session_messages(ID, &home.reading()).unwrap();
    assert_eq!(reader.next().unwrap().uuid, "a1");
    fs::write(home.transcript(), lines(&long_stretch("a", "", 20))).unwrap();
    assert_eq!(reader.by_ref().last().unwrap().uuid, "a20");
    assert_eq!(kinds(reader.problems()), [(Unreadable, None)]);
}
