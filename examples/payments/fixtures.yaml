- input: '{"transaction_id":"f-1","partner_id":"web","occurred_at":"2026-09-11T08:00:00Z","amount_minor":1999,"currency":"eur"}'
  expect: { "@timestamp": "2026-09-11T08:00:00.000Z", currency: EUR }
- input: '{"transaction_id":"f-2","partner_id":"berlin-shop","occurred_at":"03.04.2026 10:15:00","amount_minor":4500,"currency":"EUR"}'
  expect: { "@timestamp": "2026-04-03T08:15:00.000Z" }
- input: '{"transaction_id":"f-3","partner_id":"chicago-pos","occurred_at":"03/04/2026 10:15:00","amount_minor":725,"currency":"USD","terminal_id":"7"}'
  expect: { "@timestamp": "2026-03-04T16:15:00.000Z" }
- input: '{"transaction_id":"f-4","partner_id":"web","occurred_at":"2026-02-30T08:00:00Z","amount_minor":1200,"currency":"EUR"}'
  quarantined: VALIDATION
