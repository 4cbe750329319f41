// The places in one function where the user's words become a message, or are stored.
import { ingredientsOf, sourcesOf } from '../../../flow/values';
import { isInsertion } from '../../../flow/writes';
import { argumentsOf, optionOf, optionsOfCall } from '../../../frameworks/options';
import { memo } from '../../../memo';
import { isHistory, messageOf } from '../../../prompt/messages';
import { placeholdersIn } from '../../../prompt/placeholders';
import { requestOf } from '../../../prompt/requests';
import { calleesOf } from '../../../semantic/call-graph';
import { bindingOf } from '../../../semantic/scopes';
import { definitionsOf } from '../../../semantic/symbols';
import {
  argumentFor,
  bodyAround,
  callAround,
  callOf,
  entriesOf,
  optionsOf,
  unwrap,
  valueAt,
} from '../../../syntax/shapes';
import { constantOf } from '../../../syntax/strings';
import type { CallNode, Node } from '../../../syntax/tree';
import { wordsOf } from '../../../syntax/words';

export interface MessagePlace {
  /** The expression that the reminder joins. */
  text: Node;
  shape: 'string' | 'list' | 'either';
  /**
   * `message` is an object with the user's role, `row` a call that is told the role, and `input` what an agent is
   * asked. `copy` is the same text in another call, which may store it.
   */
  kind: 'message' | 'row' | 'input' | 'copy';
  /** The message or the call. */
  node: Node;
}

const ASKS_AGENT = /^(a?generate|a?stream|run|run_sync|run_stream|a?chat|a?invoke|send_?[mM]essage\w*)$/;
const INPUT_OPTIONS = ['prompt', 'input', 'message', 'question', 'query', 'text', 'userInput', 'userPrompt'];
const STORES = /^(save|store|add|append|insert|push|record|persist|execute|run|create|put|write)\b/;
/** In these, "user" is a key and not a role. */
const LOOKS_UP = /^(get\w*|has\w*|set\w*|pop|includes|startswith|startsWith|join|log|print|on|emit)$/;
/** So many of a receiver's ingredients are tested for being an agent. */
const NEAREST_TO_AGENT = 20;
/**
 * So many of a list's ingredients are tested for being a tool result, if their code is no longer than `LONGEST_RESULT`.
 */
