use serde_json::{Value, json};
use towline::*;

use crate::fixture::*;

const DAY: u64 = 86_400;

fn ids(options: ListSessionsOptions) -> Vec<u32> {
    history::list_sessions(&options)
        .unwrap()
        .iter()
        .map(|info| info.session_id[24..].parse().unwrap())
        .collect()
}

/// Session `number` is written on that day of January 1970.
fn add(home: &Home, number: u32, folder: &str, cwd: &str) {
    let path = home.write(
        &format!("../{folder}/{}.jsonl", id(number)),
        lines(&[prompt("a", "").with(json!({"cwd": cwd}))]),
    );
    set_modified(&path, u64::from(number) * DAY - DAY / 2);
}

fn listed(entries: &[Value]) -> SessionInfo {
    let home = Home::with(entries);
    let info = history::list_sessions(&home.listing()).unwrap()[0].clone();
    assert_eq!(info, history::get_session_info(ID, &home.place()).unwrap());
    info
}

#[test]
fn sessions_come_newest_first_in_pages_and_periods() {
    let home = Home::new();
    (1..=5).for_each(|number| add(&home, number, &format!("-p{}", number % 2), "/p"));
    home.session(&id(6), &[]);
    home.session(&id(7), &[json!({"type": "mode", "mode": "normal"})]);
    home.write("agent-a.jsonl", lines(&[prompt("a", "")]));
    home.write("notes.jsonl", lines(&[prompt("a", "")]));
    assert_eq!(ids(home.listing()), [5, 4, 3, 2, 1]);
    assert_eq!(ids(home.listing().offset(1).limit(2)), [4, 3]);
    assert!(ids(home.listing().limit(0)).is_empty() && ids(home.listing().offset(9)).is_empty());
    assert_eq!(ids(home.listing().since("1970-01-02T12:00:00Z").until("1970-01-04T13:00:00+01:00")), [3, 2]);
    assert_eq!(invalid_field(history::list_sessions(&home.listing().since("soon"))), "since");
    assert_eq!(
        invalid_field(history::list_sessions(&home.listing().since("2026-02-02").until("2026-01-01"))),
        "until"
    );
    assert_eq!(
        invalid_field(history::list_sessions(&home.listing().config_dir(home.path("nowhere")))),
        "config_dir"
    );
    assert!(ids(Home::new().listing()).is_empty());
}

#[test]
fn a_windows_project_is_one_whatever_the_case_of_its_drive() {
    let home = Home::new();
    add(&home, 1, "c--work-app", r"c:\work\app");
    add(&home, 2, "C--work-app", r"C:\work\app");
    add(&home, 3, "D--work-app", r"D:\work\app");
    for project in [r"c:\work\app", r"C:\work\app"] {
        assert_eq!(ids(home.listing().project(project)), [2, 1]);
    }
    let projects = history::list_projects(&home.place()).unwrap();
    let counts: Vec<_> = projects.iter().map(|project| (&*project.path, project.session_count)).collect();
    assert_eq!(counts, [(r"D:\work\app", 1), (r"C:\work\app", 2)]);
}

#[test]
fn projects_are_told_apart_by_what_their_files_say() {
    let (home, long) = (Home::new(), format!("/{}", "x".repeat(250)));
    add(&home, 1, "-a-b-c-d", "/a.b c_d");
    add(&home, 2, "-a-b-c-d", "/a-b/c/d");
    add(&home, 3, "-a-b-c-d", "/a.b c_d");
    add(&home, 4, "-cafe---", "/cafe\u{301}🙂");
    add(&home, 5, &format!("-{}-anyhash", "x".repeat(199)), &long);
    add(&home, 6, "named-by-hand", "/a-b/c/d");
    let projects = history::list_projects(&home.place()).unwrap();
    let counts: Vec<_> =
        projects.iter().map(|project| (project.path.as_str(), project.session_count)).collect();
    assert_eq!(counts, [("/a-b/c/d", 2), (&long, 1), ("/cafe\u{301}🙂", 1), ("/a.b c_d", 2)]);
    assert_eq!(projects[0].modified_at, "1970-01-06T12:00:00.000Z");
    assert_eq!(ids(home.listing().project("/a.b c_d/")), [3, 1]);
    assert_eq!(ids(home.listing().project("/a-b/c/d")), [6, 2]);
    assert_eq!(ids(home.listing().project("/café🙂")), [4]);
    assert_eq!(ids(home.listing().project(&long)), [5]);
    assert!(history::project_exists("/a-b/c/d", &home.place()).unwrap());
    assert!(!history::project_exists("/a/b/c/d", &home.place()).unwrap());
}

