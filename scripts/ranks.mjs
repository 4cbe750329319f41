// Part of the packaged tokenizer. Filling a Map with the whole vocabulary takes longer than most analyses.
export const SEPARATOR = 0xffff;

const BITS = 19;

const mixed = (hash, unit) => Math.imul(hash + unit, 0x9e3779b1);

/** The rank of each token, found through a hash table over the vocabulary's text. What it finds, it adds to `tokens`. */
export class Ranks extends Map {
  #slots = new Int32Array(2 ** BITS).fill(-1);
  #units;
  #starts;
  #tokens;

  /** `units` holds the UTF-16 of every token in order, with a separator after each. */
  constructor(units, tokens) {
    super();
    const starts = new Int32Array(tokens.length);
    for (let rank = 0, i = 0; rank < tokens.length; rank++, i++) {
      let hash = 0;
      for (starts[rank] = i; units[i] !== SEPARATOR; i++) hash = mixed(hash, units[i]);
      if (i === starts[rank]) continue;
      let slot = hash >>> (32 - BITS);
      while (this.#slots[slot] >= 0) slot = (slot + 1) % 2 ** BITS;
      this.#slots[slot] = rank;
    }
    [this.#units, this.#starts, this.#tokens] = [units, starts, tokens];
  }

  get(token) {
    return super.get(token) ?? this.#find(token);
  }

  #find(token) {
    let hash = 0;
    for (let i = 0; i < token.length; i++) hash = mixed(hash, token.charCodeAt(i));
    for (let slot = hash >>> (32 - BITS); this.#slots[slot] >= 0; slot = (slot + 1) % 2 ** BITS) {
      const rank = this.#slots[slot];
      if (!this.#isAt(this.#starts[rank], token)) continue;
      this.set(token, rank);
      this.#tokens[rank] = token;
      return rank;
    }
    return undefined;
  }

  #isAt(start, token) {
    let i = 0;
    while (this.#units[start + i] !== SEPARATOR && this.#units[start + i] === token.charCodeAt(i)) i++;
    return i === token.length && this.#units[start + i] === SEPARATOR;
  }
}
