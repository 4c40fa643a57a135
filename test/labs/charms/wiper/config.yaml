options:
  wipe:
    type: boolean
    default: false
    description: Deletes the rules, once. The application must be trusted.
