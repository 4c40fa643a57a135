name: rabbitmq
summary: Debian's RabbitMQ
description: Gives each related application a virtual host. It does not cluster, so clients use its oldest unit.
provides:
  broker:
    interface: example-rabbitmq
