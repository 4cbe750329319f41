// Finds the logs that coding agents keep of a workspace.
import { hash } from 'node:crypto';
import { join, resolve } from 'node:path';
import { asString, at, type JsonObject } from '../../core/base/json';
import { variableIn } from '../../system/environment';
import { realPath } from '../../system/paths';
import { typedInPi } from '../formats/pi';
import { list, type Listed } from '../files/listing';
import { typedInClaude } from '../formats/claude/record';
import { typedText } from '../formats/codex/history';
import { ARCHIVE } from '../formats/codex/threads';
import { RecordSplitter } from '../framing/records';
import { SharingParser } from '../json/sharing';
import { CLINE_CLIENTS } from './cline';
import { bytesOf, type Client, type FoundConversation, isInWorkspace, namesIn, type Places } from './conversation';
import { openCodeConversations } from './opencode';

export type { FoundConversation, Places };

/** Claude Code cuts a longer folder name, and adds a hash. */
const MAX_SLUG = 200;
const MAX_FILES = 2000;
const META_BYTES = 4 * 1024;
const TITLE_BYTES = 256 * 1024;
const MAX_TITLE = 80;

const CLIENTS: Client[] = [
  {
    id: 'claude-code',
    paths: ({ home, env }, roots) =>
      sessionsIn(join(variableIn(env, 'CLAUDE_CONFIG_DIR') || join(home, '.claude'), 'projects'), roots),
    name: /[\\/](?!agent-)[^\\/]*\.jsonl$/,
    title: transcriptTitle,
  },
  {
    id: 'codex',
    paths: ({ home, env }) =>
      ['sessions', ARCHIVE].map((name) => join(variableIn(env, 'CODEX_HOME') || join(home, '.codex'), name)),
    name: /\.jsonl(\.zst)?$/,
    title: rolloutTitle,
  },
  {
    id: 'copilot',
    paths: ({ storage }) => (storage ? [join(storage, 'GitHub.copilot-chat', 'debug-logs')] : []),
    name: /[\\/]main\.jsonl$/,
    title: copilotTitle,
  },
  {
    id: 'gemini-cli',
    async paths({ home, env }) {
      const projects = join(variableIn(env, 'GEMINI_CLI_HOME') || home, '.gemini', 'tmp');
      return (await namesIn(projects)).map((project) => join(projects, project, 'chats'));
    },
    name: /[\\/]session-[^\\/]*\.jsonl?$/,
    title: geminiTitle,
  },
  {
    id: 'pi',
    paths: ({ home, env }, roots) =>
      sessionsIn(join(variableIn(env, 'PI_CODING_AGENT_DIR') || join(home, '.pi', 'agent'), 'sessions'), roots),
    name: /\.jsonl$/,
    title: piTitle,
  },
  ...CLINE_CLIENTS,
];

/** The conversations that ran in these workspaces, newest first. Reads only the ends of files. */
export async function findConversations(places: Places, limit = 20): Promise<FoundConversation[]> {
  const roots = places.workspaces.flatMap((folder) => [resolve(folder), realPath(folder)]);
  if (roots.length === 0) return [];
  const byClient = CLIENTS.map(async (client) => {
    const { files } = list(await client.paths(places, roots));
    return files.filter(({ file }) => client.name.test(file)).map((listed) => ({ ...listed, client }));
  });
  const candidates = (await Promise.all(byClient)).flat().sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);

  const found: FoundConversation[] = [];
  for (const { file, stats, client } of candidates.slice(0, MAX_FILES)) {
    if (found.length >= limit) break;
    const title = await client.title({ file, stats }, roots).catch(() => undefined);
    if (title !== undefined) found.push({ path: file, client: client.id, title, modified: stats.mtimeMs });
  }
  return [...found, ...(await openCodeConversations(places, roots))]
    .sort((a, b) => b.modified - a.modified)
    .slice(0, limit)
    .map((conversation) => ({ ...conversation, title: oneLine(conversation.title) }));
}

