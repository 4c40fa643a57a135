options:
  calls:
    type: int
    default: 0
    description: How many times config-changed calls a hook tool, and /bin/true after each.
