import { dueReminders, lift, withLastPart, withText, type Sections } from './core';

interface RunItem {
  type?: string;
  role?: string;
  content?: string | object[];
  output?: string | object[] | { type: string; text?: string };
}

interface ModelData {
  instructions?: string;
  input: RunItem[];
}

type AddReminders = (input: RunItem[], sections: Sections) => void;

/** Moves tagged text to the user's turn, which the session stores as it is sent. Make the options anew for each run. */
export function withRunReminders<Options extends object>(options: Options): Options {
  let stored: string | undefined;
  return withInputFilter(options, (input, sections) => {
    const turn = input.map(({ role }) => role).lastIndexOf('user');
    stored ??= dueReminders(sections, input, false);
    addToItem(input, turn, stored);
    // What a tool has changed since then ends this one request.
    addToItem(input, input.length - 1, dueReminders(sections, input, true));
  });
}

/** Moves tagged text to the end of each request. */
export function withTrailingRunReminders<Options extends object>(options: Options): Options {
  return withInputFilter(options, (input, sections) => {
    addToItem(input, input.length - 1, dueReminders(sections, input, false));
  });
}

/** Moves tagged text into a last message of each request. A breakpoint before it keeps the rest cached. */
export function withTrailingMarkedRunReminders<Options extends object>(options: Options): Options {
  return withInputFilter(options, (input, sections) => {
    const content = dueReminders(sections, input, false);
    if (!content) return;
    const mark = { promptCacheBreakpoint: { mode: 'explicit' } };
    changeItem(input, input.length - 1, (parts) => withLastPart(parts, mark, 'input_text'));
    input.push({ role: 'user', content });
  });
}

function withInputFilter<Options extends object>(options: Options, add: AddReminders): Options {
  const own = (options as { callModelInputFilter?: (call: object) => Promise<ModelData> }).callModelInputFilter;
  const callModelInputFilter = async (call: { modelData: ModelData }): Promise<ModelData> => {
    const data = own ? await own(call) : call.modelData;
    const sections: Sections = new Map();
    const lifted = { instructions: lift(data.instructions, sections), input: [...data.input] };
    add(lifted.input, sections);
    return lifted;
  };
  return { ...options, callModelInputFilter };
}

/** A user message after a tool's result would drop the model's reasoning, so the reminder goes inside. */
function addToItem(input: RunItem[], index: number, reminders: string): void {
  if (!reminders) return;
  const isAdded = changeItem(input, index, (content) => withText(content, reminders, 'input_text'));
  if (!isAdded) input.push({ role: 'user', content: reminders });
}

function changeItem(input: RunItem[], index: number, change: (content: string | object[]) => unknown): boolean {
  const item = input[index];
  const output = item?.type === 'function_call_result' ? item.output : undefined;
  const result = typeof output === 'object' && !Array.isArray(output) ? output.text : output;
  const content = item?.role === 'user' ? item.content : result;
  if (!item || content === undefined) return false;
  input[index] = { ...item, [item.role === 'user' ? 'content' : 'output']: change(content) };
  return true;
}
