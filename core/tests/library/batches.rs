//! `parallel` and `loop`.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::support::*;

/// A client whose turns cost a dollar and take as many milliseconds as the prompt says, with the most seen at once.
pub fn pretending(given: Options) -> (Claude, Arc<AtomicUsize>) {
    let (running, most) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let peak = most.clone();
    let executor = Callback::new(move |run: Execution, _| {
        let (running, peak) = (running.clone(), peak.clone());
        async move {
            let pause = Duration::from_millis(run.prompt.parse()?);
            peak.fetch_max(running.fetch_add(1, SeqCst) + 1, SeqCst);
            if !pause.is_zero() {
                tokio::time::sleep(pause).await;
            }
            running.fetch_sub(1, SeqCst);
            let mut result = QueryResult::new(run.prompt);
            result.cost = Some(1.0);
            Ok(result)
        }
    });
    (Claude::new(given.executor(executor)).unwrap(), most)
}

fn at_a_time(concurrency: u32) -> BatchOptions {
    BatchOptions::default().concurrency(concurrency)
}

#[tokio::test]
async fn results_come_in_input_order_and_progress_as_they_finish() {
    let (claude, most) = pretending(Options::new());
    let mut progress = Vec::new();
    let batch = claude.parallel_stream(["900", "50", "50"], at_a_time(2));
    let outcomes = batch
        .outcomes(|outcome| progress.push((outcome.index, outcome.completed, outcome.total)))
        .await
        .unwrap();
    assert_eq!(outcomes.iter().map(|outcome| outcome.index).collect::<Vec<_>>(), [0, 1, 2]);
    assert_eq!(progress, [(1, 1, Some(3)), (2, 2, Some(3)), (0, 3, Some(3))]);
    assert_eq!(most.load(SeqCst), 2);
    assert_invalid(claude.parallel(["0"], at_a_time(0)).await, "concurrency");
}

#[tokio::test]
async fn the_first_failure_cancels_the_rest_unless_the_batch_settles() {
    let lab = Lab::new(json!([{"when": "bad", "status": 400, "repeat": true}, slow(), always("{prompt}")]));
    let error = lab.claude.parallel(["count", "good", "bad", "unsent"], at_a_time(2)).await.unwrap_err();
    let paid: Vec<_> = error
        .results
        .iter()
        .flatten()
        .map(|outcome| (outcome.index, &*outcome.result.as_ref().unwrap().text))
        .collect();
    assert_eq!((error.kind(), paid), ("Api", vec![(1, "good")]));
    assert!(lab.model.requests().iter().all(|request| request.prompt != "unsent"));

    let jobs = [Job::from("bad"), Job::new("good", Options::new().model("haiku"))];
    let outcomes = lab
        .claude
        .parallel_stream(jobs, BatchOptions::default().settle(true))
        .outcomes(|_| ())
        .await
        .unwrap();
    assert_eq!(outcomes[0].error.as_ref().unwrap().status, Some(400));
    assert_contains(outcomes[1].result.clone().unwrap().model.unwrap(), "haiku");
}

#[tokio::test]
async fn a_streamed_batch_takes_prompts_only_as_it_is_read() {
    let (claude, taken) = (pretending(Options::new()).0, Arc::new(AtomicUsize::new(0)));
    let counter = taken.clone();
    let prompts = (0..10_000).map(move |_| {
        counter.fetch_add(1, SeqCst);
        "0"
    });
    let (mut batch, mut read) = (claude.parallel_stream(prompts, at_a_time(8)), 0);
    tokio::time::sleep(Duration::from_millis(500)).await;
    while let Some(outcome) = batch.next().await {
        read += usize::from(outcome.unwrap().result.is_some());
        assert!(taken.load(SeqCst) < read + 600);
    }
    assert_eq!(read, 10_000);
}

#[tokio::test]
async fn a_process_is_reused_and_remembers_nothing() {
    let (lab, starts) = Lab::new(json!([always("answer to {prompt}")])).counting_starts();
    let results = lab.claude.parallel(["apple", "banana", "cherry"], at_a_time(1)).await.unwrap();
    assert_eq!(starts(), 1);
    let last = lab.last_request().body.to_string();
    assert!(last.contains("cherry") && !last.contains("apple") && !last.contains("banana"));
    assert!(results[0].session_id != results[1].session_id && results[1].session_id != results[2].session_id);
    assert!(
        results.iter().all(|result| result.cost == results[0].cost && result.session_cost == result.cost)
    );
    eventually("the process ended", || lab.processes().is_empty()).await;
    lab.claude.query_with("more", Options::new().resume(&results[1].session_id)).await.unwrap();
    assert_contains(lab.last_request().body, "answer to banana");
}

