# A partner that is not listed must send ISO 8601 with a zone.
berlin-shop:
  formats: dd.MM.yyyy HH:mm:ss
  timezone: Europe/Berlin
chicago-pos:
  formats: MM/dd/yyyy HH:mm:ss
  timezone: America/Chicago
  required: terminal_id
