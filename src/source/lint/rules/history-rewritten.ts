import type { FlowStep } from '../../flow/step';
import { frameworksOf } from '../../frameworks';
import type { Site } from '../../site';
import { callOf } from '../../syntax/shapes';
import { quote } from '../../syntax/words';
import { siteOnFlow } from '../report';

/** A framework's pruning that is told to spare the last messages: what it spares now, it strips next turn. */
export function historyRewritten(_request: unknown, flow: FlowStep[]): Site[] {
  return flow.flatMap((step) => {
    const call = step.node.kind === 'call' ? callOf(step.node) : undefined;
    if (!call || !frameworksOf(step.node.file).some((framework) => framework.rewritesHistory?.(call))) return [];
    const message = `${quote(call.callee)} strips messages that the last request sent whole, so the history misses the cache from there on. Prune rarely, and store the result.`;
    return [siteOnFlow(step.node, step, 'the history', { cause: 'history-rewritten', severity: 'info', message })];
  });
}
