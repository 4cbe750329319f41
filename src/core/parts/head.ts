// The parts that come before the messages: the provider's preamble, the tools and the sections of the system prompt.
import { toolName } from '../apis/message';
import { excerpt } from '../base/format';
import { memoised, once } from '../base/memoise';
import { estimateBlock, estimateOverhead } from '../cache/estimate';
import { skeleton } from '../diff/dynamic';
import { render } from '../diff/render';
import { tokenCount } from '../diff/tokens';
import { type Block, type Content, gapLabel } from '../model/block';
import type { Prompt } from '../model/prompt';
import type { Tokenizer } from '../providers/provider';
import type { Part, Segment } from './part';
import { sectionsOf, type Section } from './sections';

export interface HeadSegment extends Segment {
  /** Absent where the request does not hold the text. */
  source?: { block: Block; text: string };
}

const TOOL_PREAMBLE: Part = { id: 'preamble', kind: 'preamble', layer: 'tools', name: 'Provider’s tool preamble' };
const FRAMING: Part = { id: 'framing', kind: 'preamble', layer: 'system', name: 'Provider’s framing' };
const STORED_CACHE: Part = { id: 'stored', kind: 'unseen', layer: 'tools', name: 'Content stored with the provider' };
const LONGEST_NAME = 40;

/** With estimated sizes, which a caller scales to the bill. */
export function headSegments(prompt: Prompt, tokenizer: Tokenizer): HeadSegment[] {
  const overhead = estimateOverhead(prompt, tokenizer);
  const preamble = { part: prompt.tools.length > 0 ? TOOL_PREAMBLE : FRAMING, tokens: overhead };
  return [
    ...(prompt.missing.includes('tools') ? [] : [preamble]),
    ...prompt.tools.map((block) => toolSegment(block, tokenizer)),
    ...prompt.system.flatMap((block, index) => systemSegments(block, index, tokenizer)),
  ];
}

function toolSegment(block: Block, tokenizer: Tokenizer): HeadSegment {
  if (block.content.kind === 'gap') return { part: STORED_CACHE, tokens: 0 };
  const source = { block, text: renderedOnce(block.content) };
  return { part: toolPart(toolName(block)), tokens: estimateBlock(block.content, tokenizer), source };
}

function systemSegments(block: Block, index: number, tokenizer: Tokenizer): HeadSegment[] {
  if (block.content.kind === 'gap') return [{ part: unseenPart(gapLabel(block)), tokens: 0 }];
  const blockTokens = estimateBlock(block.content, tokenizer);
  return sectionShares(block.content).map(({ section, share }) => ({
    part: sectionPart(section.heading ?? openingName(section, index)),
    tokens: blockTokens * share,
    source: { block, text: section.text },
  }));
}

export const toolPart = memoised((name): Part => ({ id: `tool:${name}`, kind: 'tool', layer: 'tools', name }));

const unseenPart = memoised((name): Part => ({ id: `unseen:${name}`, kind: 'unseen', layer: 'system', name }));

/** A heading with a date in it is the same section on the next day. */
const sectionPart = memoised((name): Part => {
  return { id: `section:${skeleton(name)}`, kind: 'section', layer: 'system', name };
});

/** A later block that has no heading goes by its first words. */
export function openingName({ text }: Section, blockIndex: number): string {
  return blockIndex === 0 ? 'Opening lines' : excerpt(text.trimStart().split('\n', 1)[0] ?? '', LONGEST_NAME);
}

const renderedOnce = once(render);
const countedOnce = memoised(tokenCount);

const sectionShares = once((content: Content): { section: Section; share: number }[] => {
  const counted = sectionsOf(render(content)).map((section) => ({ section, tokens: countedOnce(section.text) }));
  const total = counted.reduce((sum, { tokens }) => sum + tokens, 0);
  return counted.map(({ section, tokens }) => ({ section, share: tokens / total }));
});
