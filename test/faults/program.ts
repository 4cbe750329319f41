// A copy of one program of ../shared/faults, with its libraries and a provider.
import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { applyPatch, parsePatch } from 'diff';
import { expect } from 'vitest';
import { tempFolder } from '../capture/harness';
import { CLI, filesIn, writeFiles } from '../trial/programs';
import { startProvider } from './provider';

const FAULTS = resolve('../shared/faults');
/** Where .ci/run installs the libraries. */
const TOOLS = process.env.TOOLS ?? '';
/** Some programs name their provider's port. */
const WRITTEN_ADDRESS = '127.0.0.1:8900';

export function node(file, packages = 'agents/node') {
  return { command: ['node', file], bin: 'agents/node22/bin', modules: `${packages}/node_modules` };
}

export function python(file, environment = 'agents/py2') {
  return { command: ['python3', file], bin: `${environment}/bin` };
}

/** `added` are files that the program lacks, such as one that starts it. */
export async function copyOf(name, { command, bin, modules }, { claude, added } = {}) {
  if (!TOOLS) throw new Error('Set TOOLS to the folder in which .ci/run installs its tools.');
  const provider = await startProvider(claude);
  const root = realpathSync(tempFolder());
  const project = join(root, 'project');
  const log = join(root, 'capture.jsonl');

  const original = { ...(modules && { 'package.json': '{ "type": "module" }\n' }), ...added };
  for (const [file, text] of Object.entries(filesIn(join(FAULTS, name)))) {
    original[file] = text.replaceAll(WRITTEN_ADDRESS, `127.0.0.1:${provider.port}`);
  }
  mkdirSync(join(root, 'home'));

  const env = {
    PATH: join(TOOLS, bin) + delimiter + process.env.PATH,
    HOME: join(root, 'home'),
    ANTHROPIC_API_KEY: 'dummy',
    ANTHROPIC_BASE_URL: provider.url,
    OPENAI_API_KEY: 'dummy',
    OPENAI_BASE_URL: `${provider.url}/v1`,
  };

  function execute(file, args) {
    return new Promise((done) => {
      const child = execFile(file, args, { cwd: project, env }, (error, stdout, stderr) => {
        done({ code: error ? error.code : 0, stdout, stderr });
      });
      child.stdin.end();
    });
  }

  const cacheblame = (...args) => execute(process.execPath, [CLI, ...args]);

  async function json(...args) {
    const { code, stdout, stderr } = await cacheblame(...args, '--json');
    expect(stdout, stderr).not.toBe('');
    return { code, ...JSON.parse(stdout) };
  }

  /** What the provider gets from a process, which must succeed. */
  async function sentBy(running) {
    const { code, stderr } = await running;
    expect(code, stderr).toBe(0);
    return provider.requests.splice(0);
  }

  /** Runs the program as it is now, without Cacheblame. */
  const run = (args = command.slice(1)) => sentBy(execute(command[0], args));

  /** The edits that claim to lose nothing. A user may apply any of them untried. */
  async function offers(cause = 'dynamic-value') {
    restore();
    const { findings } = await json('fix', log, '--dry-run');
    const finding = findings.find((each) => each.cause === cause);
    const choices = finding.choices.filter(({ loss }) => loss === null);
    expect(choices).not.toEqual([]);
    return choices.map(({ id, note, patch }) => ({ id, note, apply: () => restoreWith(patch) }));
  }

  function restoreWith(patch) {
    restore();
    for (const change of parsePatch(patch)) {
      const file = change.newFileName.replace('b/', '');
      writeFiles(project, { [file]: applyPatch(original[file] ?? '', change) });
    }
  }

  function restore() {
    rmSync(project, { recursive: true, force: true });
    writeFiles(project, original);
    if (modules) symlinkSync(join(TOOLS, modules), join(project, 'node_modules'));
  }

  restore();
  return {
    log,
    provider,
    original,
    cacheblame,
    json,
    run,
    offers,
    restore,
    capture: (file = log) => sentBy(cacheblame('run', '--out', file, '--', ...command)),
    read: (file) => readFileSync(join(project, file), 'utf8'),
    write: (files) => writeFiles(project, files),
    async fix() {
      const result = await json('fix', log, '--yes');
      expect(result.code, JSON.stringify(result)).toBe(0);
      return result;
    },
  };
}