const NEAREST_TO_CONTENT = 40;
const LONGEST_RESULT = 400;
/** `INSERT INTO messages … VALUES (?, 'user', ?)`. */
const INSERTS_USER_ROW = /\binsert\b[^]*'user'/i;
/** `Part[]`, `list[Part]`, `Message['content']` or `UserContent`. */
const TYPE_MAY_BE_LIST = /\[\]|\b(Array|list|List|Sequence)\b|\[['"]content|Content\b/;
/** A `string` or `str` that is not the type of a list's items, or an SDK's type of content. */
const TYPE_MAY_BE_STRING = /\bstr(ing)?\b(?![\],[])|\[['"]content|Content\b(?!\[)/;

/** Places that get the same words, such as a message and its row. In the order of the code. */
export const groupsIn = memo((body: Node): MessagePlace[][] => {
  const own = ownPlacesIn(body);
  const all = [...own, ...own.flatMap((place) => partnersOf(place, body, own))];
  const groups = new Map<string, MessagePlace[]>();
  for (const place of all.sort((a, b) => a.text.start - b.text.start)) {
    const group = groups.get(place.text.text) ?? [];
    if (!group.some(({ text }) => text === place.text)) group.push(place);
    groups.set(place.text.text, group);
  }
  return [...groups.values()];
}, []);

const ownPlacesIn = memo(
  (body: Node): MessagePlace[] =>
    nodesIn(body).flatMap((node) => {
      const found = contentAt(node);
      const place = found && placeWith(found.content, found.kind, node);
      return place && !isConversion(place) && !isPartOfPrompt(place) ? [place] : [];
    }),
  [],
);

function nodesIn(body: Node): Node[] {
  const nodes: Node[] = [];
  body.walk((node) => {
    if (node.kind === 'function' && node !== body) return false;
    if (node.kind === 'call' || node.kind === 'object' || node.kind === 'list') nodes.push(node);
    return true;
  });
  return nodes;
}

function contentAt(node: Node): { content: Node; kind: MessagePlace['kind'] } | undefined {
  const message = messageOf(node);
  if (message) return message.role === 'user' ? { content: message.content, kind: 'message' } : undefined;
  const call = node.kind === 'call' ? callOf(node) : undefined;
  const record = node.kind === 'object' ? contentOfRecord(node) : undefined;
  if (record) return { content: record, kind: 'message' };
  const input = call && inputOf(call);
  if (input) return { content: input, kind: 'input' };
  let row: Node | undefined;
  if (call) row = contentOfRow(call);
  else if (node.kind === 'list') row = valueAfterRole(node.children);
  return row && { content: row, kind: 'row' };
}

/** `{ who: 'user', text }`, or a step of Gemini's Interactions API. */
function contentOfRecord(record: Node): Node | undefined {
  const hasRole = entriesOf(record).some(({ value }) => /^(user|human|user_input)$/.test(constantOf(value) ?? ''));
  return hasRole ? ['content', 'text', 'message', 'body'].map((key) => valueAt(record, key)).find(Boolean) : undefined;
}

/** `addUserMessage(text)`, `save('user', text)`, or the last value of an `INSERT` that has the role in its SQL. */
function contentOfRow(call: CallNode): Node | undefined {
  if (/^(add|append|push|save) user( (message|turn|input|text))?$/.test(wordsOf(call.node))) return call.args.at(-1);
  if (LOOKS_UP.test(call.name)) return undefined;
  const hasRoleInSql = INSERTS_USER_ROW.test(call.args[0]?.text ?? call.callee.text + call.name);
  const isPrepared = INSERTS_USER_ROW.test(call.receiver?.text ?? '');
  if (!hasRoleInSql && !isPrepared) return valueAfterRole([...call.args, ...call.keywords.map(({ value }) => value)]);
  const last = call.args.at(-1);
  const value = last?.kind === 'list' ? last.children.at(-1) : last;
  return value?.kind === 'string' ? undefined : value;
}

function valueAfterRole(values: Node[]): Node | undefined {
  const role = values.findIndex(
    (value) => /^(user|human)$/.test(constantOf(value) ?? '') || /\.USER$/.test(value.text),
  );
  const value = role < 0 ? undefined : values[role + 1];
  return value && /^(name|member|index|call)$/.test(value.kind) ? value : undefined;
}

/** What a request or an agent is given, where that is text and no list of messages. */
function inputOf(call: CallNode): Node | undefined {
  const given = asksAgent(call) ? questionForAgent(call) : promptOfRequest(call);
  if (!given) return undefined;
  // A tool loop puts its results into the variable that first held the user's words.
  const [first, later] = given.kind === 'name' ? (bindingOf(given)?.definitions ?? []) : [];
  const input = later && first?.kind === 'value' && first.value ? first.value : given;
  return shapeOf(input) === 'string' && !isHistory(input) ? input : undefined;
}

/** As `agent.run(question)` does. */
function asksAgent({ name, receiver }: CallNode): boolean {
  if (!receiver || !ASKS_AGENT.test(name)) return false;
  return [receiver, ...ingredientsOf(receiver).slice(0, NEAREST_TO_AGENT)].some((source) => requestOf(source)?.isAgent);
}

function questionForAgent(call: CallNode): Node | undefined {
  const [first] = call.args;
  return optionOf(optionsOfCall(call), ...INPUT_OPTIONS) ?? (first?.kind === 'object' ? undefined : first);
}

/** Its `prompt`, or an `input` or `contents`, which may be plain text too. */
function promptOfRequest(call: CallNode): Node | undefined {
  const request = requestOf(call.node);
  // The `prompt` of a call that only defines an agent is its system prompt.
  if (!request || request.isGuessed || (request.isAgent && !request.messages)) return undefined;
  const options = optionsOfCall(call);
  const given = optionOf(options, 'prompt') ?? request.messages;
  return given === optionOf(options, 'messages', 'memory') ? undefined : given;
}

function placeWith(wrapped: Node, kind: MessagePlace['kind'], node: Node): MessagePlace | undefined {
  const content = wrapped.kind === 'wrapper' && unwrap(wrapped).kind === 'list' ? unwrap(wrapped) : wrapped;
  const shape = shapeOf(content);
  const holdsResults = ({ kind, text }: Node): boolean =>
    kind !== 'function' && text.length < LONGEST_RESULT && /tool_result|function_?response/i.test(text);
  if (shape === 'list' && ingredientsOf(content).slice(0, NEAREST_TO_CONTENT).some(holdsResults)) return undefined;
  const text = content.kind === 'list' ? content.children.map(textOfPart).find(Boolean) : undefined;
  return text ? { text, shape: 'string', kind, node } : { text: content, shape, kind, node };
}

function textOfPart(part: Node): Node | undefined {
  const call = callOf(part);
  if (part.kind === 'string' || part.kind === 'name') return shapeOf(part) === 'string' ? part : undefined;
  const entries = call ? optionsOf(call) : entriesOf(part);
  return entries.find(({ key }) => key === 'text')?.value;
}

/** Whether content is a string, a list of parts or either, by its type or else by its sources. By default a string. */
function shapeOf(content: Node): MessagePlace['shape'] {
  const wholes = definitionsOf(content).filter(({ path }) => path.length === 0);
  const types = wholes
    .map(({ type }) => type?.text)
    .filter((text) => text !== undefined)
    .join(' ');
  if (TYPE_MAY_BE_LIST.test(types)) {
    return TYPE_MAY_BE_STRING.test(types) ? 'either' : 'list';
  }
  if (/^:?\s*str(ing)?$/.test(types)) return 'string';
  const isList = (source: Node): boolean =>
    /^(list|comprehension)$/.test(source.kind) ||
    /^(map|concat)$/.test(callOf(source)?.name ?? '') ||
    (source.operator === '+' && source.children.some(isList));
  const sources = sourcesOf(content);
  if (!sources.some(isList)) return 'string';
  return sources.every(isList) ? 'list' : 'either';
}

/** Whether a message is made from a stored one, anew for each request. A reminder there would rewrite the history. */
function isConversion({ text }: MessagePlace): boolean {
  const variable = text.all('name').find((name) => bindingOf(name));
  const definition = variable && bindingOf(variable)?.definitions[0];
  if (!definition) return false;
  const callback = definition.kind === 'parameter' ? definition.node.closest('function') : undefined;
  if (callback) return /^(map|flatMap|forEach|reduce)$/.test(callAround(callback)?.name ?? '');
  if (definition.kind !== 'element' || !definition.value) return false;
  // A loop that sends a request for each item runs over questions, and not over a history.
  const isField = variable !== text || definition.path.length > 0;
  const sendsEach = /\bawait\b|\.(create|invoke|stream|send\w*)\(/.test(definition.node.text);
  return definition.node.type === 'for_in_clause' || (isField && !sendsEach);
}

/** A template of the user's turn, or an example that a reply follows. Neither is made anew when the user speaks. */
function isPartOfPrompt({ text, node }: MessagePlace): boolean {
  const words = constantOf(text);
  const isFollowed = node.parent?.kind === 'list' && node.parent.children.at(-1) !== node;
  return words !== undefined && (isFollowed || placeholdersIn(words).length > 0);
}

/** The other arguments with the same words: of a call that may store them, or of one that makes the message. */
function partnersOf(place: MessagePlace, body: Node, known: MessagePlace[]): MessagePlace[] {
  if (!/^(name|member|index)$/.test(place.text.kind)) return [];
  const partners: MessagePlace[] = [];
  body.walk((text) => {
    if (text.kind !== place.text.kind || text.text !== place.text.text || bodyAround(text) !== body) return;
    const holder = text.parent?.kind === 'pair' && text.field === 'value' ? text.parent : text;
    const record = /^(object|list)$/.test(holder.parent?.kind ?? '') ? holder.parent : undefined;
    const call = callAround(holder) ?? (record && callAround(record));
    if (!call || known.some((each) => each.text === text)) return;
    const node = call.node;
    if (place.kind === 'row' && makesMessageOf(call, text)) partners.push({ ...place, text, kind: 'message', node });
    else if (STORES.test(wordsOf(node))) partners.push({ ...place, text, kind: 'copy', node });
  });
  return partners;
}

/** The argument of a call that its function makes the user's message from. */
export function placeAmongArguments(node: Node): MessagePlace | undefined {
  const call = callOf(node);
  const isText = (argument: Node): boolean => !isHistory(argument) && shapeOf(argument) === 'string';
  const text = call && argumentsOf(call).find((argument) => isText(argument) && makesMessageOf(call, argument));
  return text && { text, shape: 'string', kind: 'message', node };
}

/** Whether the function that a call runs makes the user's message from this argument. */
function makesMessageOf(call: CallNode, argument: Node): boolean {
  return calleesOf(call.node).some((fn) => {
    const isItsParameter = (node: Node): boolean => {
      const definition = node.kind === 'name' ? bindingOf(node)?.definitions[0] : undefined;
      return definition?.kind === 'parameter' && argumentFor(call, fn, definition.node) === argument;
    };
    return ownPlacesIn(fn).some(({ text }) => ingredientsOf(text).some(isItsParameter));
  });
}

/** Whether the code alone suggests that the next request has this text again. */
export function looksStored({ kind, node }: MessagePlace): boolean {
  if (kind !== 'message') return kind !== 'copy';
  // A list that is written out in full starts a conversation.
  const startsList = node.parent?.kind === 'list' && node.parent.children.every(({ kind }) => kind !== 'spread');
  const isAssigned = (startsList ? node.parent : node)?.parent?.kind === 'assignment';
  const call = callAround(node);
  return isAssigned || (call !== undefined && (isInsertion(call) || STORES.test(wordsOf(call.node))));
}

export function idOf({ text }: MessagePlace): string {
  return `${text.file.relativePath}:${text.start}`;
}
