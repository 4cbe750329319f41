// The model's side of a recorded conversation.
import { RecordedAnswers, type Answers } from '../capture/offline/replay';
import type { PriceOverrides } from '../core/cache/prices';
import { wholeRequest, type Exchange } from '../core/model/exchange';
import type { Prompt } from '../core/model/prompt';
import { questionOf } from '../core/reruns/counterparts';
import { Session } from '../core/session';
import { calledName } from '../core/turns/tool-calls';
import type { Turn } from '../core/turns/turn';
import type { Moves } from './scratch/moves';

export interface RecordedReply {
  /** The number by which a replay's progress names it. */
  n: number;
  time: number;
  durationMs?: number;
  /** The user's words. It is empty for a step of a tool loop. */
  question: string;
  /** The tools that the reply calls. */
  toolCalls: string[];
}

export interface Replies {
  list: RecordedReply[];
  /** Answers for one run, with the paths of its scratch copy. */
  replay(toCopy: Moves): Answers;
}

export function repliesOf(turns: Turn[], launchTime: number): Replies {
  const exchanges = turns.map(({ call }) => call.exchange);
  const list: RecordedReply[] = [];
  for (const [index, turn] of turns.entries()) {
    if (!isAnswered(turn)) continue;
    const { time = launchTime, durationMs } = turn.call.exchange;
    list.push({ n: index + 1, time, durationMs, question: questionText(turn.prompt), toolCalls: toolCallsOf(turn) });
  }
  // With the recorded token counts, an agent compacts its history when it did.
  return {
    list,
    replay: (toCopy) => new RecordedAnswers('', movedSession(exchanges, toCopy).turns(), { keepsUsage: true }),
  };
}

export function isAnswered({ call }: Turn): boolean {
  return !call.failed && call.reply().length > 0;
}

export function questionText(prompt: Prompt): string {
  const sentences = questionOf(prompt).map(({ text }) => text);
  return sentences.join(' ');
}

export function movedSession(exchanges: Exchange[], moves: Moves, prices?: PriceOverrides): Session {
  const session = new Session(prices);
  for (const exchange of exchanges) {
    session.add(moves.inData({ ...exchange, request: wholeRequest(exchange), history: undefined }));
  }
  return session;
}

function toolCallsOf({ call }: Turn): string[] {
  const contents = call.reply().map(({ content }) => content);
  return contents.filter(({ kind }) => kind === 'call').map(calledName);
}
