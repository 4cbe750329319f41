// Counts tokens in a rendered text without the model's tokenizer. Bills pin the count at some places, and between two
// of them the tokens are shared out as another tokenizer would.
import { tokenCount } from '../core/diff/tokens';

/** The text up to `offset` has this many tokens. */
export interface Pin {
  offset: number;
  tokens: number;
}

export interface Count {
  tokens: number;
  /** How far off it may be. */
  error: number;
}

/** Such as <|im_start|>, <tool_call> or [INST], each of which is one token to the model that uses it. */
export const SPECIAL_TOKEN = /<[|｜][^<>\s]{1,40}>|<\/?\w{1,30}\|?>|\[\/?[A-Z_]{3,30}\]/g;
/** Two tokenizers differ by this much on a stretch between pins, and by more where a pin lies on one side only. */
const ERROR = { tokens: 32, between: 0.25, beyond: 0.5 };
const START: Pin = { offset: 0, tokens: 0 };

export class Ruler {
  /** `pins` are in the order of the text. */
  constructor(
    private readonly text: string,
    private readonly pins: Pin[],
  ) {}

  countTo(offset: number): Count {
    const below = this.pins.findLast((pin) => pin.offset <= offset) ?? START;
    const above = this.pins.find((pin) => pin.offset > offset);
    if (below.offset === offset) return { tokens: below.tokens, error: ERROR.tokens };
    const before = estimate(this.text.slice(below.offset, offset));
    if (!above) {
      const added = before * this.ratio();
      return { tokens: Math.round(below.tokens + added), error: ERROR.tokens + added * ERROR.beyond };
    }
    const after = estimate(this.text.slice(offset, above.offset));
    const between = Math.max(0, above.tokens - below.tokens);
    const added = (between * before) / Math.max(1, before + after);
    const error = ERROR.tokens + Math.min(added, between - added) * ERROR.between;
    return { tokens: Math.round(below.tokens + added), error };
  }

  /** The model's tokens for each estimated one. */
  private ratio(): number {
    const last = this.pins.at(-1);
    return last ? last.tokens / Math.max(1, estimate(this.text.slice(0, last.offset))) : 1;
  }
}

function estimate(text: string): number {
  return tokenCount(text.replace(SPECIAL_TOKEN, '\0'));
}
