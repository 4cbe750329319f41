// A file beside a capture says that a window is recording into it. Its time shows that the window is still there.
import { statSync } from 'node:fs';
import { rm, stat, writeFile } from 'node:fs/promises';
import { OWNER_ONLY } from './files';

const BEAT_MS = 5000;
/** Long enough for a window to reload. */
const SILENCE_MS = 60_000;

export interface Recording {
  /** For a window that closes, and may come back. */
  suspend(): void;
  end(): Promise<void>;
}

export async function markRecording(file: string): Promise<Recording> {
  const beat = (): Promise<void> => writeFile(markOf(file), '', { mode: OWNER_ONLY }).catch(() => undefined);
  let last = beat();
  const timer = setInterval(() => {
    last = beat();
  }, BEAT_MS).unref();
  await last;
  return {
    suspend: () => clearInterval(timer),
    async end() {
      clearInterval(timer);
      await last;
      await clearRecording(file);
    },
  };
}

/** `left` is a capture whose window closed a while ago without stopping it. */
export async function recordingState(file: string): Promise<'recording' | 'left' | 'stopped'> {
  const mark = await stat(markOf(file)).catch(() => undefined);
  if (!mark) return 'stopped';
  return isBeingRecorded(file) ? 'recording' : 'left';
}

/** A window is recording into it, and has lost nothing so far. */
export function isBeingRecorded(file: string): boolean {
  const mark = statSync(markOf(file), { throwIfNoEntry: false });
  return mark !== undefined && Date.now() - mark.mtimeMs < SILENCE_MS;
}

export async function clearRecording(file: string): Promise<void> {
  await rm(markOf(file), { force: true });
}

function markOf(file: string): string {
  return `${file}.recording`;
}
