// Bills pin the size of each prompt, so that a test can work its figures out on paper.
import { loadoutSteps } from '../../../src/core/whatif/loadout/loadout';
import { finished } from '../../../src/core/whatif/replay';
import { trafficOf } from '../../../src/core/whatif/traffic';
import { whatIfSteps } from '../../../src/core/whatif/whatif';
import { billed, sessionOf } from '../builder';

export const whatIf = (session, placements?, part?) => finished(whatIfSteps(trafficOf(session, part), placements));
export const loadout = (session, part?) => finished(loadoutSteps(trafficOf(session, part)));

/** Dollars for tokens at the list prices of Claude Sonnet 4.6. */
export const sonnet = ({ plain = 0, read = 0, written = 0, hour = 0, output = 0 }) =>
  (plain * 3 + read * 0.3 + written * 3.75 + hour * 6 + output * 15) / 1e6;

/** Gives each request its bill: `[read, written, plain]`. */
export const withBills = (requests, bills) =>
  requests.map((item, i) => {
    const [read, written, plain = 0] = bills[i];
    return { ...(item.request ? item : { request: item }), response: billed(read, written, plain) };
  });

/** Three prompts of 3,000, 3,300 and 3,600 tokens, each written whole. */
export const ALL_WRITTEN = [
  [0, 3000],
  [0, 3300],
  [0, 3600],
];
export const ALL_WRITTEN_USD = sonnet({ written: 9900 });
export const HEALTHY_USD = sonnet({ written: 3600, read: 6300 });

export function replayed(items, prices = {}) {
  const session = sessionOf(items, prices);
  const result = whatIf(session);
  const scenario = (id) => result.scenarios.find((one) => one.id === id);
  return { ...result, scenario, ids: result.scenarios.map(({ id }) => id), findings: session.findings() };
}

export const clock = (turn) => `Current time: 2026-12-30T09:00:${10 + turn}.125Z`;
export const reminder = (text) => `<system-reminder>\n${text}\n</system-reminder>`;

export const call = (id, name) => ({ type: 'tool_use', id, name, input: { id: 'A-1' } });
export const result = (id, more = {}) => ({ type: 'tool_result', tool_use_id: id, content: 'Done.', ...more });
