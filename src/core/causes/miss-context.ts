import { toolName } from '../apis/message';
import { excerpt, list, quote } from '../base/format';
import { asText } from '../base/json';
import type { Changes, PromptEdit, ParamChange } from '../diff/changes';
import { skeleton } from '../diff/dynamic';
import { commonPrefix, isRespaced } from '../diff/text';
import { isChip } from '../model/chip';
import type { Fault } from '../model/fault';
import { headLength, LAYERS } from '../model/prompt';
import { cacheOrder } from '../providers/engines';
import { HOUR } from '../providers/provider';
import type { Excuse, Simulated, Turn } from '../turns/turn';

/** A turn that lost tokens, beside the earlier turn whose prompt it could have reused. */
export interface MissContext {
  turn: Simulated;
  earlier: Turn;
  changes: Changes;
  /** The tokens that it did read. */
  read: number;
  /** Its breakpoints leave part of the earlier prompt uncached. */
  isUncovered: boolean;
}

/** What a turn that continues no other lost of the start that it shares with an earlier one. */
export interface SharedStartLoss {
  lost: number;
  faults: Fault[];
  /** The turn whose tools and system prompt this one could have read. */
  sibling?: Turn;
  changes?: Changes;
  excuse?: Excuse;
}

/** The size of the tools and the system prompt is an estimate. */
const HEAD_ERROR = 1.25;

/**
 * The faults of a turn are sorted by rank, and the lowest is its cause. Changes to the prompt lie between `unreachable`
 * and `behindText`, in the order in which the cache reads them.
 */
export const RANK = {
  fork: -4,
  model: -3,
  /** The entry was out of reach, so no change of text made a difference. */
  unreachable: -2,
  /** Would cost tokens once the faults in the text are mended. */
  behindText: 1e6,
  /** Fits the bill, though no rule predicts it. Counts only where nothing else explains the loss. */
  plausible: 2e6,
};
/** More than any layer has edits, so that the layer decides first. */
const RANKS_PER_LAYER = 1e5;
const LABEL_LENGTH = 24;
const MOST_TOOLS_NAMED = 4;
/** What is left of an emoji where a text is cut in the middle of it. */
const HALF_OF_SURROGATE_PAIR = /^[\udc00-\udfff]/;

/** The place of a change in the prompt, as a rank. A parameter comes just before the first layer that it loses. */
export function rankOf(change: PromptEdit | ParamChange, { changes, turn }: MissContext): number {
  if ('row' in change)
    return cacheOrder(turn.rules).indexOf(change.row.layer) * RANKS_PER_LAYER + 1 + changes.edits.indexOf(change);
  return change.loses ? LAYERS.indexOf(change.loses) * RANKS_PER_LAYER : RANK.plausible;
}

/** The fields of a fault that say where an edit lies. */
export function located(
  edit: PromptEdit,
  miss: MissContext,
): Pick<Fault, 'rank' | 'layer' | 'change' | 'tools' | 'block'> {
  const tool = toolOf(edit);
  return {
    rank: rankOf(edit, miss),
    layer: tool ? 'tools' : edit.row.layer,
    change: edit.change,
    tools: tool ? [tool] : undefined,
    block: edit.row.layer === 'messages' && !tool ? (edit.row.before ?? edit.row.after)?.path : undefined,
  };
}

export function toolOf({ row }: PromptEdit): string | undefined {
  const block = row.after ?? row.before;
  return block?.content.kind === 'tool' ? toolName(block) : undefined;
}

/** Where an edit lies, in a few words and in full. */
export function placeOf(edit: PromptEdit): { short: string; long: string } {
  const tool = toolOf(edit);
  if (tool) return { short: `tool ${excerpt(tool, 40)}`, long: `the definition of ${toolList([tool])}` };
  if (edit.row.layer === 'system') return { short: 'system prompt', long: 'the system prompt' };
  const { role, kind } = (edit.row.before ?? edit.row.after)?.content ?? {};
  const what = kind === 'result' || kind === 'call' ? `tool ${kind}` : `${excerpt(role ?? '', 20)} message`;
  return { short: 'history', long: `an earlier ${what} (${edit.leaf.path})` };
}

