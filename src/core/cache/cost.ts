import type { Price } from './prices';

/** A prompt's tokens by the rate that they are billed at. What is neither read nor written is plain input. */
export interface Split {
  prompt: number;
  read: number;
  written: number;
  /** The part of `written` with the long lifetime. */
  writtenLong: number;
}

export function inputCost({ prompt, read, written, writtenLong }: Split, price: Price): number {
  const plain = Math.max(0, prompt - read - written);
  const writes = (written - writtenLong) * price.write + writtenLong * price.writeLong;
  return (plain * price.input + read * price.read + writes) / 1e6;
}

/** What a turn paid more than it would have, had it also read the `lost` tokens that follow its read. */
export function waste(split: Split, lost: number, price: Price): number {
  const hit = {
    prompt: split.prompt,
    read: split.read + lost,
    written: Math.max(0, split.written - lost),
    writtenLong: Math.max(0, split.writtenLong - lost),
  };
  return Math.max(0, inputCost(split, price) - inputCost(hit, price));
}

/** A sum that is unknown as soon as one of its terms is. */
export function sumUsd(amounts: (number | null)[]): number | null {
  return amounts.reduce<number | null>((sum, usd) => (sum === null || usd === null ? null : sum + usd), 0);
}
