// Follows a value forward. Syntax proposes where it may go, and the backward trace decides whether it does.
import { memo } from '../memo';
import { calleesOf, callSitesOf } from '../semantic/call-graph';
import { bindingOf, definitionsIn, type Definition } from '../semantic/scopes';
import { readsOf } from '../semantic/uses';
import { argumentFor, callAround, callOn, memberOf, targetOf, valueOf } from '../syntax/shapes';
import type { CallNode, Node } from '../syntax/tree';
import { trace } from './trace';
import { isInsertion } from './writes';

const MAX_VISITS = 300;
const MAX_STEPS_BACK = 150;
const MAX_STEPS_OF_WHOLE_WAY = 600;

/** The expressions that take this one's value next: the one around it, or reads of where it is put. */
export const consumersOf = memo(
  (node: Node): Node[] =>
    [...new Set(proposalsFor(node))].filter((proposal) =>
      trace(proposal, MAX_STEPS_BACK).some((step) => step.node === node),
    ),
  [],
);

/** The nearest expressions on each way forward that are wanted. A way ends at one that is not allowed. */
export function firstForward(
  start: Node,
  isWanted: (node: Node) => boolean,
  isAllowed: (node: Node, from: Node) => boolean = () => true,
): Node[] {
  const visited = new Set([start]);
  const found: Node[] = [];
  for (const node of visited) {
    if (isWanted(node)) found.push(node);
    else if (visited.size < MAX_VISITS) {
      for (const next of consumersOf(node)) if (isAllowed(next, node)) visited.add(next);
    }
  }
  // Check the whole way too: a member that is read from an object need not be the one that was put into it.
  return found.filter((node) => trace(node, MAX_STEPS_OF_WHOLE_WAY).some((step) => step.node === start));
}

/** Where the syntax lets a value go next. */
function proposalsFor(node: Node): Node[] {
  const { parent } = node;
  if (!parent) return [];
  if (parent.kind === 'assignment') {
    if (valueOf(parent) !== node) return [];
    const targets = definitionsIn(parent).map(({ target }) => target);
    return [...targets, ...ownersOf(targetOf(parent))].flatMap(readsOf);
  }
  const isResult = parent.kind === 'return' || (parent.kind === 'function' && node.field === 'body');
  if (isResult) return resultsOf(node.closest('function'));
  if (parent.kind === 'loop' || parent.type === 'for_in_clause') return definitionsIn(parent).flatMap(localReadsOf);

  const call = parent.kind === 'wrapper' ? undefined : callAround(node);
  if (call?.receiver && isInsertion(call)) return readsOf(call.receiver);
  const inCallees = call ? parametersGiven(call, node).flatMap(localReadsOf) : [];
  const outer = callOn(node)?.node ?? node.closest(({ kind }) => kind !== 'other' && kind !== 'pair');
  return outer ? [...inCallees, outer] : inCallees;
}

/** The parameters of the program's own functions that get this argument. */
function parametersGiven(call: CallNode, argument: Node): Definition[] {
  return calleesOf(call.node).flatMap((fn) =>
    definitionsIn(fn).filter(({ kind, node }) => kind === 'parameter' && argumentFor(call, fn, node) === argument),
  );
}

function localReadsOf({ target }: Definition): Node[] {
  return bindingOf(target)?.references ?? [];
}

/** What `options.system = …` also puts its value into. */
function ownersOf(target: Node | undefined): Node[] {
  const object = target && memberOf(target)?.object;
  return object?.kind === 'name' ? [object] : [];
}

/** The calls of a function, or for a callback the call that it is handed to. */
function resultsOf(fn: Node | undefined): Node[] {
  if (!fn) return [];
  const around = callAround(fn);
  return around ? [around.node] : callSitesOf(fn).map(({ node }) => node);
}
