options:
  greeting:
    type: string
    default: Hello
    description: How the front page begins.
  port:
    type: int
    default: 80
    description: The port to listen on. If it is taken, or machines are plain processes, a free one is used.
