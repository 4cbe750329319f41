// How often an expression is evaluated, measured against the requests of a conversation.
import { memo } from '../memo';
import { bindingOf } from '../semantic/scopes';
import { symbolsOf } from '../semantic/symbols';
import { conditionsAround, guardsBefore, loopsAround } from '../syntax/control';
import {
  callAround,
  callOf,
  classOf,
  decoratorsOf,
  isConstructor,
  isSelf,
  nameOf,
  parametersOf,
  targetOf,
} from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { wordsOf } from '../syntax/words';
import { frameOf } from './calls';
import type { FlowStep } from './step';
import { chainOf } from './trace';
import { outlivesCall } from './writes';

/** Rarest first. */
const CADENCES = ['process', 'conversation', 'turn'] as const;
export type Cadence = (typeof CADENCES)[number];

const STARTS_PROGRAM = /^(main|amain|cli|bootstrap|activate|lifespan|startup|on startup)$/;
const STARTS_CONVERSATION =
  /^(init|initialize|setup|set up|reset|clear|(create|new|start|open|init|initialize|reset|clear) (new )?(session|conversation|thread)|(on )?(chat|session) start|start chat|new chat)$/;
const HANDLES_REQUEST = /^(POST|GET|handler|lambda_handler|handle_?([rR]equest|[mM]essage|[cC]hat|[tT]urn))$/;
const READS_USER = /\binput\(|\.question\(|\breadline\b|\bstdin\b|\bof rl\b|Prompt\.ask\(/;

/** How often the value of a step is made anew. */
export function cadenceOf(step: FlowStep): Cadence {
  // A function that is handed over, and not called here, runs for each request.
  if (!step.next && step.node.kind === 'member' && symbolsOf(step.node).externalName(step.node)) return 'turn';
  let { node, frame } = step;
  let limit: Cadence = chainOf(step).some(({ write }) => write && isKept(write.node)) ? 'conversation' : 'turn';
  for (;;) {
    const fn = node.closest('function');
    if (fn && isCached(fn)) limit = 'process';
    frame = frameOf(fn, frame);
    if (!frame || isDefault(node)) return rarer(limit, cadenceAt(node));
    node = frame.call.node;
    frame = frame.outer;
  }
}

function cadenceAt(node: Node): Cadence {
  if (isDefault(node)) return 'process';
  const assignment = node.closest(({ kind }) => kind === 'assignment' || kind === 'function');
  const owner = assignment?.type === 'public_field_definition' ? assignment.closest('class') : undefined;
  if (owner) return instancesOf(owner);
  if (assignment && isKept(assignment)) return 'conversation';
  if (loopsAround(node).length) return 'turn';
  const fn = node.closest('function');
  return fn ? callsOf(fn) : 'process';
}

/** Where the callers are not known, a function is taken to run for each turn. */
const callsOf = memo((fn: Node): Cadence => {
  if (isCached(fn) || callOf(fn.closest(({ kind }) => kind !== 'wrapper'))?.callee === fn) return 'process';
  const name = wordsOf(fn);
  if (
    STARTS_PROGRAM.test(name) &&
    !symbolsOf(fn)
      .callSites(fn)
      .some(({ node }) => loopsAround(node).length)
  )
    return 'process';
  if (STARTS_CONVERSATION.test(name) || holdsConversation(fn)) return 'conversation';
  const around = callAround(fn);
  if (around && /^(map|flatMap|forEach|filter|reduce|then)$/.test(around.name)) return cadenceAt(around.node);
  if (around?.keywords.some(({ key }) => key === 'default_factory') || /^use(Memo|State)$/.test(around?.name ?? '')) {
    return 'conversation';
  }

  const isFactory = /^(create|load|from \w+)$/.test(name) && classOf(fn) !== undefined;
  if (isConstructor(fn) || isFactory) return instancesOf(fn);
  const calls = symbolsOf(fn)
    .callSites(fn)
    .map(({ node }) => node);
  const callers = new Set(calls.map((call) => call.closest('function') ?? call.file));
  if (!calls.length || callers.size < calls.length || isPassedOn(fn)) return 'turn';
  return CADENCES[Math.max(...calls.map((call) => CADENCES.indexOf(cadenceAt(call))))] ?? 'turn';
}, 'turn');

/** An object is taken to last for a conversation, unless a request handler makes one each time. */
function instancesOf(maker: Node): Cadence {
  return symbolsOf(maker)
    .callSites(maker)
    .some(({ node }) => isInHandler(node))
    ? 'turn'
    : 'conversation';
}

function rarer(a: Cadence, b: Cadence): Cadence {
  return CADENCES.indexOf(a) < CADENCES.indexOf(b) ? a : b;
}

/** Python evaluates a parameter's default once, with the definition. */
function isDefault(node: Node): boolean {
  return (
    node.file.language.evaluatesDefaultsOnce &&
    node.closest(({ kind, type }) => kind === 'function' || type === 'parameters')?.type === 'parameters'
  );
}

function isCached(fn: Node): boolean {
  const wrapper = callAround(fn)?.name ?? '';
  return (
    /^(once|memoize|lazy)$/.test(wrapper) ||
    decoratorsOf(fn).some((text) => /\b(lru_|a?)cache(d_property)?\b/.test(text))
  );
}

/** A value that is only made when there is none yet, and then stays. */
function isKept(write: Node): boolean {
  const target = write.kind === 'assignment' ? targetOf(write) : callOf(write)?.receiver;
  if (!target) return false;
  let root = target;
  while (root.kind !== 'name' && root.children[0]) root = root.children[0];
  const isPassedIn =
    root !== target && target.kind === 'member' && bindingOf(root)?.definitions[0]?.kind === 'parameter';
  const stays =
    isSelf(root) ||
    isPassedIn ||
    !bindingOf(root) ||
    outlivesCall({ kind: 'value', target: root, node: write, path: [] });
  const container = ((target.kind === 'index' && target.children[0]) || target).text;
  const isMissing = (condition: Node): boolean =>
    condition.text.includes(container) && /^\(?(!|not )|is None|==? ?(undefined|null|0)|not in/.test(condition.text);
  const isThere = (guard: Node): boolean => guard.text.includes(container) && !isMissing(guard);
  if (stays && target.kind !== 'index' && write.kind === 'assignment' && guardsBefore(write).some(isThere)) return true;
  if (conditionsAround(write).some(isMissing)) return stays || /messages|history/i.test(container);
  if (!stays || write.kind !== 'assignment') return false;
  const value = write.children.at(-1);
  const fallsBack = value?.children[0]?.text === target.text && /^(\?\?|\|\||or)$/.test(value.operator ?? '');
  return fallsBack || /^(\?\?|\|\|)=$/.test(write.operator ?? '');
}

/** It reads the user's turns in a loop of its own, so one call of it is one conversation. */
function holdsConversation(fn: Node): boolean {
  return READS_USER.test(fn.text) && fn.all('loop').some((loop) => READS_USER.test(loop.text));
}

function isInHandler(call: Node): boolean {
  const fn = call.closest('function');
  const assigned = call.closest('assignment');
  if (!fn || (assigned && isKept(assigned)) || conditionsAround(call).length) return false;
  const isRoute = decoratorsOf(fn).some((text) => /\.(post|route)\(/.test(text)) || callAround(fn)?.name === 'post';
  return isRoute || (HANDLES_REQUEST.test(nameOf(fn)) && parametersOf(fn).length > 0);
}

function isPassedOn(fn: Node): boolean {
  return symbolsOf(fn)
    .mentions(fn)
    .some((mention) => mention.field === 'value' || mention.parent?.field === 'arguments');
}
