// Holds a rendering against the engine's own counts. Where they disagree, the template is not the one that ran.
import { count } from '../core/base/format';
import type { Count } from './ruler';

/** llama.cpp passes over a slot that shares less than this of a prompt, and then reads nothing. */
const LEAST_SHARE_OF_SLOT = 0.1;

export function agrees(billed: number, { tokens, error }: Count): boolean {
  return Math.abs(billed - tokens) <= error;
}

export function mayReadNothing(shared: Count, prompt: number): boolean {
  return shared.tokens - shared.error < prompt * LEAST_SHARE_OF_SLOT;
}

export function doubtAboutSize(billed: number, expected: Count): string | null {
  if (agrees(billed, expected)) return null;
  return `With this template the prompt has about ${count(expected.tokens)} tokens, but the engine counted ${count(billed)}.`;
}

/** A shorter read may be an eviction. So it counts against a rendering that only the bill can vouch for. */
export function doubtAboutRead(read: number, prompt: number, expected: Count, needsBill: boolean): string | null {
  const isPassedOver = read === 0 && mayReadNothing(expected, prompt);
  if (agrees(read, expected) || isPassedOver || (read < expected.tokens && !needsBill)) return null;
  return `With this template about ${count(expected.tokens)} tokens could be read, but the engine read ${count(read)}.`;
}
