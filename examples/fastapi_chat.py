"""A support chat for many users, behind the AI SDK's `useChat`. API_KEYS maps bearer tokens to users, in JSON."""

import json
import os
from contextvars import ContextVar
from functools import lru_cache
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Header, HTTPException
from fastapi.responses import StreamingResponse

from towline import AsyncChatHandle, AsyncClaude, ValidationError, tool

USERS: dict[str, str] = json.loads(os.environ["API_KEYS"])
user: ContextVar[str] = ContextVar("user")


@tool(needs_approval=True)
def refund(order_id: int) -> str:
    """Refund one of the signed-in user's orders."""
    return f"Refunded order {order_id} of {user.get()}."


async def sign_in(authorization: Annotated[str, Header()] = "") -> None:
    if (name := USERS.get(authorization.removeprefix("Bearer "))) is None:
        raise HTTPException(401)
    user.set(name)


claude = AsyncClaude(functions=[refund], tools=[], hermetic=True, permission_mode="default")
app = FastAPI(dependencies=[Depends(sign_in)])


@lru_cache(maxsize=1000)  # A chat that is dropped closes. Its conversation and its approvals are stored.
def chat_of(name: str, chat_id: str) -> AsyncChatHandle:
    return claude.chat(session_key=json.dumps([name, chat_id]))


@app.post("/api/chat")
async def send(body: dict[str, Any]) -> StreamingResponse:
    try:
        stream = chat_of(user.get(), str(body.get("id"))).ui_message_stream(body)
    except ValidationError as error:
        raise HTTPException(400, str(error)) from error
    return StreamingResponse(stream, media_type="text/event-stream")


@app.get("/api/chat/{chat_id}/stream")
async def reconnect(chat_id: str) -> StreamingResponse:
    return StreamingResponse(chat_of(user.get(), chat_id).ui_message_stream(), media_type="text/event-stream")


@app.get("/api/chat/{chat_id}")
async def messages(chat_id: str) -> list[dict[str, Any]]:
    return await chat_of(user.get(), chat_id).ui_messages()
