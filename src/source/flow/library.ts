// How a value passes through a call whose code is not in the workspace, as far as its name tells.
import { definitionsOf, referentsOf } from '../semantic/symbols';
import { unwrap } from '../syntax/shapes';
import type { CallNode, Node } from '../syntax/tree';
import { wordsOf } from '../syntax/words';
import { asParts, CONTENT, FILE_NAME, loopedOver, type Contribution, type FlowStep } from './step';
import { isItem, ITEM, withoutItem } from './writes';

/** They give back the same items, or a choice of them. */
const KEEPS_ITEMS =
  /^(list|tuple|set|frozenset|dict|sorted|reversed|iter|deque|cast|copy|deepcopy|model_copy|structuredClone|Set|Map|from|values|assign|freeze|all|gather|resolve|concat|chain|filter|slice|sort|toSorted|reverse|toReversed|union|asdict|model_dump|vars|convertTo\w+Messages)$/;
/** Their argument only selects or orders items, and is not in the result. */
const CHOOSES_BY_ARGUMENT = /^(slice|at|pop|shift|filter|find|findLast|sort|toSorted)$/;
const PICKS_ITEM = /^(find|findLast|at|pop|shift|next|max|min|setdefault)$/;
const PAIRS_ITEMS = /^(items|entries|enumerate|zip)$/;
const MAPS_ITEMS = /^(map|flatMap|reduce|then)$/;
/** They give what their callback returns. */
const CALLS_BACK = /^(use(Memo|Callback|State|Ref)|[fF]ield|partial|lazy|once|memoize)$/;
const MAKES_TEXT = /^(str|repr|String|join|dumps|dump|stringify|format|format_map|render|toString|(safe_)?substitute)$/;
/** They give a number or a boolean about a value, and none of its text. */
const GIVES_NUMBER_OR_BOOLEAN =
  /^(len|sum|bool|Boolean|any|some|every|count|includes|indexOf|test|exists\w*|(starts|ends)[wW]ith|(is|has)([A-Z_]\w*|instance|attr)?)$/;
const FORMATS =
  /\b(prompt|template|format|render|instructions?|string|str|date|time|datetime|iso|hex|messages?|compile)\b/;
const FETCHES =
  /\b(get|fetch|load|read|query|search|find|select|where|execute|exec|run|invoke|ainvoke|call|create|generate|stream|send|post|request|list|open|retrieve|connect|complete|completion|chat|insert|save|input|question|check output)\b/;
const SPLITS_OR_PARSES = /^(split|rsplit|splitlines|partition|match|loads|parse)$/;
/** The words of `getUTCHours`, `getvalue` or `createHash`, which sound like fetching and are not. */
const LOCAL_GETTER = /^get (utc )?(full year|month|day|hours|minutes|seconds|value)$|^getvalue$|^create (hash|hmac)$/;
const REPLACES = /^(replace|replaceAll|sub)$/;
const READS_FILE = /^(read|open|(safe_)?load$)/;

export function partsOfLibraryCall(step: FlowStep, call: CallNode): Contribution[] {
  const { path } = step;
  const { name, receiver, args, keywords } = call;
  if (GIVES_NUMBER_OR_BOOLEAN.test(name)) return [];
  if (MAPS_ITEMS.test(name) && args[0] && isCallback(args[0])) return partsOfMapping(step, call, args[0]);
  // `Options(system=text).system` is the text.
  const keyword = keywords.find(({ key }) => key === path[0]);
  if (keyword) return [{ node: keyword.value, path: path.slice(1) }];
  if (CALLS_BACK.test(name)) {
    // These two wrap the value, as `[value, setValue]` and as `{ current }`.
    const wrapsValue = name === 'useState' || name === 'useRef';
    return asParts(givenTo(call), { path: wrapsValue ? path.slice(1) : path });
  }
  if (KEEPS_ITEMS.test(name)) return asParts(listsOf(call));
  if (PICKS_ITEM.test(name)) return asParts(listsOf(call), { path: [ITEM, ...path] });
  if (PAIRS_ITEMS.test(name)) {
    // The first of a pair is a position or a key, which holds nothing of the value.
    const [, placeInPair] = path;
    return placeInPair === '0' && name !== 'zip' ? [] : asParts(listsOf(call), { path: path.toSpliced(1, 1) });
  }
  if (name === 'fromEntries') return asParts(args, { path: path.length ? [ITEM, '1', ...path.slice(1)] : [] });
  if (name === 'flat') return asParts([receiver], { path: path.length ? [ITEM, ...path] : [] });
  if (fetches(call)) {
    // A file's name is followed, since it leads to the template that was read.
    return READS_FILE.test(name) && !step.outline ? asParts([receiver, args[0]], { path: [FILE_NAME] }) : [];
  }
  return partsOfTransform(step, call);
}

