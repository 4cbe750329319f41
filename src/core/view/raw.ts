// A turn's request and reply, for someone who wants to see them whole.
import { render } from '../diff/render';
import { wholeRequest } from '../model/exchange';
import { replyOf } from '../turns/shown';
import type { Turn } from '../turns/turn';
import { blockLabel } from './block-names';

export interface ReplyBlock {
  /** Such as "Thinking" or "Tool call: Read". */
  label: string;
  text: string;
}

export function hasRequest({ prompt }: Turn): boolean {
  return !prompt.missing.includes('messages');
}

/** Of a transcript that keeps its replies apart, the response is only the reader's own copy of the token counts. */
export function hasResponse({ call }: Turn): boolean {
  const { response = {}, record } = call.exchange;
  return Object.keys(response).length > 0 && record?.reply === undefined;
}

/** The body as the log holds it, less any credential. Null where the log has no request, as in most transcripts. */
export function requestJson(turn: Turn): string | null {
  return hasRequest(turn) ? `${JSON.stringify(wholeRequest(turn.call.exchange), null, 2)}\n` : null;
}

/** Null where the log has no response. A stream is given as the object that its events add up to. */
export function responseJson(turn: Turn): string | null {
  return hasResponse(turn) ? `${JSON.stringify(turn.call.exchange.response, null, 2)}\n` : null;
}

/** Empty where the log does not hold the reply. */
export function replyBlocks(turn: Turn): ReplyBlock[] {
  const blocks = replyOf(turn).map((block) => ({ label: blockLabel(block), text: render(block.content) }));
  return blocks.filter(({ text }) => text.trim());
}
