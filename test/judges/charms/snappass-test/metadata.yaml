name: snappass-test
summary: Stands in for a Kubernetes charm, which jubilant deploys before some tests that never use it.
