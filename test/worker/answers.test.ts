// The library's test holds the command line to the same answers, and the server's test the server.
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { without } from '../../src/core/base/json';
import { Remote } from '../../src/worker/remote';
import { clockedProject } from '../api/project';
import { tempFolder } from '../capture/harness';
import { writeLog } from '../cli/product';
import { conversation, history, RULES } from '../core/builder';

const library = await import(resolve('dist/index.js'));
const parsed = (bytes) => JSON.parse(new TextDecoder().decode(bytes));
const plain = (value) => JSON.parse(JSON.stringify(value));

function thread(name, events = []) {
  const remote = new Remote(resolve(`dist/${name}-worker.js`), {
    onEvent: (event) => events.push(event),
    onCrash() {},
  });
  onTestFinished(() => remote.dispose());
  return remote;
}

test('the editor’s threads give the library’s report, diff, what-if, lint and comparison', async () => {
  const { root, before, after } = clockedProject();
  const events = [];
  const [log, source, proof] = [thread('log', events), thread('source'), thread('proof')];
  await Promise.all([log.call('open', { title: 'log', paths: [before] }, {}), source.call('open', [root])]);

  const report = await library.report([before]);
  const { summary, overview } = events.findLast(({ type }) => type === 'update');
  expect(report.findings).toHaveLength(1);
  expect(summary.totals).toEqual(report.totals);
  expect(summary.findings).toMatchObject(
    report.findings.map((finding) => ({ ...without(finding, 'turns', 'locations'), turnCount: finding.turns.length })),
  );
  expect(parsed(overview).turns).toMatchObject(report.turns.map(({ n, verdict }) => ({ n, verdict })));

  expect(parsed((await log.call('diff', { turn: 3 })).page).view).toEqual(plain(await library.diff([before])));
  const { whatIf, loadout, warnings } = parsed(await log.call('whatIf'));
  expect(whatIf.scenarios).not.toEqual([]);
  expect({ ...whatIf, loadout, warnings }).toEqual(plain(await library.whatIf([before])));
  expect(await proof.call('compare', [before, after])).toEqual(await library.compare([before, after]));

  const [{ cause, severity, message, locations, fixes }] = (await library.lint(root)).findings;
  const { marks } = await source.call('marks', [], true);
  expect(marks).toMatchObject([{ site: { cause, severity, message, file: join(root, locations[0].file), line: 8 } }]);
  expect((await source.call('offers', marks[0].site)).fixes).toMatchObject(
    fixes.map(({ id, title }) => ({ id, title })),
  );
});

test('a wider window that still slides is not fixed, in a report, a comparison or the editor', async () => {
  const root = tempFolder();
  const role = 'You answer questions about parcels for a small shop.';
  const run = (size) => conversation(4, (n) => ({ system: `${role}\n${RULES}`, messages: history(n).slice(-size) }));
  const [before, after, both] = [run(5), run(21), [...run(5), ...run(21)]].map((requests, i) =>
    join(root, writeLog(root, requests, `${i}.jsonl`)),
  );
  const events = [];
  const [log, source] = [thread('log', events), thread('source')];
  await log.call('open', { title: 'log', paths: [both] }, {});
  const { findings } = events.findLast(({ type }) => type === 'update').summary;

  async function isMendedBy(messages) {
    const agent = `import Anthropic from '@anthropic-ai/sdk';
const history = [];
export function ask(content) {
  history.push({ role: 'user', content });
  return new Anthropic().messages.create({ model: 'claude-sonnet-4-6', system: '${role}', messages: ${messages} });
}`;
    writeFileSync(join(root, 'agent.ts'), agent);
    await source.call('open', [root]);
    return [
      (await library.report([both], { source: root })).findings[0].fixed !== null,
      (await library.compare([before, after], { source: root })).passed,
      !(findings[0].id in (await source.call('marks', findings, true)).blamed),
    ];
  }
  expect(await isMendedBy('history.slice(-21)')).toEqual([false, false, false]);
  expect(await isMendedBy('history')).toEqual([true, true, true]);
});
