#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { registerBrief } from './brief';
import { registerCheck } from './check';
import { registerCompare } from './compare';
import { registerDiff } from './diff';
import { registerExport } from './export';
import { registerFix } from './fix';
import { registerLint } from './lint';
import { registerMcp } from './mcp';
import { registerParts } from './parts';
import { registerReport } from './report';
import { registerRun } from './run';
import { registerTemplate } from './template';
import { printable } from './terminal';
import { registerTest } from './test';
import { tuneFor } from './v8-flags';
import { registerVerify } from './verify';
import { registerWhatif } from './whatif';

const BAD_USAGE = 2;

// A reader such as `head` may close the pipe before the output ends.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

const program = new Command('cacheblame')
  .description('Finds what breaks an agent’s prompt cache, what it costs, and the line of code behind it.')
  .version(version)
  .enablePositionalOptions()
  .exitOverride();
const commands = [
  registerReport,
  registerDiff,
  registerParts,
  registerRun,
  registerFix,
  registerVerify,
  registerExport,
  registerLint,
  registerTemplate,
  registerWhatif,
  registerCheck,
  registerTest,
  registerCompare,
  registerBrief,
  registerMcp,
];
for (const register of commands) register(program);
program.hook('preAction', (_, command) => tuneFor(command.name()));

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) console.error(`cacheblame: ${printable((error as Error).message)}`);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : BAD_USAGE;
}
