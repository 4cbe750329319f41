import { type FSWatcher, watch } from 'node:fs';
import { join } from 'node:path';

/** Network drives and some containers send no events, and a path that does not exist yet cannot be watched. */
const POLL_MS = 1000;

/** Calls back when something may have changed in a set of folders, with its path where that is known. */
export class FolderWatcher {
  private readonly watchers = new Map<string, FSWatcher>();
  private readonly timer: NodeJS.Timeout;

  constructor(private readonly onChange: (path?: string) => void) {
    this.timer = setInterval(() => onChange(), POLL_MS);
  }

  /** Returns whether a folder is new. What changed in it before now sent no event. */
  cover(folders: Set<string>): boolean {
    for (const folder of this.watchers.keys()) if (!folders.has(folder)) this.drop(folder);
    const before = this.watchers.size;
    for (const folder of folders) {
      if (this.watchers.has(folder)) continue;
      try {
        this.watchers.set(
          folder,
          watch(folder, (_, name) => this.onChange(name ? join(folder, name) : undefined)).on('error', () =>
            this.drop(folder),
          ),
        );
      } catch {
        // Polling covers it.
      }
    }
    return this.watchers.size > before;
  }

  close(): void {
    clearInterval(this.timer);
    this.cover(new Set());
  }

  private drop(folder: string): void {
    this.watchers.get(folder)?.close();
    this.watchers.delete(folder);
  }
}
