import { promptSize } from './cache/simulator';
import { belowMinimum } from './causes/below-minimum';
import { explain } from './causes/explain';
import type { Fault } from './causes/fault';
import type { Changes } from './diff/changes';
import { lacksStart, type Row } from './diff/align';
import { LAYERS, type Layers } from './prompt';
import type { Simulated, Turn, Verdict } from './turn';

export interface Judgement {
  verdict: Verdict;
  lost: number;
  faults: Fault[];
}

/** Fewer unmarked tokens than this, or than this share of the prompt, are not worth a breakpoint. */
const UNMARKED = { tokens: 128, share: 0.02 };
/** How far an estimate may be off before a shorter billed read counts as a miss. */
const ESTIMATE_ERROR = 0.15;
/** Where no rule names a minimum, a prompt shorter than this that reads nothing is taken to be under it. */
const USUAL_MINIMUM = 1024;

const HIT: Judgement = { verdict: 'hit', lost: 0, faults: [] };

/** Whether a turn reused its parent's prompt. The bill decides where there is one, and otherwise the simulator. */
export function judge(turn: Simulated, parent: Turn, changes: Changes): Judgement {
  const { cache, rules, prompt } = turn;
  const billed = turn.call.firstPass?.read ?? null;
  const read = billed ?? cache.predicted.read;
  const earlierSize = promptSize(parent.cache);
  // A changed value leaves the parent's billed size as it was, which beats an estimated share of this prompt.
  const isSameSize =
    parent.cache.isBilled &&
    parent.rules.tokenizer === rules.tokenizer &&
    changes.edits.length > 0 &&
    changes.edits.every(({ nature }) => nature !== 'other');
  const retold = isSameSize ? promptSize(cache) : cache.sizes[flatIndex(prompt, 'messages', turn.reach) - 1];
  const repeated = Math.min(earlierSize, retold ?? 0);
  const marked = cache.sizes[cache.writes.at(-1)?.index ?? -1] ?? 0;
  const unmarked = repeated - Math.max(marked, parent.cache.cached);
  const isUncovered = unmarked > Math.max(UNMARKED.tokens, repeated * UNMARKED.share);
  const isPartly = parent.cache.cached > 0 && !isUncovered;
  const target = isPartly ? Math.min(parent.cache.cached, repeated) : repeated;
  const lost = Math.max(0, Math.round(target - read));
  const scene = {
    turn,
    earlier: parent,
    changes: isPartly ? withinCache(changes, parent) : changes,
    read,
    isUncovered,
  };

  // Content stored under a name is all that such a request can read.
  const isStoredByName = prompt.caching.explicitOnly && rules.entries === 'anywhere';
  if (isStoredByName && billed !== 0 && prompt.tools[0]?.content === parent.prompt.tools[0]?.content) return HIT;

  if (read === 0 && isTooShort(turn, parent, billed)) {
    return { verdict: 'uncached', lost: cache.cached ? 0 : lost, faults: [belowMinimum(scene)] };
  }
  // The simulator cannot match a history whose start it never saw.
  const isBlind = lacksStart(parent.prompt.messages, prompt.messages) && !changes.rows.length;
  const isPredictedMiss = target - cache.matched >= 1 && !isBlind;
  if (target < rules.minimum && read > 0) return HIT;
  if (billed === null ? !isPredictedMiss : isEnough(billed, target, turn, parent, isPredictedMiss)) return HIT;
  const faults = explain(scene);
  const isUncached =
    read === 0 && cache.cached === 0 && ['no-breakpoint', 'breakpoint-misplaced'].includes(faults[0]?.cause ?? '');
  return { verdict: isUncached ? 'uncached' : 'miss', lost, faults };
}

/** The place of a block among all the blocks of its prompt. */
function flatIndex(prompt: Layers, layer: Row['layer'], index: number): number {
  return LAYERS.slice(0, LAYERS.indexOf(layer)).reduce((sum, earlier) => sum + prompt[earlier].length, index);
}

function isEnough(read: number, target: number, turn: Simulated, parent: Turn, isPredictedMiss: boolean): boolean {
  const shortfall = target - read;
  if (read === 0) return shortfall <= 0;
  if (!parent.cache.isBilled) return shortfall <= Math.max(turn.rules.slack, target * ESTIMATE_ERROR);
  // A loss that the simulator foresaw is no noise, however coarse the provider's steps are.
  const isForeseen = isPredictedMiss && target - turn.cache.matched > UNMARKED.tokens;
  return shortfall <= (isForeseen ? Math.min(turn.rules.slack, UNMARKED.tokens) : turn.rules.slack);
}

function isTooShort({ rules }: Simulated, parent: Turn, billed: number | null): boolean {
  const size = promptSize(parent.cache);
  if (rules.entries === 'marked' && parent.cache.cached > 0) return false;
  if (size < parent.rules.minimum) return true;
  if (billed === null || parent.call.firstPass?.read) return false;
  // A marked prefix just over the minimum can fall under it, since a bill counts a few tokens that no entry holds.
  return rules.entries === 'marked'
    ? size < rules.minimum * 1.05
    : size < Math.max(USUAL_MINIMUM, rules.minimum + rules.step);
}

/** A change after the parent's last breakpoint touches nothing that was cached. */
function withinCache(changes: Changes, parent: Turn): Changes {
  const growth = changes.before.messages.length - parent.prompt.messages.length;
  const last = (parent.cache.writes.at(-1)?.index ?? -1) + growth;
  const isWithin = (row: Row): boolean => flatIndex(changes.before, row.layer, row.from) <= last;
  return { ...changes, rows: changes.rows.filter(isWithin), edits: changes.edits.filter(({ row }) => isWithin(row)) };
}
