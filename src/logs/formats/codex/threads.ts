import { basename, dirname, join } from 'node:path';
import { asNumber, asString, at, type Json, type JsonObject } from '../../../core/base/json';
import { timeOf } from '../../times/time';

/** A fork copies its parent's rows at once. No reply comes that fast. */
const COPYING_MS = 1000;

export const ARCHIVE = 'archived_sessions';

export function parentOf(meta: JsonObject): string | undefined {
  return asString(meta.parent_thread_id ?? at(meta, 'source', 'subagent', 'thread_spawn', 'parent_thread_id'));
}

/** Whether a row is a fork's copy of its parent's, which was billed to the parent. */
export function isInherited(row: JsonObject, turnId: Json | undefined, meta: JsonObject): boolean {
  const ownFrom = asNumber(meta.subagent_history_start_ordinal);
  if (ownFrom !== undefined) return (asNumber(row.ordinal) ?? Infinity) < ownFrom;
  if (meta.history_base || (!meta.forked_from_id && !parentOf(meta))) return false;
  const turnStart = timeInId(turnId);
  const threadStart = timeInId(meta.id);
  if (turnStart && threadStart) return turnStart < threadStart;
  return (timeOf(row.timestamp) ?? Infinity) < (timeOf(meta.timestamp) ?? 0) + COPYING_MS;
}

/** The folders that may hold another thread's rollout: that of `file`, that of the day on which it began, and the archive. */
export function foldersOf(threadId: string, file: string): string[] {
  const folder = dirname(file);
  const time = timeInId(threadId);
  const sessions = /\d{4}[\\/]\d\d[\\/]\d\d$/.test(folder)
    ? join(folder, '..', '..', '..')
    : basename(folder) === ARCHIVE && join(folder, '..', 'sessions');
  if (!time || !sessions) return [folder];
  const day = new Date(time);
  const parts = [day.getFullYear(), day.getMonth() + 1, day.getDate()].map((part) => String(part).padStart(2, '0'));
  return [folder, join(sessions, ...parts), join(sessions, '..', ARCHIVE)];
}

/** A version 7 UUID starts with the time at which it was made. */
function timeInId(id: Json | undefined): number | undefined {
  const [, high, low] = /^([\da-f]{8})-([\da-f]{4})-7/.exec(asString(id) ?? '') ?? [];
  return high && low ? parseInt(high + low, 16) : undefined;
}