#[test]
fn existence_and_ids() {
    let home = Home::with(&[prompt("a", "")]);
    let exists = |id: &str| history::session_exists(id, &home.place()).unwrap();
    assert!(exists(ID) && !exists(&id(2)) && !exists("../x"));
    assert!(history::is_valid_session_id(ID) && !history::is_valid_session_id(&format!("{{{ID}}}")));
    let error = history::get_session_info(&id(2), &home.place()).unwrap_err();
    assert_eq!((error.kind(), error.session_id.clone()), ("SessionNotFound", Some(id(2))));
}

#[test]
fn a_summary_has_the_first_prompt_and_the_latest_state() {
    let info = listed(&[
        json!({"type": "queue-operation", "timestamp": "2026-05-17T11:00:00.000Z"}),
        user("m", "", "a caveat").with(json!({"isMeta": true})),
        user("c", "m", "<command-name>/model</command-name>"),
        user("o", "c", "<local-command-stdout>ok</local-command-stdout>"),
        user("a", "o", "é".repeat(100_000)),
        json!({"type": "tag", "tag": "old"}),
        reply("b", "a").with(json!({"cwd": "/elsewhere", "gitBranch": "fix"})),
        json!({"type": "tag", "tag": "new"}),
        json!({"type": "cost-state", "totalCostUSD": 0.5}),
    ]);
    assert_eq!((info.session_id.as_str(), info.cwd.as_deref()), (ID, Some("/work/app")));
    assert_eq!(info.first_prompt, Some("é".repeat(200)));
    assert_eq!(info.created_at.as_deref(), Some("2026-05-17T11:00:00.000Z"));
    assert_eq!(
        (info.git_branch.as_deref(), info.tag.as_deref(), info.cost),
        (Some("fix"), Some("new"), Some(0.5))
    );
    let moved = listed(&[prompt("a", ""), json!({"type": "relocated", "relocatedCwd": "/new"})]);
    assert_eq!(moved.cwd.as_deref(), Some("/new"));
}

#[test]
fn the_best_title_wins() {
    let mut entries = vec![user("c", "", "<command-name>/fix</command-name><command-args>it</command-args>")];
    assert_eq!(listed(&entries).title, "/fix it");
    for (entry, title) in [
        (prompt("a", "c"), "prompt a"),
        (json!({"type": "last-prompt", "lastPrompt": "last"}), "last"),
        (json!({"type": "ai-title", "aiTitle": "ai"}), "ai"),
        (json!({"type": "custom-title", "customTitle": "mine"}), "mine"),
        (json!({"type": "ai-title", "aiTitle": "later"}), "mine"),
        (call("t", "a", "m", "X", json!({"type": "custom-title", "customTitle": "nested"})), "mine"),
    ] {
        entries.push(entry);
        assert_eq!(listed(&entries).title, title);
    }
}

#[test]
fn a_title_far_from_both_ends_is_found() {
    let title = vec![json!({"type": "custom-title", "customTitle": "buried"})];
    assert_eq!(
        listed(&[long_stretch("a", "", 10), title, long_stretch("b", "a10", 20)].concat()).title,
        "buried"
    );
}

#[test]
fn an_old_summary_names_the_session_that_it_ends_in() {
    let home = Home::with(&[prompt("a", ""), reply("b", "a")]);
    home.session(
        &id(2),
        &[json!({"type": "summary", "summary": "About a", "leafUuid": "b"}), prompt("x", "")],
    );
    let title = |id: &str| history::get_session_info(id, &home.place()).unwrap().title;
    assert_eq!([title(ID), title(&id(2))], ["About a", "prompt x"]);
}

#[test]
fn the_resume_command_quotes_what_the_transcript_says() {
    let home = Home::with(&[prompt("a", "").with(json!({"cwd": "/my work; $(x) 'y'"}))]);
    let words = shlex::split(&history::get_resume_command(ID, &home.place()).unwrap()).unwrap();
    let config = format!("CLAUDE_CONFIG_DIR={}", home.dir().display());
    assert_eq!(words, ["cd", "--", "/my work; $(x) 'y'", "&&", &config, "claude", "--resume", ID]);
}
