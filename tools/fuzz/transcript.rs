//! Whatever a transcript holds, every reader ends with a value that can reach a binding, or with a typed error.

#![no_main]

use std::{collections::HashSet, path::PathBuf};

use serde_json::Value;
use towline::{HistoryView::*, history::*, *};

const ID: &str = "00000000-0000-4000-8000-000000000001";

fn crosses<T: serde::Serialize>(outcome: Result<T>) {
    let text = outcome.map_or_else(|error| serde_json::to_string(&error), |value| serde_json::to_string(&value));
    serde_json::from_str::<Value>(&text.unwrap()).unwrap();
}

libfuzzer_sys::fuzz_target!(|transcript: &[u8]| {
    let home = PathBuf::from(std::env::var_os("FUZZ_HOME").expect("use tools/fuzz/start"));
    std::fs::create_dir_all(home.join("projects/app")).unwrap();
    std::fs::write(home.join(format!("projects/app/{ID}.jsonl")), transcript).unwrap();
    let (place, reading) =
        (HistoryOptions::default().config_dir(&home), SessionMessagesOptions::default().config_dir(&home));
    for view in [Full, Context, File] {
        let messages = get_session_messages(ID, &reading.clone().view(view)).map(|listing| listing.to_vec());
        if let Ok(messages) = &messages
            && view != File
        {
            let uuids: HashSet<_> = messages.iter().map(|message| &message.uuid).collect();
            assert_eq!(uuids.len(), messages.len(), "a message comes twice");
        }
        crosses(messages);
    }
    crosses(get_session_info(ID, &place));
    crosses(get_tool_calls(ID, &reading).map(|listing| listing.to_vec()));
    crosses(list_subagents(ID, &place).map(|listing| listing.to_vec()));
    crosses(list_sessions(&ListSessionsOptions::default().config_dir(&home)).map(|listing| listing.to_vec()));
    crosses(get_usage(&UsageOptions::default().config_dir(&home)));
    let searching = SearchSessionsOptions::default().config_dir(&home);
    crosses(search_sessions("é", &searching).map(|listing| listing.to_vec()));
});
