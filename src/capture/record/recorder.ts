import type { MessagePort } from 'node:worker_threads';
import type { Launch } from '../../core/model/exchange';
import { redactCommand } from '../../logs/credentials/command';
import { keysOf } from '../../logs/credentials/headers';
import { CallSites } from '../hooks/call-sites';
import { CaptureWriter } from '../../logs/store/writer';
import type { Call, FromRecorder, RecorderOptions } from './messages';
import { readCall } from './read-call';

/** Writes each call that the intake hands over, and answers each with one message. */
export function runRecorder({ file, launch, dist }: RecorderOptions, intake: MessagePort): void {
  const writer = new CaptureWriter(file);
  const sites = new CallSites(dist);
  const answer = (message: FromRecorder): void => intake.postMessage(message);
  intake.on('message', (call: Call) => {
    const record = readCall(call);
    if (!record) return answer({ outcome: 'ignored' });
    try {
      const { callers } = call;
      const redacted = (one: Launch): Launch => ({
        ...one,
        command: redactCommand(one.command, keysOf(call.headers, call.url)),
      });
      const started = launch ?? callers?.launch;
      const stack = callers ? sites.stackOf(callers) : [];
      const [sentFrom] = stack;
      const origin = {
        sentFrom,
        stack: sentFrom && stack,
        launch: started && redacted(started),
      };
      writer.write('request' in record ? { ...record, ...origin } : record);
      answer({ outcome: 'request' in record ? 'recorded' : 'uncaptured' });
    } catch (error) {
      answer({ outcome: 'unwritten', error: (error as Error).message });
    }
  });
}
