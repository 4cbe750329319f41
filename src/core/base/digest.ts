import { hash } from 'node:crypto';
import type { Json } from './json';

/** A fingerprint reads this many characters of a string, evenly spaced. */
const SAMPLES = 32;
/** A Map finds an integer of this size without allocating. */
const SMALL_INTEGER = 2 ** 30 - 1;

export function digest(text: string): string {
  return hash('sha256', text).slice(0, 32);
}

/** Equal for equal values, and mostly different for others. It is quick because it skips most of a long string. */
export function fingerprint(value: Json | undefined, seed = 0): number {
  let sum = seed;
  if (typeof value === 'string') {
    const step = Math.ceil(value.length / SAMPLES);
    sum = mixed(sum, value.length);
    for (let i = value.length - 1; i >= 0; i -= step) sum = mixed(sum, value.charCodeAt(i));
  } else if (typeof value === 'number') {
    sum = mixed(sum, value);
  } else if (Array.isArray(value)) {
    for (const item of value) sum = fingerprint(item, sum);
  } else if (typeof value === 'object') {
    for (const key in value) sum = fingerprint(value[key], sum);
  }
  return sum;
}

function mixed(sum: number, next: number): number {
  return (Math.imul(sum, 131) + next) & SMALL_INTEGER;
}
