//! Whatever the CLI writes, the prompt ends exactly once, chunking changes nothing, and every event can reach a binding.

#![no_main]

use towline::{Event, testing::replay};

libfuzzer_sys::fuzz_target!(|output: &[u8]| {
    let events = replay([output].into_iter());
    assert_eq!(events.iter().filter(|event| matches!(event, Event::Result(_) | Event::Error(_))).count(), 1);
    assert_eq!(events, replay(output.chunks(7 + output.len() % 64)));
    serde_json::to_string(&events).unwrap();
});
