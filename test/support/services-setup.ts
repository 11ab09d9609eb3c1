/** The service tests find their servers through OPENSEARCH_URL, KAFKA_BROKERS and POSTGRES_URL. */
export default function setup(): void {}
