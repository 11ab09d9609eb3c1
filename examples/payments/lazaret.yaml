source:
  type: kafka
  brokers: ${KAFKA_BROKERS:-127.0.0.1:9092}
  topics: transaction
  group: payments-indexer
id_field: [partner_id, transaction_id]
tenant_field: partner_id
validate:
  schema: payment.schema.json
  timestamps: occurred_at
  ip_addresses: client_ip
  partners: partners.yaml
pipeline: pipeline.json
fixtures: fixtures.yaml
sink:
  type: opensearch
  url: ${OPENSEARCH_URL:-http://127.0.0.1:9200}
  index: payments
dead_letter:
  type: kafka
  topic: transaction.dlq
