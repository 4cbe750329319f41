import type { Json, JsonObject } from '../../core/json';
import type { Reply, Situation } from './script';

interface Envelope {
  id: string;
  model: Json | undefined;
  usage?: JsonObject;
}

/** One wire format, as the offline provider speaks it. */
export interface Dialect {
  path: RegExp;
  read(request: JsonObject): Situation;
  /** The reply as one object, and as the events of a stream. */
  write(reply: Reply, envelope: Envelope): { whole: JsonObject; events: JsonObject[] };
}
