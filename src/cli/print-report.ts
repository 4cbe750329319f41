import type { PublicFinding, Report } from '../api/report';
import { count, dollars, excerpt, list, percent, plural, quote } from '../core/base/format';
import type { Mismatch } from '../core/diff/mismatch';
import {
  BASES,
  describeMisses,
  describeNoFindings,
  describeSwitch,
  PRICINGS,
  TOOL_CHANGES,
  VERDICT_MARKS,
} from '../core/view/labels';
import type { ReportedTurn } from '../core/view/report';
import { paint, printable, printSkipped, printTable } from './terminal';

const VERDICT_STYLES = {
  hit: 'green',
  miss: 'red',
  uncached: 'yellow',
  failed: 'yellow',
  first: 'dim',
  reset: 'dim',
  unknown: 'dim',
} as const;

export function printReport(report: Report, hasSource: boolean): void {
  const { turns, conversations, findings, totals, unavoidable } = report;
  const grouped = new Map<number, ReportedTurn[]>(conversations.map(({ id }) => [id, []]));
  for (const turn of turns) grouped.get(turn.conversation)?.push(turn);
  for (const { id, title } of conversations) {
    const own = grouped.get(id) ?? [];
    console.log(paint('bold', printable(`${title} · ${turns[id - 1]?.model ?? 'unnamed model'}`)));
    printTable(
      ['turn', 'after', 'verdict', 'prompt', 'read', 'predicted', 'lost', 'wasted', ''],
      own.map((turn) => turnRow(turn, turns[(turn.parent ?? 0) - 1])),
      (cell, row, column) => (column === 2 ? paint(VERDICT_STYLES[own[row]?.verdict ?? 'first'], cell) : cell),
    );
    const refused = own.filter(({ error }) => error);
    for (const { n, message } of new Map(refused.toReversed().map((turn) => [turn.error, turn])).values()) {
      console.log(printable(`  Turn ${n}: ${message}`));
    }
    console.log();
  }
  if (turns.length) console.log(paint('bold', findings.length ? 'Findings' : describeNoFindings(totals, unavoidable)));
  for (const finding of findings) printFinding(finding, turns, hasSource);
  if (unavoidable.length) console.log(`\n${paint('bold', 'Unavoidable')}`);
  for (const { message } of unavoidable) console.log(paint('dim', `  ${message}`));
  const others = (['uncached', 'unknown'] as const).map((kind) => {
    const amount = turns.filter(({ verdict }) => verdict === kind).length;
    return amount ? `${amount} ${kind}, ` : '';
  });
  const unpriced = totals.unpriced.length
    ? ` No price is known for ${list(totals.unpriced)}; give one with --prices.`
    : '';
  const summary = `${plural(totals.turns, 'turn')}, ${describeMisses(totals)}, ${others.join('')}${percent(totals.hitRate)} of ${count(totals.prompt)} prompt tokens cached. Cost: ${dollars(totals.usd)}. Wasted: ${dollars(totals.wastedUsd)}. Figures are ${BASES[totals.basis]}. Dollars are ${PRICINGS[totals.pricing]}.`;
  console.log(turns.length ? `\n${printable(summary + unpriced)}` : 'This log has no turns.');
  for (const note of new Set(turns.flatMap(({ notes }) => notes))) console.log(paint('dim', printable(note)));
  printSkipped(report.skipped);
}

export function describeMismatch({ path, offset, before, after }: Mismatch): string {
  const place = offset === null ? path : `${path}, offset ${offset}`;
  if (before === null || after === null)
    return `${place}: ${quote(before ?? after ?? '')} was ${before === null ? 'added' : 'removed'}`;
  return `${place}: ${quote(before)} → ${quote(after)}`;
}

function turnRow(turn: ReportedTurn, parent: ReportedTurn | undefined): string[] {
  const { n, verdict, tokens, cost, cause, mismatch, epoch, thread } = turn;
  const isBlank = verdict === 'unknown' && tokens.output === null;
  const remarks = [
    thread !== 'main' && thread,
    cause,
    mismatch && verdict !== 'reset' && `differs at ${excerpt(mismatch.path, 50)}`,
    parent && epoch.n > parent.epoch.n && `epoch ${epoch.n}`,
    epoch.toolChange && epoch.toolChange !== 'definitions' && TOOL_CHANGES[epoch.toolChange],
    turn.diagnosis && `provider: ${turn.diagnosis}`,
  ];
  return [
    String(n),
    String(turn.parent ?? ''),
    `${VERDICT_MARKS[verdict]} ${verdict}`,
    isBlank ? '?' : `${turn.basis === 'billed' ? '' : '~'}${count(tokens.prompt)}`,
    tokens.read === null ? '?' : count(tokens.read),
    verdict === 'unknown' ? '?' : count(tokens.predictedRead),
    tokens.lost ? count(tokens.lost) : '',
    tokens.lost + tokens.unreadWrite ? (cost.wastedUsd === null ? '?' : dollars(cost.wastedUsd)) : '',
    remarks.filter(Boolean).join(' · '),
  ];
}

function printFinding(finding: PublicFinding, turns: ReportedTurn[], hasSource: boolean): void {
  const { title, cause, message, cure, locations, fixed, hidden, client } = finding;
  const tokens = finding.lost + finding.unreadWrite;
  const cost = hidden
    ? 'hidden behind another fault'
    : tokens
      ? `${count(tokens)} tokens, ${dollars(finding.wastedUsd)}`
      : 'no tokens lost';
  console.log(
    `\n  ${paint(['bold', fixed ? 'green' : 'red'], printable(`${fixed ? '✓' : '▲'} ${title}`))}  ${cost}  ${paint('dim', cause)}`,
  );
  const first = turns[(finding.turns[0] ?? 0) - 1];
  const places = locations.slice(0, 3).map(({ file, line }) => `${file}:${line}`);
  const lines = [
    message,
    `${finding.turns.length > 1 ? 'Turns' : 'Turn'} ${list(finding.turns.map(String), 8)}.`,
    cause === 'model-changed' && first?.cost.modelSwitch && describeSwitch(first.cost.modelSwitch),
    places.length > 0 ? `Code: ${places.join(', ')}` : hasSource && !client && 'No matching line in this folder.',
    fixed
      ? `Fixed from turn ${fixed.since}: hit rate ${percent(fixed.hitRateBefore)} → ${percent(fixed.hitRateAfter)}.`
      : cure,
  ];
  for (const line of lines) if (line) console.log(`    ${printable(line)}`);
}
