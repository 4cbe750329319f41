// A reminder that ends one request, and is gone from the next. It suits a history that cannot keep it.
import { addHelper, type Helper } from '../../../edit/helper';
import type { EditPlan } from '../../../edit/plan';
import { refuse } from '../../../edit/refusal';
import { ingredientsOf, isText } from '../../../flow/values';
import { itemsOf } from '../../../prompt/messages';
import { insertion, parenthesesFor, wrapping } from '../../../syntax/change';
import { writerOf } from '../../../syntax/languages';
import { unwrap, valueAt } from '../../../syntax/shapes';
import { constantOf } from '../../../syntax/strings';
import type { Node } from '../../../syntax/tree';
import { withoutItems } from '../../../edit/statements';
import { expressionFor, userMessage } from '../code';
import { moveTo } from '../move/move';
import type { ReminderContext } from '../context';
import { messageListsOf, type MessageList } from '../turn/message-lists';
import { checkCanFollowResults, checkCanTrail, whatMoves, type Form } from './form';

const WITH_REMINDER: Helper = {
  name: 'withReminder',
  typescript: `/** The cache marker goes before the reminder, because the next request will not have that. */
function withReminder<T extends object>(messages: T[], text: string, mark: object): T[] {
  const last = messages[messages.length - 1] as { content: string | object[] };
  const blocks = typeof last.content === 'string' ? [{ type: 'text', text: last.content }] : last.content;
  const content = [...blocks.slice(0, -1), { ...blocks[blocks.length - 1], ...mark }];
  return [...messages.slice(0, -1), { ...last, content }, { role: 'user', content: text }] as T[];
}`,
  python: `def with_reminder(messages: list, text: str, mark: dict) -> list:
    """The cache marker goes before the reminder, because the next request will not have that."""
    *earlier, last = messages
    blocks = [{"type": "text", "text": last["content"]}] if isinstance(last["content"], str) else last["content"]
    return [*earlier, {**last, "content": [*blocks[:-1], {**blocks[-1], **mark}]}, {"role": "user", "content": text}]`,
};

export const trailing: Form = {
  id: 'trailing-reminder',
  title: (name) => `Send the ${name} at the end of each request`,
  placement: 'trailing',
  write(plan, context) {
    const { passage, requests, uses, evidence } = context;
    checkCanTrail(context);
    checkCanFollowResults(context);
    const messageLists = messageListsOf(requests, uses);
    const lists = messageLists.map(({ list }) => list);
    const texts = moveTo(plan, passage, lists);
    for (const [index, messageList] of messageLists.entries()) {
      const { request, list } = messageList;
      const isWire = request.api !== undefined || request.isGuessed;
      if (isText(list)) refuse('The request has no list of messages.');
      if (!isWire && (context.hasTools || !request.hasToolMap)) refuse('The framework adds messages of its own.');
      const text = expressionFor(texts[index] ?? [], list);
      const mark = markFor(plan, messageList, context);
      if (!mark) {
        addMessage(plan, list, userMessage(list, text, request.api ?? evidence?.api));
        continue;
      }
      const name = addHelper(plan, list, WITH_REMINDER);
      plan.add(...wrapping(list, `${name}(`, `, ${text}, ${mark})`));
    }
    return `${whatMoves(context)} It ends each request as a message of the user, and is not stored.`;
  },
};

/** The marker that the last real block needs, where the cache would otherwise end behind the reminder. */
function markFor(
  plan: EditPlan,
  { request, list }: MessageList,
  { rules, evidence }: ReminderContext,
): string | undefined {
  // A reply is among the ingredients of a history, and so is the request that it answers.
  const isOfList = (node: Node): boolean =>
    list.contains(node) || !(request.node.contains(node) || node.contains(request.node));
  const isMarked = ingredientsOf(list).some((node) => isOfList(node) && node.text.includes('cache_control'));
  if (rules.entries === 'anywhere' || isMarked) return undefined;
  const api = request.api ?? (request.isGuessed ? evidence?.api : undefined);
  if (api !== 'anthropic' && api !== 'openai-chat') refuse('The reminder would get the cache breakpoint.');
  if (isPrefilled(list)) refuse("The request ends with the start of the model's reply.");
  const writer = writerOf(list.file);
  if (rules.entries === 'messages') {
    return writer.record({ prompt_cache_breakpoint: writer.record({ mode: writer.string('explicit') }) });
  }
  const own = request.options.get('cache_control');
  const isBeside = own?.parent?.kind === 'pair' && list === request.messages;
  if (isBeside && own.parent) plan.add(...withoutItems([own.parent]));
  return writer.record({ cache_control: isBeside ? own.text : writer.record({ type: writer.string('ephemeral') }) });
}

function isPrefilled(list: Node): boolean {
  const last = itemsOf(list).at(-1)?.node;
  const role = last?.kind === 'object' ? valueAt(last, 'role') : undefined;
  return role !== undefined && constantOf(role) === 'assistant';
}

function addMessage(plan: EditPlan, list: Node, message: string): void {
  const literal = unwrap(list);
  const last = literal.children.at(-1);
  if (literal.kind !== 'list' || !last) {
    const [open, close] = list.type === 'await_expression' ? ['(', ')'] : parenthesesFor(list);
    plan.add(...wrapping(list, `[${writerOf(list.file).spread(open)}`, `${close}, ${message}]`));
  } else if (isPrefilled(list)) {
    plan.add(insertion(list.file, last.start, `${message}, `));
  } else {
    plan.append(literal, message);
  }
}
