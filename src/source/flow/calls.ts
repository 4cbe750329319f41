// How a value passes through a call: into the workspace's own functions, or past those of a library.
import { membersOf } from '../symbols/classes';
import { bindingOf, type Definition } from '../symbols/scopes';
import type { Node } from '../syntax/node';
import { argumentFor, callAround, callOf, nameOf, parametersOf, returnsOf, unwrap, type Call } from '../syntax/shapes';
import { words } from '../syntax/words';
import { partsOfWrite, type Frame, type Part, type Step } from './trace';

const MAX_DEPTH = 10;
/** A function with more callers is general plumbing, and they say little about this one use. */
const MAX_CALLERS = 12;

/** They give back the same items, or a choice of them. */
const KEEPS_ITEMS =
  /^(list|tuple|set|frozenset|dict|sorted|reversed|enumerate|zip|iter|next|deque|cast|copy|deepcopy|structuredClone|Set|Map|from|values|items|entries|fromEntries|assign|freeze|all|gather|resolve|concat|chain|flat|filter|find|findLast|at|pop|slice|sort|toSorted|reverse|toReversed|union|asdict|model_dump|vars|field|Field|useMemo|useCallback|useState|useRef|partial)$/;
const MAPS_ITEMS = /^(map|flatMap|then|reduce)$/;
const TAKES_ITEMS = /^(map|flatMap|then|forEach|filter|find)$/;
const MAKES_TEXT =
  /^(str|repr|String|join|dumps|dump|stringify|format|format_map|render|toString|substitute|safe_substitute)$/;
const ANSWERS_ABOUT =
  /^(len|bool|Boolean|any|some|every|count|includes|indexOf|test|exists\w*|(starts|ends)[wW]ith|(is|has)([A-Z_]\w*|instance|attr)?|relpath|dirname)$/;
const FORMATS =
  /\b(prompt|template|format|render|instructions?|string|str|date|time|datetime|iso|hex|message|compile)\b/;
const FETCHES =
  /\b(get|fetch|load|read|query|search|find|select|where|execute|exec|run|invoke|ainvoke|call|create|generate|stream|send|post|request|list|open|retrieve|connect|complete|completion|chat|insert|save|input|question|check output)\b/;

export function partsOfCall(step: Step, call: Call): Part[] {
  const { symbols } = call.node;
  const owner = symbols.referents(call.callee).find((referent) => referent.kind === 'class');
  if (owner?.kind === 'class') return partsOfInstance(step, call, owner.node);
  const callees = symbols.callees(call.node);
  if (!callees.length) return partsOfLibraryCall(step, call);
  return callees.flatMap((fn) => {
    const frame = enter(step, call, fn);
    return frame ? returnsOf(fn).map((node) => ({ node, frame })) : [];
  });
}

/** Whether a library call brings data from outside the program, so that its arguments are not in its result. */
export function fetches(call: Call): boolean {
  const name = words(call.name);
  if (KEEPS_ITEMS.test(call.name) || MAPS_ITEMS.test(call.name) || FORMATS.test(name)) return false;
  if (/^get (utc )?(full year|month|day|hours|minutes|seconds)$/.test(name)) return false;
  return FETCHES.test(name) || call.node.parent?.type.startsWith('await') === true;
}

function partsOfLibraryCall({ path, rendered }: Step, call: Call): Part[] {
  if (ANSWERS_ABOUT.test(call.name)) return [];
  const all = [...call.args, ...call.keywords.map(({ value }) => value)];
  const isCallback = (arg: Node): boolean =>
    unwrap(arg).kind === 'function' || arg.symbols.referents(arg)[0]?.kind === 'function';
  const parts = (nodes: (Node | undefined)[], rest?: Partial<Part>): Part[] =>
    nodes.flatMap((node) => (node ? [{ node, ...rest }] : []));
  if (MAPS_ITEMS.test(call.name) && call.args[0] && isCallback(call.args[0])) {
    // A named callback has other callers, so its parameter does not lead back here.
    return parts(call.args[0].kind === 'function' ? call.args : [...call.args, call.receiver]);
  }
  const keyword = call.keywords.find(({ key }) => key === path[0]);
  if (keyword) return [{ node: keyword.value, path: path.slice(1) }];
  if (/^(use[A-Z]|[fF]ield$|partial$)/.test(call.name)) return parts(all);
  if (KEEPS_ITEMS.test(call.name)) {
    const picksByArgument = call.receiver && /^(slice|at|pop|filter|find|findLast|sort|toSorted)$/.test(call.name);
    const values = call.name === 'dict' ? all : call.args;
    return parts([call.receiver, ...(picksByArgument ? [] : values.filter((arg) => !isCallback(arg)))]);
  }
  if (fetches(call)) {
    // A file's name is followed, since it leads to the listing or the template that it came from.
    return /^(read|open)/.test(call.name) ? parts([call.receiver, call.args[0]], { path: ['file'] }) : [];
  }
  const isReplacement = /^(replace|replaceAll|sub)$/.test(call.name);
  const values = isReplacement ? all.slice(1) : all.filter((arg) => !isCallback(arg));
  const content = /Message$/.test(call.name) && (call.keywords.find(({ key }) => key === 'content')?.value ?? all[0]);
  const callee = call.callee.kind === 'call' || call.callee.kind === 'name' ? call.callee : call.receiver;
  return parts(content ? [content] : [callee, ...values], {
    path: path[0] === 'file' ? path : [],
    rendered: rendered || isReplacement || MAKES_TEXT.test(call.name),
  });
}

