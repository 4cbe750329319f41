// A lock lists the prefixes that an agent may send, as digests. It holds tool names, and no text of any prompt.
import { rankBy } from '../base/rank';
import { toolName } from '../apis/message';
import { list } from '../base/format';
import { asArray, asNumber, at, isObject, type Json } from '../base/json';
import { toolList } from '../causes/miss-context';
import type { Turn } from '../turns/turn';

export interface Lock {
  cacheblameLock: 1;
  prefixes: LockedPrefix[];
}

export interface LockedPrefix {
  /** Digests, or null where the log lacks the layer. */
  tools: string | null;
  system: string | null;
  /** `name digest` for each tool, in order, so that a review shows which one changed. */
  definitions: string[];
}

export interface LockChanges {
  /** The prefixes of the log that the lock lacks. */
  unlocked: { turn: number; message: string }[];
  /** How many prefixes of the lock the log never sent. */
  unused: number;
}

const TOOL_DIGEST_CHARS = 12;

/** The same prefixes give the same lock, in whatever order they were sent. */
export function lockOf(turns: Turn[]): Lock {
  const prefixes = [...prefixesOf(turns)].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, { prefix }]) => prefix);
  return { cacheblameLock: 1, prefixes };
}

export function lockChanges(lock: Lock, turns: Turn[]): LockChanges {
  const sent = prefixesOf(turns);
  const locked = new Set(lock.prefixes.map(keyOf));
  const unlocked = [...sent]
    .filter(([key]) => !locked.has(key))
    .map(([, { prefix, turn }]) => ({ turn, message: `Turn ${turn} ${describe(prefix, lock.prefixes)}.` }));
  return { unlocked, unused: [...locked].filter((key) => !sent.has(key)).length };
}

export function parseLock(value: Json): Lock {
  const version = asNumber(at(value, 'cacheblameLock'));
  if (version !== undefined && version > 1) throw new Error('A newer Cacheblame wrote it.');
  const prefixes = at(value, 'prefixes');
  if (version !== 1 || !Array.isArray(prefixes) || !prefixes.every(isPrefix)) {
    throw new Error('It is not a Cacheblame lock.');
  }
  return value as unknown as Lock;
}

function isPrefix(value: Json): boolean {
  if (!isObject(value) || !Array.isArray(value.definitions)) return false;
  const areDigests = [value.tools, value.system].every((digest) => digest === null || typeof digest === 'string');
  return areDigests && asArray(value.definitions).every((line) => typeof line === 'string');
}

function prefixesOf(turns: Turn[]): Map<string, { prefix: LockedPrefix; turn: number }> {
  const prefixes = new Map<string, { prefix: LockedPrefix; turn: number }>();
  for (const { n, epoch, prompt, verdict } of turns) {
    const { tools, system } = epoch;
    if (verdict === 'failed' || (tools === null && system === null) || prefixes.has(keyOf(epoch))) continue;
    const definitions = prompt.tools.map(
      (tool) => `${toolName(tool)} ${tool.content.hash.slice(0, TOOL_DIGEST_CHARS)}`,
    );
    prefixes.set(keyOf(epoch), { prefix: { tools, system, definitions }, turn: n });
  }
  if (!prefixes.size) throw new Error('This log holds neither tools nor system prompts, so a lock cannot be used.');
  return prefixes;
}

function keyOf({ tools, system }: Pick<LockedPrefix, 'tools' | 'system'>): string {
  return `${tools} ${system}`;
}

/** How a prefix differs from the locked one that is most like it. */
function describe(prefix: LockedPrefix, locked: LockedPrefix[]): string {
  const sharedTools = ({ definitions }: LockedPrefix): number =>
    definitions.filter((line) => prefix.definitions.includes(line)).length;
  // In order of importance.
  const [nearest] = rankBy(locked, (other) => [
    other.system === prefix.system,
    other.tools === prefix.tools,
    -sharedTools(other),
  ]);
  if (!nearest) return 'sends a prefix that is not locked';
  const system = nearest.system === prefix.system ? [] : [`a system prompt that is not locked (${prefix.system})`];
  const tools = nearest.tools === prefix.tools ? [] : [`tools that are not locked (${toolChanges(nearest, prefix)})`];
  return `sends ${list([...system, ...tools])}`;
}

function toolChanges(before: LockedPrefix, after: LockedPrefix): string {
  const nameOf = (line: string): string => line.slice(0, line.lastIndexOf(' '));
  const old = new Set(before.definitions.map(nameOf));
  const fresh = new Set(after.definitions.map(nameOf));
  const changed = after.definitions.filter((line) => !before.definitions.includes(line)).map(nameOf);
  const groups = {
    added: changed.filter((name) => !old.has(name)),
    edited: changed.filter((name) => old.has(name)),
    removed: [...old].filter((name) => !fresh.has(name)),
  };
  const told = Object.entries(groups)
    .filter(([, names]) => names.length > 0)
    .map(([verb, names]) => `${toolList(names)} ${verb}`);
  return told.join('; ') || 'the same ones in another order';
}
