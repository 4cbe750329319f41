// Where the code that builds the text cannot move, the text is marked in the prompt, and a small file moves it when
// the request is made.
//
//   - system: `${RULES}\nStock: ${stock}`
//   + system: keepReminders(`${RULES}\nStock: ${reminder('stock', stock)}`, messages)
import type { EditPlan } from '../../../edit/plan';
import { attempt, Refusal, refuse } from '../../../edit/refusal';
import type { HelperSetup, ModelRequest } from '../../../frameworks/framework';
import { isConversation } from '../../../prompt/conversation';
import { rulesOf } from '../../../prompt/endpoint';
import { helpersIn } from '../../../prompt/moved-text';
import { messageOf } from '../../../prompt/messages';
import { attachAtHook, attachToList, type Attachment } from '../helper/attach';
import { HelperFiles } from '../helper/helper-files';
import { addMarks } from '../helper/marks';
import type { ReminderContext } from '../context';
import { fileAndLineOf } from '../turn/uses';
import { checkCanFollowResults, checkCanTrail, isHeldByProvider, type Form } from './form';

export const storedHelper: Form = {
  id: 'stored-helper',
  title: (name) => `Keep the ${name} in a message reminder, with a helper file`,
  placement: 'stored',
  write(plan, context) {
    if (context.hasTools && isHeldByProvider(context.requests[0])) {
      refuse('The helper cannot see what the provider has stored, so it would add a copy on each tool step.');
    }
    const warning = attachToRequests(plan, context, (request, setup) => {
      if (setup.stored) return attachAtHook(setup.hook, setup.stored);
      if (!setup.hasOwnList || !keepsMessages(context)) refuse('Nothing keeps whole messages from turn to turn.');
      return attachToList(request, context.site);
    });
    return `The prompt points to a reminder, which is added to the newest message and stays in the history.${warning}`;
  },
};

export const trailingHelper: Form = {
  id: 'trailing-helper',
  title: (name) => `Send the ${name} at the end of each request, with a helper file`,
  placement: 'trailing',
  write(plan, context) {
    checkCanTrail(context);
    const warning = attachToRequests(plan, context, (request, { hook, trailing, inResult }) => {
      const { entries } = rulesOf(request, request === context.requests[0] ? context.evidence : undefined);
      const mustJoinResult = entries === 'anywhere' && attempt(() => checkCanFollowResults(context)) instanceof Refusal;
      const name = (mustJoinResult ? inResult : undefined) ?? trailing?.[entries];
      return attachAtHook(hook, name ?? refuse('A reminder at the end of the request would get the cache breakpoint.'));
    });
    return `The prompt points to a reminder, which ends each request and is not stored.${warning}`;
  },
};

/** The helper changes the message object, so a row that is written from the same text would lack the reminder. */
function keepsMessages({ turn, rules }: ReminderContext): boolean {
  if (!turn) return true;
  const isWrittenTwice = new Set(turn.places.map(({ kind }) => kind)).size > 1;
  if (turn.places.some(({ kind, node }) => kind === 'message' && !messageOf(node))) return false;
  return !isWrittenTwice && (turn.isStored ?? !rules.bindsThinking);
}

/** Returns a sentence about the first conversation that keeps the text in its prompt, if one does. */
function attachToRequests(
  plan: EditPlan,
  { passage, requests, site }: ReminderContext,
  attachmentFor: (request: ModelRequest, setup: HelperSetup) => Attachment,
): string {
  const attach = (request: ModelRequest): Attachment => {
    const setup = request.helperSetup?.() ?? refuse('Cacheblame does not know this client.');
    if (typeof setup === 'string') refuse(setup);
    if (site.layer === 'tools' && !setup.movesToolText)
      refuse("This framework's hook cannot change a tool's description.");
    return attachmentFor(request, setup);
  };
  const files = new HelperFiles();
  const [first, ...others] = requests;
  const own = attach(first);
  const left: ModelRequest[] = [];
  for (const request of [first, ...others.filter((each) => !each.isGuessed && isConversation(each))]) {
    const attachment = request === first ? own : attempt(() => attach(request));
    // Another function for each provider would make the file too long to read.
    if (attachment instanceof Refusal || attachment.mainFunction !== own.mainFunction) {
      left.push(request);
    } else if (!helpersIn(request).length) {
      attachment.write(plan);
      files.use(attachment.file, attachment.names);
    }
  }
  addMarks(plan, passage.helperMarks, files);
  files.addTo(plan);
  const node = left[0]?.node;
  return node ? ` The request at ${fileAndLineOf(node)} keeps the text in its prompt.` : '';
}
