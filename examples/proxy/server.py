"""Passes each request to the next back end that answers."""
import itertools
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from service import serve

turns = itertools.count()


def handle(method, path, headers, body):
    backends = Path("backends").read_text().split()
    first = next(turns) % max(len(backends), 1)
    for backend in backends[first:] + backends[:first]:
        try:
            connection = HTTPConnection(backend, timeout=15)
            connection.request(method, path, body)
            response = connection.getresponse()
            return response.status, response.read()
        except (OSError, HTTPException):
            continue  # Only GET and PUT reach us, and both are safe to repeat.
    return 503, b"no back end answers\n"


serve(handle)
