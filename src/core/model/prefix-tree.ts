import type { Journal } from '../base/journal';
import { isReply, type Block, type Content } from './prompt';

type Key = Content | string;

/** A node stands for all the blocks on the way to it, so two prompts share a node exactly where they share a prefix. */
export class PrefixNode<T> {
  data: T | undefined;
  /** Most nodes have one child, and need no map. */
  newest: PrefixNode<T> | undefined;
  others: Map<Key, PrefixNode<T>> | undefined;

  constructor(readonly key: Key = '') {}

  child(key: Key, journal: Journal): PrefixNode<T> {
    const found = this.find(key);
    if (found) return found;
    if (this.newest) journal.put((this.others ??= new Map<Key, PrefixNode<T>>()), this.newest.key, this.newest);
    const child = new PrefixNode<T>(key);
    journal.set<PrefixNode<T>, 'newest'>(this, 'newest', child);
    return child;
  }

  /** The node after each block. A reply that the log lacks stands for whichever reply a later request puts there. */
  walk(blocks: Block[], journal: Journal): PrefixNode<T>[] {
    const nodes: PrefixNode<T>[] = [];
    blocks.forEach((block, i) => {
      const node = nodes[i - 1] ?? this;
      const gap = isReply(block) && block.content.kind !== 'gap' && !node.find(block.content) && node.replyGap();
      const next = blocks[i + 1];
      nodes.push(gap ? (next && isReply(next) ? node : gap) : node.child(block.content, journal));
    });
    return nodes;
  }

  private find(key: Key): PrefixNode<T> | undefined {
    return this.newest?.key === key ? this.newest : this.others?.get(key);
  }

  private replyGap(): PrefixNode<T> | undefined {
    const key = this.newest?.key;
    return typeof key === 'object' && key.kind === 'gap' && key.role === 'assistant' ? this.newest : undefined;
  }
}
