name: store
summary: A key-value store
description: Keeps values on disk, for clients that know its token. It does not replicate, so clients use its oldest unit.
provides:
  kv:
    interface: example-kv
peers:
  peers:
    interface: example-kv-peers
