use std::{fs, time::Duration};

use towline::{history::Follower, *};

use crate::fixture::*;

fn options(home: &Home) -> FollowSessionOptions {
    FollowSessionOptions::default().config_dir(home.dir())
}

fn available(follower: &mut Follower) -> String {
    uuids(&std::iter::from_fn(|| follower.try_next().unwrap()).collect::<Vec<_>>())
}

#[test]
fn a_line_arrives_once_it_is_whole() {
    let home = Home::with(&[prompt("a", "")]);
    let line = lines(&[reply("b", "a")]);
    home.append(&line[..30]);
    let mut all = history::follow_session(ID, &options(&home)).unwrap();
    let mut new = history::follow_session(ID, &options(&home).from_start(false)).unwrap();
    assert_eq!([available(&mut all), available(&mut new)], ["a", ""]);
    home.append(format!("{}bad\n{}", &line[30..], lines(&long_stretch("c", "b", 30))));
    assert_eq!(available(&mut all), available(&mut new));
    assert_eq!(kinds(all.problems()), [(HistoryProblemKind::BadLine, Some(3))]);
    home.append(lines(&[reply("d", "c30")]));
    assert_eq!(all.next().unwrap().unwrap().uuid, "d");
}

#[test]
fn a_rewritten_file_repeats_nothing_and_a_deleted_one_is_an_error() {
    let home = Home::with(&[prompt("a", ""), reply("b", "a"), prompt("c", "b")]);
    let mut follower = history::follow_session(ID, &options(&home)).unwrap();
    assert_eq!(available(&mut follower), "a b c");
    home.session(ID, &[prompt("a", ""), reply("d", "a")]);
    assert_eq!(available(&mut follower), "d");
    home.session(ID, &[prompt("a", ""), reply("e", "a")]);
    assert_eq!(available(&mut follower), "e");
    fs::remove_file(home.transcript()).unwrap();
    assert_eq!(follower.next().unwrap().unwrap_err().kind(), "SessionNotFound");
    assert!(follower.next().is_none());
}

#[test]
fn it_can_wait_for_the_file_and_end_when_idle() {
    let home = Home::new();
    assert_eq!(history::follow_session(ID, &options(&home)).err().unwrap().kind(), "SessionNotFound");
    let brief = history::follow_session(ID, &options(&home).wait(Duration::from_millis(60)));
    assert_eq!(
        brief.and_then(|mut follower| follower.next().unwrap()).unwrap_err().kind(),
        "SessionNotFound"
    );

    let patient = options(&home).wait(Duration::from_secs(600)).idle_timeout(Duration::from_millis(1));
    let mut follower = history::follow_session(ID, &patient).unwrap();
    assert_eq!(available(&mut follower), "");
    home.session(ID, &[prompt("a", ""), reply("b", "a")]);
    assert_eq!(uuids(&follower.collect::<Result<Vec<_>>>().unwrap()), "a b");
}
