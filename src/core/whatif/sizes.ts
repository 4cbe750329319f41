// A replay has no bills, so it takes its sizes from the turns of the log, which were scaled to theirs.
import { memoisedLast } from '../base/memoise';
import { estimateBlock, estimateBlocks, estimateOverhead } from '../cache/estimate';
import { rulesOf } from '../cache/rules';
import type { Sizes } from '../cache/sizes';
import { isUnsafeFork } from '../lineage/agents';
import type { Block, Content } from '../model/block';
import { hasSameHead, headLength } from '../model/prompt';
import type { Tokenizer } from '../providers/provider';
import type { Turn } from '../turns/turn';
import type { Draft } from './draft';
import { loggedHeadOf, messageTokensOf, type LoggedHead } from './logged-sizes';

/** The first `drafted` blocks of a draft's history stand for the first `logged` of its turn's, and for some tokens more. */
interface Point {
  drafted: number;
  logged: number;
  measured: number;
  /** Before they are scaled. */
  estimated: number;
}

const START: Point = { drafted: 0, logged: 0, measured: 0, estimated: 0 };

/** The tokens up to each tool and system block, and up to the end of those. */
interface HeadSizes {
  ends: number[];
  total: number;
}

/** What a block of the log's model comes to on the model of a replay, as a factor. */
type Conversion = (content: Content) => number;

const UNCONVERTED: Conversion = () => 1;

/** The sizes of the drafts of one replay. Each goes on from its parent's, so it costs what is new in it. */
export class DraftSizes {
  private readonly ends = new Map<Draft | null, Point>();
  private readonly headSizes = memoisedLast(headSizes);

  /** `prose` is any text, to compare two tokenizers by. */
  constructor(private readonly prose: Content) {}

  of(draft: Draft): Sizes {
    const { turn, call, prompt } = draft;
    const real = turn.rules.tokenizer;
    const replayed = rulesOf(call, prompt).tokenizer;
    const isSame =
      prompt.messages.length === turn.prompt.messages.length && prompt.messages.startsWith(turn.prompt.messages);
    if (real === replayed && isSame && hasSameHead(prompt, turn.prompt)) return turn.cache.sizes;

    const convert = real === replayed ? UNCONVERTED : conversion(real, replayed, this.prose);
    // A fork made safe has its parent's blocks, at the sizes that they had there.
    const borrowed = isUnsafeFork(turn) && turn.parent ? allTokensOf(turn.parent) : undefined;
    // A tool that was loaded into the history has its size there.
    const inHead = turn.prompt.messages.has('tool')
      ? new Map([...messageTokensOf(turn, 0), ...(borrowed ?? [])])
      : borrowed;
    const preamble = prompt.missing.length
      ? estimateOverhead(prompt, real) * convert(this.prose)
      : estimateOverhead(prompt, replayed);
    const head = this.headSizes(prompt.tools, prompt.system, preamble, loggedHeadOf(turn), inHead, real, convert);

    const isPlain = real === replayed && !borrowed;
    const sizes = new RewrittenSizes(draft, head, isPlain ? this.startOf(draft) : START, borrowed, convert);
    if (isPlain) this.ends.set(draft, sizes.end());
    return sizes;
  }

  /** Where the draft and its turn both go on from their parents, or else where they part. */
  private startOf({ parent, prompt: { messages }, turn }: Draft): Point {
    const end = this.ends.get(parent);
    const logged = turn.prompt.messages;
    if (end && parent && messages.startsWith(parent.prompt.messages) && logged.startsWith(parent.turn.prompt.messages))
      return end;
    const same = messages.sameLength(logged);
    return { drafted: same, logged: same, measured: 0, estimated: 0 };
  }
}

/** The sizes of a draft that differs from its turn. */
class RewrittenSizes implements Sizes {
  readonly length: number;
  /** One for each block from some start on. Earlier ones are worked out only if they are asked for. */
  private points: Point[];

