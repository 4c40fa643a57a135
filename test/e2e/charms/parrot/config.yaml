options:
  text:
    type: string
  login:
    type: secret
