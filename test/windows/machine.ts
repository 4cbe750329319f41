import { mkdirSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative, win32 } from 'node:path';
import { inject } from 'vitest';
import { MODEL, writeFiles } from '../trial/programs';

const { root, windowsRoot, port, env: systemVariables } = inject('windows');

export const CLI = win32.join(windowsRoot, 'Cache blâme', 'dist', 'cli.js');

/** A user on Windows, whose project lies in their home folder, has an awkward name, and ends its lines in CRLF. */
export function user(files = {}) {
  const base = mkdtempSync(join(root, 'user-'));
  const onWindows = (path) => win32.join(windowsRoot, relative(root, path));
  const home = join(base, 'Zoë O’Neil');
  const project = join(home, 'ferry (new) & old');
  const temporary = join(home, 'AppData', 'Local', 'Temp');
  mkdirSync(temporary, { recursive: true });
  const texts = Object.entries({ 'model.mjs': MODEL, ...files });
  writeFiles(project, Object.fromEntries(texts.map(([name, text]) => [name, text.replaceAll('\n', '\r\n')])));
  const env = {
    ...systemVariables,
    USERPROFILE: onWindows(home),
    APPDATA: onWindows(join(home, 'AppData', 'Roaming')),
    LOCALAPPDATA: onWindows(join(home, 'AppData', 'Local')),
    TEMP: onWindows(temporary),
    TMP: onWindows(temporary),
  };

  /** Gives the exit code and the output. */
  async function run(command, options = {}) {
    const body = { command, cwd: onWindows(project), ...options, env: { ...env, ...options.env } };
    const response = await fetch(`http://127.0.0.1:${port}`, { method: 'POST', body: JSON.stringify(body) });
    return response.json();
  }

  return {
    base,
    project,
    onWindows,
    /** The project's folder, as Windows names it. */
    folder: onWindows(project),
    log: onWindows(join(base, 'capture.jsonl')),
    run,
    cacheblame: (args, options?) => run(['node', CLI, ...args], options),
    read: (name) => readFileSync(join(project, name), 'utf8'),
    leftovers: () => readdirSync(temporary).filter((name) => name.startsWith('cacheblame-')),
  };
}
