// Follows a value forward, through variables, fields, containers and calls, to the requests that carry it.
import { isFirstMessage } from '../../prompt/messages';
import { basesOf, membersOf } from '../../semantic/classes';
import { definitionsIn, type Definition } from '../../semantic/scopes';
import { isGetter } from '../../semantic/symbols';
import type { Node } from '../../syntax/node';
import * as shapes from '../../syntax/shapes';
import { callAround, callOn, memberOf, type Call } from '../../syntax/shapes';
import { roleIn } from './messages';
import { sendingAt, type Sending } from './request';
import { usesAnywhere } from './uses';

/** An expression that holds the value. */
export interface Step {
  node: Node;
  from?: Step;
  /** The keys under which the expression holds it, outermost first. */
  path: string[];
  /** The calls that were entered on the way and have not returned. */
  calls: Call[];
  /** Whether it has become part of a system prompt or of the tools. */
  inPrefix: boolean;
}

export interface Route {
  request: Sending;
  /** The last step before the request. */
  step: Step;
}

const ADDS = /^(push|unshift|append|appendleft|extend|insert|add|set|write)$/;
const PREFIX_KEY = /^(system|instructions?|system_?(prompt|message|instruction)|tools|description)$/i;
const MAX_STEPS = 5000;

export function firstStep(node: Node): Step {
  return { node, path: [], calls: [], inPrefix: false };
}

/** Visits each step once, nearest first. Return false to go no further from a step. */
export function follow(start: Step, visit: (step: Step) => boolean): void {
  const queue = [start];
  const seen = new Map<Node, Set<string>>();
  for (const step of queue) {
    const key = [step.path[0], step.inPrefix, step.calls.at(-1)?.node.start].join();
    if (seen.get(step.node)?.has(key) || queue.length > MAX_STEPS) continue;
    seen.set(step.node, (seen.get(step.node) ?? new Set()).add(key));
    if (visit(step)) queue.push(...nextSteps(step));
  }
}

/** The requests whose system prompt or tools the value reaches. A wrapper counts only if no request is found inside. */
export function routesFrom(start: Step): Route[] {
  const routes: Route[] = [];
  follow(start, (step) => {
    const { node } = step;
    // What a request returns is the model's reply.
    if (node.kind === 'call' && routes.some(({ request }) => request.node === node)) return false;
    const call = callAround(node) ?? callOn(node);
    const request = sendingAt(call?.node ?? node);
    const key = shapes.entryOf(node.parent ?? node)?.key ?? '';
    if (request && (step.inPrefix || PREFIX_KEY.test(key))) routes.push({ request, step });
    return !request || !call || node.symbols.callees(call.node).length > 0;
  });
  const isPassed = ({ request, step }: Route, later: Route): boolean =>
    later.step !== step &&
    (trail(later.step).includes(request.node) || later.step.calls.some(({ node }) => node === request.node));
  return routes.filter((route) => !routes.some((later) => isPassed(route, later)));
}

/** A place where the value is handed to a dependency as a system prompt, and from which no request is found. */
export function strayFrom(start: Step, routes: Route[]): Node | undefined {
  const known = new Set(routes.flatMap(({ step }) => trail(step)));
  let stray: Node | undefined;
  follow(start, ({ node }) => {
    const entry = shapes.entryOf(node.type === 'shorthand_property_identifier' ? node : (node.parent ?? node));
    const call =
      entry?.value === node
        ? callAround(entry.node.type === 'keyword_argument' ? node : entry.node.parent!)
        : undefined;
    const isPrompt =
      call &&
      /^(system|instruction)/i.test(entry!.key) &&
      !/log|debug|trace|info|print|json|dumps|stringify/i.test(call.callee.text);
    if (
      isPrompt &&
      !known.has(node) &&
      !known.has(call.node) &&
      !sendingAt(call.node) &&
      !node.symbols.callees(call.node).length
    )
      stray ??= node;
    return !routes.some(({ step }) => step.node === node);
  });
  return stray;
}

/** The nodes that the value passed, from where it started. */
export function trail(step: Step): Node[] {
  return [...(step.from ? trail(step.from) : []), step.node];
}

