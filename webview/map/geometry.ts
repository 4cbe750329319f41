import { isNote, type MapRow } from '../../src/core/view/map-rows';
import type { RowSize } from './state';

export const ROW_HEIGHT = 22;
const NOTE_HEIGHT = 24;
const COMPACT_HEIGHT = 4;
/** Room for the name of the selected part, above the first row. */
const TOP_PADDING = 16;

/** Where each row of the map lies, in pixels from the top of the first. */
export class Geometry {
  readonly turnHeight: number;
  /** One more than there are rows: the last is the end. */
  private readonly tops = [TOP_PADDING];
  private readonly indexes = new Map<number, number>();

  constructor(
    readonly rows: MapRow[],
    rowSize: RowSize,
  ) {
    this.turnHeight = rowSize === 'labelled' ? ROW_HEIGHT : COMPACT_HEIGHT;
    for (const [index, row] of rows.entries()) {
      this.tops.push(this.topOf(index) + (isNote(row) ? NOTE_HEIGHT : this.turnHeight));
      if (!isNote(row)) for (const { n } of row.turns) this.indexes.set(n, index);
    }
  }

  get height(): number {
    return this.topOf(this.rows.length);
  }

  topOf(index: number): number {
    return this.tops[index] ?? 0;
  }

  heightOf(index: number): number {
    return this.topOf(index + 1) - this.topOf(index);
  }

  indexOfTurn(n: number | undefined): number | undefined {
    return n === undefined ? undefined : this.indexes.get(n);
  }

  /** The nearest row, also for a point above or below all of them. */
  indexAt(y: number): number {
    let low = 0;
    let high = Math.max(0, this.rows.length - 1);
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.topOf(middle) <= y) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}
