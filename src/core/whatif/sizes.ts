// A replay has no bills, so it takes its sizes from the turns of the log, which were scaled to theirs.
import { once } from '../base/memoise';
import { estimateBlock, estimateBlocks, estimateOverhead } from '../cache/estimate';
import { rulesOf } from '../cache/rules';
import type { Sizes } from '../cache/sizes';
import { isUnsafeFork } from '../lineage/agents';
import type { Content } from '../model/block';
import type { PromptLayer } from '../model/exchange';
import { blockAt, hasSameHead, headLength } from '../model/prompt';
import type { Tokenizer } from '../providers/provider';
import type { Turn } from '../turns/turn';
import type { Draft } from './draft';

/** Billed over estimated tokens, for blocks that a turn lacks. */
export type Scale = Record<PromptLayer | 'overhead', number>;

/** The first `drafted` blocks of a draft's history stand for the first `logged` of its turn's, and for some tokens more. */
interface Point {
  drafted: number;
  logged: number;
  measured: number;
  /** Before they are scaled. */
  estimated: number;
}

const START: Point = { drafted: 0, logged: 0, measured: 0, estimated: 0 };

/** A larger ratio comes from content that the log does not show, and says nothing about a reminder. */
const MOST_SCALE = 2;

/** The sizes of the drafts of one replay. Each goes on from its parent's, so it costs what is new in it. */
export class DraftSizes {
  private readonly ends = new Map<Draft | null, Point>();

  /** `prose` is any text, to compare two tokenizers by. */
  constructor(private readonly prose: Content) {}

  of(draft: Draft): Sizes {
    const { turn, call, prompt } = draft;
    const { sizes } = turn.cache;
    const [real, replayed] = [turn.rules.tokenizer, rulesOf(call, prompt).tokenizer];
    const isSame =
      prompt.messages.length === turn.prompt.messages.length && prompt.messages.startsWith(turn.prompt.messages);
    if (real === replayed && isSame && hasSameHead(prompt, turn.prompt)) return sizes;

    // A fork made safe has its parent's blocks, at the sizes that they had there.
    const lender = isUnsafeFork(turn) ? turn.parent : null;
    const borrowed = lender && tokensOf(lender, 0);
    const scale = scaleOf(turn);
    const { head, size } = this.headOf(draft, replayed, borrowed);

    const loggedUpTo = (blocks: number): number =>
      sizes.upTo(headLength(turn.prompt) + blocks - 1) || scale.overhead * estimateOverhead(turn.prompt, real);
    const isPlain = real === replayed && !borrowed;
    const pointsFrom = (start: Point): Point[] => {
      let tokens: Map<Content, number> | undefined;
      let point = start;
      const rest = prompt.messages.slice(start.drafted).map(({ content }) => {
        const { drafted, logged, measured, estimated } = point;
        if (isPlain && !tokens && content === turn.prompt.messages.at(logged)?.content) {
          return (point = { drafted: drafted + 1, logged: logged + 1, measured, estimated });
        }
        tokens ??= tokensOf(turn, logged);
        const own = borrowed?.get(content) ?? tokens.get(content);
        const factor = this.factorOf(content, real, replayed);
        return (point = {
          drafted: drafted + 1,
          logged,
          measured: measured + (own ?? 0) * factor,
          estimated: estimated + (own === undefined ? estimateBlock(content, real) * factor : 0),
        });
      });
      return [start, ...rest];
    };

    const start = isPlain ? this.startOf(draft) : START;
    let points = pointsFrom(start);
    const end = points.at(-1) ?? start;
    const { length } = turn.prompt.messages;
    const skipped = end.logged < length ? loggedUpTo(length) - loggedUpTo(end.logged) : 0;
    if (isPlain) this.ends.set(draft, { ...end, logged: length, measured: end.measured - skipped });
    return {
      length: head.length + prompt.messages.length,
      upTo(index) {
        if (index < head.length) return head[index] ?? 0;
        const drafted = index - head.length + 1;
        if (drafted < (points[0] ?? START).drafted) points = pointsFrom(START);
        const point = points[drafted - (points[0] ?? START).drafted];
        return point
          ? size + loggedUpTo(point.logged) - loggedUpTo(0) + point.measured + point.estimated * scale.messages
          : 0;
      },
    };
  }

