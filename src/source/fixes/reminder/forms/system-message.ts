// Claude's newer models take a system message late in the conversation, where it keeps its authority.
import { refuse } from '../../../edit/refusal';
import { optionOf } from '../../../frameworks/options';
import { endpointOf } from '../../../prompt/endpoint';
import { messageOf } from '../../../prompt/messages';
import { rulesFor } from '../../../../core/providers';
import { isMentioned } from '../../../frameworks/imports';
import { insertion, keyOfShorthand, replacement } from '../../../syntax/change';
import { writerOf } from '../../../syntax/languages';
import { dialectOf } from '../../../syntax/languages/dialect';
import { bodyAround, callOf, unwrap, valueAt } from '../../../syntax/shapes';
import { constantOf } from '../../../syntax/strings';
import type { Node } from '../../../syntax/tree';
import { freeName, statementBefore } from '../../../edit/statements';
import { expressionFor } from '../code';
import { moveTo } from '../move/move';
import { historyIn, messageListsOf } from '../turn/message-lists';
import { checkCanFollowResults, whatMoves, type Form } from './form';

export const systemMessage: Form = {
  id: 'system-message',
  title: (name) => `Send the ${name} in a late system message`,
  placement: 'stored',
  write(plan, context) {
    const { passage, requests, uses, rules, site } = context;
    const [first, another] = messageListsOf(requests, uses);
    const { request, list } = first ?? refuse('There is no request.');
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
    const literal = unwrap(list);
    if (literal.kind === 'list') plan.add(insertion(list.file, literal.children.at(-1)?.end ?? list.end, `, ${name}`));
    else plan.add(replacement(list, `${keyOfShorthand(list)}[${writer.spread(list.text)}, ${name}]`));
    plan.add(statementBefore(reply, dialectOf(list.file).push(history.text, name)));
    return `${whatMoves(context)} It is a system message, so it keeps its authority. Older models refuse it.`;
  },
};

function replyAddedAfter(history: Node): Node {
  const isReply = (node: Node): boolean =>
    messageOf(node) !== undefined && constantOf(valueAt(node, 'role') ?? node) === 'assistant';
  const [addition, another] = bodyAround(history)
    .all('call')
    .filter((node) => node.start > history.end && callOf(node)?.receiver?.text === history.text)
    .filter((node) => callOf(node)?.args.slice(0, 1).some(isReply));
  return addition && !another ? addition : refuse('The reply is not stored in one place.');
}
