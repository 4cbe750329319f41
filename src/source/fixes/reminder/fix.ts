// Moves changing text out of the system prompt or a tool description, into a reminder on the newest message.
// The text is tagged where it is written, and lifted where requests leave the user's code.
//
//   before: client.messages.create({ system: `${RULES}\nTime: ${now()}`, messages })
//   after:  client.messages.create(withAnthropicReminders({
//             system: `${RULES}\n<system-reminder k3f9 time>Time: ${now()}</system-reminder k3f9>`, messages }))
import { writerOf } from '../../syntax/languages';
import type { Evidence } from '../../../core/model/evidence';
import { Plan } from '../../edit/plan';
import { attempt, Refusal, refuse } from '../../edit/refusal';
import type { Step } from '../../flow/step';
import { trace, traceOutline } from '../../flow/trace';
import { volatilesIn } from '../../flow/volatile';
import type { Request } from '../../frameworks/framework';
import { isConversation } from '../../prompt/conversation';
import { requestAround } from '../../prompt/requests';
import { nodeAt, nodeOf } from '../../prompt/sites';
import type { Workspace } from '../../semantic/workspace';
import type { Fix, Remedies, Site, Span } from '../../site';
import { callOf } from '../../syntax/shapes';
import { HOLE } from '../../syntax/strings';
import { exitAt, exitsFor, withoutNested } from './exits';
import { addLifts, keyOf } from './lift';
import { taggingsFor, type Tagging } from './passages';
import { place, type Placed } from './placement';
import { subjectOf, type Subject } from './subject';
import { addTags } from './tag';
import { holeOfLine } from './values';

interface Move {
  workspace: Workspace;
  site: Site;
  evidence: Evidence | undefined;
  taggings: Tagging[];
  subject: Subject;
}

const MAX_CHOICES = 6;

/** `call` is the request that the user has pointed at. */
export function moveToReminder(workspace: Workspace, blamed: Site, evidence?: Evidence, call?: Span): Remedies {
  const site = { ...blamed, hole: blamed.hole ?? holeOfLine(nodeOf(workspace, blamed))?.span };
  // Where blame found only fixed text, or a whole tool, there is no value to move.
  if ((!site.hole && site.cause !== 'dynamic-value') || evidence?.layer === 'params')
    return { fixes: [], advice: ownAdvice(workspace, site) };
  if (site.layer === 'messages') {
    const reason =
      'This text is in a message, where a user could forge a tag. Keep each message as it was first sent, and add what is new after the history.';
    return { fixes: [], advice: { reason } };
  }
  const move = attempt((): Move => {
    const taggings = taggingsFor(workspace, site, evidence?.change);
    return { workspace, site, evidence, taggings, subject: subjectOf(taggings, site, evidence) };
  });
  if (move instanceof Refusal) return { fixes: [], advice: ownAdvice(workspace, site) ?? { reason: move.message } };

  const pointed = call && nodeAt(workspace, call);
  const noRequest = 'This is no call with a system prompt and messages among its options.';
  const attempts = pointed ? [attempt(() => fixFor(move, [exitAt(pointed) ?? refuse(noRequest)]))] : choicesFor(move);
  const fixes = attempts.filter((each): each is Fix => !(each instanceof Refusal));
  const [refusal] = attempts.filter((each) => each instanceof Refusal);
  if (fixes.length) return { fixes, canPoint: fixes.length > 1 || fixes.some(({ isPlaceGuessed }) => isPlaceGuessed) };
  return {
    fixes,
    advice: adviceFor(move, refusal?.message ?? 'Cacheblame found no request that this text reaches.'),
    canPoint: !refusal,
  };
}

function choicesFor(move: Move): (Fix | Refusal)[] {
  const { workspace, evidence, taggings } = move;
  const nodes = taggings.flatMap(({ source, chars, from }) => [source ?? [], chars[from]?.piece?.node ?? []].flat());
  const { certain, possible } = exitsFor(workspace, nodes, evidence);
  if (certain.length) return [attempt(() => fixFor(move, withoutNested(certain)))];
  const guess = (requests: Request[], where: string, doubt: string | undefined): Fix | Refusal =>
    attempt(() => {
      const fix = fixFor(move, requests);
      return { ...fix, title: fix.title + where, doubt: fix.doubt ?? doubt, isPlaceGuessed: doubt !== undefined };
    });
  const [only, another] = possible;
  if (only && !another) {
    // Traffic shows that the text is sent, and nothing else could have sent it.
    const isSure = evidence && !only.isGuessed;
    return [guess([only], '', isSure ? undefined : `Check that the request at ${placeOf(only)} sends this text.`)];
  }
  const doubt = 'Several requests could send this text, and the choice is yours.';
  const each = possible.slice(0, MAX_CHOICES).map((request) => guess([request], ` at ${placeOf(request)}`, doubt));
  return only ? [guess(withoutNested(possible), ' at each request', doubt), ...each] : [];
}