  constructor(
    private readonly draft: Draft,
    private readonly head: HeadSizes,
    start: Point,
    private readonly borrowed: Map<Content, number> | undefined,
    private readonly convert: Conversion,
  ) {
    this.length = head.ends.length + draft.prompt.messages.length;
    this.points = this.pointsFrom(start);
  }

  upTo(index: number): number {
    const { ends, total } = this.head;
    if (index < ends.length) return ends[index] ?? 0;
    const drafted = index - ends.length + 1;
    if (drafted < (this.points[0] ?? START).drafted) this.points = this.pointsFrom(START);
    const point = this.points[drafted - (this.points[0] ?? START).drafted];
    if (!point) return 0;
    const estimated = point.estimated && point.estimated * loggedHeadOf(this.draft.turn).scale.messages;
    return total + this.loggedUpTo(point.logged) - this.loggedUpTo(0) + point.measured + estimated;
  }

  /** The point from which a later draft goes on: the whole history, against that of the turn. */
  end(): Point {
    const { drafted, logged, measured, estimated } = this.points.at(-1) ?? START;
    const { length } = this.draft.turn.prompt.messages;
    const skipped = logged < length ? this.loggedUpTo(length) - this.loggedUpTo(logged) : 0;
    return { drafted, logged: length, measured: measured - skipped, estimated };
  }

  private loggedUpTo(blocks: number): number {
    const { turn } = this.draft;
    const size = turn.cache.sizes.upTo(headLength(turn.prompt) + blocks - 1);
    return size || loggedHeadOf(turn).scale.overhead * estimateOverhead(turn.prompt, turn.rules.tokenizer);
  }

  private pointsFrom(start: Point): Point[] {
    const { turn, prompt } = this.draft;
    const isPlain = this.convert === UNCONVERTED && !this.borrowed;
    const points = [start];
    let { drafted, logged, measured, estimated } = start;
    /** Set at the first block that is not the turn's next. From there on, a block is looked up by its content. */
    let tokens: Map<Content, number> | undefined;
    for (const { content } of prompt.messages.slice(start.drafted)) {
      drafted++;
      if (isPlain && !tokens && content === turn.prompt.messages.at(logged)?.content) {
        logged++;
      } else {
        tokens ??= messageTokensOf(turn, logged);
        const own = this.borrowed?.get(content) ?? tokens.get(content) ?? loggedHeadOf(turn).tokens.get(content);
        if (own === undefined) estimated += estimateBlock(content, turn.rules.tokenizer) * this.convert(content);
        else measured += own * this.convert(content);
      }
      points.push({ drafted, logged, measured, estimated });
    }
    return points;
  }
}

export function addedTokens({ turn, added }: Draft): number {
  return added.length && estimateBlocks(added, turn.rules.tokenizer) * loggedHeadOf(turn).scale.messages;
}

/** `known` has sizes that overrule those of the `logged` head. */
function headSizes(
  tools: Block[],
  system: Block[],
  preamble: number,
  logged: LoggedHead,
  known: Map<Content, number> | undefined,
  real: Tokenizer,
  convert: Conversion,
): HeadSizes {
  const { scale, tokens } = logged;
  let total = preamble * scale.overhead;
  const ends = tools.concat(system).map(({ content }, i) => {
    const factor = i < tools.length ? scale.tools : scale.system;
    total += (known?.get(content) ?? tokens.get(content) ?? estimateBlock(content, real) * factor) * convert(content);
    return total;
  });
  return { ends, total };
}

function conversion(real: Tokenizer, replayed: Tokenizer, prose: Content): Conversion {
  return (content) => {
    const sample = content.kind === 'gap' ? prose : content;
    return estimateBlock(sample, replayed) / (estimateBlock(sample, real) || 1);
  };
}

function allTokensOf(turn: Turn): Map<Content, number> {
  return new Map([...loggedHeadOf(turn).tokens, ...messageTokensOf(turn, 0)]);
}
