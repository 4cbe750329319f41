// Text that separate requests share, but cannot read because something of their own stands ahead of it.
import { count, quote } from '../base/format';
import { changesBetween, type PromptEdit } from '../diff/changes';
import { skeleton } from '../diff/dynamic';
import { render } from '../diff/render';
import { commonPrefix, sharedLength, sharedRun } from '../diff/text';
import { openingQuestion, systemText } from '../lineage/purpose';
import type { Fault } from '../model/fault';
import type { Prompt } from '../model/prompt';
import type { Simulated, Turn } from '../turns/turn';
import type { MissContext, SharedStartLoss } from './miss-context';

export const AHEAD_OF_A_DOCUMENT = 'ahead of a document';

/** A name, a path or a place: one short line of a few words. */
const NAME = /^\s*(\S{1,80}[^\S\n]*){1,4}\s*$/;
const LONGEST_NAME = 120;
const LEAST_DOCUMENT = 1024;
/** This many characters tell the end of a text. */
const ENDING = 200;

const AS_MESSAGES =
  'The conversation is pasted into one message. Send it as separate messages, and put what changes after the history.';

/**
 * The shared tokens of a head of `size` that went unread because it is filled in for each user. Zero where the change
 * could as well be a new version of the prompt.
 */
export function personalLoss({ turn, earlier, changes, read }: MissContext, peers: Turn[], size: number): number {
  const { prompt, cache } = turn;
  const isName = ({ nature, change: { before, after } }: PromptEdit): boolean =>
    nature !== 'other' || [before, after].every((text) => text.length <= LONGEST_NAME && NAME.test(text));
  const isOtherQuestion = openingQuestion(earlier.prompt.messages) !== openingQuestion(prompt.messages);
  if (!(isOtherQuestion && changes.edits.every(isName)) && !isFilledFromTemplate(prompt, earlier, peers)) return 0;
  const before = headText(earlier.prompt);
  const after = headText(prompt);
  const head = cache.sizes.upTo(prompt.tools.length + prompt.system.length - 1);
  const own = head * (1 - sharedLength(before, after) / Math.max(after.length, 1));
  return Math.max(0, Math.round(size - own - Math.max(read, cache.matched)));
}

/**
 * Whether three conversations fill one line of the system prompt in three ways. That is a template, and not someone
 * editing the prompt.
 */
function isFilledFromTemplate(prompt: Prompt, earlier: Turn, peers: Turn[]): boolean {
  const own = systemText(prompt);
  const other = systemText(earlier.prompt);
  const parting = (a: string, b: string): number => a.lastIndexOf('\n', commonPrefix(a, b) - 1);
  const line = parting(own, other);
  const openings = peers.filter(({ parent }) => !parent).map((turn) => systemText(turn.prompt));
  const lineOf = (text: string): string => skeleton(text.slice(line + 1).split('\n', 1)[0] ?? '');
  const fillings = [own, other, ...openings.filter((text) => commonPrefix(own, text) > line)].map(lineOf);
  return new Set(fillings).size >= 3;
}

function headText({ tools, system }: Prompt): string {
  return [...tools, ...system].map(({ content }) => render(content)).join('\n');
}

/** A question that stands ahead of a long document, which one of the `recent` requests that `isPeer` sent too. */
export function questionAhead(
  turn: Simulated,
  read: number,
  recent: Turn[],
  isPeer: (other: Turn) => boolean,
): SharedStartLoss | undefined {
  const { prompt, cache, rules } = turn;
  const offset = prompt.tools.length + prompt.system.length;
  const sizeAt = (i: number): number => cache.sizes.upTo(offset + i);
  const least = Math.max(LEAST_DOCUMENT, rules.minimum);
  const size = sizeAt(prompt.messages.length - 1);
  const peers = size - read < least ? [] : recent.filter(isPeer);
  if (!peers.length || size - sizeAt(-1) < least) return undefined;
  for (const sibling of peers) {
    const messages = sibling.prompt.messages.slice();
    const first = prompt.messages.sameLength(sibling.prompt.messages);
    const shares = prompt.messages.slice().map(({ content }, i) => {
      if (i < first) return 0;
      if (messages.some((block) => block.content === content)) return 1;
      const other = messages[i] ? messages[i].content.text : '';
      const text = content.text;
      const { start, length } = sharedRun(other, text);
      return i === first && start === 0 ? 0 : length / Math.max(text.length, 1);
    });
    const lost = Math.round(shares.reduce((sum, share, i) => sum + (share && share * (sizeAt(i) - sizeAt(i - 1))), 0));
    if (lost < least || read > sizeAt(first - 1) + lost / 2) continue;
    const changes = changesBetween(sibling, turn, prompt.messages.length);
    const change = changes.edits[0]?.change;
    const documentFirst = `Put the document first, and the question or whatever else differs after it${rules.entries === 'anywhere' ? '' : ', with a breakpoint at the end of the document'}.`;
    const fault: Fault = {
      cause: 'dynamic-value',
      key: AHEAD_OF_A_DOCUMENT,
      title: 'Changing text ahead of a shared document',
      message: `${quote(change?.after ?? '', 40)} differs from turn ${sibling.n}, and stands ahead of about ${count(lost)} tokens that both requests send.`,
      cure: isTranscriptOf(sibling, turn) ? AS_MESSAGES : documentFirst,
      layer: 'messages',
      change,
      rank: 0,
    };
    return { lost, faults: [fault], sibling, changes };
  }
  return undefined;
}

/** Whether a turn's last message goes on where that of the earlier one ended, as a growing transcript does. */
function isTranscriptOf(earlier: Turn, turn: Simulated): boolean {
  const [before = '', after = ''] = [earlier, turn].map(
    ({ prompt }) => prompt.messages.last && prompt.messages.last.content.text,
  );
  const ending = before.slice(-ENDING);
  return before.length > ENDING && after.slice(0, -ENDING).includes(ending);
}
