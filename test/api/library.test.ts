import { execFileSync, execSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { writeTypes } from '../../scripts/types.mjs';
import { tempFolder } from '../capture/harness';
import { cacheblame } from '../cli/product';
import { clockedProject } from './project';

const USER = `import { brief, check, compare, diff, htmlReport, lint, report, template, whatIf, type Comparison } from 'cacheblame';
const comparison: Comparison = await compare(['before.jsonl', 'after.jsonl']);
// @ts-expect-error The types are real ones.
comparison.runs[0].totals.nothing;
export const answers = {
  comparison,
  report: await report(['before.jsonl'], { source: '.' }),
  lint: await lint('.'),
  diff: await diff(['before.jsonl']),
  whatIf: await whatIf(['before.jsonl']),
  passed: (await check(['before.jsonl'])).passed,
  brief: await brief(['before.jsonl']),
  template: await template('chat_template.jinja'),
};
await htmlReport(['before.jsonl'], 'report.html');
console.log(JSON.stringify(answers));
`;

test('the packed library works outside the checkout, with types, and gives what the command line prints', async () => {
  // Packing the checkout itself would build again, under the feet of other tests.
  const [stage, home] = [tempFolder(), tempFolder()];
  for (const name of ['dist', '.npmignore']) cpSync(name, join(stage, name), { recursive: true });
  writeFileSync(
    join(stage, 'package.json'),
    JSON.stringify({ ...JSON.parse(readFileSync('package.json', 'utf8')), scripts: {} }),
  );
  writeTypes(join(stage, 'dist', 'types'));
  const env = { PATH: process.env.PATH, SystemRoot: process.env.SystemRoot, HOME: home, USERPROFILE: home };
  execSync('npm pack --silent --offline', { cwd: stage, env });
  const tarball = readdirSync(stage).find((name) => name.endsWith('.tgz'));

  const { root } = clockedProject(' ```\u001b[2J');
  cpSync(join(stage, tarball), join(root, tarball));
  execSync(`npm install --silent --offline --no-save --prefix . ./${tarball}`, { cwd: root, env });
  cpSync('examples/local-model/chat_template.jinja', join(root, 'chat_template.jinja'));
  const user = join(root, 'user.mts');
  writeFileSync(user, USER);
  const options = {
    strict: true,
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2022,
    types: [],
    skipDefaultLibCheck: true,
  };
  const program = ts.createProgram([user], options);
  expect(ts.getPreEmitDiagnostics(program).map(({ file, messageText }) => [file?.fileName, messageText])).toEqual([]);
  program.emit(program.getSourceFile(user));

  const answers = JSON.parse(execFileSync(process.execPath, ['user.mjs'], { cwd: root, env }).toString());
  const printed = async (...args) => JSON.parse((await cacheblame(root, [...args, '--json'])).stdout);
  const [comparison, report, lint, diff, whatIf, template] = await Promise.all([
    printed('compare', 'before.jsonl', 'after.jsonl'),
    printed('report', 'before.jsonl', '--source', '.'),
    printed('lint', '.'),
    printed('diff', 'before.jsonl'),
    printed('whatif', 'before.jsonl'),
    printed('template', 'chat_template.jinja'),
  ]);
  expect(report.findings).toHaveLength(1);
  expect(answers).toMatchObject({ comparison, report, lint, diff, whatIf, template, passed: false });
  expect(readFileSync(join(root, 'report.html'), 'utf8')).toContain('Clock in system prompt');
  // A prompt can neither end its fence nor reach the terminal.
  expect(answers.brief).toMatch(/^````text\nClock in system prompt[^]*?^````$/m);
  expect(answers.brief).not.toContain('\u001b');
});
