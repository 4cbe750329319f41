// Scores the built command line on labelled cases: does it name the right cause, and the right line first?
// usage: node scripts/score.mjs [FOLDER [LEAST_RIGHT]]   CONTRIBUTING.md says what a case is.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { glob } from 'tinyglobby';

const LABEL = /<- ([a-z-]+)\s*$/;
const CLI = resolve('dist/cli.js');

const home = await mkdtemp(join(tmpdir(), 'cacheblame-score-'));
const env = { PATH: process.env.PATH, SystemRoot: process.env.SystemRoot, HOME: home, USERPROFILE: home };

async function cacheblame(cwd, ...args) {
  const { stdout } = await promisify(execFile)(process.execPath, [CLI, ...args], { cwd, env, maxBuffer: 2 ** 28 });
  return stdout;
}

async function labelsIn(folder) {
  const labels = [];
  for (const file of await glob('**/*.{js,mjs,cjs,jsx,ts,tsx,py}', { cwd: folder, ignore: ['**/node_modules'] })) {
    const lines = (await readFile(join(folder, file), 'utf8')).split('\n');
    for (const [index, text] of lines.entries()) {
      const cause = LABEL.exec(text)?.[1];
      if (cause) labels.push({ cause, place: `${file}:${index + 1}` });
    }
  }
  return labels;
}

async function logOf(folder, name) {
  const stored = join(folder, 'log.jsonl');
  if (existsSync(stored)) return stored;
  const captured = join(home, `${name}.jsonl`);
  await cacheblame(folder, 'run', '--offline', '--out', captured, '--', process.execPath, 'agent.mjs');
  return captured;
}

/** What is wrong with the findings of one case. */
function mistakesOf(findings, labels) {
  const mistakes = [];
  for (const { cause, place } of labels) {
    const found = findings.filter((finding) => finding.cause === cause);
    const places = found.map(({ locations: [first] }) => (first ? `${first.file}:${first.line}` : 'no line'));
    if (found.length === 0) mistakes.push(`missed ${cause}`);
    else if (!places.includes(place)) mistakes.push(`blamed ${cause} on ${places.join(', ')}, and not on ${place}`);
  }
  for (const { cause, isAdvisory } of findings) {
    if (!isAdvisory && !labels.some((label) => label.cause === cause)) mistakes.push(`false ${cause}`);
  }
  return mistakes;
}

const root = resolve(process.argv[2] ?? 'test/cases');
const cases = (await readdir(root, { withFileTypes: true })).filter((entry) => entry.isDirectory());
let right = 0;
try {
  for (const { name } of cases) {
    const folder = join(root, name);
    const report = await cacheblame(folder, 'report', await logOf(folder, name), '--source', '.', '--json');
    const mistakes = mistakesOf(JSON.parse(report).findings, await labelsIn(folder));
    if (mistakes.length === 0) right++;
    console.log(mistakes.length === 0 ? `ok     ${name}` : `WRONG  ${name}: ${mistakes.join('; ')}`);
  }
} finally {
  await rm(home, { recursive: true });
}
console.log(`${right} of ${cases.length} cases are right.`);
process.exitCode = right >= Number(process.argv[3] ?? 1) ? 0 : 1;
