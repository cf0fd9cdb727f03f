//! TypeScript: interfaces, discriminated unions, error classes and the names of the events.

use heck::ToShoutySnakeCase;

use crate::{
    File,
    model::{Definition, Field, Model, STORE_DOCS, Shape, Type},
};

const HEADER: &str = "// Written by `cargo xtask generate` from core/src/types. Do not edit.\n";

const ERROR_KIND: &str = "  /** The name of its class without `Error`, such as `RateLimit`. */
  get kind(): string {
    return this.name.replace(/Error$/, '')
  }

";

const ERROR_TO_JSON: &str = "  /** For `JSON.stringify`, which would leave out the kind and the message. The stack and the cause stay out. */
  toJSON(): Record<string, unknown> {
    return { name: this.name, kind: this.kind, message: this.message, ...Object.fromEntries(Object.entries(this)) }
  }
";

pub fn files(model: &Model) -> Vec<File> {
    vec![
        File { path: "bindings-node/src/generated/types.ts".into(), text: types(model) },
        File { path: "bindings-node/src/generated/errors.ts".into(), text: errors(model) },
        File { path: "bindings-node/src/generated/constants.ts".into(), text: constants(model) },
    ]
}

fn types(model: &Model) -> String {
    let mut text = format!(
        "{HEADER}\nimport type {{ SessionStore }} from '../store.js'\nimport type {{ ToolCall, ToolHookCall }} from '../tool-inputs.js'\nimport type {{ TowlineError }} from './errors.js'\n"
    );
    for definition in &model.definitions {
        text += &format!("\n{}{}", comment(&definition.docs, ""), declaration(model, definition));
    }
    text
}

fn declaration(model: &Model, Definition { name, input, takes_store, shape, .. }: &Definition) -> String {
    let choices: Vec<String> = match shape {
        Shape::Struct(fields) => {
            let tag = model.tag_of(name).filter(|_| !is_used_untagged(model, name));
            let tag = tag.map(|(key, value)| format!("  {key}: '{value}'\n")).unwrap_or_default();
            if let Some((keys, call)) = tool_call(fields).filter(|_| !input) {
                let others = fields.iter().filter(|field| !keys.contains(&field.key.as_str()));
                let members: String = others.map(|field| member(field, false, "")).collect();
                return format!("export type {name} = {call} & {{\n{tag}{members}}}\n");
            }
            let mut members: String = fields.iter().map(|field| member(field, *input, "")).collect();
            if *takes_store {
                members +=
                    &format!("{}  sessionStore?: SessionStore | undefined\n", comment(STORE_DOCS, "  "));
            }
            return format!("export interface {name} {{\n{tag}{members}}}\n");
        }
        Shape::Enum(words) => {
            words.iter().map(|word| format!("{}  | '{}'\n", comment(&word.docs, "  "), word.value)).collect()
        }
        Shape::Tagged { tag, variants } => variants
            .iter()
            .map(|variant| match is_used_untagged(model, &variant.name) {
                true => format!("  | ({{ {tag}: '{}' }} & {})\n", variant.tag, variant.name),
                false => format!("  | {}\n", variant.name),
            })
            .collect(),
        Shape::Untagged(kinds) => kinds.iter().map(|kind| format!("  | {}\n", spell(kind, true))).collect(),
    };
    format!("export type {name} =\n{}", choices.concat())
}

