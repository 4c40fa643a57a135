name: classic
summary: Reports what charmhelpers sees, from hooks that are links to one script.
peers:
  cluster: { interface: classic }
