import type { Diff } from '../api/diff';
import { count, plural, shortCount } from '../core/base/format';
import { startOf } from '../core/base/graphemes';
import type { Chunk, TokenText } from '../core/diff/token-diff';
import type { BlockView, DiffView, LayerView } from '../core/view/diff-view';
import {
  describeStatus,
  describeSwitch,
  hasBar,
  isChange,
  withInvisiblesShown,
  VERDICT_MARKS,
  VERDICT_NAMES,
} from '../core/view/labels';
import type { RenderedView } from '../template/results';
import { paint, printable, withoutCommands } from './terminal';

const BAR_WIDTH = 60;
const MOST_LINES = 12;
const MOST_PIECES = 400;
const MOST_BLOCKS = 16;
const LONGEST_LINE = 200;
const LONGEST_CHANGED_LINE = 800;
const MOST_UNFOLDED_LINES = 3;

export function printDiff(view: Diff): void {
  const { turn, against, verdict, faults, caveat } = view;
  const title = against === null ? `Turn ${turn}` : `Turn ${against} → ${turn}`;
  console.log(paint('bold', `${title}  ${VERDICT_MARKS[verdict]} ${VERDICT_NAMES[verdict]}`));
  const lines = [
    view.headline,
    view.cost,
    faults[0]?.cure,
    ...faults.slice(1).map(({ message }) => `Will still miss once that is fixed: ${message}`),
  ];
  for (const line of lines) if (line) console.log(printable(line));
  const notes = [
    view.modelSwitch && describeSwitch(view.modelSwitch),
    view.diagnosis && `The provider’s own diagnosis: ${view.diagnosis}.`,
    ...view.notes.map((note) => (note === caveat?.text ? `${note} ${caveat.remedy}` : note)),
  ];
  for (const note of notes) if (note) console.log(paint('dim', printable(note)));
  if (hasBar(verdict)) printBar(view);
  else console.log('');

  for (const { path, before, after, isFirst } of view.params) {
    const flag = isFirst ? paint('red', '  ▼ first mismatch') : '';
    console.log(`${paint('bold', 'Request')}  ${printable(`${path}: ${before} → ${after}`)}${flag}`);
  }
  for (const layer of view.layers) printLayer(layer, view);
  printRespelled(view.respelled);
  if (view.rendered) printRendered(view.rendered);
}

function printRendered({ template, doubt, mismatch, rewrite, tokenizer, chunks }: RenderedView): void {
  const source = rewrite ? `${rewrite.location.file}:${rewrite.location.line}` : template;
  const tokens = tokenizer === 'engine' ? 'the engine’s own tokens' : 'estimated tokens';
  console.log(`${paint('bold', 'Rendered text')}  ${printable(`${source} · ${tokens}`)}`);
  if (doubt) console.log(printable(`  ${doubt}`));
  if (mismatch) console.log(paint('red', printable(`  ▼ first mismatch${mismatch.path ? `: ${mismatch.path}` : ''}`)));
  printChunks({ chunks });
}

/** Lists the blocks that changed. Of a client's record, which shows no changes, it lists the new ones. */
function printLayer({ title, tokens, summary, blocks }: LayerView, view: DiffView): void {
  if (title === null) return;
  console.log(`${paint('bold', title)}  ${shortCount(tokens)} tokens · ${summary}`);
  const listed = blocks.filter(({ status, hasText }) =>
    view.isRecord ? status === 'new' && hasText : isChange(status),
  );
  for (const block of listed.slice(0, MOST_BLOCKS)) {
    const status = describeStatus(block.status, view.isRecord);
    const about = view.isRecord ? `(${plural(block.tokens, 'token')}) ${block.preview}` : `(${block.path})`;
    const flag = block.isFirst ? paint('red', printable(`  ▼ first mismatch: ${view.place}`)) : '';
    console.log(`  ${printable(`${status}: ${block.label} ${about}`.trimEnd())}${flag}`);
    printChunks(block);
  }
  if (listed.length > MOST_BLOCKS) console.log(`  ⋯ ${plural(listed.length - MOST_BLOCKS, 'more block')} ⋯`);
}

