#!/usr/bin/env node
import { Command } from 'commander';
import { registerReport } from './report';

const program = new Command('cacheblame');
registerReport(program);
await program.parseAsync();
