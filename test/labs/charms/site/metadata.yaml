name: site
summary: Serves a folder on port 8080
description: For tests. With storage, that is the folder.
storage:
  data:
    type: filesystem
    location: /srv/site
    multiple:
      range: 0-1
