// How often an expression is evaluated, measured against the requests of a conversation.
import { memo } from '../memo';
import { callSitesOf, mentionsOf } from '../semantic/call-graph';
import { bindingOf } from '../semantic/scopes';
import { externalNameOf } from '../semantic/symbols';
import { conditionsAround, guardsBefore, loopsAround } from '../syntax/control';
import {
  callAround,
  callOf,
  classOf,
  decoratorsOf,
  isConstructor,
  isFallbackOperator,
  isSelf,
  nameOf,
  parametersOf,
  targetOf,
} from '../syntax/shapes';
import type { CallNode, Node } from '../syntax/tree';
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
/** `input(…)`, `rl.question(…)`, `for await (const line of rl)` or Rich's `Prompt.ask(…)`. */
const READS_USER = /\binput\(|\.question\(|\breadline\b|\bstdin\b|\bof rl\b|Prompt\.ask\(/;
const RUNS_CALLBACK = /^(map|flatMap|forEach|filter|reduce|then)$/;
/** The words of a name such as `create` or `from_config`. */
const FACTORY_METHOD = /^(create|load|from \w+)$/;
/** `!x`, `not x`, `x is None`, `x === undefined`, `len(x) == 0` or `key not in x`. */
const TESTS_FOR_MISSING = /^\(?(!|not )|is None|==? ?(undefined|null|0)|not in/;
/** `@cache`, `@lru_cache`, `@acache` or `@cached_property`. */
const CACHING_DECORATOR = /\b(lru_|a?)cache(d_property)?\b/;

/** How often the value of a step is made anew. It climbs the calls that the trace came through, to the outermost. */
export function cadenceOf(step: FlowStep): Cadence {
  // A library's function that is passed uncalled, as `datetime.now` is to a template, runs for each request.
  if (!step.next && step.node.kind === 'member' && externalNameOf(step.node)) return 'turn';
  let { node, frame } = step;
  const isMadeOnce = chainOf(step).some(({ write }) => write && isLazyInit(write.node));
  let atMost: Cadence = isMadeOnce ? 'conversation' : 'turn';
  for (;;) {
    const fn = node.closest('function');
    if (fn && isCached(fn)) atMost = 'process';
    frame = frameOf(fn, frame);
    if (!frame || isSharedDefault(node)) return rarer(atMost, cadenceAt(node));
    node = frame.call.node;
    frame = frame.outer;
  }
}

/** How often the code at a node runs, whoever calls it. */
function cadenceAt(node: Node): Cadence {
  if (isSharedDefault(node)) return 'process';
  const assignment = node.closest(({ kind }) => kind === 'assignment' || kind === 'function');
  const owner = assignment?.type === 'public_field_definition' ? assignment.closest('class') : undefined;
  if (owner) return cadenceOfInstances(owner);
  if (assignment && isLazyInit(assignment)) return 'conversation';
  if (loopsAround(node).length) return 'turn';
  const fn = node.closest('function');
  return fn ? cadenceOfFunction(fn) : 'process';
}

/** How often a function is called. Where that is not known, as in a recursion, it is taken to be on each turn. */
const cadenceOfFunction = memo((fn: Node): Cadence => {
  if (isCached(fn) || isCalledAtOnce(fn) || isEntryPoint(fn)) return 'process';
  const name = wordsOf(fn);
  if (STARTS_CONVERSATION.test(name) || holdsConversation(fn)) return 'conversation';
  const around = callAround(fn);
  if (around && RUNS_CALLBACK.test(around.name)) return cadenceAt(around.node);
  if (around && initialisesState(around)) return 'conversation';

  const isFactory = FACTORY_METHOD.test(name) && classOf(fn) !== undefined;
  return isConstructor(fn) || isFactory ? cadenceOfInstances(fn) : cadenceOfCallers(fn);
}, 'turn');

/** As in `(() => { … })()`. */
function isCalledAtOnce(fn: Node): boolean {
  return callOf(fn.closest(({ kind }) => kind !== 'wrapper'))?.callee === fn;
}

/** It is named like `main`, and no loop calls it. */
function isEntryPoint(fn: Node): boolean {
  if (!STARTS_PROGRAM.test(wordsOf(fn))) return false;
  const calls = callSitesOf(fn);
  return !calls.some(({ node }) => loopsAround(node).length > 0);
}

/** A call that runs its callback once for each object: a dataclass's `default_factory`, or a React hook. */
function initialisesState({ name, keywords }: CallNode): boolean {
  return keywords.some(({ key }) => key === 'default_factory') || name === 'useMemo' || name === 'useState';
}

/** That of the most frequent call. A function that is passed on, or called twice by one caller, counts as per turn. */
function cadenceOfCallers(fn: Node): Cadence {
  const calls = callSitesOf(fn).map(({ node }) => node);
  const callers = new Set(calls.map((call) => call.closest('function') ?? call.file));
  if (!calls.length || callers.size < calls.length || isPassedOn(fn)) return 'turn';
  return CADENCES[Math.max(...calls.map((call) => CADENCES.indexOf(cadenceAt(call))))] ?? 'turn';
}

/** An object is taken to last for a conversation, unless a request handler makes one each time. */
function cadenceOfInstances(maker: Node): Cadence {
  return callSitesOf(maker).some(({ node }) => isInRequestHandler(node)) ? 'turn' : 'conversation';
}

function rarer(a: Cadence, b: Cadence): Cadence {
  return CADENCES.indexOf(a) < CADENCES.indexOf(b) ? a : b;
}

/** Whether a node is in a parameter's default in Python, which evaluates that once, with the definition. */
function isSharedDefault(node: Node): boolean {
  return (
    node.file.language.evaluatesDefaultsOnce &&
    node.closest(({ kind, type }) => kind === 'function' || type === 'parameters')?.type === 'parameters'
  );
}

function isCached(fn: Node): boolean {
  const wrapper = callAround(fn)?.name ?? '';
  return /^(once|memoize|lazy)$/.test(wrapper) || decoratorsOf(fn).some((text) => CACHING_DECORATOR.test(text));
}

/** Whether a write makes a value only when there is none yet, and the value then stays, as in `this.prompt ??= …`. */
function isLazyInit(write: Node): boolean {
  const target = write.kind === 'assignment' ? targetOf(write) : callOf(write)?.receiver;
  if (!target) return false;
  const stays = outlivesFunction(target, write);
  const container = ((target.kind === 'index' && target.children[0]) || target).text;
  const testsMissing = ({ text }: Node): boolean => text.includes(container) && TESTS_FOR_MISSING.test(text);
  const testsPresent = (guard: Node): boolean => guard.text.includes(container) && !testsMissing(guard);
  const isLastingAssignment = stays && write.kind === 'assignment';

  // `if (this.prompt) return this.prompt;` comes before it.
  if (isLastingAssignment && target.kind !== 'index' && guardsBefore(write).some(testsPresent)) return true;
  // It stands in `if (!this.prompt) { … }`. A history lasts even where it is a local variable.
  if (conditionsAround(write).some(testsMissing)) return stays || /messages|history/i.test(container);
  return isLastingAssignment && keepsOldValue(write, target);
}

/** Whether the target of a write is still there after the call: a field, a member of an argument, or a global. */
function outlivesFunction(target: Node, write: Node): boolean {
  let root = target;
  while (root.kind !== 'name' && root.children[0]) root = root.children[0];
  const binding = bindingOf(root);
  const isPassedIn = root !== target && target.kind === 'member' && binding?.definitions[0]?.kind === 'parameter';
  return isSelf(root) || isPassedIn || !binding || outlivesCall({ kind: 'value', target: root, node: write, path: [] });
}

/** `x = x ?? …`, `x = x or …`, `x ??= …` or `x ||= …`. */
function keepsOldValue(assignment: Node, target: Node): boolean {
  const value = assignment.children.at(-1);
  const fallsBack = value?.children[0]?.text === target.text && isFallbackOperator(value);
  return fallsBack || ['??=', '||='].includes(assignment.operator ?? '');
}

/** It reads the user's turns in a loop of its own, so one call of it is one conversation. */
function holdsConversation(fn: Node): boolean {
  return READS_USER.test(fn.text) && fn.all('loop').some((loop) => READS_USER.test(loop.text));
}

/** Whether a call is made on every run of a web request's handler. */
function isInRequestHandler(call: Node): boolean {
  const fn = call.closest('function');
  const assigned = call.closest('assignment');
  if (!fn || (assigned && isLazyInit(assigned)) || conditionsAround(call).length) return false;
  const isRoute = decoratorsOf(fn).some((text) => /\.(post|route)\(/.test(text)) || callAround(fn)?.name === 'post';
  return isRoute || (HANDLES_REQUEST.test(nameOf(fn)) && parametersOf(fn).length > 0);
}

/** Whether a function is stored or passed as a value, so that not all of its calls can be seen. */
function isPassedOn(fn: Node): boolean {
  return mentionsOf(fn).some((mention) => mention.field === 'value' || mention.parent?.field === 'arguments');
}
