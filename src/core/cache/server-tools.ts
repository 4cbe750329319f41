import { TRAITS } from '../model/block';
import { lastReplyStart } from '../model/history';
import { headLength } from '../model/prompt';
import type { Rules } from '../providers/provider';
import type { Path } from './path';
import { sizeAt } from './sizes';
import type { Stored } from './stored';

/** Server tools store an entry after each of their results. The next request is the first to show where those lie. */
export function addServerResults(stored: Stored, path: Path, rules: Rules): void {
  const { messages } = path.prompt;
  if (!messages.has('serverResult')) return;
  const start = lastReplyStart(messages);
  if (!start) return;
  const positionOf = (index: number): number => path.positionOf(headLength(path.prompt) + index);
  const results: number[] = [];
  for (const [i, { content }] of messages.slice(start).entries()) {
    if (content.traits & TRAITS.serverResult) results.push(positionOf(start + i));
  }
  const last = results.at(-1);
  const asked = last && stored.asked.get(positionOf(start - 1));
  if (!asked) return;
  // A result is sealed, so only a bill tells its size.
  const { measures, anchors, writes } = stored;
  const hidden = Math.max(0, (asked.tokens ?? 0) - sizeAt(measures, last));
  const at = (position: number): number => sizeAt(measures, position) + (anchors.get(position) ? 0 : hidden);
  stored.measures = measures.set(last, path.end, { at });
  for (const position of results) {
    if (writes.get(position) || sizeAt(stored.measures, position) < rules.minimum) continue;
    const lease = { ttl: rules.ttl, used: asked.timing.time };
    stored.addEntry(position, position, { writer: asked.timing, mayBeShort: false }, lease);
  }
}
