import { createContext } from 'preact';
import type { Chunk } from '../../src/core/diff/token-diff';
import type { BlockView, DiffView } from '../../src/core/view/diff-view';

interface Value {
  view: DiffView;
  /** The text of the blocks that were opened after the page came. */
  chunks: Record<number, Chunk[]>;
  isSplit: boolean;
  canOpen: (block: BlockView) => boolean;
  isOpen: (block: BlockView) => boolean;
  toggle: (block: BlockView) => void;
  /** Whether a fold was opened: by its name, by Expand all, or because its text holds what is sought. */
  isUnfolded: (name: string, text?: string) => boolean;
  unfold: (name: string) => void;
}

export const Shown = createContext({} as Value);
