// A Bloom filter of the words in a text. It spares nearly all files a search for a name that they do not hold.

const LETTER = /[\p{L}_]/u;
const LETTER_OR_DIGIT = /[\p{L}\d_]/u;
/** Words repeat, so this leaves a filter about 1% full. */
const CHARACTERS_PER_BYTE = 4;
const HASH_FACTOR = 31;

/** What to search for, hashed once for all files. */
export class Word {
  readonly hashes: number[] = [];

  constructor(readonly text: string) {
    forEachHash(text, (hash) => this.hashes.push(hash));
  }
}

export class WordFilter {
  private readonly bits: Uint8Array;

  constructor(private readonly text: string) {
    this.bits = new Uint8Array(Math.ceil((text.length + 1) / CHARACTERS_PER_BYTE));
    forEachHash(text, (hash) => {
      const index = (hash >>> 3) % this.bits.length;
      this.bits[index] = (this.bits[index] ?? 0) | (1 << (hash & 7));
    });
  }

  has(word: Word): boolean {
    for (const hash of word.hashes) {
      const byte = this.bits[(hash >>> 3) % this.bits.length] ?? 0;
      if ((byte & (1 << (hash & 7))) === 0) return false;
    }
    return word.text !== '' && occursIn(this.text, word.text);
  }
}

function occursIn(text: string, word: string): boolean {
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    if (!LETTER.test(text.charAt(at - 1)) && !LETTER_OR_DIGIT.test(text.charAt(at + word.length))) return true;
  }
  return false;
}

/** Hashes each run of ASCII letters and underscores, without making a string of it. */
function forEachHash(text: string, visit: (hash: number) => void): void {
  let hash = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (isAsciiLetter(code)) {
      hash = (Math.imul(hash, HASH_FACTOR) + code) & 0x3fffffff;
    } else if (hash !== 0) {
      visit(hash);
      hash = 0;
    }
  }
  if (hash !== 0) visit(hash);
}

function isAsciiLetter(code: number): boolean {
  return (code >= 0x61 && code <= 0x7a) || (code >= 0x41 && code <= 0x5a) || code === 0x5f;
}
