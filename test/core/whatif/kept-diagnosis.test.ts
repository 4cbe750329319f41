import { afterEach, expect, test, vi } from 'vitest';
import { Analysis } from '../../../src/core/analysis/analysis';
import { finished, replay } from '../../../src/core/whatif/replay';
import { trafficOf } from '../../../src/core/whatif/traffic';
import { conversation, RULES, sessionOf } from '../builder';
import { ALL_WRITTEN, clock, replayed, withBills } from './figures';

afterEach(() => void vi.restoreAllMocks());

const clocked = () => conversation(3, (turn) => ({ system: `${clock(turn)}\n${RULES}` }));

test('a replay does not diagnose again the misses that it leaves alone, and still counts them', () => {
  const traffic = trafficOf(sessionOf(withBills(clocked(), ALL_WRITTEN)));
  const diagnose = vi.spyOn(Analysis.prototype, 'diagnose');
  const { occurrences } = finished(replay(traffic));
  expect(diagnose.mock.calls.map(([{ n }]) => n)).toEqual([1]);
  expect([...occurrences]).toEqual([[traffic.findings[0].id, 2]]);
});

test('a longer lifetime cures the pause on a turn that a clock breaks too, and not the clock', () => {
  const paused = withBills(clocked(), ALL_WRITTEN).map((exchange) => ({ ...exchange, after: 600 }));
  const { scenario, findings } = replayed(paused);
  const idOf = (cause) => findings.find((finding) => finding.cause === cause).id;
  expect(scenario('longer-ttl')).toMatchObject({ misses: 2, cures: [idOf('expired')] });
  expect(scenario('move-to-reminder').cures).toEqual([idOf('dynamic-value')]);
});
