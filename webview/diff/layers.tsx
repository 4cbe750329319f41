import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { count, plural, shortCount } from '../../src/core/base/format';
import type { BlockStatus } from '../../src/core/view/blocks';
import type { BlockView, DiffView, LayerView } from '../../src/core/view/diff-view';
import { defused, isChange } from '../../src/core/view/labels';
import { Shown } from './shown';
import { BlockText } from './text';

const STATUSES: Record<BlockStatus, [sign: string, words: string]> = {
  read: ['✓', 'the same, read from cache'],
  lost: ['✕', 'the same, but lost'],
  same: ['=', 'the same, not cached'],
  new: ['+', 'new'],
  edited: ['≠', 'edited'],
  added: ['+', 'added'],
  removed: ['−', 'removed'],
  left: ['↕', 'moved away'],
  arrived: ['↕', 'moved here'],
};

/** Fewer blocks than this in a row are listed, not folded. */
const SHORTEST_FOLD = 4;
const FIRST_FEW = 25;
const AT_ONCE = 200;

export function Params({ params }: Pick<DiffView, 'params'>): VNode | null {
  if (!params.length) return null;
  return (
    <section>
      <h2>
        <span class="caps">Parameters</span>
      </h2>
      {params.map(({ path, before, after, isFirst }) => (
        <div key={path} class={isFirst ? 'block is-mismatch' : 'block'}>
          <p class="block-head">
            <b>{defused(path)}</b>
            {isFirst && <span class="flag">▼ first mismatch</span>}
          </p>
          <div class="text">
            <p class="side before">{defused(before)}</p>
            <p class="side after">{defused(after)}</p>
          </div>
        </div>
      ))}
    </section>
  );
}

export function Layer({ layer: { layer, tokens, summary, blocks } }: { layer: LayerView }): VNode {
  const runs: BlockView[][] = [];
  for (const block of blocks) {
    const run = runs.at(-1);
    if (run?.[0]?.status === block.status && !block.chunks && !run[0].chunks) run.push(block);
    else runs.push([block]);
  }
  return (
    <section class={`layer-${layer}`}>
      <h2>
        <span class="caps">{layer}</span>
        <span class="grow">{summary}</span>
        {tokens > 0 && <span class="dim figure">{shortCount(tokens)} tokens</span>}
      </h2>
      {runs.map((run) => (
        <Run key={run[0]?.id} blocks={run} noun={layer === 'tools' ? 'tool' : 'block'} />
      ))}
    </section>
  );
}

/** Blocks of one status. Those that are open show, and so do the first few of a short or changed run. */
function Run({ blocks, noun }: { blocks: BlockView[]; noun: string }): VNode {
  const { isOpen, isUnfolded } = useContext(Shown);
  const listed = blocks.length < SHORTEST_FOLD || isChange(blocks[0]?.status ?? 'same') ? FIRST_FEW : 0;
  const parts: (BlockView | BlockView[])[] = [];
  let unfoldedUntil = listed;
  blocks.forEach((block, i) => {
    if (isUnfolded(`from ${block.id}`)) unfoldedUntil = i + AT_ONCE;
    const last = parts.at(-1);
    if (i < unfoldedUntil || isOpen(block)) parts.push(block);
    else if (Array.isArray(last)) last.push(block);
    else parts.push([block]);
  });
  return (
    <>
      {parts.map((part) =>
        Array.isArray(part) ? (
          <Fold key={`from ${part[0]?.id}`} blocks={part} noun={noun} />
        ) : (
          <Block key={part.id} block={part} />
        ),
      )}
    </>
  );
}

function Fold({ blocks, noun }: { blocks: BlockView[]; noun: string }): VNode {
  const { unfold } = useContext(Shown);
  const status = blocks[0]?.status ?? 'same';
  return (
    <div class={`block status-${status}`}>
      <button type="button" class="block-head" aria-expanded={false} onClick={() => unfold(`from ${blocks[0]?.id}`)}>
        <span class="twist">⋯</span>
        <b>{plural(blocks.length, noun)}</b>
        <span class="dim cut grow">
          {defused([...new Set(blocks.map(({ label }) => label))].slice(0, 20).join(', '))}
        </span>
        <Status
          status={status}
          tokens={blocks.reduce((sum, { tokens }) => sum + tokens, 0)}
          hasBreakpoint={blocks.some((block) => block.hasBreakpoint)}
        />
      </button>
    </div>
  );
}

function Block({ block }: { block: BlockView }): VNode {
  const { view, chunks: loaded, toggle, ...shown } = useContext(Shown);
  const { id, status, label, path, preview, isFirst } = block;
  const isOpen = shown.isOpen(block);
  const chunks = block.chunks ?? loaded[id];
  const offset = view.mismatch?.offset ?? null;
  return (
    <div class={`block status-${status}${isFirst ? ' is-mismatch' : ''}`} data-block={id}>
      <button type="button" class="block-head" aria-expanded={isOpen} title={path} onClick={() => toggle(block)}>
        <span class="twist">{isOpen ? '▾' : '▸'}</span>
        <b class="cut label">{defused(label)}</b>
        {isFirst && <span class="flag">▼ first mismatch</span>}
        <span class="dim cut grow">
          {defused(
            isFirst
              ? `${view.mismatch?.path}${offset === null ? '' : `, offset ${count(offset)}`}`
              : isOpen
                ? path
                : preview,
          )}
        </span>
        <Status {...block} />
      </button>
      {isOpen && chunks && <BlockText block={block} chunks={chunks} />}
    </div>
  );
}

function Status({ status, tokens, hasBreakpoint }: Pick<BlockView, 'status' | 'tokens' | 'hasBreakpoint'>): VNode {
  return (
    <>
      <span class="status figure" title={STATUSES[status][1]}>
        {STATUSES[status][0]} <span class="words">{STATUSES[status][1]}</span>
      </span>
      <span class="tokens dim figure">{tokens > 0 && count(tokens)}</span>
      <span class="mark" title={hasBreakpoint ? 'Breakpoint' : undefined}>
        {hasBreakpoint && '◆'}
      </span>
    </>
  );
}
