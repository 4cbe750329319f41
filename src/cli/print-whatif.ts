import type { WhatIfReport } from '../api/whatif';
import { count, dollars, excerpt, percent, turnList } from '../core/base/format';
import { soleClientOf } from '../core/causes/clients';
import type { Session } from '../core/session';
import { PRICINGS } from '../core/view/labels';
import type { Loadout, ToolRow } from '../core/whatif/loadout/result';
import type { ReplayFigures, ScenarioResult, WhatIf } from '../core/whatif/result';
import { savingOf } from '../core/whatif/whatif';
import { paint, printable, printTable } from './terminal';

const MOST_TOOLS = 30;
const LONGEST_TOOL_NAME = 32;
const LONGEST_SERVER_NAME = 16;
const PLACEMENTS = { resident: 'always sent', deferred: 'loaded on demand', subset: 'sent, not always allowed' };

export function printWhatIf(result: WhatIfReport, session: Session): void {
  const client = soleClientOf(session.turns());
  const findings = session.findings();
  printScenarios(result);
  if (findings.length) heading('Findings');
  for (const { id, title, turns } of findings) {
    print(`${title}, on ${turnList(turns)}: ${describeSaving(result, id)}.`);
  }
  // Only a client's makers choose how it sends its tools.
  if (!client) printLoadout(result.loadout, result);
  if (result.warnings.length) heading('Room for compaction');
  for (const { message } of result.warnings) print(message);
}

function describeSaving(result: WhatIf, finding: string): string {
  const saving = savingOf(result, finding);
  const scenario = result.scenarios.find(({ id }) => id === saving?.scenario);
  if (!saving || !scenario) return 'no replay covers it, but report says what to do';
  return scenario.client
    ? `only the makers of ${scenario.client} could make the change that was replayed, but report says what you can do`
    : `“${scenario.title}” ${saving.summary}`;
}

function printScenarios({ billUsd, pricing, baseline, scenarios: all, fidelity }: WhatIf): void {
  const scenarios = all.filter(({ client }) => client === null);
  const figures = ({ misses, hitRate }: ReplayFigures): string[] => [count(misses), percent(hitRate)];
  const rowOf = (scenario: ScenarioResult): string[] =>
    fidelity.isReliable
      ? [scenario.title, money(scenario.billUsd), ...figures(scenario), scenario.summary]
      : [scenario.title, '–', ...figures(scenario), ''];
  console.log(paint('bold', 'What if'));
  printTable(
    ['change', 'cost', 'misses', 'cached', ''],
    [['As sent', money(billUsd), ...figures(baseline), ''], ...scenarios.map(rowOf)],
  );
  console.log();
  if (!scenarios.length) print('None of the changes that can be replayed applies to this log.');
  for (const { title, assumes, addedTokens } of scenarios) {
    const added = addedTokens ? ` It adds ${count(addedTokens)} tokens to the history.` : '';
    print(`${title}: ${assumes}${added}`);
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
    ['tool', 'server', 'tokens', 'now', 'calls', 'edits', 'added or removed', 'cost', 'advice', ''],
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
    excerpt(server ? name.slice(`mcp__${server}__`.length) : name, LONGEST_TOOL_NAME),
    excerpt(server ?? '', LONGEST_SERVER_NAME),
    count(tool.tokens),
    PLACEMENTS[tool.state],
    ...[tool.calls, tool.definitionChanges, tool.presenceChanges].map(count),
    changeTokens ? money(changeUsd) : '',
    PLACEMENTS[tool.recommendation],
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
