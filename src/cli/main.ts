#!/usr/bin/env node
import { Command } from 'commander';

const program = new Command('cacheblame');
await program.parseAsync();
