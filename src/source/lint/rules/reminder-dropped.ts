import { CONTENT, type FlowStep } from '../../flow/step';
import { chainOf, STEPS, trace } from '../../flow/trace';
import { volatilesIn } from '../../flow/volatile';
import { usesOf } from '../../flow/writes';
import type { ModelRequest } from '../../frameworks/framework';
import { isStoredAside, isThrowaway, STORES } from '../../prompt/copies';
import { rulesOf } from '../../prompt/endpoint';
import { markersNear } from '../../prompt/markers';
import { messageOf } from '../../prompt/messages';
import { requestAround } from '../../prompt/requests';
import { calleesOf } from '../../semantic/call-graph';
import type { Site } from '../../site';
import { bodyAround, callOf } from '../../syntax/shapes';
import type { Node } from '../../syntax/tree';
import { wordsOf } from '../../syntax/words';
import { siteOnFlow, unproven } from '../report';

interface AddedText {
  node: Node;
  content: Node;
}

const REMINDER_TEXT = /<[\w-]*(reminder|context)[\w-]*>|\breminder:/i;
const REMINDER_NAME = /\b(reminders?|nudge)\b/;
const MESSAGE =
  'This text is sent with the newest turn but not stored with it. The next request replays the turn without it, so the cache breaks there. Add it where the turn enters the history.';
const MAX_STEPS_TO_QUESTION = 30;

/** Text that is added to the newest turn for one request only. The next request replays that turn without it. */
export function reminderDropped(request: { node: Node }, flow: FlowStep[]): Site[] {
  return flow.flatMap((step) => {
    const added = step.rendered || step.path.length ? undefined : addedTextAt(step);
    if (!added || !isThrowaway(step, request.node)) return [];
    if (!isReminder(added, request.node) && !isStoredBare(added)) return [];
    const loss = lossOf(added, step, requestAround(request.node));
    if (loss === 'none') return [];
    const report = { cause: 'reminder-dropped', severity: 'warning', message: MESSAGE } as const;
    return [siteOnFlow(added.node, step, 'what is sent', loss === 'history' ? report : unproven(report))];
  });
}

/**
 * The most that the next request is known to lose. A reminder that ends the request costs only itself, unless the
 * cache's one entry is written behind it.
 */
function lossOf(added: AddedText, step: FlowStep, request: ModelRequest | undefined): 'none' | 'turn' | 'history' {
  if (!request) return 'turn';
  const { provider, entries, readsWholeUnits } = rulesOf(request);
  const isOnTurn = isStoredBare(added) || !messageOf(added.node);
  if (!provider || readsWholeUnits) return 'turn';
  // Tool results come after the user's turn, and are lost with it.
  if (entries === 'anywhere') return isOnTurn && request.options.has('tools') ? 'turn' : 'none';
  const markers = markersNear(request).filter((marker) => !marksPrefix(marker, request));
  if (!markers.length) return entries === 'messages' ? 'history' : 'turn';
  const isBehind = (marker: Node): boolean => comesAfter(marker, added, step, request);
  if (markers.every(isBehind)) return 'history';
  return isOnTurn || markers.some(isBehind) ? 'turn' : 'none';
}

/** A marker on the system prompt or a tool. */
function marksPrefix(marker: Node, { options }: ModelRequest): boolean {
  const prefix = [...options].filter(([key]) => !/^(messages|input|providerOptions|extra_body)$/.test(key));
  return prefix.some(([, value]) => value.contains(marker));
}

/** Whether a marker is on the whole request, on the added text, or set once that text is in the list. */
function comesAfter(marker: Node, { node: added }: AddedText, step: FlowStep, request: ModelRequest): boolean {
  const marksRequest = request.node.contains(marker) && !request.messages?.contains(marker);
  const isSetLater = bodyAround(marker) === bodyAround(added) && marker.start > added.end;
  const helpers = chainOf(step).flatMap(({ node }) => calleesOf(node));
  const isSetOnTheWay = helpers.some((fn) => fn.contains(marker) && !fn.contains(added));
  return marksRequest || added.contains(marker) || isSetLater || isSetOnTheWay;
}

/** A message, or a write to the content of one. */
function addedTextAt({ node, write }: FlowStep): AddedText | undefined {
  const writesContent = write?.kind === 'insert' && write.keys.some((key) => CONTENT.test(key));
  return writesContent ? { node: write.node, content: node } : messageOf(node);
}

/** Its tags, its name or a clock mark it as a reminder, and no other message stores the same text. */
function isReminder({ content }: AddedText, request: Node): boolean {
  // What is read from the stored messages is stored.
  const flow = trace(content, STEPS.oneValue, ({ path }) => path.some((key) => CONTENT.test(key)));
  const isMarked = ({ node: part }: FlowStep): boolean =>
    part.kind === 'string' ? REMINDER_TEXT.test(part.text) : REMINDER_NAME.test(wordsOf(part));
  const clocks = volatilesIn(flow).filter(({ kind }) => kind === 'clock');
  const marks = [...flow.filter(isMarked), ...clocks.map(({ step }) => step)];
  return (
    marks.length > 0 &&
    !marks.some((mark) =>
      isStoredAside(
        chainOf(mark).filter(({ frame }) => !frame),
        request,
      ),
    )
  );
}

/** The user's words are sent with more around them, and stored without it. */
function isStoredBare({ node, content }: AddedText): boolean {
  if (messageOf(node)?.role !== 'user') return false;
  const isStoredAlone = (use: Node): boolean => {
    const message = messageAround(use);
    return message?.role === 'user' && message.node !== node && message.content === use && isStored(use);
  };
  const isStoredPart = ({ node: part }: FlowStep): boolean => part.kind === 'name' && usesOf(part).some(isStoredAlone);
  return trace(content, MAX_STEPS_TO_QUESTION).some(
    (part) => part.rendered && chainOf(part).findLast(isStoredPart) === part,
  );
}

function messageAround(node: Node): ReturnType<typeof messageOf> {
  const outer = node.closest((each) => each.kind === 'function' || messageOf(each) !== undefined);
  return outer && messageOf(outer);
}

function isStored(use: Node): boolean {
  const isStore = (node: Node): boolean => node.kind === 'call' && STORES.test(wordsOf(node));
  return callOf(use.closest((node) => node.kind === 'function' || isStore(node))) !== undefined;
}
