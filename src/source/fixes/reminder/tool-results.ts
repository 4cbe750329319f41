// Adds the reminder after tool results too, so that a long tool loop is not left with a stale value.
import { bindingOf } from '../../semantic/scopes';
import { conditionsAround, loopsAround } from '../../syntax/control';
import type { Node } from '../../syntax/node';
import { callAround, callOf, nameOf, unwrap } from '../../syntax/shapes';
import { bodyAround, isExit, statementOf } from '../../edit/statements';
import { declaration, isBlock, onlyIf, operand, quoted, record, styleOf } from '../../edit/style';
import { firstSafe, refuse } from '../../edit/refusal';
import { readMessage } from '../trace/messages';
import { leadsTo } from '../trace/request';
import { extend, freeName, type Reminder } from './content';
import type { Entry, History, Write } from './history';
import { reach, type Work } from './reach';
import { isStored } from './stored';
import { isReminder, type Turn } from './turns';

/** Where one round of tool results is complete. */
export interface Round {
  /** Anthropic's results are the content of a user message. Elsewhere a message has to follow this statement. */
  at: Node;
  inContent: boolean;
  /** The list of calls, where the code does not show that there was at least one. */
  calls?: Node | undefined;
  write: Write;
  history: History;
}

const ABOUT_TOOLS = /tool|call|stop|finish|\buses?\b|result|output|pending/i;

export function roundsOf(history: History): Round[] {
  const found = history.entries.flatMap((entry) =>
    entry.role === 'tool' && !entry.isReplay ? [roundOf(entry, history)] : [],
  );
  // A message between two results is an error, so it is only added where no result can follow.
  const isLast = ({ at, inContent, write }: Round): boolean =>
    inContent ||
    (!found.includes(undefined) &&
      !statementsUntilRequest(at, history).some((later) => addsResults(later, write, found, history)));
  return found.filter((round) => round !== undefined).filter(isLast);
}

export function addToRound(work: Work, round: Round, reminder: Reminder, turn: Turn): void {
  const { at, calls, history } = round;
  if (round.inContent) return extend(work.plan, at, reminder, history.request);
  const style = styleOf(at.file);
  const next = at.parent!.children[at.parent!.children.indexOf(at) + 1];
  const earlier = history.entries.find(
    ({ content }) => content && next?.contains(content) && isReminder(content),
  )?.content;
  if (earlier && callOf(earlier) && !calls) return extend(work.plan, earlier, reminder, history.request);

  const name = reminder.optional ? freeName('reminder', [at]) : undefined;
  const statement = firstSafe(messageWays(work, round, name ?? reminder.code, turn)) + style.end;
  const nonEmpty = calls && (style.python ? calls.text : `${operand(calls)}.length > 0`);
  const condition = [nonEmpty, name].filter(Boolean).join(style.python ? ' and ' : ' && ');
  const lines = condition ? onlyIf(condition, statement, style) : [statement];
  work.plan.addAfter(at, [...(name ? [declaration(name, reminder.code, style)] : []), ...lines].join('\n'));
}

/** The program's own way to add a user message comes first, since its messages may need more than a role. */
function messageWays(work: Work, { at, write }: Round, content: string, { message, contents }: Turn): (() => string)[] {
  const style = styleOf(at.file);
  const push = (code: string): string => `${reach(work, write.list, at)}.${style.python ? 'append' : 'push'}(${code})`;
  const own = (): string => {
    const inner = contents.find((each) => message.contains(each));
    return inner && inner !== message
      ? reach(work, message, at, new Map([[inner, content]]))
      : refuse('The turn is plain text.');
  };
  const addsItself =
    message.kind === 'call' &&
    statementOf(message).children[0]?.contains(message) &&
    unwrap(statementOf(message).children[0]!) === message;
  const literal = record({ role: quoted('user', style), content }, style);
  const isLiteral = message.kind === 'object' || !readMessage(message);
  return [
    () => (addsItself ? (message.parent!.kind === 'wrapper' ? `await ${own()}` : own()) : push(own())),
    () => (isLiteral ? push(literal) : refuse('The class of the message is not available after the tool results.')),
  ];
}

