// Picks the places where the user's turn gets its reminder, so that it is both sent and stored.
import { writesTo } from '../../flow/writes';
import { bindingOf } from '../../semantic/scopes';
import { loopsAround } from '../../syntax/control';
import type { Node } from '../../syntax/node';
import { callOf, callOn, nameOf, optionsOf, unwrap, wrapped } from '../../syntax/shapes';
import { constantOf } from '../../syntax/strings';
import { words } from '../../syntax/words';
import { bodyAround, statementOf } from '../../edit/statements';
import { refuse } from '../../edit/refusal';
import { originsOf, parameterOf, passedBy, sourcesOf } from '../trace/backward';
import { readMessage, roleNamed } from '../trace/messages';
import { leadsTo } from '../trace/request';
import type { Entry, History } from './history';
import { isStored, SAVES } from './stored';

export interface Turn {
  /** The content of the user's message. Several where one copy is sent and another is stored. */
  contents: Node[];
  /** The message, or the call that makes or adds it. */
  message: Node;
  /** Expressions that may give the stored messages, likeliest first. Empty where the turn starts a conversation. */
  lists: Node[];
  /** Those lists may hold messages that are no longer sent. */
  isWindowed: boolean;
  history: History;
}

const NOT_STORED =
  "The user's turn is added to a list that is not stored, so a reminder would be sent once and then be missing from the next request.";

export function turnsOf(history: History): Turn[] {
  const { request } = history;
  if (history.isUndone)
    refuse(
      "The user's turn is taken out of the history or rewritten after it is sent, and a reminder would go with it.",
    );
  const found = history.entries.filter(
    (entry) => entry.role === 'user' && !entry.isReplay && !isReminder(entry.content!),
  );
  const saved = recordsOf(history);
  const stored = (entry: Entry): boolean =>
    entry.writes.some((write) => isStored(write, history)) || saved.some(({ content }) => content === entry.content);
  // Fixed text that a list starts with is an example or a greeting, unless there is nothing else.
  const isFixed = (entry: Entry): boolean =>
    constantOf(unwrap(entry.content!)) !== undefined && !(stored(entry) && entry.writes.at(-1)!.adds);
  const asked = found.filter((entry) => !isFixed(entry));
  const isAdded = ({ writes }: Entry): boolean => writes.at(-1)?.adds ?? false;
  const entries = asked.length
    ? asked
    : [...found.filter((entry) => !isAdded(entry)).slice(-1), ...found.filter(isAdded)];
  const records = saved.filter((record) => !entries.some(({ content }) => content === record.content));
  const outlives = (list: Node): boolean =>
    list.kind !== 'call' && !isConstant(list) && isStored({ node: list, list, adds: true }, history);
  const isOneOff =
    !history.isOpen &&
    !history.entries.some(({ isReplay }) => isReplay) &&
    !history.lists.some((list) => outlives(list) && !holdsTurn(list, entries));

  const kept = [...entries.filter(stored), ...(entries.some(stored) ? [] : records)];
  const turns = new Map<Node, Turn>();
  for (const entry of kept) {
    const twins = records.filter((record) => record !== entry && isTwin(record.content!, entry.content!));
    if (!twins.some(({ content }) => turns.has(content!))) turns.set(entry.content!, turnOf(entry, twins, history));
  }
  const sent = new Set<Turn>();
  for (const entry of entries.filter((each) => !stored(each) && !turns.has(each.content!))) {
    const copies = [entry.content!, ...liftedOnce(entry.content!, history)];
    const pair = [...turns.values()].flatMap((turn) =>
      copies.filter((copy) => isTwin(copy, turn.contents[0]!)).map((copy) => ({ turn, copy })),
    )[0];
    if (!pair && (!isOneOff || turns.size)) refuse(NOT_STORED);
    if (!pair) turns.set(entry.content!, { ...turnOf(entry, [], history), lists: [] });
    pair?.turn.contents.push(pair.copy);
    sent.add(pair?.turn ?? turns.get(entry.content!)!);
  }
  const timely = [...turns.values()].filter((turn) => sent.has(turn) || !comesTooLate(turn.contents[0]!, history));
  const isHeldByServer =
    request.options.has('previous_response_id') && history.entries.some(({ role }) => role === 'tool');
  if (!timely.length && !isHeldByServer) {
    refuse(
      history.entries.some(({ isReplay }) => isReplay)
        ? NOT_STORED
        : "Cacheblame could not find where the user's turn enters the stored history. It may come from a client or a framework.",
    );
  }
  for (const turn of timely) turn.contents.sort((a, b) => a.start - b.start);
  return timely;
}

/** The same turn one call further out, for when the reminder cannot be made where the message is. */
export function lifted(turn: Turn): Turn[] {
  const [content, ...twins] = turn.contents;
  const parameter = parameterOf(content!);
  const fn = parameter?.node.closest('function');
  const calls = fn?.symbols.callSites(fn) ?? [];
  // The function must do nothing else with the text, such as search for it.
  if (!calls.length || bindingOf(content!)!.references.length > twins.length + 1) return [turn];
  return calls.map((call) => ({
    ...turn,
    message: call.node,
    contents: [passedBy(call, parameter!) ?? refuse("The user's turn is not available to the callers.")],
  }));
}

