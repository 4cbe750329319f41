import { isTurnPath } from '../../endpoints';
import { PACKET, type Frame, type Head } from '../protocol';
import { isCapturing } from './channel';
import { wallClock } from './clock';
import { launch, Packets } from './packets';
import { warnOfUnrecordedCall } from './presence';
import { isTerminal } from './stdin';

let openCalls = 0;

export function hasOpenCalls(): boolean {
  return openCalls > 0;
}

/** A WebSocket on a turn's path is copied too, so that the capture can say what it lacks. */
export function isWanted(method: unknown, path: unknown, isUpgrade = false): boolean {
  if ((method !== 'POST' && !isUpgrade) || !isTurnPath(String(path))) return false;
  if (isCapturing()) return true;
  warnOfUnrecordedCall();
  return false;
}

/** The copy of one model call. */
export class Copy extends Packets {
  constructor(url: string, headers: Iterable<readonly [string, unknown]>, frames: Frame[]) {
    const head: Head = {
      time: wallClock(),
      url,
      headers: lowerCased(headers),
      frames,
      cwd: process.cwd(),
      launch,
      isTerminal: isTerminal(),
    };
    super(PACKET.head, head);
    openCalls++;
  }

  addCallers(frames: Frame[]): void {
    this.add(PACKET.callers, JSON.stringify(frames));
  }

  override end(): void {
    if (!this.hasEnded) openCalls--;
    super.end();
  }
}

export function lowerCased(headers: Iterable<readonly [string, unknown]>): Record<string, string> {
  return Object.fromEntries([...headers].map(([name, value]) => [name.toLowerCase(), String(value)]));
}

/** From the lines of an HTTP/1 head. */
export function headerLines(head: string): [string, string][] {
  return [...head.matchAll(/^([^\s:]+): (.*)$/gm)].map(([, name = '', value = '']) => [name, value]);
}
