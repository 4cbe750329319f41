import type { Json, JsonObject } from '../../core/base/json';
import type { ScriptedReply, Situation } from './script';

interface Envelope {
  id: string;
  model: Json | undefined;
  usage?: JsonObject;
  /** The model thinks before each reply, and binds that thinking to the prompt. */
  thinks?: boolean;
}

/** How a stream's events are put on the wire. */
export interface Framing {
  contentType: string;
  frame(event: JsonObject): string | Buffer;
  end?: string;
}

/** One wire format, as the offline provider speaks it. */
export interface Dialect {
  path: RegExp;
  framing: Framing;
  /** Whether a request that does not say gets a stream. */
  streamsByDefault?: boolean;
  read(request: JsonObject): Situation;
  write(reply: ScriptedReply, envelope: Envelope): JsonObject;
  /** A whole response, scripted or recorded, as the events of a stream. */
  events(whole: JsonObject): JsonObject[];
  /** The body with which a bad request is refused. */
  error(message: string): JsonObject;
  errorHeaders?: Record<string, string>;
}

export const SERVER_SENT_EVENTS: Framing = {
  contentType: 'text/event-stream',
  frame(event) {
    const name = event.type ?? event.event_type;
    return `${typeof name === 'string' ? `event: ${name}\n` : ''}data: ${JSON.stringify(event)}\n\n`;
  },
};
