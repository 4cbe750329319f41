import { readdir, readFile, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Environment } from '../system/environment';

const ENV_FILE = /^\.env(?:\..+)?$|\.env$/;
const SAMPLE = /example|sample|template|\.dist$|\.bak$/i;
const FOREIGN_FOLDER = /^(?:\.|node_modules$|venv$|site-packages$|vendor$|__pycache__$)/;
const MAX_LEVELS = 3;
const MAX_FOLDERS = 500;
const MAX_FILE_BYTES = 1024 * 1024;

/**
 * The env files that an agent started in this folder might load: those above it, since python-dotenv searches upwards,
 * and those of the packages below it.
 */
export async function findEnvFiles(folder: string): Promise<string[]> {
  const queue = [{ path: folder, level: 0 }];
  for (let path = folder; dirname(path) !== path; path = dirname(path)) {
    queue.push({ path: dirname(path), level: Infinity });
  }
  const files: string[] = [];
  for (const { path, level } of queue) {
    for (const entry of await readdir(path, { withFileTypes: true }).catch(() => [])) {
      if (!entry.isDirectory()) {
        const loaded = level === Infinity ? entry.name === '.env' : ENV_FILE.test(entry.name);
        if (loaded && !SAMPLE.test(entry.name)) files.push(join(path, entry.name));
      } else if (level < MAX_LEVELS && queue.length < MAX_FOLDERS && !FOREIGN_FOLDER.test(entry.name)) {
        queue.push({ path: join(path, entry.name), level: level + 1 });
      }
    }
  }
  return files;
}

/**
 * The file's variables, or none if it cannot be read. `util.parseEnv` would miss the `NAME: value` lines that dotenv
 * accepts, and a base URL that we miss sends a gateway's key to the vendor.
 */
export async function readEnvFile(file: string): Promise<Record<string, string>> {
  // Some password managers make .env a named pipe, and reading one would wait.
  const info = await stat(file).catch(() => undefined);
  if (!info?.isFile() || info.size > MAX_FILE_BYTES) return {};
  const text = await readFile(file, 'utf8').catch(() => '');
  const lines = text.matchAll(/^[^\S\r\n]*(?:export[ \t]+)?(\w+)[ \t]*[=:][ \t]*(?:(["'`])(.*?)\2|([^\r\n#]*))/gm);
  return Object.fromEntries([...lines].map(([, name = '', , quoted, bare = '']) => [name, quoted ?? bare.trim()]));
}

/** The variables that a program started in this folder could get, from these environments or from an env file. */
export async function variableNames(folder: string, environments: Environment[]): Promise<string[]> {
  const fromFiles = await Promise.all((await findEnvFiles(folder)).map(readEnvFile));
  return [...environments, ...fromFiles].flatMap((values) => Object.keys(values).filter((name) => values[name]));
}
