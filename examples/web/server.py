"""Greets at /, and keeps what is PUT to /kv/KEY in the store."""
import json
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from service import UNIT, serve


def reply(status, fields):
    return status, json.dumps({**fields, "served-by": UNIT}).encode() + b"\n"


def handle(method, path, headers, body):
    address, token, greeting = Path("settings").read_text(encoding="utf-8").split("\n", 2)
    if path == "/":
        return 200, f"{greeting.strip()} from {UNIT}! PUT a value to /kv/KEY, then GET it back.\n".encode()
    if not path.startswith("/kv/"):
        return reply(404, {"error": "no such page"})
    if not address:
        return reply(503, {"error": "there is no store"})
    try:
        connection = HTTPConnection(address, timeout=10)
        connection.request(method, path[len("/kv") :], body, {"Authorization": f"Bearer {token}"})
        response = connection.getresponse()
        text = response.read().decode(errors="replace")
    except (OSError, HTTPException) as error:
        return reply(502, {"error": f"the store does not answer: {error}"})
    return reply(response.status, {"value" if response.status == 200 else "error": text})


serve(handle)
