//! Tool names in permission rules and hook matchers.
//!
//! The CLI knows the function `refund` only as `mcp__functions__refund`, and a guard that names no tool is silently
//! useless. So a function's own name is translated, and a misspelt name is refused.

use serde_json::Value;

use super::spelling::{BUILT_IN_TOOLS, intended_name};
use crate::types::*;

/// The hook events whose matcher is compared with a tool's name.
const TOOL_EVENTS: &[&str] =
    &["PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "PermissionDenied"];

/// The name by which the CLI knows an in-process tool.
pub(crate) fn full_name(server: &str, tool: &Tool) -> String {
    format!("mcp__{server}__{}", tool.name)
}

pub(crate) struct ToolNames {
    functions: Vec<Function>,
}

struct Function {
    own_name: String,
    full_name: String,
    needs_approval: bool,
}

impl ToolNames {
    pub fn of(options: &Options) -> Self {
        let describe = |(server, tool): (&str, &Tool)| Function {
            own_name: tool.name.clone(),
            full_name: full_name(server, tool),
            needs_approval: tool.needs_approval,
        };
        Self { functions: options.host_tools().map(describe).collect() }
    }

    /// The full names of the functions whose own name passes the test.
    fn full_names(&self, test: impl Fn(&str) -> bool) -> Vec<String> {
        let named = self.functions.iter().filter(|function| test(&function.own_name));
        named.map(|function| function.full_name.clone()).collect()
    }

    /// The rules for calls that run without asking. They never name a tool that needs approval.
    pub fn allow_rules(&self, options: &Options) -> Vec<String> {
        let mut rules = self.resolve_allow_rules(options.allowed_tools.as_deref().unwrap_or_default());
        if options.can_use_tool.is_none() {
            rules.extend(self.full_names(|_| true));
        }
        for function in self.functions.iter().filter(|function| function.needs_approval) {
            rules.retain(|rule| *rule != function.full_name);
        }
        rules.extend(options.skills.iter().flatten().map(|skill| format!("Skill({skill})")));
        rules
    }

    /// Replaces each function's own name with its full name, so that the rule cannot allow a built-in tool of that name.
    pub fn resolve_allow_rules(&self, rules: &[String]) -> Vec<String> {
        let resolve = |rule: &String| {
            let functions = self.full_names(|name| name == rule);
            if functions.is_empty() { vec![rule.clone()] } else { functions }
        };
        rules.iter().flat_map(resolve).collect()
    }

    /// Deny rules or ask rules, with a rule added for each function that they name.
    pub fn resolve_guard_rules(&self, field: &str, rules: &[String]) -> Result<Vec<String>> {
        let mut resolved = Vec::new();
        for rule in rules {
            let tool = rule.split('(').next().unwrap_or(rule);
            // The CLI's flag also takes several names in one rule.
            for name in tool.split([',', ' ']) {
                self.check_spelling(field, name)?;
            }
            let functions = self.full_names(|name| name == rule);
            if functions.is_empty() || BUILT_IN_TOOLS.contains(&tool) {
                resolved.push(rule.clone());
            }
            resolved.extend(functions);
        }
        Ok(resolved)
    }

    /// A matcher that also matches the full name of each function whose own name it matches.
    pub fn resolve_matcher(&self, field: &str, event: &str, matcher: &str) -> Result<String> {
        if !TOOL_EVENTS.contains(&event) || matcher.is_empty() {
            return Ok(matcher.to_owned());
        }
        let names: Vec<_> =
            matcher.split(['|', ',']).map(|name| name.trim_matches([' ', '^', '$', '(', ')'])).collect();
        // The CLI reads a matcher of plain names as a list, and any other as a regular expression.
        let is_list = matcher.chars().all(|c| c.is_ascii_alphanumeric() || "_-|, ".contains(c));
        for name in &names {
            // A regular expression may match a part of a name.
            if is_list || !self.known_names().any(|known| known.contains(name)) {
                self.check_spelling(field, name)?;
            }
        }
        let mut alternatives = vec![matcher.to_owned()];
        if is_list {
            alternatives.extend(self.full_names(|name| names.contains(&name)));
        } else if let Ok(pattern) = regex::Regex::new(matcher) {
            let functions = self.full_names(|name| pattern.is_match(name));
            alternatives.extend(functions.iter().map(|name| format!("^{name}$")));
        }
        Ok(alternatives.join("|"))
    }

    /// Resolves the rules and the hook matchers in settings. A value of the wrong type is left for the CLI to report.
    pub fn resolve_in_settings(&self, field: &str, settings: &mut JsonObject) -> Result<()> {
        check_guard_keys(field, settings)?;
        for (kind, list) in
            settings.get_mut("permissions").and_then(Value::as_object_mut).into_iter().flatten()
        {
            let Ok(rules) = serde_json::from_value::<Vec<String>>(list.clone()) else { continue };
            match kind.as_str() {
                "allow" => *list = self.resolve_allow_rules(&rules).into(),
                "deny" | "ask" => *list = self.resolve_guard_rules(field, &rules)?.into(),
                _ => {}
            }
        }
        for (event, entries) in settings.get_mut("hooks").and_then(Value::as_object_mut).into_iter().flatten()
        {
            for entry in entries.as_array_mut().into_iter().flatten() {
                if let Some(Value::String(matcher)) = entry.get_mut("matcher") {
                    *matcher = self.resolve_matcher(field, event, matcher)?;
                }
            }
        }
        Ok(())
    }

    fn check_spelling(&self, field: &str, name: &str) -> Result<()> {
        match intended_name(name, self.known_names()) {
            Some(intended) => Err(Error::invalid(
                field,
                format!("{name:?} matches no tool, because the tool is spelled {intended:?}"),
            )),
            None => Ok(()),
        }
    }

    fn known_names(&self) -> impl Iterator<Item = &str> + Clone {
        let functions =
            self.functions.iter().flat_map(|function| [&*function.own_name, &*function.full_name]);
        functions.chain(BUILT_IN_TOOLS.iter().copied())
    }
}

/// The CLI ignores a key that it does not know, so the guards under a misspelt one would do nothing.
fn check_guard_keys(field: &str, settings: &JsonObject) -> Result<()> {
    let check = |object: &JsonObject, known: &[&str]| {
        for key in object.keys() {
            let plural = format!("{key}s");
            let lacks_plural = known.iter().copied().find(|known| *known == plural);
            if let Some(intended) = lacks_plural.or_else(|| intended_name(key, known.iter().copied())) {
                let problem =
                    format!("the CLI would ignore {key:?}, because the key is spelled {intended:?}");
                return Err(Error::invalid(field, problem));
            }
        }
        Ok(())
    };
    check(settings, &["permissions", "hooks", "sandbox"])?;
    if let Some(Value::Object(permissions)) = settings.get("permissions") {
        check(permissions, &["deny", "ask"])?;
    }
    if let Some(Value::Object(hooks)) = settings.get("hooks") {
        check(hooks, TOOL_EVENTS)?;
    }
    Ok(())
}
