prune:
  description: Deletes all but the newest entries.
  params:
    keep:
      type: integer
      description: How many entries to keep.
      minimum: 0
      default: 100
  additionalProperties: false