/** What an earlier fix added after tool results is no turn of the user's. */
export function isReminder(content: Node): boolean {
  return sourcesOf(content).some(({ kind, text }) => kind === 'string' && /^f?.<system-reminder>/.test(text));
}

/** The `history` of `[...history, message]` or `history + [message]`. */
export function isCopiedBefore(list: Node, message: Node): boolean {
  const { parent } = list;
  const literal = message.parent;
  if (!/^(name|member)$/.test(list.kind) || literal?.kind !== 'list' || list.end > message.start) return false;
  return parent?.kind === 'spread' ? parent.parent === literal : parent?.operator === '+' && parent === literal.parent;
}

function turnOf(entry: Entry, twins: Entry[], history: History): Turn {
  const write = entry.writes.findLast((each) => isStored(each, history));
  // The store of all conversations would answer for another one.
  const isStore = (list: Node): boolean =>
    list.parent!.kind === 'index' || /^(get|setdefault)$/.test(callOn(list)?.name ?? '');
  const others = history.lists.filter(
    (list) =>
      !isStore(list) &&
      !/\b(system|developer)\b/i.test(
        sourcesOf(list)
          .map(({ text }) => text.slice(0, 60))
          .join(),
      ),
  );
  const copied = history.trimmed === 'never' ? history.lists.filter((list) => isCopiedBefore(list, entry.message)) : [];
  const lists = write && !write.adds ? copied.slice(-1) : [...(write ? [write.list] : []), ...others.map(wrapped)];
  const isBehindWindow = write ? entry.writes.some(({ trims }) => trims) : history.trimmed === 'copy';
  const contents = [entry, ...twins].map(({ content }) => content!);
  return {
    contents,
    message: entry.message,
    lists,
    isWindowed: isBehindWindow || history.trimmed === 'itself',
    history,
  };
}

/** The list that the turn itself goes into has been judged with it, and lives as long as the turn's tool loop. */
function holdsTurn(list: Node, entries: Entry[]): boolean {
  const isWrittenTo = entries.some(({ writes }) =>
    writes.some((write) => write.list.text === list.text && bodyAround(write.list) === bodyAround(list)),
  );
  return isWrittenTo || sourcesOf(list).some((source) => entries.some(({ message }) => source.contains(message)));
}

/** Fixed examples, which nothing adds to. */
function isConstant(list: Node): boolean {
  const [write, another] = writesTo(list);
  return !another && write?.kind === 'value' && write.value?.kind === 'list' && write.value.children.length > 0;
}

function isTwin(a: Node, b: Node): boolean {
  const [first, second] = a.start < b.start ? [a, b] : [b, a];
  return a !== b && a.text === b.text && bodyAround(a) === bodyAround(b) && statementOf(first).parent!.contains(second);
}

function liftedOnce(content: Node, history: History): Node[] {
  const parameter = parameterOf(content);
  if (!parameter || bindingOf(content)!.references.length > 1) return [];
  const calls = history.callers(parameter.node.closest('function')!);
  return calls.length === 1 ? [passedBy(calls[0]!, parameter) ?? []].flat() : [];
}

/** A turn that is only stored after the request was sent cannot bring the value to it. */
function comesTooLate(content: Node, { request }: History): boolean {
  const calls = bodyAround(content)
    .all('call')
    .filter((call) => leadsTo(call, request));
  const isAhead = (call: Node): boolean =>
    call.end >= content.end ||
    loopsAround(content).some(
      (loop) => loop.contains(call) && !loop.child('right') && !/\b(True|true)\b|;;/.test(loop.text.slice(0, 20)),
    );
  return calls.length > 0 && !calls.some(isAhead);
}

/** Calls such as `db.saveMessage(chat, 'user', text)`, in the functions that load the messages. */
function recordsOf(history: History): Entry[] {
  const loaders = history.lists.filter(({ kind }) => kind === 'call' || kind === 'member');
  const homeOf = (node: Node): unknown =>
    node.symbols.callees(node)[0]?.file ?? (callOf(node)?.callee ?? node).children[0]?.text;
  const calls = [...new Set(history.lists.map(bodyAround))].flatMap((body) =>
    body.all('call').filter((call) => bodyAround(call) === body),
  );
  return calls.flatMap((node): Entry[] => {
    const call = callOf(node)!;
    if (!SAVES.test(words(call.name)) || leadsTo(node, history.request)) return [];
    if (!loaders.some((loader) => homeOf(loader) !== undefined && homeOf(loader) === homeOf(node))) return [];
    const values = call.args.flatMap((arg) => (arg.kind === 'list' ? arg.children : [arg]));
    const given = values.flatMap((value) => [
      value,
      ...value.all('object'),
      ...(value.kind === 'name' && !parameterOf(value) ? originsOf(value) : []),
    ]);
    const message = given.map((value) => readMessage(unwrap(value))).find((each) => each?.role === 'user');
    const role = [...values, ...call.keywords.map(({ value }) => value)].findIndex(
      (value) => roleNamed(value) === 'user',
    );
    const named = optionsOf(call).find(({ key }) => key === 'content')?.value;
    const byName = /\b(user|human)\b/.test(words(nameOf(node))) ? values.at(-1) : undefined;
    const content = message?.content ?? (role >= 0 ? (named ?? values[role + 1]) : byName);
    return content ? [{ role: 'user', message: node, content, writes: [] }] : [];
  });
}
