// In a trial: types the recorded input when the program is ready for it.
// All waiting is counted in turns of the program's own event loop, so a starved process never looks idle.
import type * as Net from 'node:net';
import type * as Readline from 'node:readline';
import type * as Timers from 'node:timers';
import type { TrialMessage, Typing } from '../../trial-protocol';
import { hasOpenCalls } from '../copy';
import { load, observe } from '../guarded';
import { tellDriver } from './settings';
import type { FakeStdin } from './terminal';

const TICK_MS = 10;
/** A reader of lines keeps one that comes early, so it needs little calm. */
const LINE_CALM_TICKS = 3;
/** Longer than the frames of a spinner, and shorter than the blink of a cursor. */
const SCREEN_CALM_TICKS = 25;
/** Text and Enter that come together look like a paste. */
const ENTER_CALM_TICKS = 4;
/** For a screen that never stands still. */
const MOST_CALM_TICKS = 500;
const REDRAW_TICKS = 150;
const MOST_TRIES = 10;

// Taken now, before a test can put fakes in their place.
const { setInterval } = load('node:timers') as typeof Timers;

export class Typist {
  private writes = 0;
  private readline: Readline.Interface | undefined;
  /** The interfaces that take lines only through `question`, and drop those that come between two questions. */
  private readonly questioners = new WeakSet<Readline.Interface>();
  private onTick: (() => void) | undefined;

  constructor(private readonly stdin: FakeStdin) {}

  start(): void {
    for (const output of [process.stdout, process.stderr]) {
      observe(output, 'write', () => {
        this.writes++;
      });
    }
    // Both kinds of interface set their prompt as they are made.
    const base = Object.getPrototypeOf((load('node:readline') as typeof Readline).Interface.prototype) as object;
    observe<Readline.Interface>(base, 'setPrompt', (readline) => {
      if (Reflect.get(readline, 'input') === this.stdin) this.readline = readline;
    });
    // As with a real standard input, the process lives for as long as something reads.
    const timer = setInterval(() => {
      if (!this.isHeld()) timer.unref();
      this.onTick?.();
    }, TICK_MS);
    for (const name of ['on', 'addListener', 'resume', 'ref']) observe(this.stdin, name, () => timer.ref());
    void this.typeAll();
  }

  private async typeAll(): Promise<void> {
    for (;;) {
      await this.untilReady();
      await this.ask({ type: 'due' });
      await this.untilReady();
      const { text, key = '' } = await this.ask({ type: 'read' });
      if (text === undefined) {
        this.stdin.push(null);
        return;
      }
      if (this.stdin.isRaw && !this.takesLines()) {
        if (text && !(await this.typeOnScreen(text))) return void this.ask({ type: 'ignored' });
        this.stdin.push(key);
      } else {
        this.stdin.push(text + key);
      }
    }
  }

  /** Any redraw shows that the text was taken. Without one, Enter would answer whatever dialog is open. */
  private async typeOnScreen(text: string): Promise<boolean> {
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const before = this.writes;
      this.stdin.push(text);
      for (let ticks = 0; ticks < REDRAW_TICKS && this.writes === before; ticks++) await this.tick();
      // A prompt for a password may show nothing, but it is built on readline.
      if (this.writes > before || this.isReadlineOpen()) {
        await this.untilCalm(ENTER_CALM_TICKS);
        return true;
      }
    }
    return false;
  }

  private async untilReady(): Promise<void> {
    for (;;) {
      await this.tick();
      if (!this.isRead()) continue;
      if (this.hasQuestion()) return;
      if (this.readline && this.questioners.has(this.readline) && this.isReadlineOpen() && !this.takesLines()) continue;
      const isScreen = this.isReadlineOpen() ? !this.takesLines() : this.stdin.isRaw;
      await this.untilCalm(isScreen ? SCREEN_CALM_TICKS : LINE_CALM_TICKS);
      // An interface with no taker and no listener for keys has yet to ask its first question.
      const dropsLines = this.isReadlineOpen() && !this.takesLines() && this.stdin.listenerCount('keypress') <= 1;
      if (this.isRead() && !dropsLines) return;
    }
  }

  private async untilCalm(wanted: number): Promise<void> {
    let calm = 0;
    for (let ticks = 0; calm < wanted && ticks < MOST_CALM_TICKS; ticks++) {
      const before = this.writes;
      await this.tick();
      const usesFiles = process.getActiveResourcesInfo().some((name) => name.startsWith('FSReq'));
      calm = this.writes === before && !usesFiles && !hasOpenCalls() ? calm + 1 : 0;
    }
  }

  private hasQuestion(): boolean {
    const { readline } = this;
    if (!readline || !this.isReadlineOpen()) return false;
    const callback = Object.getOwnPropertySymbols(readline).find((key) => /questionCallback/i.test(String(key)));
    if (!callback || !Reflect.get(readline, callback)) return false;
    this.questioners.add(readline);
    return true;
  }

  private takesLines(): boolean {
    return this.hasQuestion() || (this.isReadlineOpen() && (this.readline?.listenerCount('line') ?? 0) > 0);
  }

  private isReadlineOpen(): boolean {
    return this.readline !== undefined && !Reflect.get(this.readline, 'closed');
  }

  private isRead(): boolean {
    const { stdin } = this;
    if (stdin.destroyed || stdin.readableEnded) return false;
    return stdin.listenerCount('readable') > 0 || (stdin.listenerCount('data') > 0 && !stdin.isPaused());
  }

  private isHeld(): boolean {
    const { stdin } = this;
    return stdin.isReferenced && !stdin.destroyed && (this.isRead() || stdin.readableFlowing === true);
  }

  private tick(): Promise<void> {
    return new Promise((resolve) => {
      this.onTick = resolve;
    });
  }

  private ask(message: TrialMessage): Promise<Typing> {
    return new Promise((resolve) => {
      const socket: Net.Socket = tellDriver(message, resolve);
      socket.unref();
    });
  }
}
