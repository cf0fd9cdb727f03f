//! The file of prompts. All of it is checked before any money is spent.

use std::{
    collections::HashMap,
    fs::File,
    io::{BufRead, BufReader},
    path::Path,
};

use serde::Deserialize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::source::{self, Position};
use crate::cli::mismatch;
use crate::{
    cli::{
        exit::{Exit, Outcome},
        stdio, text,
    },
    client::{JobInfo, KeyGenerator},
    launch::{Ambient, Prompt, validate, validate_call},
    types::*,
};

/// How many faulty lines one error lists.
const MOST_PROBLEMS_SHOWN: usize = 10;

/// One line of the file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Fields {
    pub id: Option<Value>,
    prompt: String,
    input: Option<String>,
    /// Kept as JSON, which is far smaller than `Options`.
    options: Option<Value>,
    pub metadata: Option<Value>,
}

/// A line that has been checked.
pub(super) struct Entry {
    /// It stays the same from run to run unless the line is edited. Moving the line does not change it.
    pub key: Uuid,
    position: Position,
    pub fields: Fields,
}

impl Fields {
    fn parse(value: Value) -> Result<Self, String> {
        let fields: Self = match value {
            Value::String(prompt) => mismatch::typed(json!({"prompt": prompt}))?,
            Value::Object(_) => mismatch::typed(value)?,
            _ => return Err(r#"expected a string, or an object with a "prompt""#.into()),
        };
        match &fields.id {
            None | Some(Value::String(_) | Value::Number(_)) => Ok(fields),
            Some(_) => Err("`id` must be a string or a number".into()),
        }
    }

    fn options(&self) -> Result<Options, String> {
        let own: Options = self.options.clone().map(mismatch::typed).transpose()?.unwrap_or_default();
        if own.input.is_some() && self.input.is_some() {
            return Err("`input` is given twice".into());
        }
        Ok(Options { input: self.input.clone().or(own.input.clone()), ..own })
    }

    fn check(&self, defaults: &Options, ambient: &Ambient) -> Result<(), String> {
        let own = self.options()?;
        let merged = defaults.merged(&own);
        let check = || {
            if self.options.is_some() {
                validate_call(&own)?;
                validate(&merged, Some(ambient))?;
            }
            Prompt::new(&self.prompt, &merged, &ambient.directory(&merged))
        };
        check().map(drop).map_err(|error| error.to_string())
    }
}

impl Entry {
    pub fn job(&self) -> Job {
        Job::new(&self.fields.prompt, self.fields.options().expect("the options were read once before"))
    }

    pub fn info(&self) -> JobInfo {
        let Fields { id, metadata, .. } = &self.fields;
        let line = self.position.number() as u64;
        JobInfo { key: self.key, fingerprint: None, line, id: id.clone(), metadata: metadata.clone() }
    }

    /// What messages call this entry.
    pub fn name(&self) -> String {
        self.fields
            .id
            .as_ref()
            .map_or_else(|| self.position.to_string(), |id| format!("id {}", text::json(id)))
    }
}

pub(super) fn read(path: &Path, defaults: &Options, ambient: &Ambient) -> Outcome<Vec<Entry>> {
    let entries = if path == Path::new("-") {
        parse(BufReader::new(stdio::input()), defaults, ambient)
    } else {
        let file = File::open(path).map_err(|cause| Exit::unreadable(path, cause))?;
        parse(BufReader::new(file), defaults, ambient)
    };
    entries.map_err(|problems| Exit::unreadable(path, problems))
}

fn parse(source: impl BufRead, defaults: &Options, ambient: &Ambient) -> Result<Vec<Entry>, String> {
    let mut entries = Vec::new();
    let mut problems = Vec::new();
    let mut positions_by_id = HashMap::new();
    let mut keys = KeyGenerator::default();
    for item in source::values(source)? {
        let (position, value) = item?;
        let checked = value.and_then(Fields::parse).and_then(|fields| {
            fields.check(defaults, ambient)?;
            match fields.id.as_ref().and_then(|id| positions_by_id.insert(id.to_string(), position)) {
                Some(earlier) => Err(format!("{earlier} has the same `id`")),
                None => Ok(fields),
            }
        });
        match checked {
            Ok(fields) => {
                let Fields { id, prompt, input, options, .. } = &fields;
                let key = keys.next(id.as_ref(), prompt, input.as_deref(), options.as_ref());
                entries.push(Entry { key, position, fields });
            }
            Err(_) if problems.len() == MOST_PROBLEMS_SHOWN => {
                problems.push("and more".into());
                break;
            }
            Err(problem) => problems.push(format!("{position}: {problem}")),
        }
    }
    match problems.len() {
        0 if entries.is_empty() => Err("it holds no prompt".into()),
        0 => Ok(entries),
        1 => Err(problems.concat()),
        _ => Err(format!("several prompts are wrong\n  {}", problems.join("\n  "))),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn keys_are_distinct_and_do_not_depend_on_order_or_layout(
            prompts in prop::collection::vec("[ab\"é\u{2028}]{0,2}x\n?", 1..8),
            ending in "\r?\n( ?\r?\n)?",
            mark in "\u{feff}?",
        ) {
            let keys = |content: String| {
                let entries = parse(content.as_bytes(), &Options::new(), &Ambient::capture()).unwrap();
                entries.into_iter().map(|entry| (entry.key, entry.fields.prompt)).collect::<HashMap<_, _>>()
            };
            let plain = keys(prompts.iter().map(|prompt| format!("{}\n", json!(prompt))).collect());
            let objects: Vec<_> = prompts.iter().rev().map(|prompt| json!({"prompt": prompt}).to_string()).collect();
            prop_assert_eq!(plain.len(), prompts.len());
            prop_assert_eq!(&keys(format!("{mark} [{ending}{}]", objects.join(&format!(",{ending}")))), &plain);
            prop_assert_eq!(keys(mark + &objects.join(&ending)), plain);
        }
    }

    #[test]
    fn a_file_of_another_kind_is_named() {
        let refusal =
            |content: &str| parse(content.as_bytes(), &Options::new(), &Ambient::capture()).err().unwrap();
        for table in [
            "id,prompt\n1,Hello\n",
            "\"id\",\"prompt\"\n1,\"Hi, you\"\n",
            "id\tprompt\n1\tHello",
            "prompt\nHello",
        ] {
            assert!(refusal(table).starts_with("it looks like CSV"), "{table}");
        }
        assert!(refusal("Hello\n").starts_with("line 1: it is not one whole JSON value"));
        assert!(refusal(r#"["a", 7]"#).starts_with("item 2: expected a string"));
        assert!(refusal("[\"a\",\n\"b\"").contains("line 2"));
    }
}
