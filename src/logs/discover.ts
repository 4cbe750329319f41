import { open, readdir, realpath } from 'node:fs/promises';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { escapePath, glob } from 'tinyglobby';
import { asArray, asString, at, type JsonObject } from '../core/json';
import { typedText } from './formats/codex/history';
import { list, type Listed } from './listing';
import { RecordSplitter } from './records';
import { SharingParser } from './sharing';

export interface Conversation {
  path: string;
  client: 'claude-code' | 'codex';
  /** Untrusted text, on one line. */
  title: string;
  /** Epoch milliseconds. */
  modified: number;
}

export interface Places {
  home: string;
  env: Record<string, string | undefined>;
  workspaces: string[];
}

/** Claude Code cuts a longer folder name, and adds a hash. */
const MAX_SLUG = 200;
const MAX_FILES = 2000;
const META_BYTES = 4 * 1024;
const TITLE_BYTES = 256 * 1024;
const MAX_TITLE = 80;

/** The Claude Code and Codex conversations that ran in these workspaces, newest first. Reads only the ends of files. */
export async function findConversations({ home, env, workspaces }: Places, limit = 20): Promise<Conversation[]> {
  const real = await Promise.all(workspaces.map((folder) => realpath(folder).catch(() => folder)));
  const roots = [...workspaces, ...real].map((folder) => resolve(folder));
  if (roots.length === 0) return [];
  const transcripts = await transcriptsOf(join(env.CLAUDE_CONFIG_DIR || join(home, '.claude'), 'projects'), roots);
  const rollouts = (await list([join(env.CODEX_HOME || join(home, '.codex'), 'sessions')])).files;
  const candidates = [
    ...transcripts.map((listed) => ({ ...listed, client: 'claude-code' as const })),
    ...rollouts
      .filter(({ file }) => file.endsWith('.jsonl'))
      .map((listed) => ({ ...listed, client: 'codex' as const })),
  ].sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);

  const found: Conversation[] = [];
  for (const candidate of candidates.slice(0, MAX_FILES)) {
    if (found.length >= limit) break;
    const { file, client, stats } = candidate;
    const title = await (client === 'codex' ? rolloutTitle : transcriptTitle)(candidate, roots).catch(() => undefined);
    if (title !== undefined) found.push({ path: file, client, title: oneLine(title), modified: stats.mtimeMs });
  }
  return found;
}

/** The files that the user's globs name. A relative glob is tried in every workspace. */
export async function expandLogGlobs(globs: string[], { home, workspaces }: Omit<Places, 'env'>): Promise<string[]> {
  const slashed = (path: string): string => path.replaceAll(sep, '/');
  const patterns = globs.map((pattern) => slashed(pattern).replace(/^~(?=\/)/, () => escapePath(slashed(home))));
  const options = { absolute: true, dot: true, ignore: ['**/node_modules/**', '**/.git/**'] };
  const found = await Promise.all(
    workspaces.length > 0
      ? workspaces.map((cwd) => glob(patterns, { ...options, cwd }))
      : [
          glob(
            patterns.filter((pattern) => isAbsolute(pattern)),
            { ...options, cwd: home },
          ),
        ],
  );
  return [...new Set(found.flat().map((file) => resolve(file)))].sort();
}

/** A project's folder is named after its path, so a workspace's subfolders share the start of that name. */
async function transcriptsOf(projects: string, roots: string[]): Promise<Listed[]> {
  const slugs = roots.map((root) =>
    root
      .replace(/[^a-zA-Z0-9]/g, '-')
      .slice(0, MAX_SLUG)
      .toLowerCase(),
  );
  const files = [];
  for (const project of await readdir(projects).catch(() => [])) {
    if (!slugs.some((slug) => project.toLowerCase().startsWith(slug))) continue;
    const names = await readdir(join(projects, project)).catch(() => []);
    files.push(
      ...names.filter((name) => /^(?!agent-).*\.jsonl$/.test(name)).map((name) => join(projects, project, name)),
    );
  }
  return (await list(files)).files;
}

async function transcriptTitle({ file, stats }: Listed, roots: string[]): Promise<string | undefined> {
  const head = await bytesOf(file, 0, TITLE_BYTES);
  const tail = stats.size > TITLE_BYTES ? await bytesOf(file, stats.size - TITLE_BYTES, TITLE_BYTES) : Buffer.alloc(0);
  const rows = [...recordsOf(head), ...recordsOf(tail.subarray(tail.indexOf('\n') + 1))];
  const cwd = rows.find((row) => row.cwd)?.cwd;
  if (!isInside(asString(cwd), roots)) return undefined;
  const latest = (key: string): string | undefined => asString(rows.findLast((row) => row[key])?.[key]);
  const typed = rows
    .filter((row) => row.type === 'user' && !row.isMeta)
    .map(({ message }) => at(message, 'content'))
    .map((content) => asString(content) ?? asString(at(asArray(content).at(-1), 'text')))
    .find((text) => text && !text.startsWith('<'));
  return latest('customTitle') ?? latest('aiTitle') ?? typed ?? latest('lastPrompt') ?? '';
}

async function rolloutTitle({ file }: Listed, roots: string[]): Promise<string | undefined> {
  // The first row is long, and all workspaces share these folders, so only its start is looked at.
  const meta = (await bytesOf(file, 0, META_BYTES)).toString();
  const cwd = /"cwd":\s*("(?:[^"\\]|\\.)*")/.exec(meta)?.[1];
  if (!cwd || /"subagent"\s*:/.test(meta) || !isInside(JSON.parse(cwd) as string, roots)) return undefined;
  const items = recordsOf(await bytesOf(file, 0, TITLE_BYTES)).filter((row) => row.type === 'response_item');
  return items.map((row) => typedText(row.payload)).find(Boolean) ?? '';
}

function isInside(folder: string | undefined, roots: string[]): boolean {
  const paths = folder && isAbsolute(folder) ? roots.map((root) => relative(root, folder)) : [];
  return paths.some((path) => path.split(sep)[0] !== '..' && !isAbsolute(path));
}

function oneLine(title: string): string {
  const characters = [
    ...title
      .slice(0, MAX_TITLE * 10)
      .replace(/\s+/g, ' ')
      .trim(),
  ];
  if (characters.length === 0) return 'Untitled';
  return characters.length > MAX_TITLE ? `${characters.slice(0, MAX_TITLE - 1).join('')}…` : characters.join('');
}

async function bytesOf(file: string, position: number, length: number): Promise<Buffer> {
  const handle = await open(file);
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(length), 0, length, position);
    return buffer.subarray(0, bytesRead);
  } finally {
    await handle.close();
  }
}

function recordsOf(bytes: Buffer): JsonObject[] {
  const records: JsonObject[] = [];
  new RecordSplitter(new SharingParser(), { record: (record) => records.push(record), unreadable() {} }).push(bytes);
  return records;
}
