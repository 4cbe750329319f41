import { withPointers } from './core';

type RunItem = { role?: string; content?: string | object[]; output?: { text?: string } };
type ModelCall = { modelData: { instructions?: string; input: RunItem[] } };

/** Moves the reminders to the user's turn, which the session stores as it is sent. Make the options anew for each run. */
export function keepRunReminders<Options extends object>(options: Options): Options {
  let first: string | undefined;
  return withFilter(options, (input, text) => {
    first ??= text;
    addTo(input, input.map(({ role }) => role).lastIndexOf('user'), first);
    if (text !== first) addTo(input, input.length - 1, text);
  });
}

/** Moves the reminders to the end of each request. */
export function withRunReminders<Options extends object>(options: Options): Options {
  return withFilter(options, (input, text) => addTo(input, input.length - 1, text));
}

function withFilter<Options extends object>(options: Options, add: (input: RunItem[], text: string) => void): Options {
  const callModelInputFilter = ({ modelData }: ModelCall): object => {
    const found: string[] = [];
    const stable = { instructions: withPointers(modelData.instructions, found), input: [...modelData.input] };
    if (found.length) add(stable.input, found.join('\n'));
    return stable;
  };
  return { ...options, callModelInputFilter };
}

/** A user message would drop the model's reasoning, so the text joins a result that is text. */
function addTo(input: RunItem[], index: number, text: string): void {
  const { content, output, ...item } = input[index] ?? {};
  if (output?.text) input[index] = { ...item, output: { ...output, text: `${output.text}\n\n${text}` } };
  else if (item.role !== 'user' || !content) input.push({ role: 'user', content: text });
  else if (typeof content === 'string') input[index] = { ...item, content: `${content}\n\n${text}` };
  else input[index] = { ...item, content: [...content, { type: 'input_text', text }] };
}
