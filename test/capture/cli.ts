import { Command } from 'commander';
import { registerRun } from '../../src/cli/run';

const program = new Command('cacheblame');
registerRun(program);
await program.parseAsync();