/** The fixed words just before a changed value, which tell two values in one prompt apart. */
export function labelOf({ change }: PromptEdit): string {
  return skeleton(change.left.slice(change.left.lastIndexOf('\n') + 1)).slice(-LABEL_LENGTH);
}

export function describeChange({ change, leaf }: PromptEdit): string {
  const { before, after } = change;
  if (isRespaced(before, after)) return 'only its spaces or line ends differ';
  if (isChip(asText(leaf.before)) || isChip(asText(leaf.after))) return 'its bytes differ';
  if (!before.trim()) return `${quote(after)} was added`;
  const [from, to] = excerptsAtDifference(before, after, 40);
  return after.trim() ? `“${from}” became “${to}”` : `${quote(before)} was removed`;
}

/** Two values for a sentence. Where an excerpt would end before they differ, both start just before the difference. */
export function excerptsAtDifference(before: string, after: string, length: number): [string, string] {
  const shared = commonPrefix(before, after);
  const start = shared < length - 4 ? 0 : shared - Math.floor(length / 2);
  const cut = (text: string): string =>
    excerpt(start ? `…${text.slice(start).replace(HALF_OF_SURROGATE_PAIR, '')}` : text, length);
  return [cut(before), cut(after)];
}

export function mcpServer(tool: string): string | undefined {
  return /^mcp__(.+?)__/.exec(tool)?.[1];
}

/** Names tools, and names the MCP server for those that have one. */
export function toolList(names: string[]): string {
  const servers = new Map<string, string[]>();
  for (const name of names) {
    const server = mcpServer(name) ?? '';
    const tools = servers.get(server) ?? [];
    tools.push(name);
    servers.set(server, tools);
  }
  const groups = [...servers].map(([server, tools]) => {
    const own = tools.map((name) => excerpt(server ? name.slice(`mcp__${server}__`.length) : name));
    const isNamed = tools.length <= (servers.size > 1 ? 1 : MOST_TOOLS_NAMED);
    const shown = isNamed ? `tool${own.length > 1 ? 's' : ''} ${list(own)}` : `${own.length} tools`;
    if (server) return `${shown} of MCP server ${excerpt(server)}`;
    return isNamed ? shown : `${shown} (${list(own, 2)})`;
  });
  return list(groups);
}

/** Seconds from the start of the earlier turn to the start of this one. */
export function idleSeconds({ turn, earlier }: Pick<MissContext, 'turn' | 'earlier'>): number | undefined {
  const then = earlier.call.exchange.time;
  const now = turn.call.exchange.time;
  return then === undefined || now === undefined ? undefined : (now - then) / 1000;
}

/** Whether the earlier turn's entry had outlived its usual time, so that no model or route could have read it. */
export function hadExpired(miss: Pick<MissContext, 'turn' | 'earlier'>): boolean {
  const ttl = miss.earlier.cache.writes.at(-1)?.ttl ?? Infinity;
  return (idleSeconds(miss) ?? 0) > (Number.isFinite(ttl) ? ttl : HOUR) && miss.earlier.cache.writes.length > 0;
}

/** Whether a read of this many tokens surely reaches into the messages. */
export function readsHistory({ prompt, cache, rules }: Simulated, read: number): boolean {
  return read > cache.sizes.upTo(headLength(prompt) - 1) * HEAD_ERROR + rules.slack;
}

/** Whether a turn's bill shows that it neither read nor wrote anything. */
export function storedNothing({ call: { usage } }: Simulated): boolean {
  return usage?.read === 0 && !usage.written;
}

/** Whether the provider's own diagnosis names a layer that the log lacks, so that no diff can show it. */
export function isDiagnosed({ turn }: MissContext, layer: (typeof LAYERS)[number]): boolean {
  return turn.prompt.missing.includes(layer) && turn.call.diagnosis === `${layer}_changed`;
}
