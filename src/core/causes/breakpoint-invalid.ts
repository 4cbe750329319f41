import type { Call } from '../apis/call';
import { duration } from '../base/format';
import { isMarkable, lastMarkable, marksOf } from '../cache/breakpoints';
import type { Fault } from '../model/fault';
import { blockAt } from '../model/prompt';
import type { Simulated } from '../turns/turn';
import { RANK } from './miss-context';

const ABOUT_MARKERS = /cache_control|cachePoint|cache point|prompt_cache_breakpoint/i;

/** Markers that the provider refused, or would refuse. A request with a bill was accepted, so it has no such fault. */
export function breakpointInvalid(turn: Simulated): Fault[] {
  const { call } = turn;
  const isRefused = call.failed && (call.exchange.status ?? 400) === 400;
  if (call.usage || (call.failed && !isRefused)) return [];
  const isBlamed = ABOUT_MARKERS.test(call.error ?? '');
  const found = isBlamed || !call.error ? brokenRule(turn) : undefined;
  if (!found && !isBlamed) return [];
  const { key = 'other', what = 'The request has a marker that is not allowed', cure } = found ?? {};
  const message = `${what}, so the provider ${call.failed ? 'refused' : 'would refuse'} it.`;
  return [{ cause: 'breakpoint-invalid', key, title: 'Breakpoints refused', message, cure, rank: RANK.fork }];
}

function brokenRule({
  call,
  prompt,
  rules,
  cache,
}: Simulated): { key: string; what: string; cure: string } | undefined {
  const most = rules.mostBreakpoints;
  if (most === undefined || !cache.writes.length) return undefined;
  if (rules.refusesTopLevelMarker && call.exchange.request.cache_control && isDirect(call)) {
    return {
      key: 'top level',
      what: 'The request has a top-level cache_control, which bedrock-runtime does not take',
      cure: 'Put cache_control on the last block of the newest message instead.',
    };
  }
  // A request that continues a stored response is checked only for the markers that it sends itself.
  const marked = marksOf(call.sent).map(({ block }) => block);
  const { automatic } = call.sent.caching;
  const last = blockAt(call.sent, lastMarkable(call.sent));
  // A top-level marker shares the slot of a marker on the last block, unless all slots are taken.
  const takesOwnSlot = automatic !== undefined && (!last?.mark || marked.length >= most);
  const count = takesOwnSlot ? marked.length + 1 : marked.length;
  if (count > most) {
    return {
      key: 'count',
      what: `The request has ${count} breakpoints${automatic ? ', counting the top-level one,' : ''} where the maximum is ${most}`,
      cure: `Send at most ${most}: keep those on the system prompt and the newest message, and clear older ones first.`,
    };
  }
  const marks = [...marked.map(({ mark }) => mark), automatic].filter((mark) => mark !== undefined);
  const ttls = marks.map((mark) => mark.ttl ?? rules.ttl);
  const late = ttls.findIndex((ttl, i) => ttl > (ttls[i - 1] ?? Infinity));
  const isAtOdds = automatic && last?.mark && ttls.at(-1) !== ttls.at(-2);
  if (late > 0 || isAtOdds) {
    const place = late > 0 ? late : ttls.length - 1;
    return {
      key: 'order',
      what: `The breakpoint at ${marked[place]?.path ?? 'the top level'} lives for ${duration(ttls[place] ?? 0)} and follows one that lives for ${duration(ttls[place - 1] ?? 0)}`,
      cure: 'Give all breakpoints the same ttl, or put the long-lived ones first: tools, then system prompt, then messages.',
    };
  }
  const unmarkable = marked.find((block) => !isMarkable(block)) ?? prompt.deferred.find(({ mark }) => mark);
  return (
    unmarkable && {
      key: 'place',
      what: `The marker at ${unmarkable.path} is on thinking, empty text or a tool with defer_loading`,
      cure: 'Move the marker to the nearest block before it that is none of these.',
    }
  );
}

/** A gateway on the way may move a marker to where the provider takes it. */
function isDirect({ route: { host, provider } }: Call): boolean {
  return provider?.hosts.test(host) === true;
}
