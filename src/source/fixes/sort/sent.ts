// Finds the list of tools that a request is given, and what its tools are named by.
import type { Node } from '../../syntax/node';
import { callAround, callOf, entryOf, memberOf, nameOf, targetOf, ternaryOf } from '../../syntax/shapes';
import { refuse } from '../../edit/refusal';
import { toolListOf } from '../tools';
import { ingredientsOf, parameterOf, sourcesOf } from '../trace/backward';
import { firstStep, routesFrom, type Step } from '../trace/forward';
import { sendingAround, sendingAt, type Sending } from '../trace/request';
import { usesAnywhere } from '../trace/uses';
import { GIVES_NAMED, reached, type Order, type Sort } from './places';

/** The `tools` of each request or agent that the list reaches. */
export function whereSent(node: Node): Sort[] {
  return reached(node, isSent, () => true, filledInLoopOver(node)).map((sent) => {
    let step = sent;
    while (step.from && passesOnOrNothing(step, step.from)) step = step.from;
    const list = step.node;
    if (mayBeAbsent(list)) refuse('The tools may be absent.');
    const marksLast = ({ text }: Node): boolean =>
      /cache_?control/i.test(text) && /\[-1\]|(length|\)) - 1|at\(-1\)/.test(text);
    if (ingredientsOf(sent.node).some((each) => marksLast(each.closest('function') ?? each.file.root))) {
      refuse('The last tool gets the cache breakpoint, so the tools have to be sorted before that.');
    }
    return { list, order: orderOfTools(sent.node, list, node) };
  });
}

/** The uses of each list that a loop over the source adds to, which so takes on the source's order. */
function filledInLoopOver(source: Node): Node[] {
  const loop = source.closest('loop');
  const calls = loop?.child('right')?.contains(source) ? loop.all('call').flatMap((node) => callOf(node) ?? []) : [];
  return calls.flatMap(({ name, receiver }) =>
    /^(push|append|extend)$/.test(name) && /^(name|member)$/.test(receiver?.kind ?? '') ? usesAnywhere(receiver!) : [],
  );
}

function isSent({ node, path }: Step): boolean {
  if (path.length || node.parent!.kind === 'wrapper') return false;
  const entry = entryOf(node.parent!.kind === 'pair' ? node.parent! : node);
  const holder = entry?.key === 'tools' && entry.node.parent!.kind === 'object' ? entry.node.parent! : undefined;
  const call = callAround(holder ?? node);
  if ((holder && sendingAt(holder)) || requestSetTo(node)) return true;
  if (!call || node.symbols.callees(call.node).length) return false;
  return (
    /^bind_?tools$/i.test(call.name) ||
    (entry?.key === 'tools' && (sendingAt(call.node) !== undefined || /agent/i.test(call.name)))
  );
}

/** The request that gets this list through `options.tools = list`. */
function requestSetTo(list: Node): Sending | undefined {
  const target = list.parent!.kind === 'assignment' ? targetOf(list.parent!) : undefined;
  if (!target || memberOf(target)?.name !== 'tools') return undefined;
  return routesFrom(firstStep(list)).find(({ request }) => request.options.get('tools') === list)?.request;
}

/** In `tools or None`, and in a wrapper that may be given none, it is the list itself that can be sorted. */
function passesOnOrNothing({ node }: Step, from: Step): boolean {
  if (parameterOf(node)) return mayBeAbsent(node) && !from.path.length;
  if (node.kind === 'ternary')
    return ternaryOf(node).branches.includes(from.node) && /\b(None|undefined|null|NOT_GIVEN|omit)\b/.test(node.text);
  return /^(\?\?|\|\||or)$/.test(node.operator ?? '');
}

function mayBeAbsent(list: Node): boolean {
  const isOptional = list.symbols
    .definitions(list)
    .some(({ node, type }) => /^\w+\?/.test(node.text) || /\b(None|Optional|undefined|null)\b/.test(type?.text ?? ''));
  return (
    isOptional ||
    sourcesOf(list).some(({ text }) => /^(None|undefined|null|\w*\.?(NOT_GIVEN|omit))$|^[\w.]+\?\./.test(text))
  );
}

function orderOfTools(sent: Node, list: Node, source: Node): Order {
  const api = (sendingAround(sent) ?? requestSetTo(sent))?.api;
  const { definitions, namePath, isUnion } = toolListOf(list);
  const call = callAround(sent.closest('object') ?? sent);
  if (!list.file.python && /^((generate|stream)(Text|Object)|ToolLoopAgent)$/.test(call?.name ?? '')) return 'key';
  if (isUnion || (definitions.length > 0 && !namePath)) return 'text';
  if (api === 'anthropic') return ['name'];
  if (api === 'openai-chat') return ['function', 'name'];
  if (api) return namePath ?? 'text';
  const isPlain = ingredientsOf(list).every((each) => each.kind !== 'call' || !/^(tool|[A-Z]\w*)$/.test(nameOf(each)));
  if (namePath && isPlain) return namePath;
  const isNamed = GIVES_NAMED.test(nameOf(source)) && sourcesOf(list).every((each) => each === source);
  return isNamed ? 'name' : refuse('Cacheblame could not tell what these tools are named by.');
}
