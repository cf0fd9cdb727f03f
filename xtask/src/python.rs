//! Generates the Python types. Inputs are `TypedDict`s that go to the core unchanged. Outputs are plain classes with
//! slots, because creating dataclasses would make `import towline` much slower.

mod classes;
mod hints;
mod modules;
mod names;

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
    let module_by_type = modules::module_by_type(model);
    let mut files = Vec::new();
    let mut defined = Vec::<(&str, Vec<String>)>::new();
    for module in MODULES {
        let own: Vec<_> = definitions
            .iter()
            .copied()
            .filter(|definition| module_by_type[&*definition.name] == module)
            .collect();
        let mut parts: Vec<_> = own.iter().map(|definition| define(model, definition)).collect();
        let mut own_names: Vec<_> = own.iter().flat_map(|definition| names::defined_by(definition)).collect();
        // The first module also holds what belongs to no definition.
        if defined.is_empty() {
            parts.insert(0, "StrPath: TypeAlias = str | os.PathLike[str]\n".into());
            parts.extend([classes::errors(model), durations(model)]);
            own_names.insert(0, "StrPath".into());
            own_names.extend(names::defined_for_errors(model));
            own_names.push("DURATIONS".into());
        }
        let used: Vec<_> = own.iter().flat_map(|definition| names::used_by(model, definition)).collect();
        let imports = imports(&defined, &used);
        files.push(file(module, format!("{IMPORTS}{imports}{PRELUDE}\n\n{}", parts.join("\n\n"))));
        defined.push((module, own_names));
    }
    files.push(file("__init__", index(model, &defined)));
    files
}

fn file(module: &str, text: String) -> File {
    File { path: format!("bindings-python/towline/_generated/{module}.py"), text: format!("{NOTICE}{text}") }
}

/// The statements that import the `used` names from the modules that define them.
fn imports(defined: &[(&str, Vec<String>)], used: &[String]) -> String {
    join(defined, "", |(module, names)| {
        let lines =
            join(names.iter().filter(|name| used.contains(name)), "", |name| format!("    {name},\n"));
        if lines.is_empty() { lines } else { format!("from .{module} import (\n{lines})\n") }
    })
}

/// The fields of a `TypedDict` that are generated, as opposed to declared by hand.
fn generated_fields<'a>(definition: &'a Definition, fields: &'a [Field]) -> impl Iterator<Item = &'a Field> {
    fields.iter().filter(|field| !DECLARED_BY_HAND.contains(&(&definition.name, &field.key)))
}

/// The package's `__init__`, which loads each name lazily from its module.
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
    let store = definition
        .takes_store
        .then(|| format!("    session_store: SessionStore | None\n{}", docstring(STORE_DOCS, "    ")));
    format!(
        "class {}(TypedDict, total=False):\n{}\n{}{}",
        hints::name(&definition.name),
        class_docstring(definition),
        join(generated_fields(definition, fields), "", declare),
        store.unwrap_or_default()
    )
}

fn union_decoder(name: &str, tag: &str, variants: &[Variant]) -> String {
    let decoder = names::decoder(name);
    let table = names::decoder_table(name);
    let rows = join(variants, "", |variant| format!("    {:?}: {}._decode,\n", variant.tag, variant.name));
    format!(
        "\n{table}: Final[dict[str, Callable[[Any], {name}]]] = {{\n{rows}}}\n\n\n\
         def {decoder}(data: Any) -> {name}:\n    return {table}[data[{tag:?}]](data)\n"
    )
}

/// For each input type, the keyword of each duration and its key in JSON.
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