function partsOfInstance(step: Step, call: Call, owner: Node): Part[] {
  const [name, ...path] = step.path;
  const constructor = call.node.symbols.callees(call.node)[0];
  if (name === undefined) {
    // An object with behaviour is not its arguments, but a record is.
    const content = call.keywords.find(({ key }) => key === 'content');
    const values = content ? [content.value] : [...call.args, ...call.keywords.map(({ value }) => value)];
    return constructor && !content ? [] : values.map((node) => ({ node }));
  }
  const position = constructor ? -1 : [...membersOf(owner).definitions.keys()].indexOf(name);
  const given = call.keywords.find(({ key }) => key === name)?.value ?? call.args[position];
  if (given) return [{ node: given, path }];
  const frame = (constructor && enter(step, call, constructor)) ?? step.frame;
  return call.node.symbols
    .members({ kind: 'instance', node: owner }, name)
    .flatMap((write) => partsOfWrite({ ...step, path, frame }, write).map((part) => ({ frame, path, ...part })));
}

function enter(step: Step, call: Call, fn: Node): Frame | undefined {
  let depth = 0;
  for (let frame = step.frame; frame; frame = frame.outer)
    if (frame.fn === fn || ++depth >= MAX_DEPTH) return undefined;
  return { call, fn, outer: step.frame };
}

export function frameOf(fn: Node | undefined, frame: Frame | undefined): Frame | undefined {
  while (frame && frame.fn !== fn) frame = frame.outer;
  return frame;
}

/** What a parameter is given: by the call that the trace came in through, or else by every caller. */
export function argumentsFor(step: Step, parameter: Definition): Part[] {
  const fn = parameter.node.closest('function');
  if (!fn) return [];
  const given = (call: Call, frame: Frame | undefined): Part[] => {
    const node = argumentFor(call, fn, parameter.node) ?? parameter.value;
    if (node && !/^(\*|\.\.\.)/.test(parameter.node.text)) return [{ node, frame }];
    if (parameter.node.text.startsWith('**')) {
      const keywords = call.keywords.filter(({ key }) => !step.path.length || key === step.path[0]);
      return keywords.map(({ value }) => ({ node: value, frame, path: step.path.slice(1) }));
    }
    if (/^(\*|\.\.\.)/.test(parameter.node.text)) return call.args.map((arg) => ({ node: arg, frame }));
    const spreads = call.args.filter(({ type }) => type === 'dictionary_splat');
    return spreads.map((spread) => ({ node: spread, frame, path: [nameOf(parameter.target), ...step.path] }));
  };
  const frame = frameOf(fn, step.frame);
  if (frame) return given(frame.call, frame.outer);
  const around = callAround(fn);
  if (around?.receiver && (TAKES_ITEMS.test(around.name) || around.name === 'reduce')) {
    const isItem = parametersOf(fn)[around.name === 'reduce' ? 1 : 0]?.node === parameter.node;
    const path = [...parameter.path, ...step.path].filter((key) => !/^\d+$/.test(key));
    return isItem ? [{ node: around.receiver, path }] : [];
  }
  const calls = fn.symbols.callSites(fn).filter((call) => !isOnAnotherObject(call, step.frame));
  if (!calls.length || calls.length > MAX_CALLERS) return parameter.value ? [{ node: parameter.value }] : [];
  return calls.flatMap((call) => given(call, step.frame));
}

/** What was added to one builder does not come out of another. */
function isOnAnotherObject({ receiver }: Call, frame: Frame | undefined): boolean {
  const maker = (name: Node | undefined): Node | undefined => {
    const definitions = name && bindingOf(name)?.definitions;
    return definitions?.length === 1 ? callOf(definitions[0]!.value)?.callee : undefined;
  };
  const own = maker(receiver);
  for (; own && frame; frame = frame.outer) {
    const other = maker(frame.call.receiver);
    if (other?.text === own.text) return other !== own;
  }
  return false;
}
