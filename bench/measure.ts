import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

const USAGE = 'data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))';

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

/** The median wall time and CPU time, and the peak memory, of three runs of Node. */
export async function ofProcess(args, env = {}) {
  const usages = [];
  const times = await repeated(3, () =>
    timed(async () => {
      const { stderr } = await promisify(execFile)(process.execPath, ['--import', USAGE, ...args], {
        env,
        maxBuffer: 1 << 28,
      });
      usages.push(JSON.parse(stderr.trim().split('\n').at(-1)));
    }),
  );
  return {
    ms: median(times),
    cpuMs: median(usages.map(({ userCPUTime, systemCPUTime }) => (userCPUTime + systemCPUTime) / 1000)),
    megabytes: Math.max(...usages.map(({ maxRSS }) => maxRSS / 1024)),
  };
}

/** Prints one figure. A figure over its target makes the run fail. */
export function show(work, value, target, unit, beside = '') {
  if (!(value <= target)) process.exitCode = 1;
  const figure = `${Number(value.toPrecision(3))} ${unit}`;
  console.log(
    `${value <= target ? 'ok  ' : 'OVER'} ${work.padEnd(58)}${figure.padStart(10)}  (target ${target})  ${beside}`,
  );
}
