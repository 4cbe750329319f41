// The edits that take changing text out of the system prompt or a tool's description, in order of preference.
// Each is a guess that a trial has to confirm. A form refuses only for what a trial cannot see.
import type { Evidence } from '../../../core/model/evidence';
import { EditPlan } from '../../edit/plan';
import { attempt, Refusal, refuse } from '../../edit/refusal';
import { requestAround } from '../../prompt/requests';
import { nodeOf } from '../../prompt/sites';
import type { Workspace } from '../../semantic/workspace';
import type { Fix, Remedies, RemedyOptions, Site } from '../../site';
import { eachStep } from './forms/each-step';
import type { Form } from './forms/form';
import { storedHelper, trailingHelper } from './forms/helper';
import { plain } from './forms/plain';
import { staticInstruction } from './forms/static-instruction';
import { systemMessage } from './forms/system-message';
import { trailing } from './forms/trailing';
import { NO_REQUEST, reminderContextAt, type ReminderContext } from './context';
import { fileAndLineOf } from './turn/uses';

const BY_HAND = "By hand, take the value out of the prompt, and add it to the user's message before that is stored.";
const IN_MESSAGE =
  'This text is in a message. Keep each message as it was first sent, and add what is new after the history.';
/** The names of values that must not go into a user's message, where a user could forge them. */
const GRANTS_AUTHORITY = /\b(permissions?|privileges?|admin|secret|password|allowed-(commands|tools|actions))\b/;

export function isMovable({ cause, layer }: Site, evidence: Evidence | undefined): boolean {
  const isChangingText = cause === 'dynamic-value' || cause === 'system-changed' || cause === 'tool-edited';
  return isChangingText && layer !== 'messages' && evidence?.layer !== 'params';
}

export function moveToReminder(
  workspace: Workspace,
  site: Site,
  evidence?: Evidence,
  options: RemedyOptions = {},
): Remedies {
  if (!isMovable(site, evidence))
    return { fixes: [], advice: site.layer === 'messages' ? { reason: IN_MESSAGE } : undefined };
  const context = attempt(() => reminderContextAt(workspace, site, evidence, options));
  if (context instanceof Refusal) {
    const reason = frameworkAdvice(workspace, site) ?? `${context.message} ${BY_HAND}`;
    return { fixes: [], advice: { reason }, canPoint: context.message === NO_REQUEST };
  }
  const forms = formsFor(context);
  const attempts = forms.map((form) => attempt(() => fixFor(form, context)));
  const fixes = attempts.filter((each): each is Fix => !(each instanceof Refusal));
  if (fixes.length) return { fixes, canPoint: context.isGuessed };
  const refusal = attempts[forms.indexOf(plain)];
  const reason = frameworkAdvice(workspace, site) ?? `${refusal instanceof Refusal ? refusal.message : ''} ${BY_HAND}`;
  return { fixes, advice: { reason }, canPoint: context.isGuessed };
}

function formsFor({ turn, rules, requests, isGuessed }: ReminderContext): Form[] {
  // The others would edit a request that may have nothing to do with the text.
  if (isGuessed && requests.length > 1) return [plain];
  // Where a message is sent with a reminder and stored without it, a cache that ends at markers never hits.
  const isStoreInDoubt = turn !== undefined && !turn.isStored && rules.entries !== 'anywhere';
  if (isStoreInDoubt) return [staticInstruction, trailing, plain, eachStep, trailingHelper, storedHelper];
  // The stored helper changes a message's object, which is lost if the history is kept as rows.
  const mayBeRows = turn !== undefined && (!turn.isStored || turn.places.some(({ kind }) => kind !== 'message'));
  const others = mayBeRows ? [trailing, trailingHelper, storedHelper] : [storedHelper, trailing, trailingHelper];
  return [staticInstruction, plain, systemMessage, eachStep, ...others];
}

function fixFor(form: Form, context: ReminderContext): Fix {
  if (form !== systemMessage && GRANTS_AUTHORITY.test(context.passage.name)) {
    refuse('The value looks like a permission or a secret, and a user can type what looks like a reminder.');
  }
  const plan = new EditPlan();
  const note = form.write(plan, context);
  const { id, placement } = form;
  const title = form.title(context.passage.name.replaceAll('-', ' '));
  const guess = ` Check that the request at ${fileAndLineOf(context.requests[0].node)} sends this text.`;
  return { id, title, note: context.isGuessed ? note + guess : note, edits: plan.finish(), placement };
}

/** A framework that writes the text itself says what to do. */
function frameworkAdvice(workspace: Workspace, site: Site): string | undefined {
  const node = nodeOf(workspace, site);
  const setup = node && requestAround(node)?.helperSetup?.();
  return typeof setup === 'string' ? setup : undefined;
}
