import { createContext } from 'preact';
import type { Chunk } from '../../src/core/diff/token-diff';
import type { DiffView } from '../../src/core/view/diff-view';

interface Value {
  view: DiffView;
  /** The text of the blocks that were opened after the page came. */
  chunks: Record<number, Chunk[]>;
  isSplit: boolean;
}

export const Shown = createContext({} as Value);
