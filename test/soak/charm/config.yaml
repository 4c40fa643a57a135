options:
  value:
    type: string
    default: ""
    description: Something to change.
