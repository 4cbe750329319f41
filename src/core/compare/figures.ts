import { count, dollars, percent } from '../base/format';
import type { Comparison, RunFigures } from './comparison';

const ROWS: [string, (run: RunFigures) => string][] = [
  ['Turns', ({ totals }) => count(totals.turns)],
  ['Misses', ({ totals }) => count(totals.misses)],
  ['Hit rate', ({ totals }) => percent(totals.hitRate)],
  ['Tokens read', ({ totals }) => count(totals.read)],
  ['Tokens written', ({ totals }) => count(totals.written)],
  ['Cost', ({ totals }) => (totals.usd === null ? '?' : dollars(totals.usd))],
  ['Wasted', ({ totals }) => (totals.wastedUsd === null ? '?' : dollars(totals.wastedUsd))],
  ['First request, in tokens', ({ firstRequest }) => count(firstRequest)],
  ['Tool searches', ({ toolSearches }) => count(toolSearches)],
  ['Failed tool calls', ({ failedToolCalls }) => count(failedToolCalls)],
  ['First byte, in ms', ({ firstByteMs }) => (firstByteMs === null ? '–' : count(firstByteMs))],
];

/** The table of a comparison, with a cell for each run. */
export function figureRows({ runs }: Comparison): { label: string; cells: string[] }[] {
  return ROWS.map(([label, cell]) => ({ label, cells: runs.map(cell) }));
}
