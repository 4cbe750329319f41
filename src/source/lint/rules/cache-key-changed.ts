import type { FlowStep } from '../../flow/step';
import { chainOf, startOf } from '../../flow/trace';
import { volatilesIn } from '../../flow/volatile';
import { outlivesCall } from '../../flow/writes';
import { isHistory } from '../../prompt/messages';
import type { Sink } from '../../prompt/sinks';
import type { Site } from '../../site';
import type { Node } from '../../syntax/tree';
import { quote } from '../../syntax/words';
import { PLACES, siteOnFlow, unproven } from '../report';
import { cadenceOfVolatile, isFallback } from './dynamic-value';

const PICKS_FROM_LIST = /\.(slice|find|filter|at)\(/;
/** Only so many characters at the start of an expression are searched. */
const CALL_WITHIN = 80;

/** A `prompt_cache_key` that is new for each request, which sends each one to a machine with a cold cache. */
export function cacheKeyChanged(sink: Sink, flow: FlowStep[]): Site[] {
  const site = (node: Node, step: FlowStep, source: string): Site => {
    const when = isFallback(step) ? 'Where no other is given, the' : 'The';
    const message = `${when} cache key is made from ${source}, so it differs on each request and requests are routed away from their cache. Use one key for a conversation.`;
    const report = { cause: 'cache-key-changed', severity: 'warning', message } as const;
    // An id that comes from a caller, a field or a record may well be the conversation's own.
    const isMadeHere = !chainOf(step).some(({ write }) => write && (write.kind === 'parameter' || outlivesCall(write)));
    return siteOnFlow(node, step, PLACES[sink.kind], isMadeHere && !isFallback(step) ? report : unproven(report));
  };
  const history = flow.find(
    (step) => isWholeHistory(step) && !chainOf(step).some(({ write }) => write?.target.kind === 'member'),
  );
  if (history) return [site(sink.node, startOf(history), 'the whole history, which grows')];
  return volatilesIn(flow)
    .filter((volatile) => volatile.precision === 'instant' && cadenceOfVolatile(volatile) === 'turn')
    .map(({ node, step }) => site(node, step, quote(node)));
}

function isWholeHistory(step: FlowStep): boolean {
  const isPart = ({ node }: FlowStep): boolean =>
    node.kind === 'index' || node.kind === 'comprehension' || PICKS_FROM_LIST.test(node.text.slice(0, CALL_WITHIN));
  const isList = step.node.kind !== 'call' && isHistory(step.node) && !/(id|key)$/i.test(step.node.text);
  return isList && step.rendered && !step.path.length && !chainOf(step).some(isPart);
}
