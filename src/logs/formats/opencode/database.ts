// OpenCode's own storage. Only its tables of sessions and messages are read.
import { asObject, type JsonObject } from '../../../core/base/json';
import { parsedText } from '../../decoding/fields';
import { fileOf, sessionOf } from '../../files/session-path';
import { type Database, withDatabase } from '../../files/sqlite';

export interface StoredSession {
  id: string;
  /** Of a subagent. */
  parent: string | undefined;
  directory: string;
  title: string;
  /** Epoch milliseconds. */
  updated: number;
}

export function sessionsIn(database: Database): StoredSession[] {
  return Array.from(database.rows('session'), (row) => ({
    id: String(row('id')),
    parent: row('parent_id')?.toString(),
    directory: String(row('directory')),
    title: String(row('title') ?? ''),
    updated: Number(row('time_updated')),
  }));
}

/** Hands over each message as an export of its session with that message alone. A path's session brings its subagents. */
export function splitDatabase(path: string, take: (record: JsonObject) => void): void {
  withDatabase(fileOf(path), (database) => {
    const chosen = sessionOf(path);
    const titles = new Map<string | undefined, string>();
    for (const { id, parent, title } of sessionsIn(database)) {
      if (chosen === undefined || id === chosen || titles.has(parent)) titles.set(id, title);
    }
    for (const table of ['message', 'session_message']) {
      for (const row of database.rows(table)) {
        const id = String(row('session_id'));
        if (!titles.has(id)) continue;
        const data = parsedText(row('data'));
        if (!data) throw new RangeError('a message is not JSON');
        const info = { type: row('type'), ...asObject(data), id: row('id') };
        take({ info: { id, title: titles.get(id) }, messages: [{ info }] });
      }
    }
  });
}
