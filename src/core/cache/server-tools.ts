import type { Journal } from '../base/journal';
import { lastReplyStart } from '../model/history';
import { isReply, type Block } from '../model/prompt';
import type { Rules } from '../providers/provider';
import type { Prefix } from './entries';

/** Server tools store an entry after each of their results. The next request is the first to show where those lie. */
export function enterServerResults(blocks: Block[], prefixes: Prefix[], rules: Rules, journal: Journal): void {
  const start = lastReplyStart(blocks);
  const asked = prefixes[start - 1]?.asked;
  if (!asked) return;
  const isResult = blocks.slice(start).map((block) => isReply(block) && block.content.kind === 'result');
  const last = isResult.lastIndexOf(true);
  if (last < 0) return;
  // A result is sealed, so only a bill tells its size.
  const hidden = Math.max(0, (asked.stored ?? 0) - (prefixes[start + last]?.size ?? 0));
  prefixes.slice(start).forEach((prefix, i) => {
    if (i >= last && !prefix.isBilled) journal.set(prefix, 'size', prefix.size + hidden);
    if (!isResult[i] || prefix.entry || prefix.size < rules.minimum) return;
    journal.set(prefix, 'entry', { ttl: rules.ttl, used: asked.timing.time, writer: asked.timing });
  });
}
