- name: an ordinary order
  input: 2026-09-11T08:00:00.123Z|evt-1|checkout-api|tenant-7|200|18.0
  expect: { "@timestamp": "2026-09-11T08:00:00.123Z", status_code: 200, duration_ms: 18.0 }

- name: a line that was cut short
  input: 2026-99-99|broken
  quarantined: TRANSFORM

# This one fails until the pipeline is fixed, and so it holds replay back.
- name: tenant-3 writes the day first
  input: 11/09/2026 08:00:01|evt-2|checkout-api|tenant-3|200|21.5
  expect: { "@timestamp": "2026-09-11T08:00:01.000Z" }
