// The plain reminder in a LangGraph node. The user's message is made outside the graph, often by a server, so the node
// adds to it, and returns it with the reply.
import type { EditPlan } from '../../../edit/plan';
import { isMentioned } from '../../../frameworks/imports';
import { bindingOf } from '../../../semantic/scopes';
import { insertion } from '../../../syntax/change';
import { writerOf } from '../../../syntax/languages';
import { dialectOf } from '../../../syntax/languages/dialect';
import { indentOf, statementOf } from '../../../syntax/layout';
import { bodyAround, memberOf, parametersOf, returnsOf, unwrap, valueAt } from '../../../syntax/shapes';
import type { Node } from '../../../syntax/tree';
import { freeName, linesBefore } from '../../../edit/statements';
import { expressionFor } from '../code';
import { moveTo } from '../move/move';
import type { ReminderContext } from '../context';

/** With these reducers a returned message replaces the one with its id. Any other would add it twice. */
const REPLACES_BY_ID = ['MessagesState', 'MessagesAnnotation', 'MessagesValue', 'add_messages', 'messagesStateReducer'];

/** Returns false where the prompt is not sent by one node. */
export function writeInGraphNode(plan: EditPlan, { uses, passage }: ReminderContext): boolean {
  const nodes = [...new Set(uses.map(({ body }) => body))].flatMap((body) => sentMessagesIn(body) ?? []);
  const [messages, another] = nodes;
  if (!messages || another) return false;
  const { file } = messages;
  const writer = writerOf(file);
  const dialect = dialectOf(file);
  const [reminder = []] = moveTo(plan, passage, [messages]);
  const last = freeName('last', [messages]);
  const text = freeName('reminder', [messages]);
  const content = `${last}.content`;
  const asString = dialect.text([{ code: content }, '\n\n', { code: text }]);
  const asList = `[${writer.spread(content)}, ${writer.record({ type: writer.string('text'), text })}]`;
  const [open, close] = dialect.ifLines(dialect.isHuman(last));
  const lines = [
    writer.declaration(last, dialect.last(messages.text)),
    open,
    writer.indent + writer.declaration(text, expressionFor(reminder, messages)),
    ...dialect.assignByType(content, content, asString, asList, false).map((line) => writer.indent + line),
    ...(close ? [close] : []),
  ];
  const indent = indentOf(statementOf(messages));
  plan.add(
    linesBefore(
      messages,
      lines.map((line) => indent + line),
    ),
  );
  const returned = isMentioned(messages, ...REPLACES_BY_ID) ? returnedMessagesOf(bodyAround(messages)) : [];
  for (const list of returned.filter(({ kind, start }) => kind === 'list' && start > statementOf(messages).start)) {
    plan.add(insertion(file, list.children[0]?.start ?? list.start + 1, `${last}, `));
  }
  return true;
}

/** The first mention of the state's messages in a function that returns messages. */
function sentMessagesIn(body: Node): Node | undefined {
  const [state] = body.kind === 'function' ? parametersOf(body) : [];
  if (!state || !returnedMessagesOf(body).length) return undefined;
  const isOfState = (name: Node): boolean => bindingOf(name)?.definitions[0]?.node === state.node;
  const reads = body.all('name').filter((name) => !state.node.contains(name) && isOfState(name));
  for (const read of reads.filter((each) => bodyAround(each) === body)) {
    if (read.text === 'messages' && state.pattern.kind !== 'name') return read;
    if (read.parent && memberOf(read.parent)?.name === 'messages') return read.parent;
  }
  return undefined;
}

function returnedMessagesOf(fn: Node): Node[] {
  return returnsOf(fn).flatMap((result) => valueAt(unwrap(result), 'messages') ?? []);
}
