// A cure has a cost of its own. These work it out as a replay would, but from the log's totals, so a report stays quick.
import { toolName } from '../apis/message';
import { count, dollars, duration } from '../base/format';
import { inputCost, withRead, type Price, type Split } from '../cache/cost';
import { estimateBlock } from '../cache/estimate';
import { scopeOf } from '../cache/scope';
import { promptSize } from '../cache/simulator';
import { idleSeconds } from '../causes/scene';
import type { CauseId, ReminderAdvice } from '../model/evidence';
import { ORDINARY_LENGTH, savedOver, type Profile } from '../reminders/profile';
import type { Turn } from '../turns/turn';

/** What the whole log shows of a fault. */
export interface Course {
  /** All the turns that a fix would change. */
  agent: Turn[];
  struck: Turn[];
  profile?: Profile;
  reminder?: ReminderAdvice;
}

/** Each gives undefined where the usual cure holds. */
export const PRICED_CURES: Partial<Record<CauseId, (course: Course) => string | undefined>> = {
  'dynamic-value': reminderCure,
  'system-changed': reminderCure,
  'tool-edited': reminderCure,
  'tool-set-changed': toolsCure,
  'model-changed': switchCure,
  'unsafe-fork': forkCure,
  'no-breakpoint': markerCure,
  'breakpoint-misplaced': markerCure,
  expired: lifetimeCure,
};

function reminderCure({ profile, reminder }: Course): string | undefined {
  // Between separate requests the saving is the shared start, whatever the placement.
  if (!profile || !reminder || profile.rate === 0) return undefined;
  const section = `this section of about ${count(profile.size)} tokens`;
  if (savedOver(Math.max(profile.length, ORDINARY_LENGTH), reminder.cheaper, profile) < 0) {
    return `Make ${section} smaller, or change it less often: reminders that carry it would cost more than the misses do.`;
  }
  if (reminder.cheaper === 'trailing') {
    return `Keep the system prompt fixed, and end each request with ${section} as a reminder, after the last breakpoint. Stored copies would cost more.`;
  }
  return savedOver(profile.length, 'stored', profile) < 0
    ? 'Send what changes as a reminder that stays in the history. That pays only in conversations longer than these.'
    : undefined;
}

function toolsCure({ agent, struck }: Course): string | undefined {
  const sizes = new Map<string, number>();
  const own = agent.map(({ prompt, rules }) =>
    prompt.tools.reduce((sum, tool) => {
      const name = toolName(tool);
      if (!sizes.has(name)) sizes.set(name, estimateBlock(tool.content, rules.tokenizer));
      return sum + (sizes.get(name) ?? 0);
    }, 0),
  );
  const all = [...sizes.values()].reduce((sum, size) => sum + size, 0);
  const carrying = total(
    agent,
    ({ parent }, price, i) => (all - (own[i] ?? all)) * (parent ? price.read : price.write),
  );
  // A tool that a turn adds is written there today, and would be read.
  const isStruck = new Set(struck);
  const adding = total(agent, (turn, price, i) =>
    isStruck.has(turn) ? Math.max(0, (own[i] ?? 0) - (own[i - 1] ?? 0)) * (price.write - price.read) : 0,
  );
  return carrying > adding + total(struck, ({ wastedUsd }) => (wastedUsd ?? 0) * 1e6)
    ? 'Choose the tools once for each conversation, or change them less often: sending all of them every time would cost more than these misses.'
    : undefined;
}

function switchCure({ agent, struck }: Course): string | undefined {
  const isSwitch = new Set(struck);
  const kept = new Map<Turn | null, Price>();
  let saved = 0;
  for (const turn of agent) {
    const price = kept.get(turn.parent) ?? (isSwitch.has(turn) ? turn.parent?.price : undefined);
    if (!price) continue;
    kept.set(turn, price);
    saved += savedAgainst(turn, isSwitch.has(turn) ? withRead(turn.split, turn.lost) : turn.split, price);
  }
  return saved > 0
    ? `The switch paid for itself here, by ${dollars(saved)}. It costs least between tasks, when the history is short.`
    : undefined;
}

function forkCure({ struck }: Course): string | undefined {
  let saved = 0;
  for (const turn of struck) {
    const { parent, cache, prompt, retoldBlocks } = turn;
    if (!parent?.price) continue;
    // It would read all of its parent's prompt, and add its own system prompt and task.
    const [tools, head] = [prompt.tools.length, prompt.tools.length + prompt.system.length];
    const sizeAt = (blocks: number): number => cache.sizes.upTo(blocks - 1);
    const added = sizeAt(head) - sizeAt(tools) + promptSize(cache) - sizeAt(head + retoldBlocks);
    const read = promptSize(parent.cache);
    saved += savedAgainst(turn, { prompt: read + added, read, written: 0, writtenLong: 0 }, parent.price);
  }
  return saved > 0
    ? `Leave it: this call cost ${dollars(saved)} less than it would with the conversation's model, tools and system prompt.`
    : undefined;
}

/** How much less a turn cost than it would have with another split and price. */
function savedAgainst({ usd, call }: Turn, split: Split, price: Price): number {
  return usd === null ? 0 : inputCost(split, price) + ((call.usage?.output ?? 0) * price.output) / 1e6 - usd;
}

function markerCure({ agent, struck }: Course): string | undefined {
  if (!struck.some(({ parent, rules }) => parent && rules.writeFees)) return undefined;
  const warm = new Set(struck.filter((turn) => pauseBefore(turn) <= turn.rules.ttl));
  const saved = total(agent, (turn, price) => {
    const { prompt, read, written } = turn.split;
    const stored = turn.cache.sizes.upTo(turn.cache.unread?.index ?? -1);
    const found = warm.has(turn) ? Math.max(turn.lost, stored - read) : 0;
    return (
      found * (price.input - price.read) - Math.max(0, prompt - read - written - found) * (price.write - price.input)
    );
  });
  return saved < 0
    ? 'Leave it: on this traffic the writes would cost more than the reads save. Markers pay once a history is sent again soon and often.'
    : undefined;
}

function lifetimeCure({ agent, struck }: Course): string | undefined {
  const isBridged = (turn: Turn): boolean =>
    pauseBefore(turn) < (turn.rules.longTtl ?? 0) && scopeOf((turn.parent ?? turn).call) === scopeOf(turn.call);
  const bridged = new Set(
    struck.filter((turn) => isBridged(turn) && turn.faults[0]?.cause === 'expired' && turn.price),
  );
  const [example] = bridged;
  if (!example) return undefined;
  const saved = total(agent, (turn, price) => {
    const { written, writtenLong } = turn.split;
    const found = bridged.has(turn) ? turn.lost : 0;
    return (
      found * (price.write - price.read) - Math.max(0, written - writtenLong - found) * (price.writeLong - price.write)
    );
  });
  const lifetime = `lifetime of ${duration(example.rules.longTtl ?? 0)}`;
  return saved > 0
    ? `Ask for the ${lifetime}. Its writes cost more, and it would still have saved about ${dollars(saved)} here.`
    : `Compact the history before a break, so that less is sent again. Writes with the ${lifetime} would have cost more than these pauses.`;
}

function pauseBefore(turn: Turn): number {
  return (turn.parent && idleSeconds({ turn, earlier: turn.parent })) ?? 0;
}

/** Sums tokens times their prices over the turns that have a price, in dollars. */
function total(turns: Turn[], amount: (turn: Turn, price: Price, index: number) => number): number {
  return turns.reduce((sum, turn, i) => sum + (turn.price ? amount(turn, turn.price, i) : 0), 0) / 1e6;
}
