//! Which types are `Identifiable`, and by which field.

use super::{case, each};
use crate::model::{Definition, Field, Model, Shape, Type};

/// The types that are listed in views and have no field `id`: name, the id's Swift type, and the property that gives it.
const IDENTIFIED_BY: &[(&str, &str, &str)] = &[
    ("AgentInfo", "String", "name"),
    ("ApprovalEvent", "String", "requestId"),
    ("BackgroundTask", "String", "taskId"),
    ("BatchOutcome", "Int", "index"),
    ("CommandInfo", "String", "name"),
    ("ContextCategory", "String", "name"),
    ("ElicitationEvent", "String", "requestId"),
    ("Marketplace", "String", "name"),
    ("McpServerDetails", "String", "name"),
    ("McpServerStatus", "String", "name"),
    ("McpServerSummary", "String", "name"),
    ("McpToolInfo", "String", "name"),
    ("ModelInfo", "String", "value"),
    ("PermissionDenial", "String", "toolUseId"),
    ("PermissionRequest", "String", "toolUseId"),
    ("PlanEvent", "String", "requestId"),
    ("ProjectInfo", "URL", "path"),
    ("Question", "String", "question"),
    ("QuestionEvent", "String", "requestId"),
    ("QuestionOption", "String", "label"),
    ("SessionInfo", "String", "sessionId"),
    ("SessionMessage", "String", "uuid"),
    ("SessionToolCall", "String", "toolUseId"),
    ("SubagentInfo", "String", "agentId"),
    ("Tick", "Int", "index"),
    ("ToolUseEvent", "String", "toolUseId"),
];

/// The extension that makes a type `Identifiable`, or nothing if it has no identity.
pub fn conformance(model: &Model, definition: &Definition) -> String {
    let name = &definition.name;
    let body = if let Some((_, kind, property)) = IDENTIFIED_BY.iter().find(|(owner, ..)| owner == name) {
        format!("\n    /// The same as ``{property}``.\n    public var id: {kind} {{ {property} }}\n")
    } else if !has_string_id(model, definition) {
        return String::new();
    } else if let Shape::Tagged { variants, .. } = &definition.shape {
        let arms =
            each(variants, |one| format!("        case .{}(let value): value.id\n", case(&one.tag, name)));
        format!(
            "\n    /// The id of the case's value.\n    public var id: String {{\n        switch self {{\n{arms}        }}\n    }}\n"
        )
    } else {
        String::new()
    };
    format!("\nextension {name}: Identifiable {{{body}}}\n")
}

fn has_string_id(model: &Model, definition: &Definition) -> bool {
    let is_id = |field: &Field| field.key == "id" && field.kind == Type::String && !field.optional;
    match &definition.shape {
        // Its `id` is the terminal's, which all the events of one terminal share.
        _ if definition.name == "TerminalEvent" => false,
        Shape::Struct(fields) => {
            let is_listed =
                |(owner, kind, _): &(&str, &str, &str)| *owner == definition.name && *kind == "String";
            fields.iter().any(is_id) || IDENTIFIED_BY.iter().any(is_listed)
        }
        Shape::Tagged { variants, .. } => {
            variants.iter().all(|one| has_string_id(model, model.get(&one.name)))
        }
        Shape::Enum(_) | Shape::Untagged(_) => false,
    }
}
