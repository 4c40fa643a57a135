options:
  message:
    type: string
    default: Ready
    description: <img src=x onerror=alert(1)> is its status message, version and log line.
  workers: { type: int, default: 2, description: Only a number. }
  fail: { type: boolean, default: false, description: The next config-changed fails. }
  linger: { type: boolean, default: false, description: Every stop hook fails. }
