import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

const PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function repeated(times, work) {
  const results = [];
  for (let i = 0; i < times; i++) results.push(await work(i));
  return results;
}

/** The median wall time and the peak memory of three runs of Node. */
export async function ofProcess(args, env = {}) {
  let megabytes = 0;
  const times = await repeated(3, () =>
    timed(async () => {
      const { stderr } = await promisify(execFile)(process.execPath, ['--import', PEAK, ...args], {
        env,
        maxBuffer: 1 << 28,
      });
      megabytes = Math.max(megabytes, Number(stderr.trim().split('\n').at(-1)) / 1024);
    }),
  );
  return { ms: median(times), megabytes };
}

/** Prints one figure. A figure over its target makes the run fail. */
export function show(work, value, target, unit, beside = '') {
  if (!(value <= target)) process.exitCode = 1;
  const figure = `${Number(value.toPrecision(3))} ${unit}`;
  console.log(
    `${value <= target ? 'ok  ' : 'OVER'} ${work.padEnd(58)}${figure.padStart(10)}  (target ${target})  ${beside}`,
  );
}
