import { ChainMap, fold, type Memo } from '../base/chain';
import type { Journal } from '../base/journal';
import { memoisedLast } from '../base/memoise';
import { Prefix } from '../base/prefix';
import { isReply, type Block, type Content } from './block';
import type { History } from './history';

export type Contents = Prefix<Content>;

/** What lists of blocks say, less where they stand and what marks them. Two that say the same get one object. */
export class Prefixes {
  private readonly empty: Contents;
  /** By how many thinking blocks are left out. */
  private readonly known: ChainMap<History, Contents>[] = [];
  /** The prefixes that go on with a reply that the log lacks. It stands for whichever reply a later request puts there. */
  private readonly gaps: Map<Contents, Contents>;

  /** The prefixes that end in a reply which a request has held. Such a reply stays itself, whatever gap comes later. */
  private readonly replied = new ChainMap<Contents, true>();

  /** A replay starts from all that is known in the `log`, and changes none of its answers. */
  constructor(
    private readonly journal: Journal,
    private readonly log?: Prefixes,
  ) {
    this.empty = log?.empty ?? new Prefix();
    this.gaps = new Map(log?.gaps);
  }

  readonly ofTools = memoisedLast((tools: Block[]) => this.ofBlocks(tools));

  ofBlocks(blocks: Block[]): Contents {
    let prefix = this.empty;
    for (const { content } of blocks) prefix = prefix.append(content);
    return prefix;
  }

  /** Leaves out the first `dropped` thinking blocks. */
  of(history: History, dropped = 0): Contents {
    return this.lookUp(history, dropped) ?? this.extended(history, dropped);
  }

  private lookUp(history: History, dropped: number): Contents | undefined {
    return this.knownFor(history, dropped).get(history) ?? this.log?.knownFor(history, dropped).get(history);
  }

  private extended(history: History, dropped: number): Contents {
    const memo: Memo<History, Contents> = {
      get: (start) => this.lookUp(start, dropped),
      set: (start, prefix) => this.journal.put(this.knownFor(start, dropped), start, prefix),
    };
    return fold(history, memo, this.empty, (prefix, block, start) =>
      block.content.kind === 'thinking' && start.thinkings <= dropped
        ? prefix
        : this.next(prefix, block, start.parent.last),
    );
  }

  private knownFor({ thinkings }: History, dropped: number): ChainMap<History, Contents> {
    const left = Math.min(thinkings, dropped);
    this.known[left] ??= new ChainMap();
    return this.known[left];
  }

  private next(prefix: Contents, block: Block, previous: Block | undefined): Contents {
    const { content } = block;
    if (!isReply(block)) return prefix.append(content);
    if (content.kind === 'gap') {
      this.journal.put(this.gaps, prefix, prefix.append(content));
      return prefix.append(content);
    }
    const isInGap = prefix.last?.kind === 'gap' && previous && isReply(previous) && previous.content.kind !== 'gap';
    if (isInGap) return prefix;
    const replied = prefix.append(content);
    const gap = this.gaps.size > 0 ? this.gaps.get(prefix) : undefined;
    if (gap && !this.replied.get(replied) && !this.log?.replied.get(replied)) return gap;
    this.journal.put(this.replied, replied, true);
    return replied;
  }
}
