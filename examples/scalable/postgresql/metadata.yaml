name: postgresql
summary: Debian's PostgreSQL
description: Gives each related application a database. It does not replicate, so clients use its oldest unit.
provides:
  database:
    interface: example-postgresql
