// Finds the request of an earlier run that a new request repeats. It goes by the newest messages, so a changed system
// prompt, a shorter history and the order of parallel calls make no difference.
import { isSimilar } from '../diff/text';
import { hasSameToolNames, isSameAgent, systemText } from '../lineage/purpose';
import { isReply, type Block } from '../model/block';
import type { Prompt } from '../model/prompt';
import type { Turn } from '../turns/turn';
import { sentencesIn, type Sentence } from './sentences';

/** Where a request stands in its conversation. */
interface ConversationStep {
  question: Sentence[];
  /** Its words, without dates and ids. */
  timelessText: string;
  /** Its very text. */
  verbatim: string;
  /** What the model last said or called, and the ids of those calls. */
  reply: string;
  ids: string;
  /** What tools have returned since. Undefined where the user has the turn. */
  results?: string;
}

interface Recorded extends ConversationStep {
  turn: Turn;
}

/** Of equally fitting requests, only the next few are weighed. */
const MOST_CANDIDATES = 50;
/** From this length, a message is mostly context, which may differ a little between runs. */
const LONG_MESSAGE = 400;
/** What may stand just ahead of the user's words, and just behind them: anything but more words of the same clause. */
const OPENS = /(?:^|[^\p{L}\p{N}, ]) *$/u;
const CLOSES = /^ *(?:$|\p{Lu}\p{Ll}+[^\n:]*:|[^\p{L}\p{N}, ])/u;

export class Counterparts {
  private readonly open = new Set<Recorded>();
  private readonly byKey = new Map<string, Set<Recorded>>();
  private readonly taken = new Set<Turn>();

  /** Where a log holds several runs, the latest comes first. */
  constructor(turns: Turn[]) {
    const startOf = ({ call }: Turn): number => call.exchange.launch?.time ?? 0;
    for (const turn of turns.filter(({ call }) => !call.failed).sort((a, b) => startOf(b) - startOf(a))) {
      const recorded = { ...stepOf(turn.prompt), turn };
      this.open.add(recorded);
      for (const key of keysOf(recorded)) this.byKey.set(key, (this.byKey.get(key) ?? new Set()).add(recorded));
    }
  }

  /** Each turn is given once. */
  take(prompt: Prompt, isUsable: (turn: Turn) => boolean = () => true): Turn | undefined {
    const step = stepOf(prompt);
    const isOwn = ({ turn }: Recorded): boolean =>
      isUsable(turn) && (hasSameToolNames(turn.prompt, prompt) || isSameAgent(turn.prompt, prompt));
    const same = keysOf(step).flatMap((key) => firstOf(this.byKey.get(key)).filter(isOwn));
    const fitting = same.length ? same : firstOf(this.open).filter((one) => isRephrased(one, step) && isOwn(one));
    const best = this.likeliest([...new Set(fitting)], step, prompt);
    if (!best) return undefined;
    this.open.delete(best);
    for (const key of keysOf(best)) this.byKey.get(key)?.delete(best);
    this.taken.add(best.turn);
    return best.turn;
  }

  /**
   * The best of several fitting requests. The tests are in order of importance: each only breaks the ties that are
   * left.
   */
  private likeliest(fitting: Recorded[], step: ConversationStep, prompt: Prompt): Recorded | undefined {
    const signs: ((recorded: Recorded) => boolean)[] = [
      ({ ids }) => ids !== '' && ids === step.ids,
      ({ verbatim }) => verbatim === step.verbatim,
      ({ reply }) => reply === step.reply,
      ({ turn }) => !turn.parent || this.taken.has(turn.parent),
      ({ turn }) => isSameAgent(turn.prompt, prompt),
      ({ turn }) => hasSameToolNames(turn.prompt, prompt),
      ({ turn }) => turn.prompt.model === prompt.model,
      ({ results }) => results === step.results,
      ({ turn }) => systemText(turn.prompt) === systemText(prompt),
    ];
    let tied = fitting;
    for (const sign of signs) {
      const showing = tied.length > 1 ? tied.filter(sign) : [];
      if (showing.length) tied = showing;
    }
    return tied[0];
  }
}