/** A project's folder is named after its path, so a workspace's subfolders share the start of that name. */
async function sessionsIn(projects: string, roots: string[]): Promise<string[]> {
  const slugOf = (path: string): string =>
    path
      .replace(/[^a-zA-Z0-9]/g, '-')
      .slice(0, MAX_SLUG)
      .replace(/^-+/, '')
      .toLowerCase();
  const own = (await namesIn(projects)).filter((name) => roots.some((root) => slugOf(name).startsWith(slugOf(root))));
  const names = own.map(async (project) =>
    (await namesIn(join(projects, project))).map((name) => join(projects, project, name)),
  );
  return (await Promise.all(names)).flat().filter((file) => file.endsWith('.jsonl'));
}

async function transcriptTitle(listed: Listed, roots: string[]): Promise<string | undefined> {
  const { stats } = listed;
  const head = await bytesOf(listed, TITLE_BYTES);
  const tail =
    stats.size > TITLE_BYTES ? await bytesOf(listed, TITLE_BYTES, stats.size - TITLE_BYTES) : Buffer.alloc(0);
  const rows = [...recordsOf(head), ...recordsOf(tail.subarray(tail.indexOf('\n') + 1))];
  const cwd = rows.find((row) => row.cwd)?.cwd;
  if (!isInWorkspace(asString(cwd), roots)) return undefined;
  const latest = (key: string): string | undefined => asString(rows.findLast((row) => row[key])?.[key]);
  const typed = rows.map(typedInClaude).find(Boolean);
  return latest('customTitle') ?? latest('aiTitle') ?? typed ?? latest('lastPrompt') ?? '';
}

async function rolloutTitle(listed: Listed, roots: string[]): Promise<string | undefined> {
  // The first row is long, and all workspaces share these folders, so only its start is looked at.
  const meta = (await bytesOf(listed, META_BYTES)).toString('utf8', 0, META_BYTES);
  const cwd = /"cwd":\s*("(?:[^"\\]|\\.)*")/.exec(meta)?.[1];
  if (!cwd || /"subagent"\s*:/.test(meta) || !isInWorkspace(JSON.parse(cwd) as string, roots)) return undefined;
  const items = recordsOf(await bytesOf(listed, TITLE_BYTES)).filter((row) => row.type === 'response_item');
  return items.map((row) => typedText(row.payload)).find(Boolean) ?? '';
}

async function copilotTitle(listed: Listed): Promise<string | undefined> {
  const rows = recordsOf(await bytesOf(listed, TITLE_BYTES));
  return asString(
    at(
      rows.find(({ type }) => type === 'user_message'),
      'attrs',
      'content',
    ),
  );
}

/** A session names its project by the hash of its path. An older one is a single document, of which this is the start. */
async function geminiTitle(listed: Listed, roots: string[]): Promise<string | undefined> {
  const meta = (await bytesOf(listed, META_BYTES)).toString();
  if (!roots.some((root) => meta.includes(hash('sha256', root)))) return undefined;
  const head = (await bytesOf(listed, TITLE_BYTES)).toString();
  const typed = /"type":\s*"user",\s*"content":\s*(?:\[\s*\{\s*"text":\s*)?("(?!<)(?:[^"\\]|\\.)*")/.exec(head)?.[1];
  return typed ? (JSON.parse(typed) as string) : '';
}

async function piTitle(listed: Listed, roots: string[]): Promise<string | undefined> {
  const rows = recordsOf(await bytesOf(listed, TITLE_BYTES));
  if (!isInWorkspace(asString(rows[0]?.cwd), roots)) return undefined;
  return rows.map(({ message }) => typedInPi(message)).find(Boolean) ?? '';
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

function recordsOf(bytes: Buffer): JsonObject[] {
  const records: JsonObject[] = [];
  new RecordSplitter(new SharingParser(), { record: (record) => records.push(record), unreadable() {} }).push(bytes);
  return records;
}
