import type { LocatedPart, PartsReport } from '../api/parts';
import { count, dollars, excerpt, list, percent, plural } from '../core/base/format';
import { isNeverCalled, suffixOf, type PartText } from '../core/parts/part';
import { PRICINGS } from '../core/view/labels';
import { paint, printable, printLine, printTable } from './terminal';

const MOST_ROWS = 25;
const LONGEST_NAME = 48;
const LAYER_NAMES = { tools: 'tools', system: 'system prompt', messages: 'messages' } as const;

export function printParts(report: PartsReport): void {
  const { parts, shown, pricing, usd } = report;
  if (shown) return printText(shown);
  if (parts.length === 0) return printLine('This log has no turns.');

  console.log(paint('bold', describeLayers(report)));
  const rows = parts.slice(0, MOST_ROWS).map(partRow);
  if (parts.length > MOST_ROWS) rows.push(restRow(parts.slice(MOST_ROWS), usd !== null));
  printTable(['part', 'tokens', 'turns', 'cached', 'cost', 'share', ''], rows);
  console.log();
  const unused = parts.filter(isNeverCalled);
  if (unused.length > 0) printLine(describeUnused(unused, usd !== null));
  if (parts.some(({ kind }) => kind === 'unseen')) {
    printLine('This log does not hold the whole request. Record the agent with cacheblame run to see the rest.');
  }
  const prices =
    usd === null ? 'No price is known, so shares assume the usual ratios.' : `Dollars are ${PRICINGS[pricing]}.`;
  console.log(paint('dim', `Sizes are estimated, and tokens are those of a part’s last turn. ${prices}`));
}

function printText({ turn, path, text }: PartText): void {
  console.log(paint('dim', printable(`Turn ${turn}, ${path}`)));
  for (const line of text.split(/\r?\n/)) printLine(line);
}

function describeLayers({ turns, usd, layers, parts }: PartsReport): string {
  const unseen = parts.find(({ kind, layer }) => kind === 'unseen' && layer === 'system');
  const names = unseen ? { ...LAYER_NAMES, system: unseen.name.toLowerCase() } : LAYER_NAMES;
  const shares = (['tools', 'system', 'messages'] as const)
    .filter((layer) => layers[layer].share > 0)
    .map((layer) => `${names[layer]} ${percent(layers[layer].share)}`);
  return `The input of ${plural(turns, 'turn')}${usd === null ? '' : ` cost ${dollars(usd)}`}: ${list(shares)}.`;
}

function partRow(part: LocatedPart): string[] {
  const { name, tokens, turns, fills, usd, share, hasChanged, location } = part;
  const sent = fills.read + fills.written + fills.lost + fills.uncached;
  const remarks = [
    isNeverCalled(part) && 'never called',
    hasChanged && 'its text changed',
    location && `${location.file}:${location.line}`,
  ];
  return [
    `${excerpt(name, LONGEST_NAME)} ${suffixOf(part)}`.trimEnd(),
    count(tokens),
    count(turns),
    percent(sent > 0 ? fills.read / sent : null),
    usd === null ? '?' : dollars(usd),
    percent(share),
    remarks.filter(Boolean).join(' · '),
  ];
}

function restRow(rest: LocatedPart[], isPriced: boolean): string[] {
  const { tokens, usd, share } = sumOf(rest);
  return [
    plural(rest.length, 'smaller part'),
    count(tokens),
    '',
    '',
    isPriced ? dollars(usd) : '?',
    percent(share),
    '',
  ];
}

function describeUnused(tools: LocatedPart[], isPriced: boolean): string {
  const { tokens, usd } = sumOf(tools);
  const names = list(tools.map(({ name }) => name));
  return `Never called: ${names}. Sending ${tools.length > 1 ? 'them' : 'it'} took ${count(tokens)} tokens a turn${isPriced ? ` and cost ${dollars(usd)}` : ''}.`;
}

function sumOf(parts: LocatedPart[]): { tokens: number; usd: number; share: number } {
  const sums = { tokens: 0, usd: 0, share: 0 };
  for (const { tokens, usd, share } of parts) {
    sums.tokens += tokens;
    sums.usd += usd ?? 0;
    sums.share += share;
  }
  return sums;
}
