use crate::rig::*;

#[tokio::test]
async fn text_arrives_exactly_or_is_refused() {
    let rig = Rig::new(json!([{"text": "ok", "repeat": true}]));
    std::fs::write(rig.path("notes.txt"), "the secret word").unwrap();
    let terminal = rig.start();
    let long = "a line\twith a tab, and some more words\n".repeat(800) + "end";
    let exact = [
        "plain",
        "two\n\n  lines",
        "ends in a backslash\\",
        "@decorator and me@example.com, @note",
        "x.png",
        "héllo 世界 👨‍👩‍👧",
        &long,
    ];
    for prompt in exact {
        assert_eq!(terminal.query(prompt).await.unwrap().text, "ok");
        assert!(rig.heard().last().unwrap() == prompt, "{prompt:.40} came as {:.80?}", rig.heard().last());
    }
    terminal.query("\u{feff}from\r\nWindows\r\n").await.unwrap();
    assert_eq!(rig.heard().last().unwrap(), "from\nWindows");
    terminal.query("!touch ran").await.unwrap();
    assert_eq!((rig.heard().last().unwrap().trim(), rig.path("ran").exists()), ("!touch ran", false));

    let sent = rig.heard().len();
    let refused = [
        ("/clear", "command"),
        (" \n/cle", "command"),
        ("exit", "command"),
        ("read @notes.txt.", "attach"),
        ("a\x1b[201~\r!touch ran", "U+001B"),
        ("a\u{202e}b", "U+202E"),
        ("soft\u{ad}hyphen", "U+00AD"),
        (" \n", "empty"),
    ];
    for (prompt, reason) in refused {
        let error = terminal.send_prompt(prompt).await.unwrap_err();
        assert!(error.kind() == "Validation" && error.message.contains(reason), "{prompt:?}: {error}");
    }
    terminal.query("still here").await.unwrap();
    assert_eq!(rig.heard()[sent..], ["still here"]);
    assert!(!json!(rig.model.requests()).to_string().contains("the secret word"));

    terminal.query_with("read @notes.txt", expanded()).await.unwrap();
    assert!(rig.model.requests().last().unwrap().body.to_string().contains("the secret word"));
    terminal.query_with("!touch ran", expanded()).await.unwrap();
    assert!(rig.path("ran").exists());
    terminal.send_prompt_with("exit", expanded()).await.unwrap();
    terminal.becomes(TerminalStatus::Exited).await;
    assert_eq!(terminal.query("late").await.unwrap_err().exit_code, Some(0));
}

#[tokio::test]
async fn a_widget_shares_the_terminal_and_keeps_its_draft_and_its_editor() {
    let rig = Rig::new(json!([]));
    std::fs::write(rig.path("editor"), "printf 'from my editor' >\"$1\"").unwrap();
    let options = Options::new().env_var("VISUAL", format!("sh {}", rig.path("editor").display()));
    let mut terminal = rig.start_with(options, TerminalOptions::default().columns(80).rows(24));
    terminal.ready().await.unwrap();
    let mut output = terminal.output();
    assert!(String::from_utf8(output.next().await.unwrap()).unwrap().contains('❯'));

    terminal.write("half").unwrap();
    terminal.shows("half").await;
    assert!(!soon(output.next()).await.unwrap().is_empty());
    assert_eq!(terminal.query("from the\nprogram").await.unwrap().text, "from the\nprogram");
    terminal.next("result").await;
    terminal.shows("❯\u{a0}half").await;
    terminal.write("\r").unwrap();
    assert_eq!(terminal.next("result").await["text"], "half");

    terminal.resize(60, 12).unwrap();
    until(|| terminal.screen().lines().any(|row| row == "─".repeat(60))).await;
    assert_eq!((terminal.info().columns, terminal.info().rows), (60, 12));
    assert_eq!(terminal.resize(0, 24).unwrap_err().field.as_deref(), Some("columns"));
    terminal.send_prompt_with("unsent", TerminalPromptOptions::default().submit(false)).await.unwrap();
    assert!(terminal.screen().contains("unsent"));
    terminal.write("\x07").unwrap();
    terminal.shows("from my editor").await;
    assert_eq!(terminal.query("a\nb\nc\nd").await.unwrap().text, "a\nb\nc\nd");
    assert_eq!(rig.heard(), ["from the\nprogram", "half", "a\nb\nc\nd"]);
}
