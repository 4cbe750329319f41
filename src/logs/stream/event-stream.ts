// AWS's binary event stream. A message is its length, its headers' length, a checksum, headers, a payload and a checksum.

const PRELUDE_BYTES = 12;
const CHECKSUM_BYTES = 4;
const TEXT = 7;
/** The size of a header's value, by its type. Bytes and text give their own. */
const VALUE_BYTES = [0, 0, 1, 2, 4, 8, undefined, undefined, 8, 16];

export interface StreamMessage {
  headers: Record<string, string>;
  payload: Buffer;
}

/** The whole messages of a stream that may be cut. */
export function* decodeMessages(stream: Buffer): Generator<StreamMessage> {
  for (let rest = stream; rest.length >= PRELUDE_BYTES;) {
    const length = rest.readUInt32BE(0);
    const headersEnd = PRELUDE_BYTES + rest.readUInt32BE(4);
    if (length > rest.length || headersEnd + CHECKSUM_BYTES > length) return;
    const headers = decodeHeaders(rest.subarray(PRELUDE_BYTES, headersEnd));
    yield { headers, payload: rest.subarray(headersEnd, length - CHECKSUM_BYTES) };
    rest = rest.subarray(length);
  }
}

export function encodeMessage({ headers, payload }: StreamMessage): Buffer {
  const fields = Buffer.concat(
    Object.entries(headers).flatMap(([name, value]) => [
      Buffer.of(name.length),
      Buffer.from(name),
      Buffer.of(TEXT, value.length >> 8, value.length),
      Buffer.from(value),
    ]),
  );
  const message = Buffer.concat([Buffer.alloc(PRELUDE_BYTES), fields, payload, Buffer.alloc(CHECKSUM_BYTES)]);
  // Only the offline provider writes events, so a report need not load zlib.
  const { crc32 } = process.getBuiltinModule('node:zlib');
  message.writeUInt32BE(message.length, 0);
  message.writeUInt32BE(fields.length, 4);
  message.writeUInt32BE(crc32(message.subarray(0, 8)), 8);
  message.writeUInt32BE(crc32(message.subarray(0, -CHECKSUM_BYTES)), message.length - CHECKSUM_BYTES);
  return message;
}

function decodeHeaders(bytes: Buffer): Record<string, string> {
  const headers: [string, string][] = [];
  for (let start = 0; start < bytes.length;) {
    const typeAt = start + 1 + bytes.readUInt8(start);
    const type = bytes.readUInt8(typeAt);
    const end = typeAt + 1 + (VALUE_BYTES[type] ?? 2 + bytes.readUInt16BE(typeAt + 1));
    if (type === TEXT)
      headers.push([bytes.toString('utf8', start + 1, typeAt), bytes.toString('utf8', typeAt + 3, end)]);
    start = end;
  }
  return Object.fromEntries(headers);
}
