// Tells whether a random fault, such as an unstable order, is cured or only happened not to occur.
import { toolName } from '../apis/message';
import { sum } from '../base/sum';
import { render } from '../diff/render';
import { isSameAgent } from '../lineage/purpose';
import type { CauseId } from '../model/evidence';
import type { FaultInTurn } from '../reminders/occurrences';
import type { Turn } from '../turns/turn';

/** One run of the unedited code, and where it had the fault. */
export interface Baseline {
  turns: Turn[];
  faults: FaultInTurn[];
}

/** Unedited code may get through a whole run without these. */
const RANDOM: CauseId[] = [
  'tools-reordered',
  'lines-reordered',
  'key-order',
  'tool-set-changed',
  'model-changed',
  'route-changed',
  'params-changed',
  'cache-key-changed',
  'concurrent-write',
];

const SIGNIFICANCE = 0.01;
/** If a fault shows in this many runs and then not in as many, the chance of that is at most 1 in 256. */
const DECISIVE_RUNS = 4;
/** One run may keep a random order from start to end, but hardly three the same one. */
const AGREEING_RUNS = 3;
const MOST_RUNS = 8;

export function isRandom(cause: CauseId): boolean {
  return RANDOM.includes(cause);
}

/** Whether these runs without a random fault are too many, or too different, to be the unedited code's. */
export function isBeyondChance(baselines: Baseline[], cleanRuns: Turn[][]): boolean {
  const example = baselines.flatMap(({ faults }) => faults)[0];
  if (!example || baselines.some(mayBeFallback)) return false;
  const faulty = baselines.filter(({ faults }) => faults.length > 0);
  if (faulty.length === baselines.length && Math.min(faulty.length, cleanRuns.length) >= DECISIVE_RUNS) return true;
  const affected = sum(baselines.map(({ faults }) => faults.length));
  const before = sum(baselines.map(({ turns }) => countChances(example, turns)));
  const after = sum(cleanRuns.map((turns) => countChances(example, turns)));
  return fisher(affected, before, after) <= SIGNIFICANCE || isNewArrangement(example, baselines, cleanRuns);
}

/** How many edited runs can settle a random fault, if it shows as often as in this run. With controls, as many of those. */
export function runsToSettle({ turns, faults }: Baseline, isControlled: boolean): number {
  const [example] = faults;
  if (!example) return 1;
  const each = countChances(example, turns);
  for (let runs = 2; runs <= (isControlled ? DECISIVE_RUNS : MOST_RUNS); runs++) {
    const controls = isControlled ? runs : 1;
    // The controls may show it less often than the capture did.
    const margin = isControlled ? SIGNIFICANCE : 1;
    if (fisher(faults.length * controls, each * controls, each * runs) <= SIGNIFICANCE * margin) return runs;
  }
  return isControlled ? DECISIVE_RUNS : AGREEING_RUNS;
}

/** A change just after a failed request may be a fallback, which a run without failures never shows. */
function mayBeFallback({ turns, faults }: Baseline): boolean {
  const failures = turns.filter(({ call }) => call.failed);
  const followsFailure = ({ turn }: FaultInTurn): boolean =>
    failures.some(({ n }) => n < turn.n && n > (turn.parent?.parent?.n ?? 0));
  return faults.length > 0 && faults.every(followsFailure);
}

/** Fisher's exact test: the chance that all faults fall on the earlier requests, if the edit made no difference. */
function fisher(faults: number, earlier: number, later: number): number {
  const before = Math.max(earlier, faults);
  let chance = 1;
  for (let i = 0; i < faults; i++) chance *= (before - i) / (before + later - i);
  return chance;
}

/** How many requests could have shown the fault: those that continue a conversation, or else those that open one. */
function countChances({ turn: example }: FaultInTurn, turns: Turn[]): number {
  const own = turns.filter(({ call, prompt }) => !call.failed && isSameAgent(example.prompt, prompt));
  const openings = own.filter(({ parent }) => !parent).length;
  return example.parent ? own.length - openings : Math.max(0, openings - 1);
}

/** Whether the edited code holds to a set of tools or an order that the unedited code never sent. */
function isNewArrangement(example: FaultInTurn, baselines: Baseline[], cleanRuns: Turn[][]): boolean {
  const isOwn = ({ prompt }: Turn): boolean => isSameAgent(example.turn.prompt, prompt);
  const earlier = baselines.flatMap(({ turns }) => turns).filter(isOwn);
  const later = cleanRuns.flat().filter(isOwn);
  const isNew = (read: (turn: Turn) => string): boolean => {
    const known = new Set(earlier.map(read));
    return !later.some((turn) => known.has(read(turn)));
  };
  const isAgreed = (read: (turn: Turn) => string): boolean =>
    cleanRuns.length >= AGREEING_RUNS && new Set(later.map(read)).size === 1;
  switch (example.fault.cause) {
    case 'tool-set-changed':
      return isNew(sortedNames);
    case 'tools-reordered':
      // A tool that was added or renamed makes any order new.
      return isNew(toolOrder) && !isNew(sortedNames) && (later.every(hasSortedTools) || isAgreed(toolOrder));
    case 'lines-reordered':
    case 'key-order':
      return isNew(headText) && !isNew(headLetters) && isAgreed(headText);
    default:
      return false;
  }
}

function toolOrder({ prompt }: Turn): string {
  return prompt.tools.map(toolName).join();
}

function sortedNames({ prompt }: Turn): string {
  return prompt.tools.map(toolName).sort().join();
}

function hasSortedTools(turn: Turn): boolean {
  const names = turn.prompt.tools.map(toolName);
  const byLocale = names.toSorted((a, b) => a.localeCompare(b));
  return [sortedNames(turn), byLocale.join()].includes(names.join());
}

function headText({ prompt }: Turn): string {
  return [...prompt.tools, ...prompt.system].map(({ content }) => render(content)).join('\n');
}

/** The same for two heads that differ only in their order. */
function headLetters(turn: Turn): string {
  return headText(turn).replace(/\W/g, '').split('').sort().join('');
}
