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
pub(super) fn answer(
    subscribers: &Subscribers,
    params: &Params,
    send_decision: impl FnOnce(&str, Decision) -> Result<bool>,
) -> Result<String> {
    let request_id: String = params.get("requestId")?;
    if params.has("decision") {
        return json(&send_decision(&request_id, params.get("decision")?)?);
    }
    let decision = match subscribers.question(&request_id) {
        Some(Event::Question(asked)) => choices(&asked.questions, params.get("answer")?)?.into(),
        Some(Event::Elicitation(_)) => Allow::default().content(params.get::<JsonObject>("answer")?).into(),
        Some(_) => params.get("answer")?,
        // A chat may take answers to a question that it has not seen.
        None => match params.get("answer") {
            Ok(chosen) => join_labels(chosen).into(),
            Err(_) => return json(&false),
        },
    };
    json(&send_decision(&request_id, decision)?)
}

fn choices(questions: &[Question], chosen: BTreeMap<String, Labels>) -> Result<Allow> {
    if let Some(unknown) = chosen.keys().find(|text| questions.iter().all(|asked| asked.question != **text)) {
        return Err(Error::invalid("answer", format!("{unknown:?} is not one of the questions")));
    }
    Ok(join_labels(chosen))
}

fn join_labels(chosen: BTreeMap<String, Labels>) -> Allow {
    Allow::default().answers(chosen.into_iter().map(|(question, labels)| match labels {
        Labels::One(label) => (question, label),
        Labels::Several(labels) => (question, labels.join(", ")),
    }))
}