function printRespelled({ blocks, count: all }: DiffView['respelled']): void {
  if (!all) return;
  console.log(
    `${paint('bold', 'Ignored differences')}  ${plural(all, 'block')} with the same content, sent in another form`,
  );
  for (const { path, how, before, after } of blocks) {
    console.log(`  ${printable(`${path}, sent ${how}`)}`);
    if (before === after) continue;
    for (const line of [`− ${before}`, `+ ${after}`]) console.log(paint('dim', `    ${printable(line)}`));
  }
}

function printBar({ bar, isRecord }: DiffView): void {
  const { total, read, lost, lostSpans, mismatch, breakpoints, isBilled, predictedRead } = bar;
  const cell = (tokens: number): number => Math.min(BAR_WIDTH, Math.round((tokens / Math.max(total, 1)) * BAR_WIDTH));
  const marks = Array<string>(BAR_WIDTH).fill(' ');
  for (const point of breakpoints) marks[Math.max(0, cell(point) - 1)] = '◆';
  if (mismatch !== null) marks[Math.min(BAR_WIDTH - 1, cell(mismatch))] = '▼';
  const cells = marks.map((_, i) => {
    if (i < cell(read)) return paint('green', '█');
    return lostSpans.some(([start, end]) => i >= cell(start) && i < cell(end)) ? paint('red', '░') : '·';
  });
  console.log(marks.join('').trim() ? `\n  ${marks.join('').trimEnd()}` : '');
  console.log(`  ${cells.join('')}`);
  const prediction = isBilled && !isRecord && predictedRead !== read ? ` (${count(predictedRead)} predicted)` : '';
  const legend = [
    `█ read from cache ${count(read)}${prediction}`,
    lost > 0 && `░ lost ${count(lost)}`,
    `· the rest of ${count(total)} tokens`,
    mismatch !== null && '▼ first mismatch',
    breakpoints.length > 0 && '◆ breakpoint',
  ];
  console.log(paint('dim', `  ${legend.filter(Boolean).join('  ')}\n`));
}

function printChunks({ chunks = [] }: Pick<BlockView, 'chunks'>): void {
  chunks.slice(0, MOST_LINES).forEach((chunk: Chunk, i) => {
    if (!('equal' in chunk)) {
      printSide('−', 'red', chunk.before, chunk.after.length > 0);
      return printSide('+', 'green', chunk.after, chunk.before.length > 0);
    }
    const lines = chunk.equal.replace(/\n$/, '').split('\n');
    const context = (line = ''): string => `      ${printable(startOf(line, LONGEST_LINE))}`;
    const fold = `      ⋯ ${count(chunk.tokens)} unchanged tokens ⋯`;
    const shown =
      lines.length <= MOST_UNFOLDED_LINES
        ? lines.map(context)
        : [i > 0 && context(lines[0]), fold, i < chunks.length - 1 && context(lines.at(-1))];
    for (const line of shown) if (line) console.log(paint('dim', line));
  });
}

/** Each changed token stands in brackets. A side with nothing to compare against is printed plain. */
function printSide(sign: string, colour: 'red' | 'green', pieces: TokenText[], isCompared: boolean): void {
  const shown = pieces.slice(0, MOST_PIECES).map(({ text, changed, plain }) => {
    if (!changed || !isCompared || plain)
      return text
        .split('\n')
        .map((line) => printable(startOf(line, LONGEST_CHANGED_LINE)))
        .join('\n');
    return paint([colour, 'inverse'], `[${printable(withInvisiblesShown(text))}]`) + (text.includes('\n') ? '\n' : '');
  });
  const lines = pieces.length ? shown.join('').replace(/\n$/, '').split('\n') : [];
  for (const line of lines.slice(0, MOST_LINES)) console.log(withoutCommands(`    ${paint(colour, sign)} ${line}`));
  if (lines.length > MOST_LINES || pieces.length > MOST_PIECES) console.log(paint('dim', '      ⋯ and more ⋯'));
}
