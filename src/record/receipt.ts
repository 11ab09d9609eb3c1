import type { Origin } from './origin.js'

export class Receipt {
  constructor(readonly origin: Origin) {}
}
