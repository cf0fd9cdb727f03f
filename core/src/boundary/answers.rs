//! Answers to the requests of a chat or a terminal.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{language::Params, source::json};
use crate::{driver::Subscribers, types::*};

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a label, or a list of labels")]
enum Labels {
    One(String),
    Several(Vec<String>),
}

/// The answer is a `decision`, or else an `answer` of plain values, whose meaning follows from the request.
pub(super) fn answer(subscribers: &Subscribers, params: &Params) -> Result<String> {
    let request_id: String = params.get("requestId")?;
    if params.has("decision") {
        return json(&subscribers.answer(&request_id, params.get("decision")?)?);
    }
    let decision = match subscribers.question(&request_id) {
        Some(Event::Question(asked)) => choices(&asked.questions, params.get("answer")?)?.into(),
        Some(Event::Elicitation(_)) => Allow::default().content(params.get::<JsonObject>("answer")?).into(),
        Some(_) => params.get("answer")?,
        None => return json(&false),
    };
    json(&subscribers.answer(&request_id, decision)?)
}

fn choices(questions: &[Question], chosen: BTreeMap<String, Labels>) -> Result<Allow> {
    if let Some(stray) = chosen.keys().find(|text| questions.iter().all(|asked| asked.question != **text)) {
        return Err(Error::invalid("answer", format!("{stray:?} is not one of the questions")));
    }
    Ok(Allow::default().answers(chosen.into_iter().map(|(question, labels)| match labels {
        Labels::One(label) => (question, label),
        Labels::Several(labels) => (question, labels.join(", ")),
    })))
}
