import type { Input } from '../../capture/input/recording';
import { TrialClock } from './clock';

export interface RecordedCall {
  time: number;
  durationMs?: number;
}

/** A prompt is built just before it is sent, so the clock jumps to this long before a call that follows another. */
const LEAD_MS = 20;

/** How far a trial has come through the recorded inputs and calls. It moves the clock along with them. */
export class Timeline {
  readonly clock: TrialClock;
  /** The inputs that were given. */
  given = 0;
  /** The calls that were answered, or that are no longer waited for. */
  passed = 0;
  private readonly calls: RecordedCall[];
  private clockShift: number;

  constructor(
    private readonly inputs: Input[],
    calls: RecordedCall[],
    private readonly launchTime: number,
    clockFile: string,
  ) {
    this.calls = calls.toSorted((a, b) => a.time - b.time);
    this.clockShift = inputs[0]?.clockShift ?? 0;
    const first = this.nextTime();
    this.clock = new TrialClock(clockFile, Math.min(launchTime, first) + this.clockShift, first + this.clockShift);
  }

  /** With no input, all of them. */
  callsBefore(input: Input | undefined): number {
    return this.calls.filter(({ time }) => time < (input?.time ?? Infinity)).length;
  }

  /** How long the captured program worked before it made the next call. */
  get pauseBeforeCall(): number {
    const lastInput = this.inputs[this.given - 1]?.time ?? this.launchTime;
    const next = this.calls[this.passed]?.time ?? lastInput;
    return Math.max(0, next - Math.max(lastInput, this.endOfLastCall()));
  }

  onInput({ time, clockShift = 0 }: Input): void {
    this.given++;
    this.clockShift = clockShift;
    this.moveClock(time);
  }

  onCall(): void {
    this.passed++;
    const next = this.nextTime();
    const isCallNext = this.calls[this.passed]?.time === next;
    const end = Math.min(this.endOfLastCall(), next);
    this.moveClock(isCallNext ? Math.max(end, next - LEAD_MS) : end);
  }

  endOfLastCall(): number {
    const call = this.calls[this.passed - 1];
    return call ? call.time + (call.durationMs ?? 0) : this.launchTime;
  }

  /** Text that was typed ahead waits until the program reads it, so the clock does not wait for it. */
  private nextTime(): number {
    const isTypedAhead = ({ kind, time }: Input): boolean => kind !== 'request' && time < this.endOfLastCall();
    const input = this.inputs.slice(this.given).find((each) => !isTypedAhead(each));
    return Math.min(input?.time ?? Infinity, this.calls[this.passed]?.time ?? Infinity);
  }

  private moveClock(time: number): void {
    this.clock.advance(time + this.clockShift, this.nextTime() + this.clockShift);
  }
}
