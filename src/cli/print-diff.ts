import { count, plural, shortCount } from '../core/base/format';
import type { Chunk, Piece } from '../core/diff/token-diff';
import type { BlockView, DiffView } from '../core/view/diff-view';
import { describeSwitch, isChange, revealed, VERDICT_MARKS } from '../core/view/labels';
import { paint, printable, withoutCommands } from './terminal';

const MOVES: Record<string, string> = { left: 'moved away:', arrived: 'moved here:' };
const BAR_WIDTH = 60;
const MOST_LINES = 12;
const MOST_PIECES = 400;
const MOST_BLOCKS = 16;
const LONGEST_LINE = 200;

export function printDiff(view: DiffView): void {
  const { turn, against, verdict, faults, mismatch, bar } = view;
  const title = against === null ? `Turn ${turn}` : `Turn ${against} → ${turn}`;
  console.log(
    paint(
      'bold',
      `${title}  ${VERDICT_MARKS[verdict]} ${verdict}${view.isSupposed ? ', had they been sent one after the other' : ''}`,
    ),
  );
  const lines = [
    view.headline,
    view.cost,
    ...faults.slice(1).map(({ message }) => `Also: ${message}`),
    view.modelSwitch && describeSwitch(view.modelSwitch),
    view.diagnosis && `The provider's own diagnosis: ${view.diagnosis}.`,
    faults[0]?.cure,
    ...view.notes,
  ];
  for (const line of lines) if (line) console.log(printable(line));
  printBar(bar);

  for (const { path, before, after, isFirst } of view.params) {
    console.log(
      `${paint('bold', 'PARAMS'.padEnd(10))}${printable(`${path}: ${before} → ${after}`)}${isFirst ? paint('red', '  ▼ first mismatch') : ''}`,
    );
  }
  for (const { layer, tokens, summary, blocks } of view.layers) {
    console.log(`${paint('bold', layer.toUpperCase().padEnd(10))}${shortCount(tokens)} tokens · ${summary}`);
    const changed = blocks.filter(({ status }) => isChange(status));
    for (const block of changed.slice(0, MOST_BLOCKS)) {
      const offset = typeof mismatch?.offset === 'number' ? `, offset ${mismatch.offset}` : '';
      const place = block.isFirst ? paint('red', printable(`  ▼ first mismatch: ${mismatch?.path}${offset}`)) : '';
      console.log(`  ${printable(`${MOVES[block.status] ?? block.status} ${block.label} (${block.path})`)}${place}`);
      printChunks(block);
    }
    if (changed.length > MOST_BLOCKS) console.log(`  ⋯ ${changed.length - MOST_BLOCKS} more changed blocks ⋯`);
  }
  printRespelled(view.respelled);
}

function printRespelled({ blocks, count: all }: DiffView['respelled']): void {
  if (!all) return;
  console.log(
    `${paint('bold', 'IGNORED'.padEnd(10))}${plural(all, 'block')} with the same content, sent in another form`,
  );
  for (const { path, how, before, after } of blocks) {
    console.log(`  ${printable(`${path}, ${how}`)}`);
    if (before === after) continue;
    for (const line of [`− ${before}`, `+ ${after}`]) console.log(paint('dim', `    ${printable(line)}`));
  }
}

function printBar({ total, read, lostSpans, mismatch, breakpoints, isBilled, predictedRead }: DiffView['bar']): void {
  const cell = (tokens: number): number => Math.min(BAR_WIDTH, Math.round((tokens / Math.max(total, 1)) * BAR_WIDTH));
  const marks = Array<string>(BAR_WIDTH).fill(' ');
  for (const point of breakpoints) marks[Math.max(0, cell(point) - 1)] = '◆';
  if (mismatch !== null) marks[Math.min(BAR_WIDTH - 1, cell(mismatch))] = '▼';
  const cells = marks.map((_, i) => {
    if (i < cell(read)) return paint('green', '█');
    return lostSpans.some(([start, end]) => i >= cell(start) && i < cell(end)) ? paint('red', '░') : '·';
  });
  console.log(`\n  ${marks.join('').trimEnd()}`);
  console.log(`  ${cells.join('')}`);
  const figure = isBilled ? `${count(read)} billed, ${count(predictedRead)} predicted` : `${count(read)} predicted`;
  console.log(paint('dim', `  █ read (${figure})  ░ lost  · the rest of ${count(total)}  ▼ mismatch  ◆ breakpoint\n`));
}

function printChunks({ chunks = [] }: BlockView): void {
  chunks.slice(0, MOST_LINES).forEach((chunk: Chunk, i) => {
    if (!('equal' in chunk)) {
      printSide('−', 'red', chunk.before, chunk.after.length > 0);
      return printSide('+', 'green', chunk.after, chunk.before.length > 0);
    }
    const lines = chunk.equal.replace(/\n$/, '').split('\n');
    const context = (line = ''): string => `      ${printable([...line].slice(0, LONGEST_LINE).join(''))}`;
    const fold = `      ⋯ ${count(chunk.tokens)} equal tokens ⋯`;
    const shown =
      lines.length <= 3
        ? lines.map(context)
        : [i > 0 && context(lines[0]), fold, i < chunks.length - 1 && context(lines.at(-1))];
    for (const line of shown) if (line) console.log(paint('dim', line));
  });
}

/** Each changed token stands in brackets. A side with nothing to compare against is printed plain. */
function printSide(sign: string, colour: 'red' | 'green', pieces: Piece[], isCompared: boolean): void {
  const shown = pieces.slice(0, MOST_PIECES).map(({ text, changed, plain }) => {
    if (!changed || !isCompared || plain)
      return text
        .split('\n')
        .map((line) => printable(line.slice(0, LONGEST_LINE * 4)))
        .join('\n');
    return paint([colour, 'inverse'], `[${printable(revealed(text))}]`) + (text.includes('\n') ? '\n' : '');
  });
  const lines = pieces.length ? shown.join('').replace(/\n$/, '').split('\n') : [];
  for (const line of lines.slice(0, MOST_LINES)) console.log(withoutCommands(`    ${paint(colour, sign)} ${line}`));
  if (lines.length > MOST_LINES || pieces.length > MOST_PIECES) console.log(paint('dim', '      ⋯ and more ⋯'));
}
