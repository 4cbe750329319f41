import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { CaptureEncoder } from '../src/logs/store/encoder';
import { toolLoop } from './generate';
import { ofProcess, show } from './measure';
import { SHAPES, writeTranscripts } from './shapes';

/** Reads each line of a file, or of the files under a folder, and parses it. */
const PARSE_ONLY = `
  const fs = require('node:fs'), path = process.argv[1];
  const files = fs.statSync(path).isFile() ? [path] : fs.readdirSync(path, { recursive: true }).filter((name) => name.endsWith('.jsonl')).map((name) => path + '/' + name);
  (async () => {
    for (const file of files)
      for await (const line of require('node:readline').createInterface({ input: fs.createReadStream(file, { highWaterMark: 2 ** 20 }) })) JSON.parse(line);
  })();`;

const MOST_MEGABYTES = 300;

const seconds = ({ ms }) => `${(ms / 1000).toFixed(2)} s`;

export async function logs(folder) {
  const log = join(folder, 'log');
  for (const [title, size, target, write] of SHAPES) {
    write(log, size);
    const baseline = await ofProcess(['-e', PARSE_ONLY, log]);
    console.log(`${title}: parsed in ${seconds(baseline)}`);
    const whole = {};
    for (const [command, factor] of Object.entries({ report: 1, whatif: 2 })) {
      const run = await ofProcess(['dist/cli.js', command, log, '--json']);
      whole[command] = run;
      const beside = `${seconds(run)}, CPU: ${(run.cpuMs / baseline.cpuMs).toFixed(1)} ×`;
      show(`  ${command}, against parsing`, run.ms / baseline.ms, target * factor, '×', beside);
      show('    its peak memory', run.megabytes, MOST_MEGABYTES, 'MB');
    }
    if (write === writeTranscripts) console.log(`       ccusage sums them in ${seconds(await ccusage(folder, log))}`);
    rmSync(log, { recursive: true });
    if (size < 100) continue;
    write(log, size / 10);
    for (const [command, run] of Object.entries(whole)) {
      const tenth = await ofProcess(['dist/cli.js', command, log, '--json']);
      const memory = `memory: ${(run.megabytes / tenth.megabytes).toFixed(1)} ×`;
      show(`  ${command}, against a tenth of the turns`, run.ms / tenth.ms, 12, '×', memory);
    }
    rmSync(log, { recursive: true });
  }

  const encoder = new CaptureEncoder();
  let bytes = 0;
  for (const record of toolLoop(450))
    bytes += Buffer.byteLength(encoder.encode({ ...record, time: Date.parse(record.time) }));
  show('A tool loop of 450 turns (476 MB), as a stored capture', bytes / 1e6, 10, 'MB');
}

/** It only adds up the billed tokens, and so shows the least that reading transcripts can cost. */
function ccusage(folder, config) {
  execFileSync('npm', ['install', '--prefix', folder, '--no-audit', '--loglevel=error', 'ccusage@20.0.23']);
  const command = [join(folder, 'node_modules/.bin/ccusage'), 'daily', '--offline', '--json'];
  return ofProcess(command, { HOME: folder, CLAUDE_CONFIG_DIR: config });
}
