// A request looks the same whether a choice was settled in the code, or only fell the same way.
import { toolName } from '../apis/message';
import { isSameAgent } from '../lineage/purpose';
import type { CauseId } from '../model/evidence';
import type { Strike } from '../reminders/strikes';
import type { Turn } from '../turns/turn';
import { newestOf } from './counterparts';
import { sentencesSent, type Rerun } from './missing';
import { isNowSorted } from './orders';
import { sentencesIn } from './sentences';

const ORDERS: CauseId[] = ['tools-reordered', 'lines-reordered', 'key-order'];
/** Code chooses these from the conversation, so the same request would bring the same choice. */
const CHOICES: CauseId[] = ['model-changed', 'params-changed', 'cache-key-changed'];
/** Unchanged code often gets through a whole run without these. */
export const MAY_BE_LUCK: CauseId[] = [...ORDERS, ...CHOICES, 'tool-set-changed', 'route-changed'];

/** A run without the fault is no luck if it was less likely than this. */
const IMPLAUSIBLE = 0.01;
const MOST_TURNS = 5;

/** Whether the later turns came from the code that last showed the fault. Only a capture knows. */
export function codeChange(strikes: Strike[], later: Turn[]): 'same' | 'edited' | 'unknown' {
  const codeOf = ({ call }: Turn): string | undefined => call.exchange.launch?.code;
  const faulty = new Set(strikes.flatMap(({ turn }) => codeOf(turn) ?? []));
  const digests = later.flatMap((turn) => codeOf(turn) ?? []);
  if (!faulty.size || !digests.length) return 'unknown';
  return digests.some((digest) => faulty.has(digest)) ? 'same' : 'edited';
}

/** Whether the later turns show the cure itself, and not only the absence of the fault. */
export function showsCure(strikes: Strike[], before: Turn[], later: Turn[]): boolean {
  const isNew = (form: (turn: Turn) => string): boolean => {
    const earlier = new Set(before.map(form));
    return later.every((turn) => !earlier.has(form(turn)));
  };
  const { cause, layer } = strikes[0]?.fault ?? {};
  if (cause === 'no-breakpoint') return true;
  if (cause === 'tool-set-changed') return isNew(({ prompt }) => prompt.tools.map(toolName).sort().join());
  // An order that changes only between processes, as a set's does, may come out sorted.
  return (
    strikes.some(({ turn }) => turn.parent) &&
    isSorted(strikes, later) &&
    isNew(({ epoch }) => String(layer === 'tools' ? epoch.tools : epoch.system))
  );
}

/** Whether anything but the absence of the fault suggests that an edit has settled it. Any edit changes the digest. */
export function pointsToEdit(strikes: Strike[], rerun: Rerun, later: Turn[]): boolean {
  const repeated = strikes.filter(({ turn }) => rerun.pairs.has(turn));
  return (
    isSorted(strikes, later) ||
    repeated.some((strike) => isChosen(strike, rerun.before)) ||
    repeated.slice(-MOST_TURNS).some((strike) => isSwitchInText(strike, rerun))
  );
}

/** Whether the last run is too long to have missed the fault by chance, by Laplace's rule of succession. */
export function isBeyondLuck(strikes: Strike[], { before, after }: Rerun): boolean {
  const [example] = strikes;
  if (!example) return false;
  const isWithin = strikes.some(({ turn }) => turn.parent);
  // What differs between conversations may be drawn only once for each process.
  const drawsIn = (turns: Turn[]): number =>
    new Set(
      turns
        .filter(({ parent, call }) => !call.failed && (parent !== null) === isWithin)
        .filter(({ prompt }) => isSameAgent(example.turn.prompt, prompt))
        .map(({ n, call }) => (isWithin ? n : call.exchange.launch?.time)),
    ).size;
  const [draws, struck] = [drawsIn(before), drawsIn(strikes.map(({ turn }) => turn))];
  const clean = drawsIn(after) - Number(!isWithin);
  let chance = 1;
  for (let i = 0; i < clean; i++) chance *= (Math.max(0, draws - struck) + 1 + i) / (draws + 2 + i);
  return chance < IMPLAUSIBLE;
}

function isSorted(strikes: Strike[], later: Turn[]): boolean {
  const last = strikes.at(-1);
  if (!last || !ORDERS.includes(last.fault.cause)) return false;
  return later.slice(-MOST_TURNS).every((turn) => isNowSorted(last, turn));
}

/** A change just after a failed request is a fallback, and a replay has no failures. */
function isChosen({ turn, fault }: Strike, before: Turn[]): boolean {
  const isReserialised = fault.cause === 'key-order' && fault.layer === 'messages';
  const isFallback = before.some(({ n, call }) => call.failed && n < turn.n && n > (turn.parent?.parent?.n ?? 0));
  return (isReserialised || CHOICES.includes(fault.cause)) && !isFallback;
}

/** Where the tools once changed, the model is now told something new. So the mode did switch, and the tools held. */
function isSwitchInText({ turn, fault }: Strike, { pairs }: Rerun): boolean {
  const later = pairs.get(turn);
  if (fault.cause !== 'tool-set-changed' || !later?.parent) return false;
  const written = ({ prompt }: Turn): string[] =>
    newestOf(prompt).flatMap((block) =>
      sentencesIn([block]).flatMap(({ masked, isReminder }) =>
        isReminder || block.content.kind !== 'result' ? masked : [],
      ),
    );
  const known = new Set([...sentencesSent([turn]).map(({ masked }) => masked), ...written(later.parent)]);
  return written(later).some((sentence) => !known.has(sentence));
}
