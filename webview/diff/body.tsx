// The blocks of a diff. Nothing here talks to the editor, so any page can embed them.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Chunk } from '../../src/core/diff/token-diff';
import type { BlockView, DiffView } from '../../src/core/view/diff-view';
import { patternOf } from '../../src/core/view/labels';
import './body.css';
import { Layer, Params } from './layers';
import { Respelled } from './respelled';
import { Shown } from './shown';
import './text.css';

/** What the user has opened and closed in one diff. */
export interface Folds {
  isExpanded: boolean;
  blocks: Record<number, boolean>;
  /** The folds of text and of rows that were opened. */
  names: string[];
}

export const AS_IT_CAME: Folds = { isExpanded: false, blocks: {}, names: [] };

export interface BlocksState {
  view: DiffView;
  /** The text of the blocks that were opened after the view came. */
  chunks: Record<number, Chunk[]>;
  folds: Folds;
  /** A text to unfold, and the blocks to open for it. */
  sought?: { text: string; blocks: Set<number> };
}

interface BodyProps {
  view: DiffView;
  /** Gives `blockChunks` of the view's pair. Without it, only blocks that came with their text can be opened. */
  loadChunks?: (blocks: number[]) => Promise<Record<number, Chunk[]>>;
}

/** Keeps its own folds. Give it a `key` that changes with the pair of turns. */
export function DiffBody({ view, loadChunks }: BodyProps): VNode {
  const [folds, setFolds] = useState(AS_IT_CAME);
  const [chunks, setChunks] = useState<BlocksState['chunks']>({});
  const state = { view, chunks, folds };
  const wanted = blocksToLoad(state);
  useEffect(() => {
    if (wanted.length > 0) void loadChunks?.(wanted).then((more) => setChunks((known) => ({ ...known, ...more })));
  }, [wanted.join()]);
  return <Blocks state={state} onFolds={setFolds} canLoad={loadChunks !== undefined} isSplit={false} />;
}

interface BlocksProps {
  state: BlocksState;
  onFolds: (folds: Folds) => void;
  canLoad: boolean;
  isSplit: boolean;
}

export function Blocks({ state, onFolds, canLoad, isSplit }: BlocksProps): VNode {
  const { view, chunks, folds, sought } = state;
  const pattern = sought && patternOf(sought.text);
  const shown = {
    view,
    chunks,
    isSplit,
    canOpen: (block: BlockView) => block.hasText && (canLoad || block.chunks !== undefined),
    isOpen: (block: BlockView) => isOpen(block, state),
    toggle: (block: BlockView) => onFolds({ ...folds, blocks: { ...folds.blocks, [block.id]: !isOpen(block, state) } }),
    isUnfolded: (name: string, text = '') =>
      folds.isExpanded ||
      folds.names.some((opened) => name === opened || name.startsWith(`${opened} `)) ||
      (pattern !== undefined && text.search(pattern) >= 0),
    unfold: (name: string) => onFolds({ ...folds, names: [...folds.names, name] }),
  };
  return (
    <Shown.Provider value={shown}>
      <div class="diff-body">
        <Params params={view.params} />
        {view.layers.map((layer) => layer.title !== null && <Layer key={layer.layer} layer={layer} />)}
        <Respelled respelled={view.respelled} />
      </div>
    </Shown.Provider>
  );
}

/** The open blocks whose text has not come yet. */
export function blocksToLoad(state: BlocksState): number[] {
  const blocks = state.view.layers.flatMap((layer) => layer.blocks);
  return blocks.filter((block) => isOpen(block, state) && !block.chunks && !state.chunks[block.id]).map(({ id }) => id);
}

function isOpen({ id, hasText, chunks }: BlockView, { folds, sought }: BlocksState): boolean {
  if (!hasText) return false;
  return folds.blocks[id] ?? (folds.isExpanded || chunks !== undefined || sought?.blocks.has(id) === true);
}
