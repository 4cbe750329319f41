import type { VNode } from 'preact';
import { count, dollars, plural, shortCount } from '../../src/core/base/format';
import { withControlsShown } from '../../src/core/view/labels';
import type { LayoutFigures, Loadout, ToolRow } from '../../src/core/whatif/loadout/result';
import type { WhatIf } from '../../src/core/whatif/result';
import { Folded } from './folded';

const FIGURES: [name: string, show: (figures: LayoutFigures) => string][] = [
  ['Tokens in the first request', ({ firstRequest }) => shortCount(firstRequest)],
  ['Tokens read', ({ read }) => shortCount(read)],
  ['Tokens written', ({ written }) => shortCount(written)],
  ['Tool searches', ({ searches }) => count(searches)],
  ['Misses', ({ misses }) => count(misses)],
];

export function Layouts({
  loadout: { layouts, observed, caveats },
  whatIf,
}: {
  loadout: Loadout;
  whatIf: WhatIf;
}): VNode {
  const { billUsd, baseline, fidelity } = whatIf;
  // As with the scenarios, what a layout changes in the simulation is applied to the real bill.
  const bill = ({ usd }: LayoutFigures): string =>
    usd === null || billUsd === null || baseline.usd === null
      ? '?'
      : dollars(Math.max(0, billUsd + usd - baseline.usd));
  const rows: typeof FIGURES = fidelity.isReliable ? [['Cost', bill], ...FIGURES] : FIGURES;
  return (
    <section class="layouts">
      <h1>Three ways to send the tools, estimated</h1>
      <table>
        <thead>
          <tr>
            <th />
            {layouts.map(({ id, title, note }) => (
              <th key={id} class="layout" title={note}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([name, show]) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              {layouts.map(({ id, figures }) => (
                <td key={id} class="figure">
                  {figures ? show(figures) : '–'}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <Folded name="layouts" summary="What each way means, and what a replay cannot tell">
        {layouts.map(({ id, title, note }) => id !== 'sent' && <p key={id}>{`${title}. ${note}`}</p>)}
        {[observed.summary, ...caveats].map((sentence) => (
          <p key={sentence}>{sentence}</p>
        ))}
      </Folded>
    </section>
  );
}

/** The tools whose place should change come first, and the others are folded. */
export function Tools({ loadout: { tools, summary } }: { loadout: Loadout }): VNode {
  const isRight = ({ state, recommendation }: ToolRow): boolean => state === recommendation;
  const moving = tools.filter((tool) => !isRight(tool));
  const staying = tools.filter(isRight);
  return (
    <section class="tools">
      <h1>Tool costs</h1>
      <p class="dim">{summary}</p>
      {moving.length > 0 && <ToolTable tools={moving} />}
      {staying.length > 0 && (
        <Folded
          name="tools"
          summary={`${plural(staying.length, 'tool')} to leave as ${staying.length > 1 ? 'they are' : 'it is'}`}
        >
          <ToolTable tools={staying} />
        </Folded>
      )}
    </section>
  );
}

function ToolTable({ tools }: { tools: ToolRow[] }): VNode {
  return (
    <table>
      <thead>
        <tr>
          <th>Tool</th>
          <th>Advice</th>
          <th class="figure minor" title="Without the provider’s tool preamble">
            Tokens
          </th>
          <th class="figure minor">Calls</th>
          {['Edited', 'Added or removed', 'Changes cost'].map((name) => (
            <th key={name} class="figure wide">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {tools.map((tool) => (
          <tr key={tool.name}>
            <th scope="row" class="name">
              {withControlsShown(tool.server ? tool.name.slice(`mcp__${tool.server}__`.length) : tool.name)}
              {tool.server && <p class="note dim">MCP server {withControlsShown(tool.server)}</p>}
            </th>
            <td class="advice">
              <Folded name={`tool ${tool.name}`} summary={adviceOn(tool)}>
                <p>{tool.reason}</p>
              </Folded>
            </td>
            <td class="figure minor">{count(tool.tokens)}</td>
            <td class="figure minor">
              {count(tool.calls)}
              {tool.failedCalls > 0 && <p class="note is-bad">{tool.failedCalls} failed</p>}
            </td>
            <td class="figure wide">{count(tool.definitionChanges)}</td>
            <td class="figure wide">{count(tool.presenceChanges)}</td>
            <td class="figure wide">{costOfChanges(tool)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function costOfChanges({ changeTokens, changeUsd }: ToolRow): string {
  if (!changeTokens) return '–';
  return changeUsd === null ? `${shortCount(changeTokens)} tokens` : dollars(changeUsd);
}

function adviceOn({ state, recommendation }: ToolRow): string {
  if (state === recommendation)
    return state === 'resident' ? 'Always sent: keep it so' : 'Loaded on demand: keep it so';
  return { resident: 'Always send it', deferred: 'Load it on demand', subset: 'Always send it, allow it at times' }[
    recommendation
  ];
}
