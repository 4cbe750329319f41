// A number may differ between two runs for good reason, so these are things to look at, and no proof of a loss.
import type { Block } from '../model/block';
import type { Turn } from '../turns/turn';
import { newestOf } from './counterparts';
import type { Rerun } from './missing';
import { sentencesIn, type Sentence } from './sentences';

export interface OtherNumber {
  /** It had several values in the first run. Otherwise it had one, and now has another. */
  hasStopped: boolean;
  before: Sentence;
  after: Sentence;
}

/** The sentences of the first run's tools and system prompts that the last sends with only one, other, number. */
export function otherNumbers({ before, after }: Rerun): OtherNumber[] {
  const then = formsIn(before, ({ prompt }) => [...prompt.tools, ...prompt.system]);
  const now = formsIn(after, ({ prompt }) => [...prompt.tools, ...prompt.system, ...newestOf(prompt)]);
  return [...then].flatMap(([masked, versions]) => {
    const [old] = versions.values();
    const [fresh, another] = now.get(masked)?.values() ?? [];
    const hasStopped = versions.size > 1;
    if (!old || !fresh || another || (!hasStopped && old.timeless === fresh.timeless)) return [];
    return { hasStopped, before: old, after: fresh };
  });
}

function formsIn(turns: Turn[], choose: (turn: Turn) => Block[]): Map<string, Map<string, Sentence>> {
  const forms = new Map<string, Map<string, Sentence>>();
  const blocks = new Map(turns.flatMap(choose).map((block) => [block.content, block]));
  for (const sentence of sentencesIn([...blocks.values()])) {
    if (sentence.masked === sentence.timeless) continue;
    const versions = forms.get(sentence.masked) ?? new Map<string, Sentence>();
    forms.set(sentence.masked, versions.set(sentence.timeless, sentence));
  }
  return forms;
}
