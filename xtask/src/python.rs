//! The Python types. Inputs are `TypedDict`s that go to the core as they are. Outputs are plain classes
//! with slots, because dataclasses would take most of the time that `import towline` may.

mod classes;
mod hints;
mod modules;

use heck::ToSnakeCase;

use crate::{
    File,
    model::{Definition, Field, Model, STORE_DOCS, Shape, Type, Variant},
};
use hints::Direction;
use modules::MODULES;

const NOTICE: &str = "# Written by `cargo xtask generate` from the core's types. Do not edit.\n";

const IMPORTS: &str = "from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, ClassVar, Final, Generic, Literal, TypeAlias, TypedDict

from .._record import ErrorRecord, Record, Structured
";

const PRELUDE: &str = "
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from datetime import timedelta

    from typing_extensions import Required

    from .._store_protocol import SessionStore

_new = object.__new__
";

/// Fields that take more in Python than in JSON. `_options.py` declares them.
const DECLARED_BY_HAND: &[(&str, &str)] =
    &[("Options", "schema"), ("Options", "attachments"), ("Options", "mcpServers")];

pub fn emit(model: &Model) -> Vec<File> {
    // Annotations are lazy and aliases are not, so a union comes after its members.
    let mut definitions: Vec<_> = model.definitions.iter().collect();
    definitions.sort_by_key(|definition| match definition.shape {
        Shape::Enum(_) => 0,
        Shape::Struct(_) => 1,
        Shape::Tagged { .. } => 2,
        Shape::Untagged(_) => 3,
    });
    let homes = modules::homes(model);
    let (mut files, mut defined) = (Vec::new(), Vec::<(&str, Vec<String>)>::new());
    for module in MODULES {
        let own = definitions.iter().filter(|definition| homes[&*definition.name] == module);
        let mut parts: Vec<_> = own.map(|definition| define(model, definition)).collect();
        if defined.is_empty() {
            parts.insert(0, "StrPath: TypeAlias = str | os.PathLike[str]\n".into());
            parts.extend([classes::errors(model), durations(model)]);
        }
        let body = parts.join("\n\n");
        let imports = join(&defined, "", |(earlier, names)| {
            let used =
                join(names.iter().filter(|name| mentions(&body, name)), "", |name| format!("    {name},\n"));
            if used.is_empty() { used } else { format!("from .{earlier} import (\n{used})\n") }
        });
        defined.push((module, top_level_names(&body)));
        files.push(file(module, format!("{IMPORTS}{imports}{PRELUDE}\n\n{body}")));
    }
    files.push(file("__init__", index(model, &defined)));
    files
}

fn file(module: &str, text: String) -> File {
    File { path: format!("bindings-python/towline/_generated/{module}.py"), text: format!("{NOTICE}{text}") }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}

