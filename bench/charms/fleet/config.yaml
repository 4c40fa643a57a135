options:
  value:
    type: int
    default: 0
    description: What each unit passes to its relations.
