// The library's test holds the command line to the same answers, and the server's test the server.
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { without } from '../../src/core/base/json';
import { Remote } from '../../src/worker/remote';
import { clockedProject } from '../api/project';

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

  expect(parsed((await log.call('diff', { turn: 2 })).page).view).toEqual(plain(await library.diff([before])));
  const { whatIf, loadout, warnings } = parsed(await log.call('whatIf'));
  expect(whatIf.scenarios).not.toEqual([]);
  expect({ ...whatIf, loadout, warnings }).toEqual(plain(await library.whatIf([before])));
  expect(await proof.call('compare', [before, after])).toEqual(await library.compare([before, after]));

  const [{ cause, severity, message, locations, fixes }] = (await library.lint(root)).findings;
  const { marks } = await source.call('marks', [], true);
  expect(marks).toMatchObject([{ site: { cause, severity, message, file: join(root, locations[0].file), line: 8 } }]);
  expect((await source.call('remedies', marks[0].site)).fixes).toMatchObject(
    fixes.map(({ id, title }) => ({ id, title })),
  );
});
