// A tokenizer's vocabulary as a hash table in one buffer, which is ready as soon as it is read from a file.
// The buffer starts with the offset of each bucket. A bucket lists its tokens, each as its length, its rank and its bytes.

const BUCKETS = 2 ** 16;
const OFFSET_BYTES = 4;
const RANK_BYTES = 3;
const HEADER_BYTES = 1 + RANK_BYTES;

/** `tokens` are in the order of their ranks. One that is no valid text is a list of bytes. */
export function packVocabulary(tokens: (string | number[])[]): Buffer {
  const buckets = Array.from({ length: BUCKETS }, (): { rank: number; bytes: Buffer }[] => []);
  let size = (BUCKETS + 1) * OFFSET_BYTES;
  for (const [rank, token] of tokens.entries()) {
    const bytes = Buffer.from(token);
    buckets[bucketOf(bytes, 0, bytes.length)]?.push({ rank, bytes });
    size += HEADER_BYTES + bytes.length;
  }
  const packed = Buffer.alloc(size);
  let offset = (BUCKETS + 1) * OFFSET_BYTES;
  for (const [index, bucket] of buckets.entries()) {
    packed.writeUInt32LE(offset, index * OFFSET_BYTES);
    for (const { rank, bytes } of bucket) {
      packed.writeUInt8(bytes.length, offset);
      packed.writeUIntLE(rank, offset + 1, RANK_BYTES);
      packed.set(bytes, offset + HEADER_BYTES);
      offset += HEADER_BYTES + bytes.length;
    }
  }
  packed.writeUInt32LE(offset, BUCKETS * OFFSET_BYTES);
  return packed;
}

export class Vocabulary {
  private readonly view: DataView;

  constructor(private readonly packed: Buffer) {
    this.view = new DataView(packed.buffer, packed.byteOffset, packed.length);
  }

  /** The rank of the token that consists of the bytes from `start` to `end`, or -1 if there is none. */
  rankOf(bytes: Buffer, start: number, end: number): number {
    const { packed, view } = this;
    const bucket = bucketOf(bytes, start, end);
    const bucketEnd = view.getUint32((bucket + 1) * OFFSET_BYTES, true);
    let offset = view.getUint32(bucket * OFFSET_BYTES, true);
    while (offset < bucketEnd) {
      const length = view.getUint8(offset);
      if (length === end - start) {
        let same = 0;
        while (same < length && packed[offset + HEADER_BYTES + same] === bytes[start + same]) same++;
        if (same === length) return view.getUint32(offset, true) >>> 8;
      }
      offset += HEADER_BYTES + length;
    }
    return -1;
  }
}

function bucketOf(bytes: Buffer, start: number, end: number): number {
  let hash = 0;
  for (let i = start; i < end; i++) hash = Math.imul(hash + (bytes[i] ?? 0) + 1, 0x9e3779b1);
  return hash >>> 16;
}
