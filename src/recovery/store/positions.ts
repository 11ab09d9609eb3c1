import type { Positions } from '../../dead-letters/file-reader.js'
import type { Store } from './store.js'

/** How far each reader has got. `prefix` keeps one kind of reader's names apart from another's. */
export function positionsIn(store: Store, prefix: string): Positions {
  return {
    async load(): Promise<Map<string, number>> {
      const rows = await store.read((db) => db.selectFrom('lazaret_positions').selectAll().execute())
      const own = rows.filter(({ name }) => name.startsWith(prefix))
      return new Map(own.map(({ name, reached }) => [name.slice(prefix.length), reached]))
    },
    async save(name, reached): Promise<void> {
      await store.write((db) =>
        db
          .insertInto('lazaret_positions')
          .values({ name: prefix + name, reached })
          .onConflict((conflict) => conflict.column('name').doUpdateSet({ reached }))
          .execute(),
      )
    },
    async forget(name): Promise<void> {
      await store.write((db) =>
        db
          .deleteFrom('lazaret_positions')
          .where('name', '=', prefix + name)
          .execute(),
      )
    },
  }
}
