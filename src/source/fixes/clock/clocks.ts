// The clocks behind a value in a prompt.
import type { FlowStep } from '../../flow/step';
import { chainOf, STEPS, trace } from '../../flow/trace';
import { volatilesIn } from '../../flow/volatile';
import { nodeAt } from '../../prompt/sites';
import { callsOwnCode } from '../../semantic/call-graph';
import { definitionsOf } from '../../semantic/symbols';
import { readsOf } from '../../semantic/uses';
import type { Workspace } from '../../semantic/workspace';
import type { Site } from '../../site';
import { callOf } from '../../syntax/shapes';
import type { Node } from '../../syntax/tree';

export interface Clock {
  /** The call that reads the time. */
  node: Node;
  /** The expressions that its value passes through, from the call to the prompt's text. */
  way: Node[];
}

/** Those that show more than the date. */
export function clocksAt(workspace: Workspace, site: Site): Clock[] {
  const starts = [site.filler, site.hole, site].flatMap((span) => (span && nodeAt(workspace, span)) ?? []);
  for (const start of starts) {
    const clocks = volatilesIn(trace(start, STEPS.oneValue)).filter(
      ({ kind, precision }) => kind === 'clock' && precision !== 'day',
    );
    if (clocks.length) return clocks.map(({ node, step }) => ({ node, way: wayOf(step) }));
  }
  return [];
}

/** A trace may start inside an expression such as `now().isoformat()`, whose rest is part of the way too. */
function wayOf(step: FlowStep): Node[] {
  const way = chainOf(step).map(({ node }) => node);
  for (let outer = way.at(-1)?.parent; outer && /^(member|call|wrapper)$/.test(outer.kind); outer = outer.parent) {
    way.push(outer);
  }
  return way;
}

/** Whether code other than the prompt gets the value of one of these expressions. */
export function isShared(way: Node[]): boolean {
  return way.some((node) => {
    const isOwnCall = node.kind === 'call' && callsOwnCode(node);
    const named = isOwnCall ? callOf(node)?.callee : node;
    const isVariable = named?.kind === 'name' || (named?.kind === 'member' && definitionsOf(named).length > 0);
    return named !== undefined && isVariable && readsOf(named).length > 1;
  });
}
