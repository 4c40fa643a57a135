"""GET and PUT /KEY, with one file for each key."""
import hmac, os, re, tempfile
from pathlib import Path

from service import serve

DATA = Path("data")
DATA.mkdir(mode=0o700, exist_ok=True)


def handle(method, path, headers, body):
    if not hmac.compare_digest(headers.get("Authorization", "").encode(), b"Bearer " + Path("token").read_bytes()):
        return 401, b"wrong token"
    if not re.fullmatch(r"/[\w.-]{1,100}", path, re.ASCII):
        return 400, b"a key is 1 to 100 letters, digits, dots, dashes or underscores"
    file = DATA / path[1:].encode().hex()
    if method == "PUT":
        with tempfile.NamedTemporaryFile(dir=DATA, delete=False) as draft:
            draft.write(body)
            draft.flush()
            os.fsync(draft.fileno())
        os.replace(draft.name, file)
        return 200, body
    return (200, file.read_bytes()) if file.exists() else (404, b"no such key")


serve(handle)
