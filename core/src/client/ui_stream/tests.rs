//! The encoder, against a model of the SDK's rules for chunks. `tests/node/use-chat.test.mjs` has the SDK itself.

use std::collections::HashMap;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::encoder::Encoder;
use crate::types::*;

/// What the SDK makes of the chunks. It panics where the SDK would throw, or would show a call twice.
#[derive(Default)]
struct Page {
    parts: Vec<Value>,
    open_texts: HashMap<String, usize>,
    step_start: usize,
}

impl Page {
    fn read(&mut self, chunk: &Value) {
        let id = chunk["id"].as_str().unwrap_or_default();
        let tool = self.parts.iter().position(|part| part.get("toolCallId") == Some(&chunk["toolCallId"]));
        let state = match chunk["type"].as_str().unwrap() {
            "start-step" => return self.step_start = self.parts.len(),
            "text-start" => {
                self.open_texts.insert(id.into(), self.parts.len());
                return self.parts.push(json!({"text": "", "providerMetadata": chunk["providerMetadata"]}));
            }
            "text-delta" => {
                let text = &mut self.parts[self.open_texts[id]]["text"];
                return *text = [text.as_str().unwrap(), chunk["delta"].as_str().unwrap()].concat().into();
            }
            "text-end" => {
                let index = self.open_texts.remove(id).unwrap();
                return self.parts[index]["providerMetadata"] = chunk["providerMetadata"].clone();
            }
            "tool-input-start" | "tool-input-available" if tool.is_none() => {
                let metadata = &chunk["providerMetadata"];
                return self
                    .parts
                    .push(json!({"toolCallId": chunk["toolCallId"], "callProviderMetadata": metadata}));
            }
            "tool-input-start" | "tool-input-available" => return assert!(tool >= Some(self.step_start)),
            "tool-approval-request" => "approval-requested",
            _ => "output-available",
        };
        self.parts[tool.unwrap()]["state"] = state.into();
    }

    fn read_from(&mut self, encoder: &mut Encoder) {
        for chunk in encoder.take_chunks() {
            self.read(&chunk);
        }
    }

    fn text(&self) -> String {
        let kept = self.parts.iter().filter(|part| part["providerMetadata"]["towline"]["discarded"] != true);
        kept.filter_map(|part| part["text"].as_str()).collect()
    }
}

fn tool(id: &str, status: ToolStatus) -> TimelineItem {
    TimelineItem::Tool(Box::new(ToolItem { id: id.into(), status, input: json!({}), ..ToolItem::default() }))
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn the_page_ends_with_the_turns_text_and_can_always_send_an_approval(
        steps in prop::collection::vec((0..6_u8, "[aé]{1,2}", any::<prop::sample::Index>()), 1..30),
    ) {
        let mut timeline = Timeline::default();
        let mut encoder = Encoder::default();
        let mut page = Page::default();
        let mut running = Vec::<String>::new();
        for (number, (action, text, pick)) in steps.into_iter().enumerate() {
            let id = format!("item-{number}");
            let last_text = timeline.items.last().filter(|item| matches!(item, TimelineItem::Text(_)));
            // Only a part that is still open can be marked as discarded.
            let is_one_open_part = |id: &String| {
                let parts = page.parts.iter().filter(|part| part["providerMetadata"]["towline"]["id"] == *id);
                page.open_texts.contains_key(id) && parts.count() == 1
            };
            let change = match (action, last_text.map(|item| item.id().to_owned())) {
                (0 | 1, Some(id)) => TimelineChange::Append(AppendChange { id, text }),
                (0 | 1, None) => {
                    TimelineChange::Add(AddChange { item: TimelineItem::Text(TextItem { id, text }), parent_id: None })
                }
                (2, Some(id)) if is_one_open_part(&id) => TimelineChange::Remove(RemoveChange { id }),
                (3, _) => {
                    running.push(id.clone());
                    TimelineChange::Add(AddChange { item: tool(&id, ToolStatus::Running), parent_id: None })
                }
                (4, _) if !running.is_empty() => {
                    let id = running.remove(pick.index(running.len()));
                    TimelineChange::Update(UpdateChange { item: tool(&id, ToolStatus::Done) })
                }
                (5, _) if !running.is_empty() => {
                    prop_assert!(encoder.ask(&id, &running[pick.index(running.len())]));
                    encoder.end_text();
                    page.read_from(&mut encoder);
                    let last_step = page.parts[page.step_start..].iter().filter(|part| part["toolCallId"].is_string());
                    prop_assert_eq!(last_step.map(|part| &part["state"]).collect::<Vec<_>>(), ["approval-requested"]);
                    // The answer comes with a new stream, which knows only the page's copy.
                    encoder = Encoder::continuing(&json!({"parts": page.parts}));
                    encoder.reset(timeline.items.clone());
                    page.read_from(&mut encoder);
                    continue;
                }
                _ => continue,
            };
            timeline.apply(change.clone());
            encoder.apply(change);
            page.read_from(&mut encoder);
        }
        for id in running {
            encoder.apply(TimelineChange::Update(UpdateChange { item: tool(&id, ToolStatus::Done) }));
        }
        encoder.flush();
        page.read_from(&mut encoder);

        let texts = timeline.items.iter_mut().filter(|item| matches!(item, TimelineItem::Text(_)));
        prop_assert_eq!(page.text(), texts.map(|item| item.growing_text().as_str()).collect::<String>());
        prop_assert!(page.open_texts.is_empty());
        let mut calls = page.parts.iter().filter(|part| part["toolCallId"].is_string());
        prop_assert!(calls.all(|part| part["state"] == "output-available"));
    }
}
