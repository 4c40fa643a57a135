name: proxy
summary: An HTTP load balancer
description: Passes each request to the next of its back ends, and skips those that do not answer.
requires:
  backends:
    interface: http
