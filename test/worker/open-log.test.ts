import { expect, test, vi } from 'vitest';
import { OpenLog } from '../../src/editor/open-log';

vi.mock('vscode', () => ({
  EventEmitter: class {
    fire() {}
  },
}));

/** Its thread has two conversations, of the turns 1 to 3 and 4 to 6. */
function logOn(conversation) {
  const log = new OpenLog({ asAbsolutePath: (path) => path, workspaceState: { update() {} } });
  log.worker.call = async (method, turn) => (method === 'conversationOf' ? (turn < 4 ? 1 : 4) : undefined);
  return Object.assign(log, { source: { title: 'log', paths: [] }, conversation });
}

test.each([
  ['a page that shows the chosen conversation selects its turn', 4, [5, 4], { conversation: 4, selected: 5 }],
  ['a page that still shows the conversation before is ignored', 4, [2, 1], { conversation: 4, selected: null }],
  ['a page that still shows the whole log is ignored', 4, [2, null], { conversation: 4, selected: null }],
  ['any turn can be selected in the whole log', null, [2, 1], { conversation: null, selected: 2 }],
  ['a command follows its turn to another conversation', 4, [2], { conversation: 1, selected: 2 }],
  ['a chosen conversation that the log lacks blocks no selection', 3, [5, null], { conversation: 4, selected: 5 }],
])('%s', async (_, chosen, selection, expected) => {
  const log = logOn(chosen);
  await log.select(...selection);
  expect({ conversation: log.conversation, selected: log.selected }).toEqual(expected);
});
