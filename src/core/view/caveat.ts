// Says how far a log is from the request that was sent, and how to get that request.
import { clientOf } from '../causes/clients';
import { notesOnLog } from '../turns/notes';
import { recordOf } from '../turns/shown';
import type { Turn } from '../turns/turn';

export interface Caveat {
  /** What is shown in place of the request. */
  text: string;
  /** How to get the exact requests. */
  remedy: string;
  /** A capture terminal is the way to them. */
  canCapture: boolean;
}

/** The coding agents that run on Node, where the hook sees their requests, and the commands that start them. */
const COMMANDS: Record<string, string> = { 'Gemini CLI': 'gemini', pi: 'pi' };

const OTHER_REMEDIES: Record<string, string> = {
  'Claude Code':
    'update Claude Code, whose newer transcripts hold them, or start it with OTEL_LOG_RAW_API_BODIES=file:DIR and open that folder',
  'Copilot Chat': 'export them from its Chat Debug view',
};

/** Null where the log holds the whole request. */
export function caveatOf(turn: Turn): Caveat | null {
  if (turn.prompt.missing.length === 0 && !turn.call.exchange.isTraced) return null;
  const client = clientOf(turn)?.name;
  const text = recordOf(turn) ? recordSentence(turn, client) : notesOnLog(turn).join(' ');
  return { text, ...remedyFor(client) };
}

function recordSentence({ prompt }: Turn, client = 'the client'): string {
  const lack = prompt.missing.includes('system') ? ', and it lacks the tools and the system prompt' : '';
  return `This is ${client}’s own record of the messages. It may differ from what was sent${lack}.`;
}

function remedyFor(client: string | undefined): Omit<Caveat, 'text'> {
  const command = client === undefined ? 'COMMAND' : COMMANDS[client];
  if (command) {
    const remedy = `For the exact requests, start ${client ?? 'your program'} in a capture terminal, or with “cacheblame run -- ${command}”.`;
    return { remedy, canCapture: true };
  }
  const way = OTHER_REMEDIES[client ?? ''] ?? `point the base URL of ${client} at Cacheblame’s proxy`;
  return { remedy: `For the exact requests, ${way}.`, canCapture: false };
}
