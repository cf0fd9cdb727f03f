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

use super::source::{self, Place};
use crate::cli::mismatch;
use crate::{
    cli::{
        exit::{Exit, Outcome},
        stdio, text,
    },
    client::{Keys, Label},
    launch::{Ambient, Prompt, validate, validate_call},
    types::*,
};

/// How many faulty lines one error lists.
const SHOWN: usize = 10;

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

pub(super) struct Entry {
    /// The same in each run for as long as the line asks the same, wherever it moves to.
    pub key: Uuid,
    place: Place,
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

    pub fn label(&self) -> Label {
        let Fields { id, metadata, .. } = &self.fields;
        let line = self.place.number() as u64;
        Label { key: self.key, fingerprint: None, line, id: id.clone(), metadata: metadata.clone() }
    }

    pub fn name(&self) -> String {
        self.fields.id.as_ref().map_or_else(|| self.place.to_string(), |id| format!("id {}", text::json(id)))
    }
}

pub(super) fn read(path: &Path, defaults: &Options, ambient: &Ambient) -> Outcome<Vec<Entry>> {
    let read = if path == Path::new("-") {
        parse(BufReader::new(stdio::input()), defaults, ambient)
    } else {
        parse(
            BufReader::new(File::open(path).map_err(|cause| Exit::unreadable(path, cause))?),
            defaults,
            ambient,
        )
    };
    read.map_err(|faults| Exit::unreadable(path, faults))
}

fn parse(source: impl BufRead, defaults: &Options, ambient: &Ambient) -> Result<Vec<Entry>, String> {
    let mut entries = Vec::new();
    let mut faults = Vec::new();
    let mut places_by_id = HashMap::new();
    let mut keys = Keys::default();
    for item in source::values(source)? {
        let (place, value) = item?;
        let checked = value.and_then(Fields::parse).and_then(|fields| {
            fields.check(defaults, ambient)?;
            match fields.id.as_ref().and_then(|id| places_by_id.insert(id.to_string(), place)) {
                Some(earlier) => Err(format!("{earlier} has the same `id`")),
                None => Ok(fields),
            }
        });
        match checked {
            Ok(fields) => {
                let Fields { id, prompt, input, options, .. } = &fields;
                let key = keys.next(id.as_ref(), prompt, input.as_deref(), options.as_ref());
                entries.push(Entry { key, place, fields });
            }
            Err(_) if faults.len() == SHOWN => {
                faults.push("and more".into());
                break;
            }
            Err(fault) => faults.push(format!("{place}: {fault}")),
        }
    }
    match faults.len() {
        0 if entries.is_empty() => Err("it holds no prompt".into()),
        0 => Ok(entries),
        1 => Err(faults.concat()),
        _ => Err(format!("several prompts are wrong\n  {}", faults.join("\n  "))),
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
