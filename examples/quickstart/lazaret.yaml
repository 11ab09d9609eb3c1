source:
  type: file
  path: orders.log
id_field: event_id
tenant_field: tenant_id
pipeline: pipeline.json
fixtures: fixtures.yaml
sink:
  type: file
  path: .lazaret/documents.jsonl
owner: checkout-team
