options:
  port:
    type: int
    default: 7000
    description: The port to listen on. If it is taken, or machines are plain processes, a free one is used.
