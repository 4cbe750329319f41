import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Format, NoRequest } from '../../decoding/format';
import { ROWS } from '../../json/layouts';
import { addSession, isSession } from './session';
import { isTaskRow, Task } from './task';

export const TASK_FILE = 'ui_messages.json';
const BESIDE_TASK = /^(api_conversation_history|history_item|task_metadata|context_history)\.json$/;

/** The sessions of Cline and its forks. */
export const cline: Format = {
  recognises: (record) => isTaskRow(record) || isSession(record),
  open(context) {
    context.expect(ROWS);
    const task = new Task(context);
    return (record, line) => {
      if (isSession(record)) addSession(record, { file: context.file, line }, context);
      else if (isTaskRow(record)) task.add(record, line);
      else throw new NoRequest();
    };
  },
};

/** The other files of a task or a session repeat its messages or its sums. Opening one opens the file with the calls. */
export const clineCompanion: Format = {
  recognises: (_, { file }) => callsBeside(file) !== undefined,
  open({ file, include }) {
    include(dirname(file), callsBeside(file) ?? TASK_FILE);
    return () => undefined;
  },
};

function callsBeside(file: string): string | undefined {
  const name = basename(file);
  const calls = BESIDE_TASK.test(name) ? TASK_FILE : name.replace(/(\.compaction)?\.json$/, '.messages.json');
  return calls !== name && existsSync(join(dirname(file), calls)) ? calls : undefined;
}
