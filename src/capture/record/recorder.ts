import type { MessagePort } from 'node:worker_threads';
import type { Launch } from '../../core/model/exchange';
import { redactCommand } from '../../logs/credentials/command';
import { keysOf } from '../../logs/credentials/headers';
import { CallSites } from '../hooks/call-sites';
import { Launches } from '../input/launches';
import { CaptureWriter } from '../../logs/store/writer';
import type { SeenCall, FromRecorder, Observation, RecorderOptions, ToRecorder } from './messages';
import { readCall } from './read-call';

/** Writes each call and input that the intake hands over, and answers each with one message. */
export function runRecorder({ file, launch, dist }: RecorderOptions, intake: MessagePort): void {
  const writer = new CaptureWriter(file);
  const sites = new CallSites(dist);
  const launches = new Launches(writer);

  function recordCall(call: SeenCall): FromRecorder {
    const record = readCall(call);
    if (!record) return { outcome: 'ignored' };
    try {
      const { callers } = call;
      const redacted = (one: Launch): Launch => ({
        ...one,
        command: redactCommand(one.command, keysOf(call.headers, call.url), (value) => isInPrompt(value, record)),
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
      if (!('request' in record)) return { outcome: 'uncaptured' };
      if (started) launches.update(started, (input) => input.addCall(record, callers));
      return { outcome: 'recorded' };
    } catch (error) {
      return { outcome: 'unwritten', error: (error as Error).message };
    }
  }

  function recordInput(observation: Observation): void {
    const started = launch ?? observation.event.launch;
    if (started) launches.update(started, (input) => input.observe(observation));
  }

  intake.on('message', (message: ToRecorder) => {
    if ('url' in message) return intake.postMessage(recordCall(message));
    if ('event' in message) recordInput(message);
    else launches.flush();
    intake.postMessage({});
  });
}

/** A single word must be a whole text of the request, so that a password which a prompt has by chance does not count. */
function isInPrompt(value: string, record: object): boolean {
  const quoted = JSON.stringify(value);
  return (
    'request' in record && JSON.stringify(record.request).includes(/\s/.test(value) ? quoted.slice(1, -1) : quoted)
  );
}
