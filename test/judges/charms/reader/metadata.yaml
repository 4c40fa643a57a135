name: reader
summary: Shows what flask-master sends.
requires:
  master: { interface: flask-master }
