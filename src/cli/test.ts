import { mkdirSync, readdirSync, existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import type { RegressionTestOptions } from '../api/regression-test';
import { pathFrom, realPath } from '../system/paths';
import { printJson, printLine, printSkipped } from './terminal';
import { runTrial, type TrialFlags } from './trial-options';

const FAILED = 1;

export function registerTest(program: Command): void {
  program
    .command('add-test')
    .description('write a regression test from a capture, and a GitHub workflow that runs it')
    .argument('<log>', 'a capture that shows the finding')
    .requiredOption(
      '--install <copy>',
      'the Cacheblame that CI installs: a .tgz file or URL, or a git URL with #commit',
    )
    .option('--source <dir>', 'the folder with the source', '.')
    .option('--finding <which>', 'a cause, an id, or a place in the report such as 2')
    .option('--command <command>', 'start the program with this shell command, and give it the recorded input')
    .option('--driver <command>', 'a shell command that starts the program and plays the conversation itself')
    .option('--build <command>', 'a shell command that builds the program')
    .action(addTest);
  program
    .command('test')
    .description('replay regression tests; fail if the program breaks its cache again')
    .argument('[file...]', 'test files (default: all in cacheblame-tests)')
    .option('--yes', 'run the program and its tools without asking')
    .option('--update', 'accept the findings of this run as known')
    .option('--verbose', 'show what the program writes')
    .option('--json', 'print JSON')
    .action(runTests);
}

async function addTest(log: string, options: RegressionTestOptions): Promise<void> {
  const { regressionTest } = await import('../api/regression-test');
  const { files } = await regressionTest([log], { ...options, onSkipped: printSkipped });
  for (const { file, after } of files) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, after, { flag: 'wx' });
    printLine(`Wrote ${pathFrom(realPath('.'), file)}`);
  }
  printLine('The test holds what was typed and what the model replied, so read it before you commit it.');
  printLine('Next: cacheblame test');
}

async function runTests(given: string[], flags: TrialFlags & { update?: boolean }): Promise<void> {
  const [{ test }, { printCheck }] = await Promise.all([import('../api/test'), import('./print-check')]);
  const files = given.length ? given : await defaultTests();
  await runTrial(flags, async (options) => {
    const results = [];
    for (const file of files) {
      if (!flags.json) printLine(file);
      const result = await test(file, { ...options, update: flags.update });
      if (!flags.json) printCheck(result, result.folder);
      results.push({ file, ...result });
    }
    if (flags.json) printJson({ version: 1, tests: results });
    return results.every(({ passed }) => passed) ? 0 : FAILED;
  });
}

async function defaultTests(): Promise<string[]> {
  const { TEST_FOLDER } = await import('../api/regression-test');
  const names = existsSync(TEST_FOLDER) ? readdirSync(TEST_FOLDER).filter((name) => name.endsWith('.json')) : [];
  if (!names.length) throw new Error(`There is no test in ${TEST_FOLDER}. Write one with cacheblame add-test.`);
  return names.sort().map((name) => join(TEST_FOLDER, name));
}
