import { asObject, asString, at, isObject, without, type JsonObject } from '../../core/base/json';
import { decodeMessages } from './event-stream';
import { foldByIndex, joinText } from './merge';
import { tryParse } from './parse';

/** Converse's events as its SDKs give them, each under its name. InvokeModel's are the model's own. */
export function bedrockEvents(body: Buffer): JsonObject[] {
  return [...decodeMessages(body)].map(({ headers, payload }): JsonObject => {
    const event = asObject(tryParse(payload.toString()));
    const name = headers[':event-type'];
    if (name === 'chunk') return asObject(tryParse(Buffer.from(asString(event.bytes) ?? '', 'base64').toString()));
    // `p` is padding.
    if (name) return { [name]: without(event, 'p') };
    const type = headers[':exception-type'] ?? headers[':error-code'];
    return { type: 'error', error: { type, message: event.message ?? headers[':error-message'] } };
  });
}

export function assembleConverse(events: JsonObject[]): JsonObject {
  const named = (name: string): JsonObject => asObject(events.find((event) => event[name])?.[name]);
  const pieces = events
    .map((event) => event.contentBlockStart ?? event.contentBlockDelta)
    .filter(isObject)
    .map((piece) => ({ ...piece, index: piece.contentBlockIndex }));
  const message = { role: 'assistant', content: foldByIndex(pieces, assembleBlock) };
  const error = events.find((event) => event.error)?.error;
  return { output: { message }, ...named('messageStop'), ...named('metadata'), ...(error && { error }) };
}

function assembleBlock(pieces: JsonObject[]): JsonObject {
  const deltas = pieces.map((piece) => asObject(piece.delta));
  const joined = (...path: string[]): string => deltas.reduce((text, delta) => joinText(text, at(delta, ...path)), '');
  const start = asObject(pieces[0]?.start);
  if (start.toolUse)
    return { toolUse: { ...asObject(start.toolUse), input: tryParse(joined('toolUse', 'input')) ?? {} } };
  if (deltas.some((delta) => delta.reasoningContent)) {
    const [text, signature, redactedContent] = ['text', 'signature', 'redactedContent'].map((key) =>
      joined('reasoningContent', key),
    );
    const reasoningText = { text, ...(signature && { signature }) };
    return { reasoningContent: redactedContent ? { redactedContent } : { reasoningText } };
  }
  const citations = deltas.map(({ citation }) => citation).filter(isObject);
  const block = { text: joined('text') };
  return citations.length > 0 ? { citationsContent: { content: [block], citations } } : block;
}
