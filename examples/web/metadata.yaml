name: web
summary: A small web application
description: Greets at /, and keeps what is PUT to /kv/KEY in its store. Each reply names the unit that served it.
provides:
  website:
    interface: http
requires:
  store:
    interface: example-kv
    limit: 1