function roundOf(entry: Entry, history: History): Round | undefined {
  const write = entry.writes.findLast((each) => each.adds && !isBatch(each, history));
  const start = entry.via ?? write?.node ?? entry.content;
  if (!start) return undefined;
  const sends = (node: Node): boolean => leadsTo(node, history.request);
  // Code that converts the whole history for each request also makes tool messages, but old ones.
  if (!sends(bodyAround(start)) && !(write && isStored(write, history))) return undefined;
  const loop = repeaterAround(start, sends);
  if (entry.content && !loop)
    return {
      at: entry.content,
      inContent: true,
      write: write ?? { node: start, list: history.request.messages, adds: true },
      history,
    };
  if (
    !write ||
    /Tool\w*(Result|Output|Message)|CallOutput/.test(write.list.symbols.definitions(write.list)[0]?.type?.text ?? '')
  )
    return undefined;

  // A helper that adds one result is called once for each.
  const fn = start.closest('function');
  const callers = fn && !loop && !sends(fn) ? fn.symbols.callSites(fn) : [];
  if (callers.length === 1 && !fn!.contains(callers[0]!.node) && entry.via !== callers[0]!.node)
    return roundOf({ ...entry, via: callers[0]!.node }, history);
  if (fn && !loop && !sends(fn)) return undefined;

  let at = statementOf(loop ?? start);
  const siblings = at.parent!.children;
  let isCertain =
    hasCalls(at) || (fn !== undefined && !sends(fn) && fn.symbols.callSites(fn).some(({ node }) => hasCalls(node)));
  for (const later of siblings.slice(siblings.indexOf(at) + 1)) {
    if (sends(later)) break;
    if (isExit(later) && !isCertain && ABOUT_TOOLS.test(later.child('condition')!.text))
      [at, isCertain] = [later, true];
  }
  if (isCertain) return { at, inContent: false, write, history };
  const calls =
    loop?.kind === 'loop' &&
    !conditionsAround(start).some((each) => loop.contains(each)) &&
    loopsAround(start)[0] === loop &&
    !/\bcontinue\b/.test(loop.text)
      ? loop.child('right')
      : undefined;
  return calls && /^(name|member)$/.test(calls.kind) ? { at, inContent: false, calls, write, history } : undefined;
}

/** A local list that only collects the results of one round. */
function isBatch({ list }: Write, { entries, request }: History): boolean {
  const binding = bindingOf(list);
  const isEmpty = binding?.definitions.every(({ kind, value }) => kind === 'append' || value?.text === '[]');
  const holdsTurns = entries.some(
    ({ role, writes }) => role === 'user' && writes.some((each) => bindingOf(each.list) === binding),
  );
  const isSent = request.messages.all('name').some((name) => bindingOf(name) === binding);
  return isEmpty === true && binding!.scope !== list.file.root && !holdsTurns && !isSent;
}

/** The statements that run after this one and before the next request, as far as its function shows. */
function statementsUntilRequest(statement: Node, { request }: History): Node[] {
  const found: Node[] = [];
  for (let node = statement; node.parent && node.kind !== 'function'; node = node.parent) {
    if (node.kind === 'loop' && leadsTo(node, request)) break;
    for (const later of isBlock(node.parent) ? node.parent.children.filter(({ start }) => start >= node.end) : []) {
      if (leadsTo(later, request)) return found;
      if (!isExit(later)) found.push(later);
    }
  }
  return found;
}

function addsResults(statement: Node, { list }: Write, rounds: (Round | undefined)[], history: History): boolean {
  const isTurn = history.entries.some(({ role, message }) => role === 'user' && statement.contains(message));
  const pushes = statement
    .all('call')
    .some(
      (node) => /^(push|append|extend)$/.test(nameOf(node)) && nameOf(callOf(node)!.receiver ?? node) === nameOf(list),
    );
  return (pushes && !isTurn) || rounds.some((round) => round && statement.contains(round.at));
}

/** The outermost loop or `map` around a node that runs between two requests. */
function repeaterAround(node: Node, sends: (node: Node) => boolean): Node | undefined {
  let found: Node | undefined;
  for (let at = node.parent; at && !sends(at); at = at.parent) {
    const call = at.kind === 'function' ? callAround(at) : undefined;
    if (at.kind === 'function' && !call) break;
    if (at.kind === 'loop' || call) found = call?.node ?? at;
  }
  return found;
}

/** Whether a statement only runs after the model has called a tool. */
function hasCalls(node: Node): boolean {
  const conditions = [...conditionsAround(node), ...loopsAround(node).flatMap((loop) => loop.child('condition') ?? [])];
  for (let inner = node; inner.parent && inner !== bodyAround(node); inner = inner.parent) {
    const earlier = isBlock(inner.parent)
      ? inner.parent.children.filter((each) => each.end <= inner.start && isExit(each))
      : [];
    conditions.push(...earlier.map((exit) => exit.child('condition')!));
  }
  return conditions.some(
    ({ text, parent }) =>
      parent?.type !== 'do_statement' && ABOUT_TOOLS.test(text) && !/max|limit|[<>]=? *[A-Za-z]/i.test(text),
  );
}
