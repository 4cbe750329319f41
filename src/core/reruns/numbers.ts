// A number may differ between two runs for good reason. One that stands still where it used to move is stale.
import type { Block } from '../model/block';
import type { Turn } from '../turns/turn';
import { newestOf } from './counterparts';
import type { Rerun } from './missing';
import { sentencesIn, type Sentence } from './sentences';

export interface OtherNumber {
  /**
   * `edited`: it had one value, and has another. `frozen`: it moved over the very requests on which it now stands
   * still. `still`: it had several values and has one, which may be right.
   */
  how: 'edited' | 'frozen' | 'still';
  before: Sentence;
  after: Sentence;
}

/** The sentences of the first run's tools and system prompts that the last sends with only one, other, number. */
export function otherNumbers({ before, after, pairs }: Rerun, mostTurns = Infinity): OtherNumber[] {
  const headOf = ({ prompt }: Turn): Block[] => [...prompt.tools, ...prompt.system];
  const later = new Set(after.slice(0, mostTurns));
  const then = formsIn(before.slice(0, mostTurns), headOf);
  const paired = [...pairs].flatMap(([earlier, turn]) => (later.has(turn) ? earlier : []));
  const [repeated, atFirst] = [formsIn(paired, headOf), formsIn(paired.slice(0, 1), headOf)];
  const now = formsIn([...later], (turn) => [...headOf(turn), ...newestOf(turn.prompt)]);
  return [...then].flatMap(([masked, versions]): OtherNumber[] => {
    const [old] = versions.values();
    const [fresh, another] = now.get(masked)?.values() ?? [];
    if (!old || !fresh || another) return [];
    if (versions.size === 1)
      return old.timeless === fresh.timeless ? [] : [{ how: 'edited', before: old, after: fresh }];
    // A replay reports no usage, so a count of tokens or dollars stays at zero there.
    const isZero = fresh.values.some(({ kind, text }) => kind === 'counter' && !/[1-9]/.test(text));
    const isFrozen = (repeated.get(masked)?.size ?? 0) > (atFirst.get(masked)?.size ?? 1) && !isZero;
    return [{ how: isFrozen ? 'frozen' : 'still', before: old, after: fresh }];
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
