options:
  round:
    type: int
    default: 0
    description: Changing it makes every unit take a step.
