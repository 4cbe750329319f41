import type { Launch } from '../../core/model/exchange';
import type { CaptureWriter } from '../../logs/store/writer';
import { LaunchInput } from './launch';

/** A capture terminal sees many programs. The raw input of those that were heard of longest ago is forgotten. */
const MOST_LAUNCHES = 64;
/** All of a launch's input is judged anew each time, so the recorder rests this many times as long in between. */
const REST_FACTOR = 3;

/** Keeps the input lines of a capture up to date. */
export class Launches {
  private readonly launches = new Map<number, LaunchInput>();
  private readonly changed = new Set<LaunchInput>();
  private timer: NodeJS.Timeout | undefined;
  private restMs = 0;

  constructor(private readonly writer: CaptureWriter) {}

  update({ time, cwd }: Launch, change: (input: LaunchInput) => void): void {
    const input = this.launches.get(time) ?? new LaunchInput(time, cwd);
    this.launches.delete(time);
    this.launches.set(time, input);
    const [oldest = time] = this.launches.keys();
    if (this.launches.size > MOST_LAUNCHES) this.launches.delete(oldest);

    change(input);
    this.changed.add(input);
    this.timer ??= setTimeout(() => this.flush(), this.restMs);
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const start = performance.now();
    for (const input of this.changed) {
      const lines = input.takeChanges();
      try {
        if (lines.length > 0) this.writer.write({ lines });
      } catch {
        // The writer has marked the capture as incomplete.
      }
    }
    this.changed.clear();
    this.restMs = REST_FACTOR * (performance.now() - start);
  }
}
