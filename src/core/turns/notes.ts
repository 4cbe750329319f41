import { excerpt, list } from '../base/format';
import type { Rendering } from '../model/rendering';
import type { Turn } from './turn';

const MISSING = { tools: 'tools', system: 'system prompt', messages: 'messages as they were sent' };

const NO_TIME = {
  absent: 'This log gives no time for a request',
  unreadable: 'A time in this log is in no form that can be read (ISO 8601 always is)',
  ambiguous: 'No date in this log shows whether the day or the month comes first',
};

/** How the log differs from the request that was sent. */
export function notesOnLog({ prompt, call }: Turn): string[] {
  const notes: string[] = [];
  if (call.exchange.isTraced && !prompt.missing.includes('messages')) {
    notes.push('This span is a framework’s view of the request, which may differ from what was sent.');
  }
  if (prompt.missing.length) {
    notes.push(
      `This log lacks the ${list(prompt.missing.map((layer) => MISSING[layer]))}, so no diff can show a change there.`,
    );
  } else if (prompt.messages.has('gap')) {
    notes.push('This request sends only its new messages, and part of the earlier history was not captured.');
  }
  return notes;
}

/** What limits the analysis of a turn, in sentences for the user. */
export function notesOn(turn: Turn): string[] {
  const { prompt, rules, call, cache, parent, verdict } = turn;
  const notes = notesOnLog(turn);
  if (verdict === 'unknown') {
    notes.push(
      'A turn with neither its messages nor a billed read is unknown. Totals leave it out if it has no usage.',
    );
  } else if (prompt.missing.length && parent && !call.usage && !call.failed) {
    notes.push('Where it has no usage either, a verdict only assumes that those stayed the same.');
  }
  if (call.isPartlyBilled) {
    notes.push('The usage in this log leaves out cached tokens, so figures are estimates. Log the whole usage object.');
  }
  if (parent && call.usage?.read === null && cache.predictedRead > 0) {
    notes.push(
      'The usage in this log has no cache counts, so a hit is only predicted: the endpoint may cache nothing.',
    );
  }
  if (call.exchange.lacksMarkers && rules.entries === 'marked') {
    notes.push('This log drops cache markers, so the prediction takes each request to be marked at its end.');
  }
  const untimed = parent && [call, parent.call].find(({ exchange }) => exchange.time === undefined);
  if (untimed) {
    notes.push(`${NO_TIME[untimed.exchange.whyNoTime ?? 'absent']}, so an expiry can be neither found nor ruled out.`);
  }
  if (call.rendering) {
    notes.push(noteOnRendering(call.rendering));
  } else if (rules.provider === null) {
    notes.push(
      `No cache rules are known for ${excerpt(prompt.model ?? 'this model')}, so its prediction is simple prefix matching.`,
    );
  } else if (rules.engine) {
    notes.push(
      'An engine caches what its chat template renders. The prediction supposes that earlier turns stay as they were.',
    );
  } else if (rules.entries === 'anywhere') {
    notes.push('This cache is best effort, so a predicted read is an upper bound.');
  }
  if (call.usage?.multiPass)
    notes.push(
      'The provider ran the prompt several times, for server tools or a compaction, and the billed figures are sums.',
    );
  return notes;
}

function noteOnRendering({ predictedRead, doubt }: Rendering): string {
  if (!doubt) return 'The predicted read is that of the text which the chat template renders.';
  if (predictedRead === null) return doubt;
  return 'Where the rendered text disagrees with the engine, no line of the template is named. Check that the server runs this template, with these settings.';
}
