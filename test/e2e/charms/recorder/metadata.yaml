name: recorder
summary: Writes down its hooks
description: For tests. All units of a machine share one journal, which outlasts them.
provides:
  out: recorded
requires:
  in: recorded
peers:
  peer: recorded-peer
