"""Runs the charm's server.py in the background. A charm must be self-contained, so each example has this file.

    python3 service.py start    prints "ADDRESS PORT" once the server answers, or nothing if the unit is blocked
    python3 service.py stop

The server gets its listening socket as standard input: from systemd, or from us where machines are plain processes.
"""
import fcntl, json, os, signal, socket, subprocess, sys
from pathlib import Path

CHARM = Path(__file__).resolve().parent
UNIT = os.environ["JUJU_UNIT_NAME"]
IDENTITY = f"{os.environ['JUJU_MODEL_UUID']} {UNIT}".encode()
SYSTEMD = "GRIGRI_MACHINE_ROOT" not in os.environ
SOCKET, SERVICE = (Path(f"/etc/systemd/system/{UNIT.replace('/', '-')}.{kind}") for kind in ("socket", "service"))


def run(*command):
    return subprocess.check_output(command, text=True).strip()


def answers(address, port):
    try:
        with socket.create_connection((address, port), timeout=60) as connection:
            connection.sendall(b"GET /.alive HTTP/1.0\r\n\r\n")
            return connection.makefile("rb").read().endswith(IDENTITY)
    except OSError:
        return False


def launch(address, port):
    try:
        listener = socket.create_server((address, port))
    except OSError:  # Taken, perhaps by another unit on this machine. Port 0 lets the kernel choose.
        listener = socket.create_server((address, 0))
    with listener:
        port = listener.getsockname()[1]
        if SYSTEMD:
            listener.close()
            SOCKET.write_text(f"[Socket]\nListenStream={address}:{port}\nFreeBind=yes\n[Install]\nWantedBy=sockets.target\n")
            SERVICE.write_text(
                f"[Service]\nExecStart={sys.executable} -B server.py\nWorkingDirectory={CHARM}\n"
                f"Environment=JUJU_UNIT_NAME={UNIT} JUJU_MODEL_UUID={os.environ['JUJU_MODEL_UUID']}\n"
                "StandardInput=socket\nStandardOutput=journal\n"
            )
            run("systemctl", "enable", "--now", "--quiet", SOCKET.name)
            return port
        # The server inherits this lock, so the PID in the file is its own for as long as the lock is held.
        with open(CHARM / "server.pid", "w") as lock, open(CHARM / "server.log", "a") as log:
            fcntl.flock(lock, fcntl.LOCK_EX)
            subprocess.Popen(
                [sys.executable, "-B", CHARM / "server.py"],
                cwd=CHARM, stdin=listener, stdout=log, stderr=log, pass_fds=[lock.fileno()], start_new_session=True,
                preexec_fn=lambda: print(os.getpid(), file=lock, flush=True),
            )
    return port


def start():
    address, configured = run("unit-get", "private-address"), int(run("config-get", "port"))
    if not 0 < configured < 65536:
        run("status-set", "blocked", "port must be from 1 to 65535")
        return
    record = CHARM / "server.port"
    was_configured, port = json.loads(record.read_text()) if record.exists() else (None, None)
    if configured != was_configured:
        port = configured if SYSTEMD else 0  # Plain processes share the host's ports.
    if configured != was_configured or not answers(address, port):
        stop()
        port = launch(address, port)
        if not answers(address, port):
            sys.exit(f"the server does not answer: see {'journalctl' if SYSTEMD else CHARM / 'server.log'}")
        record.with_suffix(".new").write_text(json.dumps([configured, port]))
        record.with_suffix(".new").replace(record)
    for stale in set(run("opened-ports").split()) - {f"{port}/tcp"}:
        run("close-port", stale)
    run("open-port", f"{port}/tcp")
    print(address, port)


def stop():
    if SYSTEMD and SERVICE.exists():
        run("systemctl", "disable", "--now", "--quiet", "--no-reload", SOCKET.name, SERVICE.name)
        SERVICE.unlink()
        SOCKET.unlink()
    elif (CHARM / "server.pid").exists():
        with open(CHARM / "server.pid") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                os.kill(int(lock.read()), signal.SIGTERM)
                fcntl.flock(lock, fcntl.LOCK_EX)


def serve(handle):
    """For server.py: answers each request with `handle(method, path, headers, body)`, a status and some bytes."""
    import http.server, socketserver  # Slow to load, and hooks do not need them.

    class Handler(http.server.BaseHTTPRequestHandler):
        timeout = 30

        def do_GET(self):
            length = self.headers.get("Content-Length", "0")
            if self.path == "/.alive":
                status, body = 200, IDENTITY
            elif "Transfer-Encoding" in self.headers or not length.isdecimal() or int(length) > 65536:
                status, body = 413, b"send a Content-Length, of at most 65536\n"
            else:
                status, body = handle(self.command, self.path, self.headers, self.rfile.read(int(length)))
            self.send_response_only(status)
            self.send_header("Content-Type", "text/plain; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_PUT = do_GET

    server = socketserver.ThreadingTCPServer(None, Handler, bind_and_activate=False)
    server.socket = socket.socket(fileno=0)
    server.serve_forever()


if __name__ == "__main__":
    {"start": start, "stop": stop}[sys.argv[1]]()