/** For each turn of `before`, the turn of `after` that repeats it. */
export function pairTurns(before: Turn[], after: Turn[]): Map<Turn, Turn> {
  const counterparts = new Counterparts(before);
  const pairs = new Map<Turn, Turn>();
  for (const turn of after.filter(({ call }) => !call.failed)) {
    const earlier = counterparts.take(turn.prompt);
    if (earlier) pairs.set(earlier, turn);
  }
  return pairs;
}

/** The messages since the model last spoke. A reply that the agent begins for the model does not count. */
export function newestOf({ messages }: Prompt): Block[] {
  const end = messages.findLastIndex((block) => !isReply(block)) + 1;
  return messages.slice(messages.findLastIndex((block, i) => i < end && isReply(block)) + 1);
}

/** The user's words since the model last spoke, without reminders. */
export function questionOf(prompt: Prompt): Sentence[] {
  return sentencesIn(newestOf(prompt).filter(isQuestion)).filter(({ isReminder }) => !isReminder);
}

export function isQuestion({ content }: Block): boolean {
  return content.role === 'user' && content.kind !== 'result';
}

/** Whether a request follows the user's words, and not only a tool's result. */
export function isAsking({ prompt }: Turn): boolean {
  const newest = newestOf(prompt);
  return newest.some(isQuestion) && !newest.some(({ content }) => content.kind === 'result');
}

function stepOf(prompt: Prompt): ConversationStep {
  const newest = newestOf(prompt);
  const end = prompt.messages.length - newest.length;
  const reply = prompt.messages.slice(prompt.messages.findLastIndex((block, i) => i < end && !isReply(block)) + 1, end);
  const calls = reply.filter(({ content }) => content.kind === 'call');
  const results = newest.filter(({ content }) => content.kind === 'result');
  const question = questionOf(prompt);
  return {
    question,
    timelessText: question.map(({ timeless }) => timeless).join(' '),
    verbatim: question.map(({ text }) => text).join(' '),
    reply: `${calls.map(({ content }) => content.name).join()} ${plainWords(calls.length ? calls : reply)}`,
    ids: calls.flatMap(({ content }) => content.callId ?? []).join(),
    results: results.length ? plainWords(results) : undefined,
  };
}

function plainWords(blocks: Block[]): string {
  return sentencesIn(blocks)
    .filter((sentence) => !sentence.isReminder)
    .map((sentence) => sentence.timeless)
    .join(' ');
}

function keysOf({ timelessText, reply, ids, results }: ConversationStep): string[] {
  if (results === undefined) return [`said ${timelessText}`];
  return [...(ids ? [`ids ${ids}`] : []), `calls ${reply}`];
}

/** An edit may put context around the user's words, or take it away. */
function isRephrased(a: ConversationStep, b: ConversationStep): boolean {
  if (a.results !== undefined || b.results !== undefined || !a.timelessText || !b.timelessText) return false;
  const [short, long] = a.timelessText.length < b.timelessText.length ? [a, b] : [b, a];
  const isHeld =
    ` ${long.timelessText} `.includes(` ${short.timelessText} `) && isSetApart(short.question, long.question);
  // A side call may quote a conversation, whose messages have each gained a line.
  const sentences = new Set(long.question.map(({ timeless }) => timeless));
  const isInterleaved = short.question.length > 1 && short.question.every(({ timeless }) => sentences.has(timeless));
  return (
    isHeld || isInterleaved || (short.timelessText.length > LONG_MESSAGE && isSimilar(a.timelessText, b.timelessText))
  );
}

/** "Question: Cancel it" holds the question "Cancel it". "Do not cancel it" and "Cancel it tomorrow" ask another. */
function isSetApart(question: Sentence[], message: Sentence[]): boolean {
  const outer = message.map(({ shown }) => shown).join('\n');
  const opening = question[0]?.shown ?? '';
  const closing = question.at(-1)?.shown ?? '';
  const isOpened = outer
    .split(opening)
    .slice(0, -1)
    .some((ahead) => /^\p{Lu}/u.test(opening) || OPENS.test(ahead));
  const isClosed =
    /[.!?。！？]$/.test(closing) ||
    outer
      .split(closing)
      .slice(1)
      .some((behind) => CLOSES.test(behind));
  return isOpened && isClosed;
}

function firstOf(all: Set<Recorded> | undefined): Recorded[] {
  const first: Recorded[] = [];
  for (const recorded of all ?? []) {
    if (first.length === MOST_CANDIDATES) break;
    first.push(recorded);
  }
  return first;
}
