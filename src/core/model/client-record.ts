import type { Chain } from '../base/chain';
import type { Json, JsonObject } from '../base/json';

/** One message as a coding agent stored it, with its content in the shape of Anthropic's API. */
export interface RecordedMessage extends JsonObject {
  /** `system` is text that the client put in by itself, such as a reminder or a hook's output. */
  role: 'user' | 'assistant' | 'system';
  content: Json | undefined;
}

export type RecordedMessages = Chain<RecordedMessage>;

/**
 * What a transcript holds of a request. A client adds to its messages and trims them before it sends them, so they are
 * shown, searched and sized, and never judged.
 */
export interface ClientRecord {
  /** The messages before the request. */
  messages: RecordedMessages;
  /** The log begins within the conversation, so the request held earlier messages too. */
  lacksStart?: boolean;
  /** The content of the reply, where the exchange's response has only the token counts. */
  reply?: Json;
}
