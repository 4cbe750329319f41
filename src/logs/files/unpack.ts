import { MAX_RECORD_BYTES } from '../json/limits';

type Chunks = Iterable<Buffer>;

/** A few bytes of zstd can stand for many megabytes, and all that one slice holds comes at once. */
const ZSTD_SLICE = 2048;
/** The first bytes of a file, in hex. */
const GZIP_MAGIC = '1f8b';
const ZSTD_MAGIC = '28b52ffd';
const UTF16: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

export class DamagedArchive extends Error {}

/** Turns a file's bytes into UTF-8, where their start shows gzip, zstd or a UTF-16 byte order mark. */
export class Unpacker {
  /** A compressed file cannot be read on from the middle. */
  compression?: 'gzip' | 'zstd';

  /** A followed file is read again as it grows, and only the first read sees its start. */
  private hasBegun = false;
  private utf16?: InstanceType<typeof TextDecoder>;

  async *read(chunks: Generator<Buffer>): AsyncGenerator<Buffer> {
    const first = chunks.next();
    if (first.done) return;
    const magic = this.hasBegun ? '' : first.value.toString('hex', 0, 4);
    if (magic.startsWith(GZIP_MAGIC)) this.compression = 'gzip';
    if (magic === ZSTD_MAGIC) this.compression = 'zstd';
    try {
      const all = joined(first.value, chunks);
      for await (const chunk of this.compression ? decompressed(all, this.compression) : all) yield this.toUtf8(chunk);
    } finally {
      chunks.return(undefined);
    }
  }

  private toUtf8(chunk: Buffer): Buffer {
    const encoding = this.hasBegun ? undefined : UTF16[chunk.toString('hex', 0, 2)];
    if (encoding) this.utf16 = new TextDecoder(encoding);
    this.hasBegun = true;
    return this.utf16 ? Buffer.from(this.utf16.decode(chunk, { stream: true })) : chunk;
  }
}

/** For a body inside a log. */
export function gunzipWhole(bytes: Buffer): Buffer {
  return process.getBuiltinModule('node:zlib').gunzipSync(bytes, { maxOutputLength: MAX_RECORD_BYTES });
}

function* joined(first: Buffer, rest: Chunks): Chunks {
  yield first;
  yield* rest;
}

async function* decompressed(chunks: Chunks, compression: 'gzip' | 'zstd'): AsyncIterable<Buffer> {
  try {
    yield* (compression === 'gzip' ? gunzipped : unzstded)(copied(chunks));
  } catch (error) {
    // An error from the file system says nothing about the data.
    if ((error as NodeJS.ErrnoException).syscall) throw error;
    throw new DamagedArchive(`its ${compression} data is damaged or cut short`, { cause: error });
  }
}

/** The file's reader fills one buffer again and again, and a decompressor keeps what it is given. */
function* copied(chunks: Chunks): Chunks {
  for (const chunk of chunks) yield Buffer.from(chunk);
}

async function* gunzipped(chunks: Chunks): AsyncIterable<Buffer> {
  const [{ createGunzip }, { pipeline, Readable }] = await Promise.all([import('node:zlib'), import('node:stream')]);
  // An error ends the iteration too, so the callback has nothing to do.
  yield* pipeline(Readable.from(chunks), createGunzip({ chunkSize: 256 * 1024 }), () => undefined);
}

async function* unzstded(chunks: Chunks): AsyncIterable<Buffer> {
  const { Decompress } = await import('fzstd');
  const ready: Buffer[] = [];
  const stream = new Decompress((bytes) => {
    if (bytes.length > 0) ready.push(Buffer.from(bytes));
  });
  for (const chunk of chunks) {
    for (let start = 0; start < chunk.length; start += ZSTD_SLICE) {
      stream.push(chunk.subarray(start, start + ZSTD_SLICE));
      yield* ready.splice(0);
    }
  }
  stream.push(new Uint8Array(), true);
  yield* ready;
}
