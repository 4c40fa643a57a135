description: A proxy in front of two web units, which keep their data in one store.
applications:
  proxy:
    charm: ./proxy
    num_units: 1
    expose: true
  web:
    charm: ./web
    num_units: 2
  store:
    charm: ./store
    num_units: 1
relations:
  - [proxy:backends, web:website]
  - [web:store, store:kv]
