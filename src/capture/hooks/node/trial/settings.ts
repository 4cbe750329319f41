import type * as Net from 'node:net';
import { TRIAL_VARIABLE, type TrialMessage, type TrialSettings, type Typing } from '../../trial-protocol';
import { guarded, load } from '../guarded';

const settings = process.env[TRIAL_VARIABLE];

/** Nothing, outside a trial. */
export const trial = settings ? guarded(() => JSON.parse(settings) as TrialSettings) : undefined;

/** Sends the driver a message. The socket keeps the process alive until the answer comes, unless it is unref'd. */
export function tellDriver(message: TrialMessage, onAnswer?: (answer: Typing) => void): Net.Socket {
  const socket = (load('node:net') as typeof Net).connect(trial?.socket ?? '');
  let answer = '';
  socket.setEncoding('utf8');
  socket.on('data', (text: string) => {
    answer += text;
  });
  socket.on('end', () => answer && onAnswer?.(JSON.parse(answer) as Typing));
  socket.on('error', () => undefined);
  socket.write(`${JSON.stringify(message)}\n`);
  return socket;
}
