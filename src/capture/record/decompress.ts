import { brotliDecompressSync, constants, inflateSync, gunzipSync } from 'node:zlib';
import { Decompress } from 'fzstd';
import { MAX_RECORD_BYTES, TOO_LARGE } from '../../logs/json/limits';
import type { Body } from './messages';

// The flush modes make a stream that was cut give what had arrived.
const ZLIB = { maxOutputLength: MAX_RECORD_BYTES, finishFlush: constants.Z_SYNC_FLUSH };
const BROTLI = { maxOutputLength: MAX_RECORD_BYTES, finishFlush: constants.BROTLI_OPERATION_FLUSH };

/** Throws an error whose message completes "the request is …". */
export function decompress({ bytes, encoding = '' }: Body): Buffer {
  const codings = encoding.toLowerCase().match(/[^\s,]+/g) ?? [];
  try {
    return codings.reduceRight(undo, Buffer.from(bytes.buffer));
  } catch (error) {
    throw new Error(error instanceof RangeError ? TOO_LARGE : `not readable as ${encoding}`, { cause: error });
  }
}

function undo(bytes: Buffer, coding: string): Buffer {
  if (coding === 'identity') return bytes;
  if (coding === 'chunked') return unchunk(bytes);
  if (coding === 'gzip') return gunzipSync(bytes, ZLIB);
  if (coding === 'deflate') return inflateSync(bytes, ZLIB);
  if (coding === 'br') return brotliDecompressSync(bytes, BROTLI);
  if (coding === 'zstd') return unzstd(bytes);
  throw new Error('Unknown coding.');
}

/** HTTP/1's framing, which Python's hook sees. A body that was cut gives what had arrived. */
function unchunk(bytes: Buffer): Buffer {
  const chunks: Buffer[] = [];
  let start = 0;
  for (let end = bytes.indexOf('\n'); end >= 0; end = bytes.indexOf('\n', start)) {
    const size = parseInt(bytes.toString('latin1', start, end), 16);
    if (!(size > 0)) break;
    chunks.push(bytes.subarray(end + 1, end + 1 + size));
    start = end + 1 + size + 2;
  }
  return Buffer.concat(chunks);
}

/** The header of a frame, as RFC 8878 has it in 3.1.1.1. */
const ZSTD = {
  longestHeaderBytes: 18,
  /** The byte of flags follows the magic number. */
  flagsOffset: 4,
  singleSegmentFlag: 0x20,
  leastWindowLog: 10,
  /** By the two lowest flags. */
  dictionaryIdBytes: [0, 1, 2, 4],
};

function unzstd(bytes: Buffer): Buffer {
  if (zstdWindow(bytes) > MAX_RECORD_BYTES) throw new RangeError();
  const chunks: Uint8Array[] = [];
  let size = 0;
  const decoder = new Decompress((chunk) => {
    size += chunk.length;
    if (size > MAX_RECORD_BYTES) throw new RangeError();
    chunks.push(chunk);
  });
  // The decoder waits for the longest header before it reads any, unless it is told that there are no more bytes.
  const isFinal = bytes.length < ZSTD.longestHeaderBytes;
  decoder.push(bytes, isFinal);
  return Buffer.concat(chunks);
}

/** The decoder allocates the window that the frame's header asks for before it gives any output. */
function zstdWindow(bytes: Buffer): number {
  const flags = bytes[ZSTD.flagsOffset] ?? 0;
  const fields = bytes.subarray(ZSTD.flagsOffset + 1);
  if (!(flags & ZSTD.singleSegmentFlag)) {
    const exponent = (fields[0] ?? 0) >> 3;
    return 2 ** (ZSTD.leastWindowLog + exponent);
  }
  // The window of a single segment is the size of its content, a little-endian number after the dictionary's id.
  const sizeOffset = ZSTD.dictionaryIdBytes[flags & 0b11] ?? 0;
  const sizeBytes = 2 ** (flags >> 6);
  return fields.subarray(sizeOffset, sizeOffset + sizeBytes).reduceRight((size, byte) => size * 256 + byte, 0);
}
