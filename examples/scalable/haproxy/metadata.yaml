name: haproxy
summary: Debian's HAProxy
description: Shares the requests to port 80 among the units of a web application, and passes over those that are down.
requires:
  backends:
    interface: http
