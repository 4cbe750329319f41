import type { MessagePort } from 'node:worker_threads';
import { CallSites } from '../hooks/call-sites';
import { CaptureWriter } from '../store/writer';
import type { Call, FromRecorder, RecorderOptions } from './messages';
import { readCall } from './read-call';

/** Writes each call that the intake hands over, and answers each with one message. */
export function runRecorder({ file, dist }: RecorderOptions, intake: MessagePort): void {
  const writer = new CaptureWriter(file);
  const sites = new CallSites(dist);
  const answer = (message: FromRecorder): void => intake.postMessage(message);
  intake.on('message', (call: Call) => {
    const record = readCall(call);
    if (!record) return answer({ outcome: 'ignored' });
    try {
      writer.write('request' in record ? { ...record, sentFrom: call.callers && sites.find(call.callers) } : record);
      answer({ outcome: 'request' in record ? 'recorded' : 'uncaptured' });
    } catch (error) {
      answer({ outcome: 'unwritten', error: (error as Error).message });
    }
  });
}
