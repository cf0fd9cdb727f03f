//! The line parser against serde_json, and the tree against a model of what the CLI does.

use std::collections::HashSet;

use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};
use towline::HistoryView::*;

use crate::fixture::*;

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Default::default()
    }
}

/// Dense with what a scanner can get wrong, at every distance from the edge of a block.
fn text() -> impl Strategy<Value = String> {
    let pieces =
        ["\\", "\\\\", "\"", "\n", "\r", "\t", "\u{1}", "u", "n", "é", "🙂", "}", "plain text", "\u{2028}"];
    vec(select(pieces.to_vec()), 0..50).prop_map(|pieces| pieces.concat())
}

fn value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        text().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        select(vec![json!(null), json!(true), json!(false), json!(0), json!(-0.5), json!(1e20)]),
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        let keys = select(vec!["content", "text", "source", "usage", "id", "x"]);
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Value::from),
            vec((keys, inner), 0..3).prop_map(Value::from_iter)
        ]
    })
}

#[derive(Clone, Debug)]
enum Action {
    Turn,
    /// The order in which the calls return.
    Calls(Vec<usize>),
    Rewind(prop::sample::Index),
    Compact(usize),
}

fn action() -> impl Strategy<Value = Action> {
    prop_oneof![
        Just(Action::Turn),
        (1..4usize)
            .prop_flat_map(|count| Just((0..count).collect::<Vec<_>>()).prop_shuffle())
            .prop_map(Action::Calls),
        any::<prop::sample::Index>().prop_map(Action::Rewind),
        (0..3usize).prop_map(Action::Compact),
    ]
}

#[derive(Clone, Default)]
struct Conversation {
    tip: String,
    full: Vec<String>,
    context: Vec<String>,
}

impl Conversation {
    fn add(&mut self, entry: Value, file: &mut Vec<Value>) {
        self.tip = entry["uuid"].as_str().unwrap().into();
        self.full.push(self.tip.clone());
        self.context.push(self.tip.clone());
        file.push(entry);
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn text_and_inputs_come_back_as_written(text in text(), input in value()) {
        let entries = [user("a", "", text.clone()), call("c", "a", "m", "X", input.clone()), result("r", "c", text.clone())];
        let home = Home::with(&entries);
        let messages = home.read(Full);
        prop_assert_eq!([messages[0].text(), messages[2].text()], [text.as_str(); 2]);
        prop_assert_eq!(&towline::history::get_tool_calls(ID, &home.reading()).unwrap()[0].tool_input, &input);
    }

    #[test]
    fn a_line_is_accepted_exactly_when_it_is_json(
        message in value(),
        edits in vec((any::<prop::sample::Index>(), select(b"\"\\{}[],:-+.0e ut\t\x01".to_vec()), 0..4u8), 12),
    ) {
        let line = json!({"type": "future", "message": message}).to_string();
        let mut file = String::new();
        let mut expected = Vec::new();
        for (place, byte, edit) in edits {
            let mut characters: Vec<_> = line.chars().collect();
            let place = 1 + place.index(characters.len() - 1);
            match edit {
                0 => characters.insert(place, byte.into()),
                1 => characters[place] = byte.into(),
                2 => drop(characters.remove(place)),
                _ => characters.truncate(place),
            }
            let edited = String::from_iter(characters);
            expected.extend(serde_json::from_str::<Value>(&edited).ok());
            file += &(edited + "\n");
        }
        let home = Home::new();
        home.write(&format!("{ID}.jsonl"), file);
        let messages = home.read(File);
        prop_assert_eq!(messages.problems.len(), 12 - expected.len());
        prop_assert_eq!(messages.into_iter().filter_map(|message| message.raw).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn views_match_a_model_of_the_conversation(actions in vec(action(), 1..12)) {
        let (mut now, mut file, mut earlier) = (Conversation::default(), Vec::new(), Vec::<Conversation>::new());
        for (step, action) in actions.into_iter().enumerate() {
            let name = |part: &str| format!("{part}{step}");
            match &action {
                Action::Rewind(index) if !earlier.is_empty() => now = index.get(&earlier).clone(),
                Action::Compact(count) if step > 0 => {
                    // Every step ends with a reply, which follows a prompt or a result.
                    let count = if now.context[now.context.len() - 2].starts_with('p') { *count } else { 1.min(*count) };
                    let kept = now.context.split_off(now.context.len() - count);
                    let [boundary, summary] = compaction(&name("s"), &now.tip, &kept.iter().map(String::as_str).collect::<Vec<_>>());
                    // From now on a kept entry stands after the summary, so its old place cannot be rewound to.
                    earlier.retain(|state| !kept.contains(&state.tip));
                    file.push(boundary);
                    now.context.clear();
                    now.add(summary, &mut file);
                    now.context.extend(kept);
                }
                _ => {}
            }
            now.add(prompt(&name("p"), &now.tip), &mut file);
            if let Action::Calls(order) = action {
                for number in 0..order.len() {
                    now.add(call(&name(&format!("c{number}-")), &now.tip, &name("m"), "X", json!({})), &mut file);
                }
                for number in order {
                    now.add(result(&name(&format!("r{number}-")), &name(&format!("c{number}-")), ""), &mut file);
                }
            }
            now.add(reply(&name("a"), &now.tip), &mut file);
            earlier.push(now.clone());
        }
        let home = Home::with(&file);
        prop_assert_eq!(home.view(Full), now.full.join(" "));
        prop_assert_eq!(home.view(Context), now.context.join(" "));
        prop_assert!(home.read(Full).problems.is_empty());
    }

    #[test]
    fn any_tangle_of_links_ends_and_repeats_nothing(links in vec((0..10u8, 0..12u8, 0..5u8, 0..10u8), 1..14)) {
        let entries = links.into_iter().flat_map(|(uuid, parent, kind, other)| {
            let [uuid, parent, other] = [uuid, parent, other].map(|number| number.to_string());
            match kind {
                0 => vec![prompt(&uuid, &parent)],
                1 => vec![call(&uuid, &parent, &other, "X", json!({}))],
                2 => vec![result(&uuid, &parent, "")],
                3 => vec![node("attachment", &uuid, &parent)],
                _ => compaction(&uuid, &parent, &[&other, &parent]).to_vec(),
            }
        });
        let home = Home::with(&entries.collect::<Vec<_>>());
        for view in [Full, Context] {
            let messages = home.read(view);
            prop_assert_eq!(messages.iter().map(|message| &message.uuid).collect::<HashSet<_>>().len(), messages.len());
        }
    }
}