  /** The tokens up to each tool and system block, and up to the end of those. */
  private headOf(
    { turn, prompt }: Draft,
    replayed: Tokenizer,
    borrowed: Map<Content, number> | null,
  ): { head: number[]; size: number } {
    const real = turn.rules.tokenizer;
    const scale = scaleOf(turn);
    // A tool that was loaded into the history has its size there.
    const inHead = tokensOf(turn, turn.prompt.messages.has('tool') ? 0 : turn.prompt.messages.length);
    const preamble = prompt.missing.length
      ? estimateOverhead(prompt, real) * this.factorOf(this.prose, real, replayed)
      : estimateOverhead(prompt, replayed);
    let size = preamble * scale.overhead;
    const head: number[] = [];
    for (const layer of ['tools', 'system'] as const) {
      for (const { content } of prompt[layer]) {
        const own = borrowed?.get(content) ?? inHead.get(content) ?? estimateBlock(content, real) * scale[layer];
        head.push((size += own * this.factorOf(content, real, replayed)));
      }
    }
    return { head, size };
  }

  private factorOf(content: Content, real: Tokenizer, replayed: Tokenizer): number {
    const sample = content.kind === 'gap' ? this.prose : content;
    return real === replayed ? 1 : estimateBlock(sample, replayed) / (estimateBlock(sample, real) || 1);
  }

  /** Where the draft and its turn both go on from their parents, or else where they part. */
  private startOf({ parent, prompt: { messages }, turn }: Draft): Point {
    const end = this.ends.get(parent);
    const logged = turn.prompt.messages;
    if (end && parent && messages.startsWith(parent.prompt.messages) && logged.startsWith(parent.turn.prompt.messages))
      return end;
    const same = messages.sameLength(logged);
    return { ...START, drafted: same, logged: same };
  }
}

export function addedTokens({ turn, added }: Draft): number {
  return added.length && estimateBlocks(added, turn.rules.tokenizer) * scaleOf(turn).messages;
}

export const scaleOf = once(({ prompt, cache, rules }: Turn): Scale => {
  const first = blockAt(prompt, 0);
  const hidden = estimateOverhead(prompt, rules.tokenizer);
  // The provider's own preamble is counted with the first block, but does not move with it.
  const overhead = first ? cache.sizes.upTo(0) / (hidden + estimateBlock(first.content, rules.tokenizer)) : 1;
  const scale = { overhead, tools: overhead, system: overhead, messages: Math.min(overhead, MOST_SCALE) };
  let [blocks, start] = [0, hidden * overhead];
  for (const layer of ['tools', 'system'] as const) {
    const estimate = estimateBlocks(prompt[layer], rules.tokenizer);
    if (!prompt[layer].length) continue;
    const end = cache.sizes.upTo((blocks += prompt[layer].length) - 1);
    if (estimate) scale[layer] = (end - start) / estimate;
    start = end;
  }
  return scale;
});

/** The size of each of a turn's tools and system blocks, and of its messages from block `from` on. */
function tokensOf(turn: Turn, from: number): Map<Content, number> {
  const { prompt, cache, rules } = turn;
  const tokens = new Map<Content, number>();
  const preamble = estimateOverhead(prompt, rules.tokenizer) * scaleOf(turn).overhead;
  const stretches = [
    [0, [...prompt.tools, ...prompt.system]],
    [headLength(prompt) + from, prompt.messages.slice(from)],
  ] as const;
  for (const [first, blocks] of stretches) {
    let size = first && blocks.length ? cache.sizes.upTo(first - 1) : preamble;
    blocks.forEach(({ content }, i) => {
      const end = cache.sizes.upTo(first + i);
      tokens.set(content, Math.max(0, end - size));
      size = end;
    });
  }
  return tokens;
}
