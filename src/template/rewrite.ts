// Tells what the template did to a prompt from what the request did.
import { isDeepStrictEqual } from 'node:util';
import type { Rendering } from '../core/model/rendering';
import { locationOf } from './file';
import type { Texts } from './jobs';
import type { Chat } from './requests/chat';
import { RenderError, type Sandbox } from './sandbox';

export interface Rendered extends Texts {
  chat: Chat;
}

type Comparison = Pick<Rendering, 'mismatch' | 'rewrite' | 'hidesChanges'>;

export const NO_MISMATCH: Comparison = { mismatch: null, rewrite: null, hidesChanges: false };

export async function compareWithParent(sandbox: Sandbox, parent: Rendered, turn: Rendered): Promise<Comparison> {
  if (turn.prompt.startsWith(parent.cached)) return { ...NO_MISMATCH, hidesChanges: true };
  const mismatch = (await sandbox.call('compare', parent.chat, turn.chat))?.mismatch ?? null;
  const ideal = await idealParent(sandbox, parent.chat, turn.chat);
  if (!mismatch || !ideal) return { ...NO_MISMATCH, mismatch };

  const hidesChanges = ideal.prompt === parent.prompt;
  const divergence = await sandbox.call('compare', ideal.chat, turn.chat);
  // Where the client has altered the reply, a mismatch in the reply is the client's.
  const isOwn = divergence && (divergence.isInHistory || ideal.cached === parent.cached);
  if (!isOwn) return { mismatch, rewrite: null, hidesChanges };
  const { kind, span } = divergence;
  const rewrite = {
    ...divergence.mismatch,
    kind,
    line: span.line,
    location: locationOf(sandbox.template, span.line),
    switch: await sandbox.call('findSwitch', kind),
    isFirst: divergence.mismatch.offset <= mismatch.offset,
  };
  return { mismatch: rewrite.isFirst ? divergence.mismatch : mismatch, rewrite, hidesChanges };
}

/** The parent as it would have been if this request had done nothing but add to it. */
async function idealParent(sandbox: Sandbox, parent: Chat, turn: Chat): Promise<Rendered | undefined> {
  const hasGrown = isDeepStrictEqual(turn.messages.slice(0, parent.messages.length), parent.messages);
  const length = hasGrown ? parent.messages.length : turn.messages.findLastIndex(({ role }) => role === 'assistant');
  if (length < 1) return undefined;
  const next = turn.messages[length];
  const reply = next?.role === 'assistant' ? next : undefined;
  const chat = { ...turn, messages: turn.messages.slice(0, length), reply, time: parent.time };
  try {
    return { chat, ...(await sandbox.call('render', chat)) };
  } catch (error) {
    if (error instanceof RenderError) return undefined;
    throw error;
  }
}
