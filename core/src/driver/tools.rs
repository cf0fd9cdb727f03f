//! The in-process MCP servers behind `functions`.

use base64::Engine;
use futures_util::{FutureExt, future::ready};
use serde_json::{Value, json};

use super::{
    Assignment,
    gate::BLOCKED,
    requests::{PendingResponse, Response},
};
use crate::{launch::Launch, types::*};

pub(super) fn serve(
    request: Value,
    host: &Assignment,
    launch: &Launch,
    mut context: CallContext,
) -> PendingResponse {
    let server = request["server_name"].as_str().unwrap_or_default();
    let message = &request["message"];
    let id = message["id"].clone();
    let params = &message["params"];
    let reply = move |key: &str, body: Value| {
        Response::new(Ok(json!({"mcp_response": {"jsonrpc": "2.0", "id": id, key: body}})))
    };
    let tool = host.options.host_tools().find(|(name, tool)| *name == server && params["name"] == *tool.name);
    let result = match (message["method"].as_str().unwrap_or_default(), tool) {
        ("initialize", _) => json!({
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": server, "version": env!("CARGO_PKG_VERSION")},
        }),
        ("tools/list", _) => json!({"tools": launch.tools.get(server)}),
        ("tools/call", Some((_, tool))) => {
            context.tool_use_id = params["_meta"]["claudecode/toolUseId"].as_str().map(str::to_owned);
            context.stops_when_cancelled = true;
            let arguments = params.get("arguments").cloned().unwrap_or_else(|| json!({}));
            let recorder = host.recorder.clone();
            let call = call(tool.clone(), arguments, context);
            return Box::pin(async move {
                if let Some(recorder) = recorder
                    && let Err(error) = recorder.before_tool().await
                {
                    return Response { guard_failure: Some(error), ..reply("result", failure(BLOCKED)) };
                }
                match call.await {
                    Ok(result) => reply("result", result),
                    Err(error) => {
                        Response { tool_failure: Some(error), ..reply("result", failure("The tool failed.")) }
                    }
                }
            });
        }
        (method, _) if method == "ping" || method.starts_with("notifications/") => json!({}),
        _ => {
            return ready(reply("error", json!({"code": -32601, "message": "No such method or tool"})))
                .boxed();
        }
    };
    ready(reply("result", result)).boxed()
}

async fn call(tool: Tool, arguments: Value, context: CallContext) -> Result<Value> {
    let arguments = match tool.compiled_schema()?.read_arguments(arguments) {
        Ok(arguments) => arguments,
        Err(problems) => return Ok(failure(&format!("Invalid arguments: {problems}"))),
    };
    match tool.run.call(arguments, context).await.and_then(result) {
        Ok(result) => {
            warn_if_too_long(&tool, &result);
            Ok(result)
        }
        Err(cause) if cause.is::<ToolError>() => Ok(failure(&cause.to_string())),
        Err(cause) => {
            tracing::error!(tool = tool.name, error = %cause, "a tool failed");
            Err(Error::callback(&format!("The tool {}", tool.name), cause))
        }
    }
}

fn warn_if_too_long(tool: &Tool, result: &Value) {
    let limit = Tool::MAX_RESULT_CHARS;
    let texts =
        || result["content"].as_array().into_iter().flatten().filter_map(|block| block["text"].as_str());
    // The CLI counts UTF-16 units, of which there are never more than bytes.
    if texts().map(str::len).sum::<usize>() > limit && texts().flat_map(str::encode_utf16).count() > limit {
        tracing::warn!(
            tool = tool.name,
            "a result is over {limit} characters, so the model gets a preview and a file's path"
        );
    }
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn failure(message: &str) -> Value {
    json!({"content": [text(message)], "isError": true})
}

fn result(output: ToolOutput) -> Result<Value, CallbackError> {
    let mut content = output.content.unwrap_or_default();
    content.extend(
        output.text.into_iter().chain(output.json.as_ref().map(Value::to_string)).map(|part| text(&part)),
    );
    if let Some(data) = output.image {
        let kind = infer::get(&base64::engine::general_purpose::STANDARD.decode(&data)?)
            .map(|kind| kind.mime_type());
        let kind = kind
            .filter(|kind| kind.starts_with("image/"))
            .ok_or("what it returned as an image is not one")?;
        content.push(json!({"type": "image", "data": data, "mimeType": kind}));
    }
    Ok(json!({"content": content, "isError": on(output.is_error)}))
}
