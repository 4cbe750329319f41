// A reminder that is a stored message of its own before each request, so that it is up to date within a tool loop.
import { refuse } from '../../../edit/refusal';
import { writesTo } from '../../../flow/writes';
import { optionOf } from '../../../frameworks/options';
import { endpointOf } from '../../../prompt/endpoint';
import { itemsOf, messageOf } from '../../../prompt/messages';
import { rulesFor } from '../../../../core/providers';
import { isMentioned } from '../../../frameworks/imports';
import { insertion, replacement } from '../../../syntax/change';
import { writerOf } from '../../../syntax/languages';
import { dialectOf } from '../../../syntax/languages/dialect';
import { statementOf } from '../../../syntax/layout';
import { bodyAround, callOf, unwrap, valueAt } from '../../../syntax/shapes';
import { constantOf } from '../../../syntax/strings';
import type { Node } from '../../../syntax/tree';
import { freeName, statementBefore } from '../../../edit/statements';
import { expressionFor, userMessage } from '../code';
import { moveTo } from '../move/move';
import { checkUpToDate } from '../move/same-value';
import { messageListsOf } from '../turn/message-lists';
import { checkCanFollowResults, whatMoves, type Form } from './form';

export const eachStep: Form = {
  id: 'reminder-each-step',
  title: (name) => `Add the ${name} to the history before each request`,
  placement: 'stored',
  write(plan, context) {
    const { passage, requests, uses, evidence, turn } = context;
    if (passage.isClock) refuse('A clock is renewed only when the user speaks.');
    if (turn?.isStored === false || turn?.places.some(({ kind }) => kind !== 'message'))
      refuse('The history is not a list of whole messages.');
    checkCanFollowResults(context);
    const messageLists = messageListsOf(requests, uses);
    if (messageLists.some(({ request }) => !request.api && !request.isGuessed))
      refuse('The framework runs the tool loop.');
    const lists = messageLists.map(({ list }) => list);
    for (const list of lists) if (passage.cut) checkUpToDate(passage.cut, statementOf(list), []);
    const texts = moveTo(plan, passage, lists);
    for (const [index, { request, list }] of messageLists.entries()) {
      const history = historyIn(list);
      const message = userMessage(history, expressionFor(texts[index] ?? [], list), request.api ?? evidence?.api);
      plan.add(statementBefore(list, dialectOf(list.file).push(history.text, message.replace(' as const', ''))));
    }
    return `${whatMoves(context)} It is added before each request, also after a tool's result, and stays in the history.`;
  },
};

/** Claude's newer models take a system message late in the conversation, where it keeps its authority. */
export const systemMessage: Form = {
  id: 'system-message',
  title: (name) => `Send the ${name} in a late system message`,
  placement: 'stored',
  write(plan, context) {
    const { passage, requests, uses, rules, site } = context;
    const [{ request, list } = refuse('There is no request.'), another] = messageListsOf(requests, uses);
    // The code's own model counts, since a setting may name one that refuses the message.
    const { model, url } = endpointOf(request);
    const takesIt = rules.takesSystemMessages && rulesFor({ model, url }).takesSystemMessages;
    const mayUseGateway = isMentioned(list, 'baseURL', 'base_url', 'AnthropicBedrock', 'AnthropicVertex');
    if (another || request.api !== 'anthropic' || !takesIt || mayUseGateway || list !== optionOf(request, 'messages')) {
      refuse('The request may go to a model or a gateway that takes no late system message.');
    }
    if (site.cause !== 'dynamic-value') refuse('Text from elsewhere must not be sent as a system message.');
    checkCanFollowResults(context);

    // Only a reply may follow it, so it is stored with the reply, and not at all if the request fails.
    const history = historyIn(list);
    const reply = replyAddedAfter(history);
    const writer = writerOf(list.file);
    const [text = []] = moveTo(plan, passage, [list]);
    const name = freeName('reminder', [list]);
    const message = writer.record({
      role: writer.constant('system', list.file.root),
      content: expressionFor(text, list),
    });
    plan.add(statementBefore(list, writer.declaration(name, message)));
    plan.add(
      unwrap(list).kind === 'list'
        ? insertion(list.file, unwrap(list).children.at(-1)?.end ?? list.end, `, ${name}`)
        : replacement(
            list,
            `${list.type.startsWith('shorthand') ? 'messages: ' : ''}[${writer.spread(list.text)}, ${name}]`,
          ),
    );
    plan.add(statementBefore(reply, dialectOf(list.file).push(history.text, name)));
    return `${whatMoves(context)} It is a system message, so it keeps its authority. Older models refuse it.`;
  },
};

/** The variable that ends a list of messages, and that the program adds its turns to. */
function historyIn(list: Node): Node {
  const last = itemsOf(list).at(-1);
  const isVariable = last?.isList && /^(name|member)$/.test(last.node.kind);
  if (!last || !isVariable || !writesTo(last.node).some(({ kind }) => kind === 'insert')) {
    refuse('The request is not made from a list that the program keeps.');
  }
  return last.node;
}

function replyAddedAfter(history: Node): Node {
  const isReply = (node: Node): boolean =>
    messageOf(node) !== undefined && constantOf(valueAt(node, 'role') ?? node) === 'assistant';
  const [addition, another] = bodyAround(history)
    .all('call')
    .filter((node) => node.start > history.end && callOf(node)?.receiver?.text === history.text)
    .filter((node) => callOf(node)?.args.slice(0, 1).some(isReply));
  return addition && !another ? addition : refuse('The reply is not stored in one place.');
}
