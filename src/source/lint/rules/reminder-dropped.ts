import { volatilesIn } from '../../flow/volatile';
import { CONTENT } from '../../flow/parts';
import { chainOf, trace, type Step } from '../../flow/trace';
import { usesOf } from '../../flow/writes';
import { isStoredAside, isThrowaway, STORES } from '../../prompt/copies';
import { messageOf } from '../../prompt/messages';
import type { Site } from '../../site';
import type { Node } from '../../syntax/node';
import { callOf } from '../../syntax/shapes';
import { wordsOf } from '../../syntax/words';
import { siteOnFlow } from '../report';

interface Addition {
  node: Node;
  content: Node;
}

const REMINDER_TEXT = /<[\w-]*(reminder|context)[\w-]*>|\breminder:/i;
const REMINDER_NAME = /\b(reminders?|nudge)\b/;
const MESSAGE =
  'This text is sent with the newest turn but not stored with it. The next request replays the turn without it, so the cache breaks there. Add it where the turn enters the history.';

/** Text that is added to the newest turn for one request only. The next request replays that turn without it. */
export function reminderDropped(request: { node: Node }, flow: Step[]): Site[] {
  return flow.flatMap((step) => {
    const added = step.rendered || step.path.length ? undefined : additionAt(step);
    if (!added || !isThrowaway(step, request.node)) return [];
    if (!isReminder(added, request.node) && !isStoredBare(added)) return [];
    const verdict = { cause: 'reminder-dropped', severity: 'warning', message: MESSAGE } as const;
    return [siteOnFlow(added.node, step, 'what is sent', verdict)];
  });
}

/** A message, or a write to the content of one. */
function additionAt({ node, write }: Step): Addition | undefined {
  const writesContent = write?.kind === 'insert' && write.keys.some((key) => CONTENT.test(key));
  return writesContent ? { node: write.node, content: node } : messageOf(node);
}

/** Its tags, its name or a clock mark it as a reminder, and no other message stores the same text. */
function isReminder({ content }: Addition, request: Node): boolean {
  // What is read from the stored messages is stored.
  const flow = trace(content, 200, ({ path }) => path.some((key) => CONTENT.test(key)));
  const isMarked = ({ node: part }: Step): boolean =>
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
function isStoredBare({ node, content }: Addition): boolean {
  if (messageOf(node)?.role !== 'user') return false;
  const isStoredAlone = (use: Node): boolean => {
    const message = messageAround(use);
    return message?.role === 'user' && message.node !== node && message.content === use && isStored(use);
  };
  const isStoredPart = ({ node: part }: Step): boolean => part.kind === 'name' && usesOf(part).some(isStoredAlone);
  return trace(content, 30).some((part) => part.rendered && chainOf(part).findLast(isStoredPart) === part);
}

function messageAround(node: Node): ReturnType<typeof messageOf> {
  const outer = node.closest((each) => each.kind === 'function' || messageOf(each) !== undefined);
  return outer && messageOf(outer);
}

function isStored(use: Node): boolean {
  const isStore = (node: Node): boolean => node.kind === 'call' && STORES.test(wordsOf(node));
  return callOf(use.closest((node) => node.kind === 'function' || isStore(node))) !== undefined;
}
