import type { MessagePort } from 'node:worker_threads';
import type { Call, FromRecorder, RecorderOptions } from '../proxy/messages';
import { CaptureWriter } from '../store/writer';
import { readCall } from './read-call';

/** Writes each call that the relay hands over, and answers each with one message. */
export function runRecorder({ file }: RecorderOptions, relay: MessagePort): void {
  const writer = new CaptureWriter(file);
  const answer = (message: FromRecorder): void => relay.postMessage(message);
  relay.on('message', (call: Call) => {
    const record = readCall(call);
    try {
      if (record) writer.write(record);
      answer({ recorded: record !== undefined && 'request' in record });
    } catch (error) {
      answer({ recorded: false, error: (error as Error).message });
    }
  });
}
