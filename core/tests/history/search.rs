use serde_json::json;
use towline::*;

use crate::fixture::*;

#[test]
fn search_matches_decoded_text_across_sessions() {
    let home = Home::with(&[
        user("a", "", format!("{} Café \"a.b\"\n{}", "é".repeat(99), "y".repeat(99))),
        call("c", "a", "m", "Bash", json!({})),
        result("r", "c", "café in output"),
        user("meta", "r", "café").with(json!({"isMeta": true})),
    ]);
    set_modified(&home.transcript(), 2_000_000_000);
    let later = user("b", "", "CAFÉ \"axb\"").with(json!({"timestamp": "2026-06-01T00:00:00Z"}));
    set_modified(&home.session(&id(2), &[later]), 1_900_000_000);
    home.write(&format!("{}/subagents/agent-x.jsonl", id(2)), lines(&[user("s", "", "café")]));
    let options = || SearchSessionsOptions::default().config_dir(home.dir());
    let search = |query, options| history::search_sessions(query, &options).unwrap();
    let found =
        |query, options| search(query, options).into_iter().map(|hit| hit.uuid).collect::<Vec<_>>().join(" ");

    assert_eq!(found("café", options()), "a b s");
    assert_eq!(found("café", options().limit(2)), "a b");
    assert_eq!(found("CAFÉ", options().case_sensitive(true)), "b");
    assert_eq!(found("\"a.b\"", options()), "a");
    assert_eq!(found("\"a.b\"", options().regex(true)), "a b");
    assert_eq!(found("café", options().types([SessionMessageType::ToolResult])), "r");
    assert_eq!(found("café", options().session_id(id(2))), "b s");
    assert_eq!(found("café", options().since("2026-05-25")), "b");
    assert_eq!(found("café", options().project("/nowhere")), "");
    assert_eq!(found("parentUuid", options()), "");
    let hits = search("café", options());
    assert_eq!(hits[0].snippet, format!("{} Café \"a.b\"\n{}", "é".repeat(79), "y".repeat(73)));
    assert_eq!((hits[2].session_id.clone(), hits[2].agent_id.as_deref()), (id(2), Some("x")));
    assert_eq!(invalid_field(history::search_sessions("", &options())), "query");
    assert_eq!(invalid_field(history::search_sessions("(", &options().regex(true))), "query");
}