/// Docstrings do not count, since a name in one would load its module for nothing.
fn mentions(body: &str, name: &str) -> bool {
    body.split(r#"""""#).step_by(2).flat_map(words).any(|word| word == name)
}

fn top_level_names(body: &str) -> Vec<String> {
    let code = body.split(r#"""""#).step_by(2).flat_map(str::lines);
    let declared = code.filter_map(|line| match line.split_once(' ')? {
        ("class" | "def", rest) => words(rest).next(),
        (first, _) => first.strip_suffix(':'),
    });
    declared.map(str::to_owned).collect()
}

/// The package, which finds each name in its module.
fn index(model: &Model, defined: &[(&str, Vec<String>)]) -> String {
    let stars = join(MODULES, "", |module| format!("    from .{module} import *\n"));
    let rows = join(defined, "", |(module, names)| {
        join(names, "", |name| format!("            {name:?}: {module:?},\n"))
    });
    format!(
        "from typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n{stars}else:\n    \
         from .._lazy import loader\n\n    \
         __getattr__ = loader(\n        globals(),\n        {{\n{rows}        }},\n    )\n\n{}",
        exports(model)
    )
}

fn define(model: &Model, definition: &Definition) -> String {
    let alias = |value: String| {
        format!("{}: TypeAlias = {value}\n{}", definition.name, docstring(&definition.docs, ""))
    };
    match &definition.shape {
        Shape::Struct(fields) if hints::is_class(model, definition) => {
            classes::record(model, definition, fields)
        }
        Shape::Struct(fields) => typed_dict(model, definition, fields),
        Shape::Enum(words) => {
            alias(format!("Literal[{}]", join(words, ", ", |word| format!("{:?}", word.value))))
        }
        Shape::Tagged { tag, variants } => {
            let members = join(variants, "\n    | ", |variant| variant.name.clone());
            alias(format!("(\n    {members}\n)")) + &union_decoder(&definition.name, tag, variants)
        }
        Shape::Untagged(kinds) => {
            // In quotes, because `Sequence` and `Mapping` are imported for type checkers alone.
            alias(format!("{:?}", join(kinds, " | ", |kind| hints::hint(model, kind, Direction::In))))
        }
    }
}

fn typed_dict(model: &Model, definition: &Definition, fields: &[Field]) -> String {
    let declare = |field: &Field| {
        let hint = hints::field_hint(model, field, Direction::In);
        let hint = if field.optional { hint } else { format!("Required[{hint}]") };
        format!("    {}: {hint}\n{}", hints::attribute(field), docstring(&field.docs, "    "))
    };
    let generated = fields.iter().filter(|field| !DECLARED_BY_HAND.contains(&(&definition.name, &field.key)));
    let store = definition
        .takes_store
        .then(|| format!("    session_store: SessionStore | None\n{}", docstring(STORE_DOCS, "    ")));
    format!(
        "class {}(TypedDict, total=False):\n{}\n{}{}",
        hints::name(&definition.name),
        class_docstring(definition),
        join(generated, "", declare),
        store.unwrap_or_default()
    )
}

fn union_decoder(name: &str, tag: &str, variants: &[Variant]) -> String {
    let snake = name.to_snake_case();
    let table = format!("{}_DECODERS", snake.to_uppercase());
    let rows = join(variants, "", |variant| format!("    {:?}: {}._decode,\n", variant.tag, variant.name));
    format!(
        "\n{table}: Final[dict[str, Callable[[Any], {name}]]] = {{\n{rows}}}\n\n\n\
         def decode_{snake}(data: Any) -> {name}:\n    return {table}[data[{tag:?}]](data)\n"
    )
}

/// For each input type, the keyword of each duration and the key that it crosses under.
fn durations(model: &Model) -> String {
    let row = |definition: &Definition| {
        let Shape::Struct(fields) = &definition.shape else { return String::new() };
        let durations = fields.iter().filter(|field| field.kind == Type::Duration);
        let pairs = join(durations, ", ", |field| format!("{:?}: {:?}", hints::attribute(field), field.key));
        format!("    {:?}: {{{pairs}}},\n", definition.name)
    };
    let rows = join(model.definitions.iter().filter(|definition| definition.input), "", row);
    format!("DURATIONS: Final[dict[str, dict[str, str]]] = {{\n{rows}}}\n")
}

fn exports(model: &Model) -> String {
    let types = model.definitions.iter().map(|definition| definition.name.clone());
    let errors = model.errors.kinds.iter().map(|kind| format!("{}Error", kind.name));
    let mut names: Vec<_> = types.filter(|name| hints::name(name) == name).chain(errors).collect();
    names.push("TowlineError".into());
    names.sort();
    format!("__all__ = [\n{}]\n", join(names, "", |name| format!("    {name:?},\n")))
}

fn join<T>(items: impl IntoIterator<Item = T>, separator: &str, write: impl Fn(T) -> String) -> String {
    items.into_iter().map(write).collect::<Vec<_>>().join(separator)
}

/// Never empty, so that it can be a class's whole body.
fn class_docstring(definition: &Definition) -> String {
    docstring(if definition.docs.is_empty() { &definition.name } else { &definition.docs }, "    ")
}

fn docstring(docs: &str, indent: &str) -> String {
    let escaped = docs.replace('\\', "\\\\").replace('"', "\\\"");
    let indented = |line: &str| if line.is_empty() { "\n".into() } else { format!("{indent}{line}\n") };
    match escaped.lines().count() {
        0 => String::new(),
        1 => format!("{indent}\"\"\"{escaped}\"\"\"\n"),
        _ => format!("{indent}\"\"\"{}{indent}\"\"\"\n", join(escaped.lines(), "", indented).trim_start()),
    }
}
