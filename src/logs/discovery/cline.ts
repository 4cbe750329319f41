// Where Cline and its forks keep their conversations.
import { dirname, join } from 'node:path';
import { asArray, asObject, asString, at, type JsonObject } from '../../core/base/json';
import { variableIn } from '../../system/environment';
import { readJson } from '../files/json-file';
import { list, type Listed } from '../files/listing';
import { TASK_FILE } from '../formats/cline/format';
import { withoutTags } from '../formats/cline/session';
import { bytesOf, type Client, isInWorkspace, namesIn, type Places } from './conversation';

const FIRST_TEXT = /"text":\s*("(?:[^"\\]|\\.){0,2000}?)(?:"|\\n)/;
/** As the first message tells the model. */
const FOLDER = /# Current (?:Working|Workspace) Directory \((.+?)\) Files/;
const HEAD_BYTES = 64 * 1024;

export const CLINE_CLIENTS: Client[] = [
  tasksOf('cline', 'saoudrizwan.claude-dev'),
  tasksOf('roo-code', 'rooveterinaryinc.roo-cline'),
  tasksOf('kilo-code', 'kilocode.kilo-code'),
  {
    id: 'cline',
    async paths(places) {
      const sessions = variableIn(places.env, 'CLINE_SESSION_DATA_DIR') || join(dataFolderOf(places), 'sessions');
      return (await namesIn(sessions)).map((id) => join(sessions, id, `${id}.messages.json`));
    },
    name: /\.messages\.json$/,
    title({ file }, roots) {
      const { cwd, prompt, metadata } = asObject(readJson(file.replace(/\.messages\.json$/, '.json')));
      const title = withoutTags(asString(at(metadata, 'title') ?? prompt) ?? '');
      return Promise.resolve(isInWorkspace(asString(cwd), roots) ? title : undefined);
    },
  },
];

function dataFolderOf({ home, env }: Places): string {
  return variableIn(env, 'CLINE_DATA_DIR') || join(variableIn(env, 'CLINE_DIR') || join(home, '.cline'), 'data');
}

function tasksOf(id: Client['id'], extension: string): Client {
  /** Cline's list of tasks, by their folders, as of the last look. */
  const listed = new Map<string, JsonObject>();
  return {
    id,
    async paths(places) {
      const stores = places.globalStorage ? [join(places.globalStorage, extension)] : [];
      if (id === 'cline') stores.push(dataFolderOf(places));
      const files: string[] = [];
      for (const store of stores) {
        for (const task of asArray(readJson(join(store, 'state', 'taskHistory.json'))).map(asObject)) {
          listed.set(join(store, 'tasks', asString(task.id) ?? ''), task);
        }
        for (const name of await namesIn(join(store, 'tasks'))) files.push(join(store, 'tasks', name, TASK_FILE));
      }
      return files;
    },
    name: /\.json$/,
    async title(task, roots) {
      const folder = dirname(task.file);
      const item = listed.get(folder) ?? asObject(readJson(join(folder, 'history_item.json')));
      const workspace = asString(item.cwdOnTaskInitialization ?? item.workspace) ?? (await folderNamedIn(folder));
      if (!isInWorkspace(workspace, roots)) return undefined;
      return asString(item.task) ?? (await firstTextOf(task));
    },
  };
}

/** Older versions list their tasks in the editor's own database. */
async function folderNamedIn(task: string): Promise<string | undefined> {
  const [history] = list([join(task, 'api_conversation_history.json')]).files;
  return history && FOLDER.exec((await bytesOf(history, HEAD_BYTES)).toString())?.[1];
}

async function firstTextOf(task: Listed): Promise<string> {
  const start = FIRST_TEXT.exec((await bytesOf(task, HEAD_BYTES)).toString())?.[1];
  return start ? (JSON.parse(`${start}"`) as string) : '';
}
