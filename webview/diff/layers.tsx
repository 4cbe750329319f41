import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { capitalised, count, plural, shortCount } from '../../src/core/base/format';
import type { BlockStatus } from '../../src/core/view/blocks';
import type { BlockView, DiffView, LayerView } from '../../src/core/view/diff-view';
import { withControlsShown, describeStatus, isChange } from '../../src/core/view/labels';
import { Shown } from './shown';
import { BlockText, ValueChange } from './text';

const SIGNS: Record<BlockStatus, string> = {
  read: '✓',
  lost: '✕',
  same: '=',
  new: '+',
  edited: '≠',
  added: '+',
  removed: '−',
  left: '↕',
  arrived: '↕',
};

/** Fewer blocks than this in a row are listed, not folded. */
const SHORTEST_FOLD = 4;
/** Of a row of changed or new blocks, so many are listed. */
const FIRST_FEW = 12;
const BLOCKS_AT_ONCE = 200;
const MOST_NAMED = 20;

export function Params({ params }: Pick<DiffView, 'params'>): VNode | null {
  if (!params.length) return null;
  return (
    <section>
      <h2>
        <b>Request</b>
        <span class="dim grow">{plural(params.length, 'setting')} changed</span>
      </h2>
      {params.map(({ path, before, after, isFirst }) => (
        <div key={path} class={`block status-edited${isFirst ? ' is-mismatch' : ''}`}>
          <p class="block-head">
            <span class="twist" />
            <b class="cut">{withControlsShown(path)}</b>
            {isFirst && <span class="flag">First mismatch</span>}
          </p>
          <ValueChange before={before} after={after} />
        </div>
      ))}
    </section>
  );
}

export function Layer({ layer: { layer, title, tokens, preamble, summary, blocks } }: { layer: LayerView }): VNode {
  const runs: BlockView[][] = [];
  for (const block of blocks) {
    const run = runs.at(-1);
    if (run?.[0]?.status === block.status && !block.chunks && !run[0].chunks) run.push(block);
    else runs.push([block]);
  }
  // The one block for what a transcript lacks has the layer's own name.
  const isLoneStandIn = blocks.length === 1 && blocks[0]?.label === title;
  return (
    <section class={`layer-${layer}`}>
      {!isLoneStandIn && (
        <h2>
          <b>{title}</b>
          <span class="dim grow">{summary}</span>
          {tokens > 0 && <span class="dim figure">{shortCount(tokens)} tokens</span>}
        </h2>
      )}
      {preamble > 0 && <Preamble tokens={preamble} />}
      {runs.map((run) => (
        <Run key={run[0]?.id} blocks={run} noun={layer === 'tools' ? 'tool' : 'block'} />
      ))}
    </section>
  );
}

function Preamble({ tokens }: { tokens: number }): VNode {
  return (
    <div class="block preamble">
      <p class="block-head dim" title="The provider puts this text ahead of the tools. It is not in the request.">
        <span class="twist" />
        <span class="cut grow">Provider’s tool preamble</span>
        <Size tokens={tokens} hasBreakpoint={false} />
      </p>
    </div>
  );
}

/** Blocks of one status. Those that are open show, and so do the first few of a short, changed or new run. */
function Run({ blocks, noun }: { blocks: BlockView[]; noun: string }): VNode {
  const { view, isOpen, isUnfolded } = useContext(Shown);
  const status = blocks[0]?.status ?? 'same';
  const isNews = status === 'new' || (isChange(status) && !view.isRecord);
  const parts: (BlockView | BlockView[])[] = [];
  let unfoldedUntil = blocks.length < SHORTEST_FOLD || isNews ? FIRST_FEW : 0;
  for (const [i, block] of blocks.entries()) {
    if (isUnfolded(`from ${block.id}`)) unfoldedUntil = i + BLOCKS_AT_ONCE;
    const last = parts.at(-1);
    if (i < unfoldedUntil || isOpen(block)) parts.push(block);
    else if (Array.isArray(last)) last.push(block);
    else parts.push([block]);
  }
  return (
    <>
      {parts.map((part) =>
        Array.isArray(part) ? (
          <Fold key={part[0]?.id} blocks={part} noun={noun} />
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
  const open = ({ currentTarget }: { currentTarget: HTMLElement }): void => {
    const section = currentTarget.closest('section');
    unfold(`from ${blocks[0]?.id}`);
    // This row gives way to its blocks, and the focus would go with it.
    requestAnimationFrame(() => section?.querySelector<HTMLElement>(`[data-block="${blocks[0]?.id}"] button`)?.focus());
  };
  return (
    <div class={`block status-${status}`}>
      <button type="button" class="block-head" aria-expanded={false} onClick={open}>
        <span class="twist">⋯</span>
        <b>{plural(blocks.length, noun)}</b>
        <span class="dim cut grow">
          {withControlsShown([...new Set(blocks.map(({ label }) => label))].slice(0, MOST_NAMED).join(', '))}
        </span>
        <Status status={status} />
        <Size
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
  const canOpen = shown.canOpen(block);
  const chunks = block.chunks ?? loaded[id];
  const head = (
    <>
      <span class="twist">{canOpen && (isOpen ? '▾' : '▸')}</span>
      <b class={isFirst ? 'cut place' : 'cut'}>{withControlsShown(isFirst ? (view.place ?? label) : label)}</b>
      {isFirst && <span class="flag">First mismatch</span>}
      <span class="dim cut grow">{!isOpen && withControlsShown(preview)}</span>
      {isPartlyRead(block, view) ? <span class="status figure">Partly read</span> : <Status status={status} />}
      <Size {...block} />
    </>
  );
  const hover = withControlsShown((isFirst ? view.mismatch?.path : path) ?? '') || undefined;
  return (
    <div class={`block status-${status}${isFirst ? ' is-mismatch' : ''}`} data-block={id}>
      {canOpen ? (
        <button type="button" class="block-head" aria-expanded={isOpen} title={hover} onClick={() => toggle(block)}>
          {head}
        </button>
      ) : (
        <p class="block-head" title={hover ?? preview}>
          {head}
        </p>
      )}
      {isOpen && chunks && <BlockText block={block} chunks={chunks} />}
    </div>
  );
}

/** The block for what a log lacks is many blocks in truth, and a read can end among them. */
function isPartlyRead({ hasText, start, tokens }: BlockView, { bar }: DiffView): boolean {
  return !hasText && bar.read > start && bar.read < start + tokens;
}

function Status({ status }: { status: BlockStatus }): VNode {
  const words = capitalised(describeStatus(status, useContext(Shown).view.isRecord));
  return (
    <span class="status figure" title={words}>
      <span aria-hidden="true">{SIGNS[status]}</span> <span class="words">{words}</span>
    </span>
  );
}

function Size({ tokens, hasBreakpoint }: Pick<BlockView, 'tokens' | 'hasBreakpoint'>): VNode {
  return (
    <>
      <span class="tokens dim figure" title={plural(tokens, 'token')}>
        {tokens > 0 && count(tokens)}
      </span>
      <span class="mark" title={hasBreakpoint ? 'Breakpoint' : undefined}>
        {hasBreakpoint && '◆'}
      </span>
    </>
  );
}
