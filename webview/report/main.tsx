// The page of `report --html`: the findings beside the cache map.
import { render, type VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { withControlsShown } from '../../src/core/view/labels';
import type { MapReport } from '../../src/core/view/map-report';
import { MapPage } from '../map/page';
import { SharedContext, type MapHost, type Shared } from '../map/shared';
import { Icon } from '../icon';
import { reportAnswers } from './answers';
import { Findings } from './findings';
import './report.css';
import './theme.css';

const report = JSON.parse(document.getElementById('report')?.textContent ?? '') as MapReport;

function sharedFor(chosen: number | null, choose: MapHost['choose']): Shared {
  const { scopes, conversations, turns, places, hasText } = report;
  const scope = (scopes.find((one) => one.chosen === chosen) ?? scopes[0]) as MapReport['scopes'][number];
  const answers = reportAnswers(report, scope);
  const ask: MapHost['ask'] = (name, ...args) =>
    Promise.resolve((answers[name] as (...args: unknown[]) => never)(...args));
  const own = turns.filter(({ conversation }) => scope.chosen === null || conversation === scope.chosen);
  return {
    host: { ask, choose, hasText },
    layouts: new Map(),
    view: { ...scope, conversations, turns: own },
    extras: Object.fromEntries(Object.entries(places).map(([finding, place]) => [finding, { place }])),
  };
}

function Report(): VNode {
  const [chosen, choose] = useState<number | null>(null);
  const [selection, select] = useState<number | null>(null);
  const shared = useMemo(() => sharedFor(chosen, choose), [chosen]);
  return (
    <SharedContext.Provider value={shared}>
      <header class="report-head">
        <h1 class="cut">
          Cacheblame report <span class="dim">{withControlsShown(report.title)}</span>
        </h1>
        {report.hasText ? (
          <p>
            <Icon name="eye" class="is-warning" /> This page holds prompts, tool results and replies. Share it as you
            would the log.
          </p>
        ) : (
          <p class="dim">
            <Icon name="eye-closed" /> This page holds no prompt text. Tools, sections and conversations are numbered.
          </p>
        )}
      </header>
      <Findings onSelect={select} skipped={report.skipped} />
      <MapPage selection={selection} onSelect={select} />
    </SharedContext.Provider>
  );
}

// The styles tell the themes apart by the class that the editor sets.
const darkness = matchMedia('(prefers-color-scheme: dark)');
const followTheme = (): void => {
  document.body.className = darkness.matches ? 'vscode-dark' : 'vscode-light';
};
darkness.addEventListener('change', followTheme);
followTheme();
if (report.title) document.title = `Cacheblame report: ${report.title}`;
render(<Report />, document.getElementById('root') as HTMLElement);
