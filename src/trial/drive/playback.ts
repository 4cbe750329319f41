import { availableParallelism, loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { plural } from '../../core/base/format';
import { partsOf, type Input, type RequestInput } from '../../capture/input/recording';
import type { Environment } from '../../system/environment';
import type { Listener, DrivenProgram } from './program';
import { describe, sendRequest } from './request';
import type { Timeline } from './timeline';
import { DriveFailure, fill, type Sources } from './values';

const POLL_MS = 4;
/** On a machine with more work than cores, each patience below grows with the load, up to this many times. */
const MOST_STRETCH = 5;
/** For a program that may be starting, or running a tool. */
export const BUSY_PATIENCE_MS = 90_000;
/** For a call from a program that already waits for its next input. */
const IDLE_PATIENCE_MS = 8000;
/** What took the captured program a while may take this many times as long. */
const SLOWDOWN = 3;
const LONGEST_PAUSE_MS = 120_000;
/** For the exit of a program that was told to quit, but still reads. */
const QUIT_PATIENCE_MS = 3000;
/** For the exit of a program that has made all its calls, and does not read. */
const EXIT_PATIENCE_MS = 15_000;
/** For the recorded port, once the program listens on another. */
const PORT_PATIENCE_MS = 2000;
/** A server may note the end of its reply just after the client has read it and sent the next request. */
const REPLY_SLACK_MS = 100;

/** For the work that follows a call in the background. */
const BACKGROUND_MS = 250;

export interface PlaybackOptions {
  inputs: Input[];
  timeline: Timeline;
  program: DrivenProgram;
  values: Environment;
  env: Environment;
  signal: AbortSignal;
}

/** Gives a program its recorded inputs, each after the model calls that came before it. */
export class Playback {
  private readonly replies: Sources['replies'] = new Map();
  /** The requests whose replies have not ended. */
  private readonly open = new Set<RequestInput>();
  private readonly servers = new Map<number, Listener>();
  private failure: Error | undefined;

  constructor(private readonly options: PlaybackOptions) {}

  /** Resolves when nothing is left to do. Throws a `DriveFailure`, or the reason of the signal. */
  async run(): Promise<void> {
    const { inputs, timeline } = this.options;
    for (const input of inputs.slice(timeline.given)) {
      await this.awaitCalls(input);
      await this.awaitReplies(input);
      await this.awaitBackground(input);
      if (input.kind === 'request') await this.request(input);
      else await this.type(input);
    }
    await this.awaitCalls(undefined);
    await this.awaitReplies(undefined);
    await this.awaitBackground(undefined);
    await this.awaitRest();
  }

  /** A side call that does not come, such as one on a timer, is passed over. An input that leads to no call is not. */
  private async awaitCalls(next: Input | undefined): Promise<void> {
    const { inputs, timeline, program } = this.options;
    const due = timeline.callsBefore(next);
    while (timeline.passed < due) {
      const passed = timeline.passed;
      const pause = Math.min(SLOWDOWN * timeline.pauseBeforeCall, LONGEST_PAUSE_MS);
      const isIdle = (): boolean => this.open.size === 0 && (program.isWaiting || this.servers.size > 0);
      const patience = (): number => pause + (isIdle() ? IDLE_PATIENCE_MS : BUSY_PATIENCE_MS);
      if (await this.until(() => timeline.passed > passed, patience)) continue;

      const last = inputs[timeline.given - 1];
      const hasMadeNone = last ? passed <= timeline.callsBefore(last) : passed === 0;
      if (hasMadeNone || !isIdle()) {
        const when = last ? `After input ${timeline.given} of ${inputs.length}` : 'After its start';
        throw new DriveFailure(`${when}, the program left out ${plural(due - passed, 'model call')} of the capture.`);
      }
      timeline.passed = due;
    }
  }

  /** All but those that the captured client did not wait for either, such as a stream of notifications. */
  private async awaitReplies(next: Input | undefined): Promise<void> {
    const needed = next ? partsOf(next).map((part) => typeof part === 'object' && 'reply' in part && part.reply) : [];
    const late = (slack: number): RequestInput | undefined => {
      const before = (next?.time ?? Infinity) + slack;
      return [...this.open].find(
        ({ id, time, durationMs = Infinity }) => time + durationMs < before || needed.includes(id),
      );
    };
    await this.until(() => !late(0), BUSY_PATIENCE_MS);
    const unanswered = late(0);
    if (unanswered) throw new DriveFailure(`The server did not answer ${describe(unanswered)} in time.`);
    await this.until(() => !late(REPLY_SLACK_MS), IDLE_PATIENCE_MS);
  }

  /** A server may call a model after its reply, as for a summary. Nothing tells when it has stored the answer. */
  private async awaitBackground(next: Input | undefined): Promise<void> {
    const { inputs, timeline } = this.options;
    const last = inputs[timeline.given - 1];
    if (last?.kind !== 'request' || timeline.endOfLastCall() <= last.time + (last.durationMs ?? 0)) return;
    const pause = (next?.time ?? Infinity) - timeline.endOfLastCall();
    await this.until(() => false, Math.min(SLOWDOWN * pause, BACKGROUND_MS));
  }

  private async type(input: Exclude<Input, RequestInput>): Promise<void> {
    const { inputs, timeline, program } = this.options;
    const typing = input.kind === 'end' ? {} : { ...input, text: fill(input.text, this.sources()) };
    if (!(await this.untilReading(BUSY_PATIENCE_MS))) {
      throw new DriveFailure(`The program never asked for input ${timeline.given + 1} of ${inputs.length}.`);
    }
    timeline.onInput(input);
    program.type(typing);
  }

  private async request(input: RequestInput): Promise<void> {
    const { timeline, signal } = this.options;
    const server = this.servers.get(input.port) ?? (await this.findServer(input.port));
    this.servers.set(input.port, server);
    timeline.onInput(input);
    this.open.add(input);
    sendRequest(input, server, this.sources(server), signal)
      .then((values) => this.replies.set(input.id, values))
      .catch((error: Error) => {
        this.failure ??= error;
      })
      .finally(() => this.open.delete(input));
  }

  /** The program may ask for another port than in the capture, if it takes a random one or one from a variable. */
  private async findServer(port: number): Promise<Listener> {
    const { listeners } = this.options.program;
    const exact = (): Listener | undefined => listeners.find(({ asked }) => asked === port);
    await this.until(() => listeners.length > 0, BUSY_PATIENCE_MS);
    await this.until(() => exact() !== undefined, PORT_PATIENCE_MS);
    const server = exact() ?? listeners.at(-1);
    if (!server) throw new DriveFailure(`The program never listened on port ${port}.`);
    return server;
  }

  /** Leaves the program the time to end by itself, so that a crash after its last reply shows. */
  private async awaitRest(): Promise<void> {
    const { inputs, timeline } = this.options;
    const last = inputs.at(-1);
    if (last?.kind === 'request') return;
    const isReading = await this.untilReading(EXIT_PATIENCE_MS);
    const mayHaveQuit = last !== undefined && timeline.callsBefore(last) === timeline.callsBefore(undefined);
    if (isReading && mayHaveQuit) await this.until(() => false, QUIT_PATIENCE_MS);
  }

  private untilReading(patience: number): Promise<boolean> {
    const { program } = this.options;
    return this.until(
      () => program.isReading,
      patience,
      () => program.announceDue(),
    );
  }

  /** Counts its own sleeps, so that time in which this machine did not get to run the trial is not held against it. */
  private async until(isMet: () => boolean, patience: number | (() => number), onPoll?: () => void): Promise<boolean> {
    const { program, signal, timeline } = this.options;
    const [load = 0] = loadavg();
    const stretch = Math.min(Math.max(1, load / availableParallelism()), MOST_STRETCH);
    for (let waited = 0; ; waited += POLL_MS / stretch) {
      if (this.failure) throw this.failure;
      if (program.hasIgnoredText) throw new DriveFailure(`The program did not take input ${timeline.given}.`);
      if (isMet()) return true;
      if (waited >= (typeof patience === 'number' ? patience : patience())) return false;
      onPoll?.();
      await sleep(POLL_MS, undefined, { signal });
    }
  }

  private sources(server?: Listener): Sources {
    const { values, env } = this.options;
    return { variables: [values, server?.env ?? {}, env], replies: this.replies };
  }
}
