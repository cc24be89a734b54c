"""A question to a running server, whose models are loaded already. Hooks and other servers ask them.

Each server leaves a card in the spool's folder, which only its user can read. The card has the address of a
local socket, or on Windows of a named pipe, and a key that both ends must prove that they hold. So a card
that a dead server has left leads nowhere, and is removed.
"""

import json
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

Request = dict[str, Any]
_LONGEST_MESSAGE = 4_000_000  # Bytes.


def ask(folder: Path, setup: list[Any], request: Request, *, patience: float, seconds: float) -> str | None:
    """None if no server that has the same `setup` answers.

    One that is suspended still takes a connection. So they have `patience` seconds in all to show that they
    are awake, and one that does not goes to the back. The answer itself may take `seconds`.
    """
    deadline = time.monotonic() + patience
    for path in sorted(folder.glob("*.server"), key=_age):
        try:
            card = json.loads(path.read_bytes())
            if card["setup"] != setup:
                continue
            with _connect(card, deadline - time.monotonic()) as connection:
                connection.send_bytes(json.dumps(request).encode())
                return connection.recv_bytes(_LONGEST_MESSAGE).decode() if connection.poll(seconds) else None
        except (FileNotFoundError, ConnectionRefusedError, AuthenticationError):
            path.unlink(missing_ok=True)
        except Empty:
            with suppress(OSError):
                os.utime(path, (0, 0))
            break
        except (OSError, EOFError, ValueError, KeyError):
            continue
    return None


def _age(card: Path) -> float:
    try:
        return -card.stat().st_mtime
    except OSError:
        return 0


def _connect(card: dict[str, Any], seconds: float) -> "Connection[Any, Any]":
    """On a thread, since neither connecting nor proving the key can be given a time limit."""
    outcome: SimpleQueue[Connection[Any, Any] | Exception] = SimpleQueue()

    def connect() -> None:
        try:
            outcome.put(Client(card["address"], authkey=bytes.fromhex(card["key"])))
        except Exception as error:  # noqa: BLE001  It is raised again below.
            outcome.put(error)

    threading.Thread(target=connect, daemon=True).start()
    if isinstance(connection := outcome.get(timeout=max(0, seconds)), Exception):
        raise connection
    return connection


@contextmanager
def listening(folder: Path, setup: list[Any], answer: Callable[[Request], str]) -> Iterator[None]:
    """If it cannot listen, the others do their own work."""
    key, path = os.urandom(32), folder / f"{os.getpid()}-{os.urandom(4).hex()}.server"
    try:
        listener = Listener(backlog=16, authkey=key)  # In a temporary folder that only this user can enter.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.write_text(json.dumps({"address": listener.address, "key": key.hex(), "setup": setup}), "ascii")
    except OSError:
        pass
    else:
        threading.Thread(target=_accept, args=[listener, answer], name="wellkept-relay", daemon=True).start()
    try:
        yield
    finally:
        with suppress(OSError):
            path.unlink()


def _accept(listener: Listener, answer: Callable[[Request], str]) -> None:
    while True:
        try:
            connection = listener.accept()
        except (AuthenticationError, EOFError, ConnectionError):
            continue
        except OSError:
            return
        threading.Thread(target=_reply, args=[connection, answer], daemon=True).start()


def _reply(connection: "Connection[Any, Any]", answer: Callable[[Request], str]) -> None:
    with connection:
        try:
            connection.send_bytes(answer(json.loads(connection.recv_bytes(_LONGEST_MESSAGE))).encode())
        except Exception as error:  # noqa: BLE001  The asker then tries by itself, and reports its own fault.
            import logging

            logging.getLogger("wellkept").info("A question was not answered: %s", error)
