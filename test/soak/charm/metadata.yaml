name: soaked
summary: Shows in its status all that its hooks have told it
description: For the soak. A hook that is lost, or whose writes count twice, leaves the status wrong.
provides:
  out: soaked
requires:
  in: soaked
peers:
  peer: soaked-peer
storage:
  soaked-data:
    type: filesystem
  soaked-extra:
    type: filesystem
    multiple:
      range: 0-2
