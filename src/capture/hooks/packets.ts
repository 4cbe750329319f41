import { PACKET_HEAD_BYTES } from './protocol';

export interface PacketChunk {
  type: number;
  /** Milliseconds since the call began. */
  elapsed: number;
  bytes: Buffer;
  /** Whether these bytes complete their packet. */
  isLast: boolean;
}

/** Splits a hook's stream into packets, and hands each on piece by piece, so that a large one is never held twice. */
export class PacketReader {
  private head = Buffer.alloc(0);
  private left = 0;

  *read(chunk: Buffer): Generator<PacketChunk> {
    for (let rest = chunk; rest.length > 0;) {
      if (this.head.length < PACKET_HEAD_BYTES) {
        const wanted = PACKET_HEAD_BYTES - this.head.length;
        this.head = Buffer.concat([this.head, rest.subarray(0, wanted)]);
        rest = rest.subarray(wanted);
        if (this.head.length < PACKET_HEAD_BYTES) return;
        this.left = this.head.readUInt32BE(5);
      }
      const bytes = rest.subarray(0, this.left);
      rest = rest.subarray(bytes.length);
      this.left -= bytes.length;
      yield { type: this.head.readUInt8(0), elapsed: this.head.readUInt32BE(1), bytes, isLast: this.left === 0 };
      if (this.left === 0) this.head = Buffer.alloc(0);
    }
  }
}
