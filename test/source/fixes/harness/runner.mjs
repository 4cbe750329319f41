// Runs bundled agents one after another, so the SDKs load once. The clock shows the time in the file "clock".
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';

const now = () => Number(readFileSync('clock', 'utf8'));
globalThis.Date = new Proxy(Date, {
  construct: (target, values) => new target(...(values.length ? values : [now()])),
  get: (target, key) => (key === 'now' ? now : target[key]),
});
console.log = () => {};

let runs = 0;
for await (const line of createInterface({ input: process.stdin })) {
  const job = JSON.parse(line);
  process.chdir(job.folder);
  process.argv = ['node', job.main, ...job.questions];
  Object.assign(process.env, job.env);
  const error = await import(`${pathToFileURL(job.main)}?${runs++}`).then(
    () => null,
    (error) => error.stack,
  );
  process.stdout.write(`${JSON.stringify(error)}\n`);
}
