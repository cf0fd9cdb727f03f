//! Claude's todo list, which one tool writes as a whole and two others change entry by entry.

use serde_json::Value;

use crate::types::{Todo, TodoStatus};

#[derive(Default)]
pub(super) struct Todos {
    list: Vec<Todo>,
    /// The CLI's id for each entry.
    ids: Vec<String>,
}

impl Todos {
    pub fn list(&self) -> &[Todo] {
        &self.list
    }

    /// Applies a call that has succeeded. `new_id` is the id of the entry that it created.
    pub fn observe(&mut self, tool_name: &str, input: &Value, new_id: Option<String>) {
        match tool_name {
            "TodoWrite" => {
                let entries = input["todos"].as_array().into_iter().flatten();
                self.list = entries.map(|entry| todo(&entry["content"], &entry["status"])).collect();
                self.ids = vec![String::new(); self.list.len()];
            }
            "TaskCreate" => {
                self.list.push(todo(&input["subject"], &Value::Null));
                self.ids.push(new_id.unwrap_or_default());
            }
            "TaskUpdate" => self.update(input),
            _ => {}
        }
    }

    fn update(&mut self, input: &Value) {
        let Some(index) = self.ids.iter().rposition(|id| input["taskId"] == id.as_str()) else { return };
        if input["status"] == "deleted" {
            self.list.remove(index);
            self.ids.remove(index);
            return;
        }
        if let Some(subject) = input["subject"].as_str() {
            self.list[index].text = subject.to_owned();
        }
        if input["status"].is_string() {
            self.list[index].status = status_of(&input["status"]);
        }
    }
}

fn todo(text: &Value, status: &Value) -> Todo {
    Todo { text: text.as_str().unwrap_or_default().to_owned(), status: status_of(status) }
}

fn status_of(status: &Value) -> TodoStatus {
    match status.as_str() {
        Some("in_progress") => TodoStatus::InProgress,
        Some("completed") => TodoStatus::Completed,
        _ => TodoStatus::Pending,
    }
}
