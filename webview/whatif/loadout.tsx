import type { VNode } from 'preact';
import { count, dollars, shortCount } from '../../src/core/format';
import type { LayoutFigures, Loadout } from '../../src/core/loadout/result';
import { defused } from '../../src/core/view/labels';

const FIGURES: [name: string, show: (figures: LayoutFigures) => string][] = [
  ['First request', ({ firstRequest }) => count(firstRequest)],
  ['Read', ({ read }) => count(read)],
  ['Written', ({ written }) => count(written)],
  ['Searches', ({ searches }) => count(searches)],
  ['Misses', ({ misses }) => count(misses)],
  ['Cost', ({ usd }) => dollars(usd)],
];

const PLACEMENTS = { resident: 'Resident', deferred: 'Deferred', subset: 'Stable, with a callable subset' };

export function Layouts({ loadout: { layouts, observed, caveats } }: { loadout: Loadout }): VNode {
  return (
    <section class="layouts">
      <h1>Three tool layouts on this traffic</h1>
      <table>
        <thead>
          <tr>
            <th />
            {layouts.map(({ id, title, note }) => (
              <th key={id} class="layout">
                {id === 'sent' ? title : `${id}: ${title}`}
                <p class="note dim">{note}</p>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {FIGURES.map(([name, show]) => (
            <tr key={name}>
              <th scope="row" class="figure-name">
                {name}
              </th>
              {layouts.map(({ id, figures }) => (
                <td key={id} class="figure">
                  {figures ? show(figures) : '–'}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <p>{observed.summary}</p>
      {caveats.map((caveat) => (
        <p key={caveat} class="dim">
          {caveat}
        </p>
      ))}
    </section>
  );
}

export function Tools({ loadout: { tools, summary } }: { loadout: Loadout }): VNode {
  return (
    <section class="tools">
      <h1>Tool loadout</h1>
      <p class="dim">{summary}</p>
      {tools.length > 0 && (
        <table>
          <thead>
            <tr>
              <th>Tool</th>
              <th>Now</th>
              {['Tokens', 'Calls', 'Edits', 'Came or went', 'Changes cost'].map((name) => (
                <th key={name} class="figure">
                  {name}
                </th>
              ))}
              <th class="advice">Advice</th>
            </tr>
          </thead>
          <tbody>
            {tools.map((tool) => (
              <tr key={tool.name}>
                <th scope="row" class="name">
                  {defused(tool.server ? tool.name.slice(`mcp__${tool.server}__`.length) : tool.name)}
                  {tool.server && <p class="note dim">MCP server {defused(tool.server)}</p>}
                </th>
                <td>{tool.state}</td>
                <td class="figure">{count(tool.tokens)}</td>
                <td class="figure">
                  {count(tool.calls)}
                  {tool.failedCalls > 0 && <p class="note is-bad">{tool.failedCalls} failed</p>}
                </td>
                <td class="figure">{count(tool.definitionChanges)}</td>
                <td class="figure">{count(tool.presenceChanges)}</td>
                <td class="figure">
                  {!tool.changeTokens
                    ? '–'
                    : tool.changeUsd === null
                      ? `${shortCount(tool.changeTokens)} tokens`
                      : dollars(tool.changeUsd)}
                </td>
                <td class="advice">
                  {PLACEMENTS[tool.recommendation]}
                  <p class="note dim">{tool.reason}</p>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}
