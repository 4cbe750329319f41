/** Dollars per million tokens. */
export interface Price {
  input: number;
  read: number;
  write: number;
  /** A write with the long lifetime: one hour on Claude, twelve on OpenAI. */
  writeLong: number;
  output: number;
}

/** The usual ratios, at which a cost comes out in tokens of plain input. It ranks choices where a price is unknown. */
export const USUAL_PRICE: Price = { input: 1e6, read: 1e5, write: 1.25e6, writeLong: 2e6, output: 0 };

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
  return Math.max(0, inputCost(split, price) - inputCost(withRead(split, lost), price));
}

/** The same prompt, had it also read the `lost` tokens that follow its read. */
export function withRead({ prompt, read, written, writtenLong }: Split, lost: number): Split {
  return {
    prompt,
    read: Math.min(prompt, read + lost),
    written: Math.max(0, written - lost),
    writtenLong: Math.max(0, writtenLong - lost),
  };
}

/** A sum that is unknown as soon as one of its terms is. */
export function sumUsd(amounts: (number | null)[]): number | null {
  return amounts.reduce<number | null>((sum, usd) => (sum === null || usd === null ? null : sum + usd), 0);
}
