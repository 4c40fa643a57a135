"""The workload, which knows nothing of charms. Usage: guestbook.py serve | prune KEEP"""

import configparser
import contextlib
import json
import os
import socket
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pika
import psycopg2

QUEUE = "entries"
# RabbitMQ's name for a reply that goes straight back to the channel that asked.
REPLIES = "amq.rabbitmq.reply-to"
LONGEST_ENTRY = 1000
OUTAGES = (pika.exceptions.AMQPError, psycopg2.Error, OSError)

settings = configparser.ConfigParser(interpolation=None)
settings.read("/etc/guestbook.ini")
name = settings["guestbook"]["name"]


def query(statement, *values):
    account = settings["database"]
    with contextlib.closing(psycopg2.connect(dbname=account["user"], connect_timeout=5, **account)) as database:
        with database, database.cursor() as cursor:
            cursor.execute(statement, values)
            return cursor.fetchall() if cursor.description else []


@contextlib.contextmanager
def open_channel():
    account = settings["broker"]
    login = pika.PlainCredentials(account["user"], account["password"])
    where = pika.ConnectionParameters(account["host"], virtual_host=account["user"], credentials=login)
    with pika.BlockingConnection(where) as broker:
        channel = broker.channel()
        channel.queue_declare(QUEUE, durable=True)
        yield channel


def submit(text):
    """Queues an entry, and returns the answer of the unit that stored it."""
    with open_channel() as channel:
        answers = []
        channel.basic_consume(REPLIES, lambda *message: answers.append(message[-1]), auto_ack=True)
        channel.basic_publish("", QUEUE, text, pika.BasicProperties(reply_to=REPLIES, delivery_mode=2))
        deadline = time.monotonic() + 10
        while not answers and time.monotonic() < deadline:
            channel.connection.process_data_events(time_limit=1)
    return (201, json.loads(answers[0])) if answers else (202, {"queued": True})


def store_entries():
    # The lock keeps two units from making the table at once.
    query("SELECT pg_advisory_xact_lock(1); CREATE TABLE IF NOT EXISTS entries (id serial PRIMARY KEY, text text)")
    with open_channel() as channel:
        for delivery, properties, body in channel.consume(QUEUE):
            text = body.decode(errors="replace").replace("\0", "")
            [(number,)] = query("INSERT INTO entries (text) VALUES (%s) RETURNING id", text)
            channel.basic_ack(delivery.delivery_tag)
            channel.basic_publish("", properties.reply_to or "", json.dumps({"id": number, "stored-by": name}))


def newest():
    return 200, {"entries": [text for (text,) in query("SELECT text FROM entries ORDER BY id DESC LIMIT 100")]}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(newest)

    def do_POST(self):
        length = self.headers.get("Content-Length", "")
        if length.isdecimal() and 0 < int(length) <= LONGEST_ENTRY:
            self.answer(lambda: submit(self.rfile.read(int(length))))
        else:
            self.answer(lambda: (400, {"error": f"an entry has from 1 to {LONGEST_ENTRY} bytes"}))

    def answer(self, work):
        try:
            status, body = work()
        except OUTAGES as error:
            self.log_error("%r", error)
            status, body = 503, {"error": "the database or the broker is away"}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({**body, "served-by": name}).encode() + b"\n")


def serve():
    server = ThreadingHTTPServer(("", settings["guestbook"].getint("port")), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    # systemctl returns only now, so the proxy is never told of a port that is still closed.
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.sendto(b"READY=1", os.environ["NOTIFY_SOCKET"])
    while True:
        try:
            store_entries()
        except OUTAGES as error:
            print(f"cannot store entries, and will try again: {error!r}", file=sys.stderr)
        time.sleep(2)


def prune(keep):
    older = "SELECT id FROM entries ORDER BY id DESC OFFSET %s"
    print(len(query(f"DELETE FROM entries WHERE id IN ({older}) RETURNING id", int(keep))))


if __name__ == "__main__":
    {"serve": serve, "prune": prune}[sys.argv[1]](*sys.argv[2:])
