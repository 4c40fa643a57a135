options:
  script:
    type: string
    default: ""
    description: Shell text that every hook runs, with the functions of dispatch.
  value:
    type: string
    default: ""
    description: Something to change.