function nextSteps(step: Step): Step[] {
  const { node, path } = step;
  const parent = node.parent;
  const role = roleIn(node);
  if (!parent || (role !== undefined && role !== 'system')) return [];
  const inPrefix = step.inPrefix || role === 'system';
  const to = (next: Node, change: Partial<Step> = {}): Step => ({
    ...step,
    inPrefix,
    node: next,
    from: step,
    ...change,
  });
  const into = (definition: Definition, change: Partial<Step> = {}): Step[] => {
    const keys = definition.path.filter((key) => !/^\d+$/.test(key));
    if (path.length && keys.length && keys[0] !== path[0]) return [];
    return readsOf(definition.target, path.slice(keys.length)).map((read) => to(read.node, { ...read, ...change }));
  };

  const call = parent.kind === 'wrapper' ? undefined : callAround(node);
  if (call) {
    const key = parent.type === 'keyword_argument' ? shapes.entryOf(parent)?.key : undefined;
    const keyed = { inPrefix: inPrefix || PREFIX_KEY.test(key ?? '') };
    const callees = step.calls.length < 6 ? node.symbols.callees(call.node) : [];
    const parameters = callees.flatMap((fn) =>
      definitionsIn(fn).filter((each) => each.kind === 'parameter' && shapes.argumentFor(call, fn, each.node) === node),
    );
    if (parameters.length) return parameters.flatMap((each) => into(each, { ...keyed, calls: [...step.calls, call] }));
    if (call.receiver && ADDS.test(call.name)) return readsOf(call.receiver, path).map((read) => to(read.node, read));
    if (/^(len|print|log)$/.test(call.name)) return [];
    const isRecord = key !== undefined && /^([A-Z]|dict$)/.test(call.name);
    return [to(call.node, { ...keyed, path: isRecord ? [key, ...path] : [] })];
  }

  const entry = node.type === 'shorthand_property_identifier' ? shapes.entryOf(node) : shapes.entryOf(parent);
  if (entry?.value === node && entry.node.parent?.kind === 'object') {
    return [
      to(entry.node.parent, {
        path: [entry.key, ...path].slice(0, 4),
        inPrefix: inPrefix || PREFIX_KEY.test(entry.key),
      }),
    ];
  }
  if (parent.kind === 'member' || parent.kind === 'index') {
    const method = callOn(node);
    if (method)
      return ADDS.test(method.name) || node.symbols.callees(method.node).length ? [] : [to(method.node, { path: [] })];
    const name = memberOf(parent)?.name;
    if (name === 'length' || (name !== undefined && path.length && name !== path[0])) return [];
    return [to(parent, { path: name === undefined ? path : path.slice(1) })];
  }
  if (parent.kind === 'assignment' || parent.kind === 'loop' || parent.type === 'for_in_clause') {
    const definitions = definitionsIn(parent).filter(({ value }) => value === node);
    return definitions.flatMap((definition) =>
      into(definition, { inPrefix: inPrefix || isPrefixSlot(definition.target) }),
    );
  }
  if (parent.kind === 'return' || (parent.kind === 'function' && node.field === 'body')) {
    const fn = node.closest('function');
    return fn ? resultsOf(fn, step.calls).map((result) => to(result.node, result)) : [];
  }
  if (node.field === 'function' && !path.length) return [to(parent)];
  const holds = /^(wrapper|string|binary|ternary|list|spread|comprehension|object)$/.test(parent.kind);
  return holds || /^(template_substitution|interpolation|update_expression|pair)$/.test(parent.type)
    ? [to(parent)]
    : [];
}

/** `options.system` or `messages[0].content`, as the target of an assignment. */
function isPrefixSlot(target: Node): boolean {
  const member = memberOf(target);
  if (!member || shapes.isSelf(member.object)) return false;
  return member.name === 'content' ? isFirstMessage(member.object) : PREFIX_KEY.test(member.name);
}

/** Where a value that is stored in a variable, a field or a slot comes out again. */
function readsOf(target: Node, path: string[]): Pick<Step, 'node' | 'path'>[] {
  const reads = target.kind === 'name' || memberOf(target) ? usesAnywhere(target) : [];
  const object = target.kind === 'member' || target.kind === 'index' ? target.children[0] : undefined;
  const key = memberOf(target)?.name;
  const whole = object && !shapes.isSelf(object) ? readsOf(object, key ? [key, ...path] : path) : [];
  return [...reads.map((node) => ({ node, path })), ...whole];
}

/** Where a base class calls a method that this one overrides. */
function usesInBases(fn: Node): Node[] {
  const owner = shapes.classOf(fn);
  const bases = (owner ? basesOf(owner) : []).flatMap((base) => fn.symbols.referents(base));
  return bases.flatMap(
    (base) => (base.kind === 'class' && membersOf(base.node).references.get(shapes.nameOf(fn))) || [],
  );
}

function resultsOf(fn: Node, calls: Call[]): Pick<Step, 'node' | 'calls'>[] {
  const { symbols } = fn;
  const entered = calls.at(-1);
  if (entered && symbols.callees(entered.node).includes(fn)) return [{ node: entered.node, calls: calls.slice(0, -1) }];
  // A callback's result is taken to be wherever the callback is handed over.
  const isHandedOver = (mention: Node): boolean =>
    mention !== fn.child('name') &&
    mention.field !== 'function' &&
    (isGetter(fn)
      ? mention.kind === 'member'
      : symbols.referents(mention).some((each) => 'node' in each && each.node === fn));
  const isInline = callAround(fn) !== undefined || fn.parent?.kind === 'pair';
  const nodes = [
    ...symbols.callSites(fn).map(({ node }) => node),
    ...usesInBases(fn).map((use) => (use.field === 'function' ? use.parent! : use)),
    ...(isInline ? [fn] : symbols.mentions(fn).filter(isHandedOver)),
  ];
  return nodes.map((node) => ({ node, calls }));
}
