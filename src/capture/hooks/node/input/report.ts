import { PACKET, type InputEvent, type Stamp } from '../../protocol';
import { isCapturing } from '../channel';
import { wallClock } from '../clock';
import { launch, Packets } from '../packets';

/** Two readings of one clock may differ by this much. */
const SAME_CLOCK_MS = 500;

let sequence = 0;

/** Starts the report of an input that has a body. Nothing, while no capture is on. */
export function startReport(event: InputEvent): Packets | undefined {
  if (!isCapturing()) return undefined;
  const time = wallClock();
  const shift = Date.now() - time;
  sequence++;
  const stamp: Stamp = { time, sequence, launch, clockShift: Math.abs(shift) > SAME_CLOCK_MS ? shift : undefined };
  return new Packets(PACKET.input, { ...event, ...stamp });
}

export function report(event: InputEvent): void {
  startReport(event)?.end();
}
