import { count, dollars, excerpt, percent } from '../core/base/format';
import type { CompactionWarning } from '../core/findings/compaction-warnings';
import type { Finding } from '../core/findings/findings';
import { PRICINGS } from '../core/view/labels';
import type { Loadout, ToolRow } from '../core/whatif/loadout/result';
import type { Outcome, WhatIf } from '../core/whatif/result';
import { savingOf } from '../core/whatif/whatif';
import { paint, printable, printTable } from './terminal';

const MOST_TOOLS = 30;

export function printWhatIf(
  result: WhatIf & { loadout: Loadout; warnings: CompactionWarning[] },
  findings: Finding[],
): void {
  printScenarios(result);
  if (findings.length) heading('Findings');
  for (const { id, title, turns } of findings) {
    const saving = savingOf(result, id);
    const outcome = saving ? `${saving.scenario} ${saving.summary}` : 'no replay shows a fix';
    print(`${title} (${turns.length > 1 ? `${turns.length} turns` : `turn ${turns[0]}`}): ${outcome}.`);
  }
  printLoadout(result.loadout, result);
  if (result.warnings.length) heading('Compaction buffer');
  for (const { message } of result.warnings) print(message);
}

function printScenarios({ billUsd, pricing, baseline, scenarios, fidelity }: WhatIf): void {
  const figures = ({ misses, hitRate }: Outcome): string[] => [count(misses), percent(hitRate)];
  console.log(paint('bold', 'What if'));
  printTable(
    ['scenario', 'cost', 'misses', 'cached', ''],
    [
      ['as sent', money(billUsd), ...figures(baseline), ''],
      ...scenarios.map((one) => [one.id, fidelity.isReliable ? money(one.billUsd) : '–', ...figures(one), one.summary]),
    ],
  );
  console.log();
  if (!scenarios.length) print('No scenario applies to this traffic.');
  for (const { id, title, assumes, addedTokens } of scenarios) {
    const added = addedTokens ? ` It adds ${count(addedTokens)} tokens to the history.` : '';
    print(`${id}: ${title}. ${assumes}${added}`);
  }
  console.log();
  print(`${fidelity.summary} Dollars are ${PRICINGS[pricing]}.`);
}

function printLoadout(
  { tools, layouts, observed, summary, caveats }: Loadout,
  { billUsd, baseline, fidelity }: WhatIf,
): void {
  // Like a scenario's, a layout's saving is taken off the real bill.
  const cost = (id: string, usd: number | null): string => {
    if (id === 'sent') return money(billUsd);
    if (!fidelity.isReliable) return '–';
    return money(
      usd === null || billUsd === null || baseline.usd === null ? null : Math.max(0, billUsd + usd - baseline.usd),
    );
  };
  heading('Tool costs');
  print(summary);
  if (!tools.length) return;
  console.log();
  printTable(
    ['tool', 'server', 'tokens', 'now', 'calls', 'edits', 'came/went', 'cost', 'advice', ''],
    tools.slice(0, MOST_TOOLS).map(toolRow),
  );
  if (tools.length > MOST_TOOLS) print(`${tools.length - MOST_TOOLS} more; --json lists them all.`);
  console.log();
  printTable(
    ['layout', 'first request', 'read', 'written', 'searches', 'misses', 'cost'],
    layouts.map(({ id, title, figures }) => {
      const name = id === 'sent' ? title : `${id}: ${title}`;
      if (!figures) return [name, ...Array<string>(6).fill('–')];
      const { firstRequest, read, written, searches, misses, usd } = figures;
      return [name, ...[firstRequest, read, written, searches, misses].map(count), cost(id, usd)];
    }),
  );
  console.log();
  for (const { id, note } of layouts) if (id !== 'sent') print(`${id}: ${note}`);
  console.log();
  for (const sentence of [observed.summary, ...caveats]) print(sentence);
}

function toolRow(tool: ToolRow): string[] {
  const { name, server, changeTokens, changeUsd } = tool;
  return [
    excerpt(server ? name.slice(`mcp__${server}__`.length) : name, 32),
    excerpt(server ?? '', 16),
    count(tool.tokens),
    tool.state,
    ...[tool.calls, tool.definitionChanges, tool.presenceChanges].map(count),
    changeTokens ? money(changeUsd) : '',
    tool.recommendation,
    tool.reason,
  ];
}

function money(usd: number | null): string {
  return usd === null ? '?' : dollars(usd);
}

function heading(text: string): void {
  console.log(`\n${paint('bold', text)}`);
}

function print(sentence: string): void {
  console.log(`  ${printable(sentence)}`);
}
