// What a changing piece of the system prompt costs where it is, and in either kind of reminder.
import { USUAL_PRICE, type Price } from '../cache/cost';
import { promptSize } from '../cache/simulator';
import { render } from '../diff/render';
import { isReply } from '../model/block';
import type { Placement } from '../model/evidence';
import { type History } from '../model/history';
import type { Turn } from '../turns/turn';
import { timeless } from './pieces';
import { piecesOf, type Strike } from './strikes';

/** The requests in a conversation of ordinary length. */
export const ORDINARY_LENGTH = 20;

/** Sizes are in tokens, and averages over the log. */
export interface Profile {
  /** The sentence or section that a fix lifts. */
  size: number;
  /** The share of requests in which it has changed, and in which a stored reminder is therefore added. */
  rate: number;
  storedRate: number;
  /** What a change loses on the second request, and how much more on each later one. */
  lost: number;
  growth: number;
  /** The requests in a conversation of this log. */
  length: number;
  price: Price;
  /** The price of a trailing reminder's tokens. */
  trailingPrice: number;
}

const SAMPLES = 4;

/** `agent` holds all the turns that a fix would change, and `strikes` those that the fault struck. */
export function profileOf(agent: Turn[], strikes: Strike[]): Profile {
  const depths = new Map<Turn | null, number>();
  for (const turn of agent) depths.set(turn, turn.reset ? 1 : (depths.get(turn.parent) ?? 0) + 1);
  const later = agent.filter((turn) => depths.get(turn) !== 1);
  const struck = strikes.map(({ turn }) => turn).filter((turn) => (depths.get(turn) ?? 1) > 1);
  const sample = strikes.filter((_, i) => i % Math.ceil(strikes.length / SAMPLES) === 0);
  const texts = piecesOf(sample).map((piece, i) => piece?.text ?? sample[i]?.fault.change?.after ?? '');
  const isClock = sample.every(({ fault: { change } }) => change && timeless(change.after) === timeless(change.before));

  const stored = (turn: Turn | null): number => (turn ? turn.cache.cached || promptSize(turn.cache) : 0);
  const growth = Math.max(0, mean(later.map((turn) => stored(turn) - stored(turn.parent))));
  const lost = struck.map((turn) => stored(turn.parent) - turn.cache.matched - growth * ((depths.get(turn) ?? 2) - 2));
  const size = mean(sample.map(({ turn }, i) => (texts[i]?.length ?? 0) * tokensPerCharacter(turn)));
  const { price: listed, rules, cache } = sample[0]?.turn ?? {};
  const usual = listed ?? { ...USUAL_PRICE, write: USUAL_PRICE.input * (rules?.writeFees?.[0] ?? 1) };
  const price = (cache?.writes.at(-1)?.ttl ?? 0) > (rules?.ttl ?? 0) ? { ...usual, write: usual.writeLong } : usual;
  return {
    size,
    rate: struck.length / Math.max(later.length, 1),
    storedRate:
      struck.filter((turn) => !isClock || !isToolStep(turn.prompt.messages)).length / Math.max(later.length, 1),
    lost: Math.max(size, mean(lost)),
    growth,
    length: agent.length / Math.max(agent.length - later.length, 1),
    price,
    trailingPrice: rules?.entries === 'marked' ? price.input : price.write,
  };
}

/** The dollars that a placement saves over one conversation of `length` requests. Negative where it costs more. */
export function savedOver(length: number, placement: Placement, profile: Profile): number {
  const { size, rate, storedRate, lost, growth, price, trailingPrice } = profile;
  const steps = length - 1;
  // Each later request meets what the steps before it added.
  const meetings = (steps * Math.max(steps - 1, 0)) / 2;
  const fault = rate * (steps * lost + meetings * growth) * (price.write - price.read);
  const reminders =
    placement === 'stored'
      ? storedRate * size * (steps * price.write + meetings * price.read)
      : size * (length * trailingPrice - price.write - steps * price.read);
  return (fault - reminders) / 1e6;
}

/** Whether a history ends with tool results, and not with something that the user said. */
export function isToolStep(messages: History): boolean {
  return messages.findLast((block) => !isReply(block) && block.content.kind !== 'tool')?.content.kind === 'result';
}

function tokensPerCharacter({ prompt: { tools, system }, cache: { sizes } }: Turn): number {
  const blocks = system.length ? system : tools;
  const end = tools.length + system.length - 1;
  const characters = blocks.reduce((sum, { content }) => sum + render(content).length, 0);
  return (sizes.upTo(end) - sizes.upTo(end - blocks.length)) / Math.max(characters, 1);
}

function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / Math.max(values.length, 1);
}