/** `list.map(callback)`, or Python's `map(callback, list)`. */
function partsOfMapping(step: FlowStep, { name, receiver, args }: CallNode, callback: Node): Contribution[] {
  const list = receiver ?? args[1];
  const results = asParts(receiver ? args : [callback], name === 'map' ? { path: withoutItem(step.path) } : {});
  // The parameter of a callback that is written in place leads back to the list. A named one has other callers too.
  const isInPlace = callback.kind === 'function' && receiver !== undefined;
  return [...results, ...(isInPlace ? loopedOver(step, [list]) : asParts([list]))];
}

/** The lists whose items are in the result of a call that keeps or picks items. */
function listsOf(call: CallNode): (Node | undefined)[] {
  const { name, receiver, args } = call;
  if (receiver && CHOOSES_BY_ARGUMENT.test(name)) return [receiver];
  const given = name === 'dict' ? givenTo(call) : args;
  return [receiver, ...given.filter((arg) => !isCallback(arg))];
}

function givenTo({ args, keywords }: CallNode): Node[] {
  return [...args, ...keywords.map(({ value }) => value)];
}

/** Any other call is taken to make its result from what it is given. */
function partsOfTransform({ path, rendered, outline }: FlowStep, call: CallNode): Contribution[] {
  const { name, callee, receiver, args, keywords } = call;
  const content = /Message$/.test(name) && (keywords.find(({ key }) => key === 'content')?.value ?? args[0]);
  if (content) {
    const [member] = path;
    const isContentWanted = member === undefined ? !outline : CONTENT.test(member);
    return isContentWanted ? [{ node: content, path: path.slice(1) }] : [];
  }
  if (path[0] === FILE_NAME) return asParts([receiver, ...givenTo(call).filter((arg) => !isCallback(arg))]);
  // A member of its result is no part of its arguments. A time's members do come from the time it is called on.
  if (!path.every(isItem)) return asParts([receiver ?? (/^(dayjs|moment|Date)$/.test(name) ? args[0] : undefined)]);

  const inputs = inputsOf(call);
  if (outline) {
    const named = keywords.find(({ key }) => key === 'messages' || key === 'tools')?.value;
    return asParts([receiver, named ?? inputs.find((input) => input === args[0])]);
  }
  const keepsItems = !MAKES_TEXT.test(name) && !SPLITS_OR_PARSES.test(name);
  return asParts([receiver ?? callee, ...inputs], {
    path: keepsItems ? path : [],
    rendered: rendered || REPLACES.test(name) || MAKES_TEXT.test(name),
  });
}

/** The arguments that may be in the result of a call that transforms them. */
function inputsOf(call: CallNode): Node[] {
  const { name, callee, args } = call;
  // The first argument is what is taken out.
  if (REPLACES.test(name)) return givenTo(call).filter((arg) => arg !== args[0]);
  // A function that the program passes around could do anything with its arguments.
  const isParameter = definitionsOf(callee).some(({ kind }) => kind === 'parameter');
  const isPassedAround = isParameter || /^(this|self)\.\w+$/.test(callee.text);
  if (isPassedAround && !/template|format|render/i.test(name)) return [];
  return givenTo(call).filter((arg) => !isCallback(arg));
}

/** Whether a call brings data from outside the program, so that its arguments are not in its result. */
export function fetches({ name: spelled, node }: CallNode): boolean {
  const name = wordsOf(node);
  if (KEEPS_ITEMS.test(spelled) || MAPS_ITEMS.test(spelled) || PICKS_ITEM.test(spelled)) return false;
  if (LOCAL_GETTER.test(name)) return false;
  const isAwaited = node.parent?.type.startsWith('await') === true;
  if (FORMATS.test(name)) return isAwaited && FETCHES.test(name) && !/\b(prompt|template|instructions?)\b/.test(name);
  return FETCHES.test(name) || isAwaited;
}

function isCallback(arg: Node): boolean {
  const node = unwrap(arg);
  return node.kind === 'function' || (node.kind === 'name' && referentsOf(node)[0]?.kind === 'function');
}
