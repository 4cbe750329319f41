import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Remote } from '../src/worker/remote';
import { writeProject } from './generate';
import { median, ofProcess, repeated, show, timed } from './measure';

export async function lint(folder) {
  const project = writeProject(join(folder, 'project'), 500);
  const { ms } = await ofProcess(['dist/cli.js', 'lint', project]);
  const worker = new Remote(resolve('dist/source-worker.js'), { onEvent() {}, onCrash: console.error });
  await worker.call('open', [project]);
  const { marks } = await worker.call('marks', [], true);
  show('lint of 100,000 lines', ms / 1000, 5, 's', `${marks.length} findings`);

  const file = join(project, 'module250.ts');
  const times = await repeated(9, (i) =>
    timed(async () => {
      await worker.call('update', [{ file, text: `${readFileSync(file, 'utf8')}export const edit = ${i};\n` }]);
      await worker.call('marks', [], true);
    }),
  );
  show('  again after one edit', median(times), 100, 'ms');
  worker.dispose();

  const runs = [];
  for (const count of [1000, 10_000])
    runs.push(await ofProcess(['dist/cli.js', 'lint', writeProject(join(folder, `${count}`), count)]));
  const [small, large] = runs.map(({ ms }) => ms / 1000);
  show(
    'lint of 10,000 files, against 1,000',
    large / small,
    12,
    '×',
    `${large.toFixed(1)} s against ${small.toFixed(1)} s`,
  );
}