function fixFor({ workspace, site, evidence, taggings, subject }: Move, requests: Request[]): Fix {
  const placed = requests.map((request) =>
    attempt(() => {
      const lifting = request.lifting?.() ?? refuse('This request has no lifting code.');
      if (typeof lifting === 'string') refuse(lifting);
      if (site.layer === 'tools' && !lifting.liftsTools)
        refuse(
          "This framework's hook cannot change a tool's description. Say it in the system prompt, where it can be tagged.",
        );
      return place(request, lifting, subject.isClock, evidence);
    }),
  );
  const exits = placed.filter((each): each is Placed => !(each instanceof Refusal));
  const refusals = placed.filter((each) => each instanceof Refusal);
  const [first] = exits;
  if (!first) throw refusals[0] ?? new Refusal('There is no request to edit.');

  const plan = new Plan();
  const key = keyOf(workspace);
  for (const tagging of taggings) addTags(plan, tagging, key, subject.topic);
  addLifts(plan, exits, key);
  const edits = plan.finish();
  if (!edits.length) refuse('This text is tagged and lifted already.');
  // A single request with the same prompt has no history to lose, and may go on as it is.
  const left = requests.find((request) => isConversation(request) && !exits.some((exit) => exit.request === request));
  const isRare =
    site.cause === 'dynamic-value' && site.severity !== 'warning' && !restartsEachTurn(site, taggings, requests);
  const doubts = [
    subject.doubt,
    ...taggings.map(({ doubt }) => doubt),
    ...exits.map(({ doubt, request }) => (request === first.request || isConversation(request)) && doubt),
    left && `The request at ${placeOf(left)} keeps the text in its prompt. ${refusals[0]?.message}`,
    isRare && 'The value rarely changes, so it costs little where it is. A coarser one, such as a date, may be enough.',
  ];
  return {
    id: 'move-to-reminder',
    title: `Move the ${subject.topic.replaceAll('-', ' ')} into a message reminder`,
    note: noteFor(first, taggings, subject, site),
    edits,
    placement: first.placement,
    doubt: doubts.find((doubt) => typeof doubt === 'string'),
  };
}

/** A time from start-up changes within a conversation whose history is loaded from storage. A date still rarely does. */
function restartsEachTurn({ severity }: Site, taggings: Tagging[], requests: Request[]): boolean {
  const volatiles = taggings.flatMap(({ source }) => (source ? volatilesIn(trace(source, 200)) : []));
  const isLoaded = ({ node }: Step): boolean => /^(loads?|parse|read\w*|fetchall|all)$/.test(callOf(node)?.name ?? '');
  const reloads = requests.some(({ messages }) => messages && traceOutline(messages, 200).some(isLoaded));
  return severity === 'hint' && reloads && volatiles.every(({ precision }) => precision !== 'day');
}

/** What changes for the model, in two sentences. */
function noteFor({ placement, lifting }: Placed, taggings: Tagging[], { isClock }: Subject, { layer }: Site): string {
  const home = layer === 'tools' ? "the tool's description" : 'the system prompt';
  const what = taggings.some(({ values }) => values.length)
    ? `The sentence stays in ${home}, and points to a reminder for its value.`
    : `The model gets this text in a reminder, and no longer in ${home}.`;
  if (placement === 'trailing') return `${what} The reminder ends each request, and is not stored.`;
  const isEachTurn = isClock || (lifting.storage !== 'list' && !lifting.trailing);
  const when = isEachTurn ? "with each of the user's turns" : 'when the text has changed';
  return `${what} The reminder is added ${when}, and stays in the history.`;
}

/** A framework that writes the text itself says what to do. */
function ownAdvice(workspace: Workspace, site: Site): Remedies['advice'] {
  const node = nodeOf(workspace, site);
  const lifting = node && requestAround(node)?.lifting?.();
  return typeof lifting === 'string' ? { reason: lifting } : undefined;
}

/** The reminder as the user's own code would make it, where the text is one string with its values in it. */
function adviceFor({ taggings: [tagging] }: Move, cause: string): Remedies['advice'] {
  const reason = `${cause} By hand, take the value out of the prompt, and add a reminder to the user's turn before that is stored.`;
  const span = tagging?.chars.slice(tagging.from, tagging.to) ?? [];
  const file = span[0]?.piece?.file;
  if (!file?.grammar || tagging?.isOptional || span.some(({ char, value }) => char === HOLE && !value))
    return { reason };
  const parts = ['<system-reminder>\n'];
  for (const { char, value, end, isOperand } of span) {
    if (value) parts.push(isOperand ? value.text : file.text.slice(value.start, end - 1), '');
    else parts.push(`${parts.pop()}${char}`);
  }
  const template = writerOf(file).template([...parts.slice(0, -1), `${parts.at(-1)}\n</system-reminder>`]);
  return template
    ? { reason, code: writerOf(file).declaration('reminder', template), language: writerOf(file).language }
    : { reason };
}

function placeOf({ node }: Request): string {
  return `${node.file.relativePath}:${node.span.line}`;
}
