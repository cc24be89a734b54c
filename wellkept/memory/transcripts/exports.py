"""The conversations that ChatGPT and Claude export."""

from typing import Any

from wellkept.memory.transcripts import opencode
from wellkept.memory.transcripts.events import Event, Said, Session, Titled, texts_of, time_of


def name_of(conversation: Any) -> str | None:
    keys = conversation if isinstance(conversation, dict) else ()
    return "ChatGPT" if "mapping" in keys else "Claude" if "chat_messages" in keys else None


def read(conversation: dict[str, Any]) -> tuple[Session, list[Event]]:
    if "info" in conversation:
        return opencode.read(conversation)
    session, events = _chatgpt(conversation) if "mapping" in conversation else _claude(conversation)
    session.client = str(name_of(conversation)).lower()
    title = conversation.get("title") or conversation.get("name")
    return session, [Titled(title), *events] if isinstance(title, str) else events


def _chatgpt(conversation: dict[str, Any]) -> tuple[Session, list[Event]]:
    began = conversation.get("create_time")
    given = conversation.get("conversation_id") or conversation.get("id")
    session = Session(id=str(given or f"{conversation.get('title')} {began}"))
    events: list[Event] = []
    for node in _branch(conversation["mapping"], conversation.get("current_node"), "parent"):
        message = node.get("message") or {}
        role, content = (message.get("author") or {}).get("role"), message.get("content") or {}
        hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
        if role not in ("user", "assistant") or hidden or message.get("recipient") not in (None, "all"):
            continue
        parts = (
            content.get("parts") or () if content.get("content_type") in ("text", "multimodal_text") else ()
        )
        if text := "\n".join(filter(None, map(_words_of, parts))).strip():
            at = time_of(message.get("create_time") or began)
            events.append(
                Said(f"{session.id}/{message.get('id') or session.next_id(text)}", role == "user", text, at)
            )
    return session, events


def _words_of(part: Any) -> str:
    """Typed, or spoken in a voice conversation."""
    is_spoken = isinstance(part, dict) and part.get("content_type") == "audio_transcription"
    return str(part.get("text") or "") if is_spoken else part if isinstance(part, str) else ""


def _claude(conversation: dict[str, Any]) -> tuple[Session, list[Event]]:
    began, messages = conversation.get("created_at"), conversation["chat_messages"]
    session = Session(id=str(conversation.get("uuid") or f"{conversation.get('name')} {began}"))
    if any(message.get("parent_message_uuid") for message in messages):
        messages = _branch(
            {message.get("uuid"): message for message in messages}, None, "parent_message_uuid"
        )
    events: list[Event] = []
    for message in messages:
        content, by_user = message.get("content"), message.get("sender") == "human"
        # Where there are blocks, `text` holds the model's thinking too.
        texts = texts_of(content) or ([] if content and not by_user else [str(message.get("text") or "")])
        if text := "\n".join(texts).strip():
            at = time_of(message.get("created_at") or began)
            events.append(
                Said(f"{session.id}/{message.get('uuid') or session.next_id(text)}", by_user, text, at)
            )
    return session, events


def _branch(nodes: dict[Any, dict[str, Any]], last: Any, parent: str) -> list[dict[str, Any]]:
    """From the first message to the last, without the branches that an edit left behind."""
    nodes, path = dict(nodes), []
    key = last if last in nodes else next(reversed(nodes), None)
    while key in nodes:
        path.append(nodes.pop(key))
        key = path[-1].get(parent)
    return path[::-1]
