import { inputCost } from '../cache/cost';
import { promptSize } from '../cache/simulator';
import { FALLBACK } from '../model/fault';
import type { Turn } from './turn';

/** The input cost of one turn, three ways. */
export interface ModelSwitch {
  switchUsd: number;
  stayUsd: number;
  /** Staying, plus a cold subagent on the other model with the same tools and system prompt and a short brief. */
  handOffUsd: number;
  briefTokens: number;
}

const BRIEF_TOKENS = 1000;

export function modelSwitch({ parent, price, split, lost, faults, prompt, cache }: Turn): ModelSwitch | null {
  if (faults[0]?.cause !== 'model-changed' || faults[0].key === FALLBACK || !price || !parent?.price) return null;
  const read = Math.min(split.read + lost, promptSize(cache));
  const written = Math.max(0, split.written - lost);
  const stayUsd = inputCost(
    { ...split, read, written, writtenLong: Math.min(written, split.writtenLong) },
    parent.price,
  );
  const brief = cache.sizes.upTo(prompt.tools.length + prompt.system.length - 1) + BRIEF_TOKENS;
  const subagent = inputCost({ prompt: brief, read: 0, written: split.written ? brief : 0, writtenLong: 0 }, price);
  return { switchUsd: inputCost(split, price), stayUsd, handOffUsd: stayUsd + subagent, briefTokens: BRIEF_TOKENS };
}
