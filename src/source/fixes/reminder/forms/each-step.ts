// A reminder that is a stored message of its own before each request, so that it is up to date within a tool loop.
import { refuse } from '../../../edit/refusal';
import { dialectOf } from '../../../syntax/languages/dialect';
import { statementOf } from '../../../syntax/layout';
import { statementBefore } from '../../../edit/statements';
import { expressionFor, userMessage } from '../code';
import { moveTo } from '../move/move';
import { checkUpToDate } from '../move/same-value';
import { historyIn, messageListsOf } from '../turn/message-lists';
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