#[tokio::test]
async fn a_process_is_not_reused_after_a_tool_other_options_a_control_or_with_a_start_hook() {
    let (lab, starts) = Lab::new(
        json!([bash("tool", "true"), {"when": "wait", "text": "ok", "delayMs": 1500}, always("ok")]),
    )
    .counting_starts();
    let starts_for = async |jobs: [Job; 2]| {
        let before = starts();
        lab.claude.parallel(jobs, at_a_time(1)).await.unwrap();
        starts() - before
    };
    assert_eq!(starts_for(["tool".into(), "b".into()]).await, 2);
    assert_eq!(
        starts_for(["a".into(), Job::new("b", Options::new().append_system_prompt("Rhyme."))]).await,
        2
    );
    let control = async {
        eventually("the turn ran", || lab.last_request().prompt == "wait").await;
        lab.claude.apply_flag_settings(JsonObject::new()).await.unwrap();
    };
    assert_eq!(tokio::join!(starts_for(["wait".into(), "b".into()]), control).0, 2);
    let hook = json!({"hooks": {"SessionStart": [{"matcher": "startup", "hooks": [{"type": "command", "command": "echo >> hooked"}]}]}});
    lab.write(".claude/settings.json", hook.to_string());
    assert_eq!(starts_for(["a".into(), "b".into()]).await, 2);
    assert_eq!(std::fs::read(lab.path("hooked")).unwrap().len(), 2);
}

