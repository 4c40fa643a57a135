name: guestbook
summary: A web application with a database and a queue
description: Queues each new entry in RabbitMQ, from which any of its units stores it in PostgreSQL.
provides:
  website:
    interface: http
requires:
  database:
    interface: example-postgresql
    limit: 1
  broker:
    interface: example-rabbitmq
    limit: 1
