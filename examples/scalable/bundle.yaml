description: HAProxy in front of an application, which uses PostgreSQL and RabbitMQ. All are Debian's packages.
applications:
  haproxy:
    charm: ./haproxy
    num_units: 1
    expose: true
  guestbook:
    charm: ./guestbook
    num_units: 1
  postgresql:
    charm: ./postgresql
    num_units: 1
  rabbitmq:
    charm: ./rabbitmq
    num_units: 1
relations:
  - [haproxy:backends, guestbook:website]
  - [guestbook:database, postgresql:database]
  - [guestbook:broker, rabbitmq:broker]
