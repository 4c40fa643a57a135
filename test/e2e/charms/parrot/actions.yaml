repeat:
  params:
    text:
      type: string
blab: {}
