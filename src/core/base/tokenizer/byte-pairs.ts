// Byte pair encoding with OpenAI's `o200k_base`. A library's encoder takes longer to load than most reports take to run.
import { memoised } from '../memoise';
import { packedO200k } from './o200k';
import { Vocabulary } from './vocabulary';

const UPPER = '[\\p{Lu}\\p{Lt}\\p{Lm}\\p{Lo}\\p{M}]';
const LOWER = '[\\p{Ll}\\p{Lm}\\p{Lo}\\p{M}]';
const BEFORE_WORD = '[^\\r\\n\\p{L}\\p{N}]?';
const CONTRACTION = "(?:'(?:[sSſdDmMtT]|[lL][lL]|[vVrR][eE]))?";

/** A word, up to three digits, a run of signs or a run of spaces. No token reaches from one into the next. */
const WORD = [
  `${BEFORE_WORD}${UPPER}*${LOWER}+${CONTRACTION}`,
  `${BEFORE_WORD}${UPPER}+${LOWER}*${CONTRACTION}`,
  '\\p{N}{1,3}',
  ' ?[^\\p{White_Space}\\p{L}\\p{N}]+[\\r\\n/]*',
  '\\p{White_Space}*[\\r\\n]+',
  '\\p{White_Space}+(?!\\P{White_Space})',
  '\\p{White_Space}+',
].join('|');

/** Merging takes quadratic time, so a word of more bytes is merged in parts. That may add a token at each cut. */
const LONGEST_WORD = 1024;
const NO_RANK = 2 ** 30;

class Encoder {
  private readonly vocabulary = new Vocabulary(packedO200k());
  private readonly word = new RegExp(WORD, 'uy');
  /** While a word is merged: the offsets between its tokens, and the rank of each token joined with the next. */
  private readonly bounds = new Int32Array(LONGEST_WORD + 1);
  private readonly ranks = new Int32Array(LONGEST_WORD + 1);

  /** Counts the tokens, and adds the offset in `bytes` at which each ends to `ends`. */
  encode(text: string, bytes: Buffer, ends?: number[]): number {
    const { word } = this;
    const isAscii = bytes.length === text.length;
    let count = 0;
    let start = 0;
    word.lastIndex = 0;
    for (let index = 0; word.test(text); index = word.lastIndex) {
      const end = isAscii ? word.lastIndex : offsetAfter(bytes, start, word.lastIndex - index);
      if (this.vocabulary.rankOf(bytes, start, end) >= 0) {
        count++;
        ends?.push(end);
      } else {
        const lengths = this.tokenLengthsOf(text.slice(index, word.lastIndex));
        count += lengths.length;
        if (ends) for (const length of lengths) ends.push((ends.at(-1) ?? 0) + length);
      }
      start = end;
    }
    return count;
  }

  /** For a word that is no token itself. Names in a prompt come again and again. */
  private readonly tokenLengthsOf = memoised((word) => {
    const bytes = Buffer.from(word);
    const lengths: number[] = [];
    for (let from = 0; from < bytes.length; from += LONGEST_WORD) {
      const tokens = this.merge(bytes, from, Math.min(from + LONGEST_WORD, bytes.length));
      for (let i = 0; i < tokens; i++) lengths.push((this.bounds[i + 1] ?? 0) - (this.bounds[i] ?? 0));
    }
    return lengths;
  });

  /** Starts from single bytes, and joins the two neighbours with the lowest rank until none make a token. */
  private merge(bytes: Buffer, start: number, end: number): number {
    const { bounds, ranks } = this;
    let count = end - start;
    for (let i = 0; i <= count; i++) bounds[i] = start + i;
    for (let i = 0; i < count - 1; i++) ranks[i] = this.rankOfPair(bytes, i);
    for (;;) {
      let best = -1;
      let lowest = NO_RANK;
      for (let i = 0; i < count - 1; i++) {
        const rank = ranks[i] ?? NO_RANK;
        if (rank >= lowest) continue;
        best = i;
        lowest = rank;
      }
      if (best < 0) return count;
      for (let i = best + 1; i < count; i++) {
        bounds[i] = bounds[i + 1] ?? end;
        ranks[i] = ranks[i + 1] ?? NO_RANK;
      }
      count--;
      if (best > 0) ranks[best - 1] = this.rankOfPair(bytes, best - 1);
      if (best < count - 1) ranks[best] = this.rankOfPair(bytes, best);
    }
  }

  private rankOfPair(bytes: Buffer, first: number): number {
    const rank = this.vocabulary.rankOf(bytes, this.bounds[first] ?? 0, this.bounds[first + 2] ?? 0);
    return rank < 0 ? NO_RANK : rank;
  }
}

/** Made only for a size that no bill states. */
let encoder: Encoder | undefined;

export function countTokens(text: string): number {
  encoder ??= new Encoder();
  return encoder.encode(text, Buffer.from(text));
}

/** The text cut at its token boundaries. A character that is spread over several tokens goes with the last of them. */
export function tokenise(text: string): string[] {
  const bytes = Buffer.from(text);
  const ends: number[] = [];
  encoder ??= new Encoder();
  encoder.encode(text, bytes, ends);
  const tokens: string[] = [];
  let start = 0;
  let index = 0;
  for (let end of ends) {
    while (isContinuation(bytes[end])) end--;
    // The length cuts the text itself, because decoding would replace a lone surrogate.
    const { length } = bytes.toString('utf8', start, end);
    if (length) tokens.push(text.slice(index, index + length));
    start = end;
    index += length;
  }
  return tokens;
}

/** The offset in UTF-8 that lies some UTF-16 units after `start`. */
function offsetAfter(bytes: Buffer, start: number, units: number): number {
  let offset = start;
  for (let left = units; left > 0;) {
    const isSurrogatePair = (bytes[offset] ?? 0) >= 0xf0;
    left -= isSurrogatePair ? 2 : 1;
    offset++;
    while (isContinuation(bytes[offset])) offset++;
  }
  return offset;
}

function isContinuation(byte = 0): boolean {
  return (byte & 0xc0) === 0x80;
}
