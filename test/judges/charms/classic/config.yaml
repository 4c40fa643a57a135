options:
  word: { type: string, default: hello }