#[tokio::test]
async fn a_loop_starts_afresh_survives_a_failure_and_stops_promptly() {
    let lab = Lab::new(
        json!([{"text": "first"}, {"status": 403}, {"text": "before: {history}"}, {"text": "one two", "wordDelayMs": 120_000}]),
    );
    let mut job = lab.claude.r#loop("1ms", "check", Options::new()).unwrap();
    let ticks: Vec<_> = (&mut job).take(3).map(|tick| tick.result.map(|result| result.text)).collect().await;
    assert_eq!(ticks, [Some("first".into()), None, Some("before: ".into())]);
    eventually("the fourth run began", || lab.model.requests().len() == 4).await;
    tokio::time::timeout(PATIENCE, job.stop()).await.unwrap().unwrap();
    assert_eq!(job.next().await, None);
    for interval in ["soon", "0s", "5"] {
        assert_invalid(lab.claude.r#loop(interval, "check", Options::new()).map(drop), "interval");
    }
    assert_invalid(lab.claude.r#loop("1d", "", Options::new()).map(drop), "prompt");
}

#[tokio::test]
async fn runs_of_a_loop_never_overlap_and_wait_for_the_interval() {
    let (claude, most) = pretending(Options::new());
    assert_eq!(
        claude.r#loop(Duration::from_millis(1), "30", Options::new()).unwrap().take(4).count().await,
        4
    );
    assert_eq!(most.load(SeqCst), 1);
    let mut rare = claude.r#loop("2h", "0", Options::new()).unwrap();
    assert!(rare.next().await.is_some());
    assert!(tokio::time::timeout(Duration::from_millis(200), rare.next()).await.is_err());
}

#[tokio::test]
async fn typed_answers_share_a_process() {
    let script = json!([
        call("one", "StructuredOutput", json!({"n": 1})),
        call("two", "StructuredOutput", json!({"n": 2})),
        always("ok")
    ]);
    let schema = json!({"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]});
    let (lab, starts) = Lab::with(script, Options::new().schema(schema).spares(0)).counting_starts();
    let results = lab.claude.parallel(["one", "two", "one again"], at_a_time(1)).await.unwrap();
    let answers: Vec<_> = results.iter().map(|result| &result.structured).collect();
    assert_eq!((json!(answers), starts()), (json!([{"n": 1}, {"n": 2}, {"n": 1}]), 1));
    assert_eq!(lab.last_request().body["messages"].to_string().matches("tool_use").count(), 0);
}

#[tokio::test]
async fn a_jobs_mode_replaces_the_batchs_bypass() {
    let shared = Options::new().dangerously_skip_permissions(true);
    let merged = shared.merged(&Options::new().permission_mode(PermissionMode::Plan));
    let (claude, _) = pretending(Options::new());
    assert_eq!(merged.dangerously_skip_permissions, None);
    claude.parallel([Job::new("0", merged)], at_a_time(1)).await.unwrap();
}

#[tokio::test]
async fn an_iterator_of_jobs_may_block_or_panic() {
    let ((claude, most), (jobs, queue)) = (pretending(Options::new()), std::sync::mpsc::channel());
    let mut batch = claude.parallel_stream(queue.into_iter().map(Option::<&str>::unwrap), at_a_time(2));
    jobs.send(Some("0")).unwrap();
    eventually("the first job ran", || most.load(SeqCst) == 1).await;
    assert!(batch.next().await.unwrap().is_ok(), "an outcome arrives while the iterator blocks");
    jobs.send(None).unwrap();
    let error = tokio::time::timeout(PATIENCE, batch.outcomes(|_| ())).await.unwrap().unwrap_err();
    assert_eq!(error.kind(), "Callback");
}

#[tokio::test]
async fn an_error_among_the_jobs_is_the_cause_of_the_failure() {
    let (claude, _) = pretending(Options::new());
    let jobs = futures_util::stream::iter([Ok("20"), Err(std::io::Error::other("disk")), Ok("0")]);
    let error = claude.parallel_stream_from(jobs, at_a_time(4)).outcomes(|_| ()).await.unwrap_err();
    assert!(std::error::Error::source(&error).unwrap().is::<std::io::Error>());
    assert_eq!((error.kind(), error.results.as_ref().unwrap().len()), ("Callback", 1));
}

/// Which of the prompts were answered from the checkpoint.
async fn restored(claude: &Claude, file: &std::path::Path, prompts: &[&'static str]) -> Vec<bool> {
    let batch = claude.parallel_stream(prompts.to_vec(), at_a_time(2).settle(true).checkpoint(file));
    batch.outcomes(|_| ()).await.unwrap().iter().map(|outcome| outcome.restored).collect()
}

#[tokio::test]
async fn a_checkpoint_serves_only_what_succeeded_and_is_asked_again() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("done.jsonl");
    let (claude, _) = pretending(Options::new());
    assert_eq!(restored(&claude, &file, &["0", "fails", "1"]).await, [false; 3]);
    assert_eq!(
        restored(&claude, &file, &["1", "2", "fails", "0", "0"]).await,
        [true, false, false, true, false]
    );

    let whole = std::fs::read_to_string(&file).unwrap();
    std::fs::write(&file, format!("{whole}{}", &whole[..50])).unwrap();
    assert_eq!(restored(&claude, &file, &["0", "0", "3"]).await, [true, true, false]);
    assert_eq!(restored(&claude, &file, &["3"]).await, [true]);

    let (patient, _) = pretending(Options::new().retries(3));
    assert_eq!(restored(&patient, &file, &["0"]).await, [true]);
    let (rhyming, _) = pretending(Options::new().system_prompt("Rhyme."));
    assert_eq!(restored(&rhyming, &file, &["0"]).await, [false]);

    std::fs::write(&file, "my notes").unwrap();
    assert_invalid(claude.parallel(["0"], at_a_time(1).checkpoint(&file)).await, "checkpoint");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "my notes");
}

#[tokio::test]
async fn a_results_file_of_the_command_serves_as_a_checkpoint() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("done.jsonl");
    std::fs::copy(fixture("batch-0.1.0/prompts.results.jsonl"), &file).unwrap();
    let (claude, _) = pretending(Options::new());
    let results = claude.parallel(["apple", "apple"], at_a_time(1).checkpoint(file)).await.unwrap();
    assert_eq!((&*results[0].text, results[0].usage.input_tokens), ("echo: apple", 11));
    assert_ne!(results[0].session_id, results[1].session_id);
}

#[tokio::test]
async fn a_checkpoint_does_not_serve_an_answer_whose_folder_files_or_options_have_changed() {
    let lab = Lab::with(json!([always("ok")]), Options::new().spares(0));
    let file = lab.model.home().join("done.jsonl");
    let is_restored = async |given: &Options| {
        let claude = Claude::new(lab.options.merged(given)).unwrap();
        let restored = restored(&claude, &file, &["hi"]).await;
        claude.close().await.unwrap();
        restored[0]
    };
    let prompt_file = lab.write("prompt.txt", "Be a pirate.");
    lab.write("other/file", "");
    let mut given = Options::new().system_prompt_file(&prompt_file);
    assert!(!is_restored(&given).await);
    assert!(is_restored(&given.clone().max_turns(3).env_var("ANTHROPIC_API_KEY", "another")).await);

    lab.write("prompt.txt", "Be a poet.");
    assert!(!is_restored(&given).await);
    assert_contains(lab.last_request().system, "poet");
    let changes = [
        Options::new().cwd(lab.path("other")),
        Options::new().effort_level(Effort::Low),
        Options::new().env_var("ANTHROPIC_MODEL", "haiku"),
    ];
    for change in changes {
        given = given.merged(&change);
        assert!(!is_restored(&given).await);
        assert!(is_restored(&given).await);
    }
    std::fs::remove_file(prompt_file).unwrap();
    assert!(is_restored(&given).await);
    assert!(!is_restored(&given.effort_level(Effort::High)).await);
}

#[tokio::test]
async fn a_checkpoint_moves_with_its_project() {
    let folder = tempfile::tempdir().unwrap();
    let before = folder.path().join("before");
    let after = folder.path().join("after");
    std::fs::create_dir(&before).unwrap();
    let (claude, _) = pretending(Options::new().cwd(&before));
    assert_eq!(restored(&claude, &before.join("done.jsonl"), &["0"]).await, [false]);
    std::fs::rename(&before, &after).unwrap();
    let (claude, _) = pretending(Options::new().cwd(&after));
    assert_eq!(restored(&claude, &after.join("done.jsonl"), &["0"]).await, [true]);
}

#[tokio::test]
async fn a_checkpoint_without_fingerprints_is_restored_whole() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("done.jsonl");
    let (claude, _) = pretending(Options::new().model("haiku"));
    restored(&claude, &file, &["0"]).await;
    let mut line: JsonObject = serde_json::from_str(&std::fs::read_to_string(&file).unwrap()).unwrap();
    line.remove("fingerprint").unwrap();
    std::fs::write(&file, json!(line).to_string()).unwrap();
    assert_eq!(restored(&claude, &file, &["0"]).await, [true]);
}