/// If the fields have a tool's name and input: their keys, and the union that ties the input's type to the name.
fn tool_call(fields: &[Field]) -> Option<([&'static str; 2], &'static str)> {
    let forms = [(["toolName", "toolInput"], "ToolCall"), (["tool_name", "tool_input"], "ToolHookCall")];
    let has = |key: &&str| fields.iter().any(|field| field.key == *key && !field.optional);
    forms.into_iter().find(|(keys, _)| keys.iter().all(has))
}

/// Whether a field holds the struct `name` directly, in which case it has no tag there.
fn is_used_untagged(model: &Model, name: &str) -> bool {
    model.definitions.iter().any(|definition| match &definition.shape {
        Shape::Struct(fields) => fields.iter().any(|field| field.kind.named() == Some(name)),
        _ => false,
    })
}

fn member(field: &Field, input: bool, modifiers: &str) -> String {
    let unit = if field.kind == Type::Duration { " In milliseconds." } else { "" };
    let docs = comment(&format!("{}{unit}", field.docs), "  ");
    let mark = if field.optional { "?" } else { "" };
    let unset = if field.optional && input { " | undefined" } else { "" };
    let kind = match field.words().filter(|_| !input) {
        Some(words) => words.iter().map(|word| format!("'{word}'")).collect::<Vec<_>>().join(" | "),
        // A handle's `sessionId` is null until its conversation begins.
        None if input && field.key == "resume" => "string | null".into(),
        // These are strings in the core, so that a newer CLI's mode cannot fail a turn.
        None if field.kind == Type::String && field.snake_name() == "permission_mode" => {
            "PermissionMode".into()
        }
        None => spell(&field.kind, input),
    };
    format!("{docs}  {modifiers}{}{mark}: {kind}{unset}\n", field.key)
}

/// The TypeScript type. An input may be read-only, and may be a `file:` URL where a path is expected.
fn spell(kind: &Type, input: bool) -> String {
    match kind {
        Type::Bool => "boolean".into(),
        Type::Integer | Type::Float | Type::Duration => "number".into(),
        Type::Path if input => "string | URL".into(),
        Type::String | Type::Path => "string".into(),
        Type::Json => "unknown".into(),
        Type::List(item) if input => format!("ReadonlyArray<{}>", spell(item, input)),
        Type::List(item) => format!("Array<{}>", spell(item, input)),
        Type::Map(value) => format!("Record<string, {}>", spell(value, input)),
        Type::Nullable(inner) if input => format!("{} | null | undefined", spell(inner, input)),
        Type::Nullable(inner) => format!("{} | null", spell(inner, input)),
        Type::Named(name) => name.clone(),
        Type::Error => "TowlineError".into(),
    }
}

fn errors(model: &Model) -> String {
    let errors = &model.errors;
    let details = || errors.fields.iter().filter(|field| field.key != "message");
    let imports: Vec<_> = details().filter_map(|field| field.kind.named()).collect();
    let imports = imports.join(", ");
    let docs = comment(&errors.docs, "");
    let members: String = details().map(|field| member(field, false, "declare readonly ")).collect();
    let mut text = format!(
        "{HEADER}\nimport type {{ {imports} }} from './types.js'\n\n\
         {docs}export class TowlineError extends Error {{\n{ERROR_KIND}{members}\n{}\n{ERROR_TO_JSON}}}\n",
        class_name("Towline")
    );
    for kind in &errors.kinds {
        let name = &kind.name;
        let parent = kind.parent.unwrap_or("Towline");
        let docs = comment(&kind.docs, "");
        text +=
            &format!("\n{docs}export class {name}Error extends {parent}Error {{\n{}}}\n", class_name(name));
    }
    text
}

/// Sets the class's name on its prototype, so that the first line of a stack trace shows it.
fn class_name(kind: &str) -> String {
    format!("  static {{\n    this.prototype.name = '{kind}Error'\n  }}\n")
}

fn constants(model: &Model) -> String {
    let Shape::Tagged { variants, .. } = &model.get("Event").shape else { panic!("`Event` needs a tag") };
    let mut text = format!("{HEADER}\n");
    for variant in variants {
        let docs = comment(&model.get(&variant.name).docs, "");
        let tag = &variant.tag;
        text += &format!("{docs}export const EVENT_{} = '{tag}'\n", tag.to_shouty_snake_case());
    }
    text
}

fn comment(docs: &str, indent: &str) -> String {
    let docs = docs.trim().replace("*/", "*\\/");
    match docs.lines().collect::<Vec<_>>()[..] {
        [] => String::new(),
        [line] => format!("{indent}/** {line} */\n"),
        ref lines => {
            let lines: Vec<_> = lines.iter().map(|line| format!("{indent} * {line}")).collect();
            let body: Vec<_> = lines.iter().map(|line| line.trim_end()).collect();
            format!("{indent}/**\n{}\n{indent} */\n", body.join("\n"))
        }
    }
}
