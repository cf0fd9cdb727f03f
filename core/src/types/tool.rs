//! Functions that Claude can call as tools.

use std::{any::Any, fmt, sync::Arc};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use towline_macros::input;

use super::{CallContext, Callback, CallbackError, schema_for};

/// The server that `functions` belong to: the model sees each as `mcp__functions__<name>`.
pub(crate) const FUNCTIONS_SERVER: &str = "functions";

/// A function that Claude may call. Its arguments are checked against its schema before it runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Tool {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) input_schema: Arc<Value>,
    pub(crate) read_only: bool,
    pub(crate) needs_approval: bool,
    pub(crate) run: Callback<Value, ToolOutput>,
}

impl Tool {
    /// From an async closure whose argument type gives the schema. Inside it, `?` takes any error.
    ///
    /// The model sees a string as text, a [`ToolOutput`] as its parts, and any other value as JSON.
    /// Each call gets a clone of the closure, so put what calls share in an `Arc`.
    /// The call's future is dropped when its turn is interrupted or dropped.
    ///
    /// ```
    /// use std::{collections::HashMap, sync::Arc};
    ///
    /// use towline::{Options, Tool, ToolError};
    ///
    /// #[derive(serde::Deserialize, schemars::JsonSchema)]
    /// struct Lookup {
    ///     item: String,
    /// }
    ///
    /// let stock = Arc::new(HashMap::from([("rope".to_owned(), 12)]));
    /// let count = Tool::new("count", "Counts an item in stock", async move |lookup: Lookup, _| {
    ///     Ok(*stock.get(&lookup.item).ok_or(ToolError::new("no such item"))?)
    /// });
    /// let options = Options::new().functions([count]);
    /// ```
    pub fn new<A, R, F>(
        name: impl Into<String>,
        description: impl Into<String>,
        function: impl FnOnce(A, CallContext) -> F + Clone + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + schemars::JsonSchema,
        R: Serialize + 'static,
        F: Future<Output = Result<R, CallbackError>> + Send + 'static,
    {
        Self::from_fn(name, description, function)
    }

    /// Like [`new`](Self::new), for a function that names an error type of its own, such as `io::Error`.
    ///
    /// ```
    /// #[derive(serde::Deserialize, schemars::JsonSchema)]
    /// struct Nothing {}
    ///
    /// async fn notes(_: Nothing, _: towline::CallContext) -> std::io::Result<String> {
    ///     std::fs::read_to_string("notes.txt")
    /// }
    ///
    /// let tool = towline::Tool::from_fn("notes", "Reads the notes", notes);
    /// ```
    pub fn from_fn<A, R, E, F>(
        name: impl Into<String>,
        description: impl Into<String>,
        function: impl FnOnce(A, CallContext) -> F + Clone + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + schemars::JsonSchema,
        R: Serialize + 'static,
        E: Into<CallbackError>,
        F: Future<Output = Result<R, E>> + Send + 'static,
    {
        let run = Callback::new(move |arguments, context| {
            let call = serde_json::from_value(arguments).map(|arguments| function(arguments, context));
            async move {
                let call = call.map_err(|problem| ToolError::new(format!("Invalid arguments: {problem}")))?;
                ToolOutput::from_returned(call.await.map_err(Into::into)?)
            }
        });
        Self::from_schema(name, description, schema_for::<A>(), run)
    }

    /// From a JSON Schema and a callback that takes JSON.
    pub fn from_schema(
        name: impl Into<String>,
        description: impl Into<String>,
        input_schema: Value,
        run: Callback<Value, ToolOutput>,
    ) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            input_schema: Arc::new(input_schema),
            read_only: false,
            needs_approval: false,
            run,
        }
    }

    /// Declares that the tool changes nothing, which lets the CLI run several calls at once.
    #[must_use]
    pub fn read_only(mut self, read_only: bool) -> Self {
        self.read_only = read_only;
        self
    }

    /// Lets the tool run only once `can_use_tool`, or a chat's `approval` event, has allowed the call.
    #[must_use]
    pub fn needs_approval(mut self, needs_approval: bool) -> Self {
        self.needs_approval = needs_approval;
        self
    }
}

/// What a tool returns. The model sees every part that is set.
#[input]
pub struct ToolOutput {
    /// Text.
    pub text: Option<String>,
    /// A value, shown as JSON.
    pub json: Option<Value>,
    /// A PNG, JPEG, GIF or WebP image, in base64.
    pub image: Option<String>,
    /// MCP content blocks, passed on as they are.
    pub content: Option<Vec<Value>>,
    /// Whether this reports a failure.
    pub is_error: Option<bool>,
}

impl ToolOutput {
    /// An image from its bytes.
    pub fn image_bytes(bytes: &[u8]) -> Self {
        Self::default().image(super::base64(bytes))
    }

    fn from_returned(mut value: impl Serialize + 'static) -> Result<Self, CallbackError> {
        let any: &mut dyn Any = &mut value;
        if let Some(output) = any.downcast_mut::<Self>() {
            return Ok(std::mem::take(output));
        }
        if let Some(text) = any.downcast_mut::<String>() {
            return Ok(std::mem::take(text).into());
        }
        // Serialise directly to text, because a `Value` may sort the fields.
        let json = serde_json::to_string(&value)?;
        let text = if json.starts_with('"') { serde_json::from_str(&json)? } else { json };
        Ok(text.into())
    }
}

impl From<String> for ToolOutput {
    fn from(text: String) -> Self {
        Self::default().text(text)
    }
}

impl From<&str> for ToolOutput {
    fn from(text: &str) -> Self {
        Self::default().text(text)
    }
}

impl From<Value> for ToolOutput {
    fn from(value: Value) -> Self {
        Self::default().json(value)
    }
}

/// A failure whose message is shown to the model. For any other error, the model is told only that the tool failed.
#[derive(Clone, Debug)]
pub struct ToolError(String);

impl ToolError {
    /// With the message for the model.
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl fmt::Display for ToolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ToolError {}
