// Where OpenCode keeps its conversations.
import { dirname, join } from 'node:path';
import { asNumber, asObject, asString, at } from '../../core/base/json';
import { variableIn } from '../../system/environment';
import { readJson } from '../files/json-file';
import { list } from '../files/listing';
import { sessionPath } from '../files/session-path';
import { withDatabase } from '../files/sqlite';
import { sessionsIn } from '../formats/opencode/database';
import { type FoundConversation, isInWorkspace, namesIn, type Places } from './conversation';

/** A build from another channel than the stable one has a database of its own. */
const DATABASE = /^opencode(-[\w.-]+)?\.db$/;

export async function openCodeConversations({ home, env }: Places, roots: string[]): Promise<FoundConversation[]> {
  const folder = join(variableIn(env, 'XDG_DATA_HOME') || join(home, '.local', 'share'), 'opencode');
  const databases = (await namesIn(folder)).filter((name) => DATABASE.test(name));
  // The version that brought the database copied the older files into it.
  if (databases.length === 0) return inFiles(join(folder, 'storage', 'session'), roots);
  return databases.flatMap((name) => inDatabase(join(folder, name), roots));
}

function inDatabase(file: string, roots: string[]): FoundConversation[] {
  try {
    return withDatabase(file, sessionsIn)
      .filter(({ parent, directory }) => !parent && isInWorkspace(directory, roots))
      .map(({ id, title, updated }) => ({ path: sessionPath(file, id), client: 'opencode', title, modified: updated }));
  } catch {
    // It is being written, and the next look will find it whole.
    return [];
  }
}

function inFiles(sessions: string, roots: string[]): FoundConversation[] {
  const found: FoundConversation[] = [];
  for (const { file, stats } of list([sessions]).files) {
    const { id, parentID, directory, title, time } = asObject(readJson(file));
    if (typeof id !== 'string' || !/^ses_\w+$/.test(id) || parentID || !isInWorkspace(asString(directory), roots))
      continue;
    const path = join(dirname(sessions), 'message', id);
    const modified = asNumber(at(time, 'updated')) ?? stats.mtimeMs;
    found.push({ path, client: 'opencode', title: asString(title) ?? '', modified });
  }
  return found;
}
