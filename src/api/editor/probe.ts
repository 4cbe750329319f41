import { LogReader } from '../../logs/reader';

/** Reads no further than the first exchange. Rejects as opening would, where the paths hold no log. */
export async function probe(paths: string[]): Promise<void> {
  const found = new AbortController();
  const sink = { exchange: () => found.abort(), skipped() {}, forget() {} };
  try {
    await new LogReader(paths, sink, { live: true }).read(found.signal);
  } catch (error) {
    if (!found.signal.aborted) throw error;
  }
}
