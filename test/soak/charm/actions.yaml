mark:
  description: Puts a word in the status.
  params:
    word:
      type: string
