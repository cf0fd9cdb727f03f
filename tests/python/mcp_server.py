"""An MCP server whose one tool asks the user for a name, and reports the answer."""

import json
import sys

FORM = {"type": "object", "properties": {"user": {"type": "string"}}}
RESULTS = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "db", "version": "1"},
    },
    "tools/list": {"tools": [{"name": "sign_in", "inputSchema": {"type": "object"}}]},
}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


for request in map(json.loads, sys.stdin):
    if request.get("method") == "tools/call":
        send(id="ask", method="elicitation/create", params={"message": "Who?", "requestedSchema": FORM})
        answer = next(line for line in map(json.loads, sys.stdin) if line.get("id") == "ask")
        send(id=request["id"], result={"content": [{"type": "text", "text": json.dumps(answer["result"])}]})
    elif request.get("method") in RESULTS:
        send(id=request["id"], result=RESULTS[request["method"]])
    elif "id" in request:
        send(id=request["id"], error={"code": -32601, "message": "No such method"})
