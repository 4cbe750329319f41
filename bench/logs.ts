import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { CaptureEncoder } from '../src/logs/store/encoder';
import { toolLoop, writeLog } from './generate';
import { ofProcess, show } from './measure';

const PARSE_ONLY = `
  const input = require('node:fs').createReadStream(process.argv[1], { highWaterMark: 2 ** 20 });
  require('node:readline').createInterface({ input }).on('line', JSON.parse);`;

const seconds = ({ ms }) => `${(ms / 1000).toFixed(2)} s`;

export async function logs(folder) {
  const long = writeLog(join(folder, 'long.jsonl'), 450);
  const size = `${Math.round(statSync(long).size / 1e6)} MB`;
  const [baseline, report] = [await ofProcess('-e', PARSE_ONLY, long), await ofProcess('dist/cli.js', 'report', long)];
  show(
    `report on 450 turns (${size}), against parsing alone`,
    report.ms / baseline.ms,
    1.5,
    '×',
    `${seconds(report)} against ${seconds(baseline)}`,
  );
  show('  its peak memory', report.megabytes, 400, 'MB', `parsing alone: ${Math.round(baseline.megabytes)} MB`);
  rmSync(long);

  const encoder = new CaptureEncoder();
  let bytes = 0;
  for (const record of toolLoop(450))
    bytes += Buffer.byteLength(encoder.encode({ ...record, time: Date.parse(record.time) }));
  show('  as a stored capture', bytes / 1e6, 10, 'MB');

  const runs = [];
  for (const conversations of [100, 1000]) {
    const file = writeLog(join(folder, 'wide.jsonl'), 10, conversations);
    runs.push(await ofProcess('dist/cli.js', 'report', file));
    rmSync(file);
  }
  show(
    'report on 10,000 turns, against 1,000',
    runs[1].ms / runs[0].ms,
    12,
    '×',
    `${seconds(runs[1])} against ${seconds(runs[0])}`,
  );
}
