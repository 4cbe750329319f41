// Says where the records of a log hold what later records repeat.

/**
 * - `envelope`: an object that leads to repeated values. It may be logged as a string of JSON.
 * - `repeated`: comes again in later requests, whole or element by element.
 * - `nest`: an object, or a list of objects, in the same layout.
 * - `list`: a repeated list, which may be logged as a string of JSON.
 * - `input`: such a list, or an envelope in the layout of calls.
 */
export type Rule = 'envelope' | 'repeated' | 'nest' | 'list' | 'input';

/** The rule for the value under a key, or under an attribute's name. A value with none is parsed as it is. */
export type JsonLayout = (key: string) => Rule | undefined;

const ruled = (rule: Rule, keys: string): [string, Rule][] => keys.split(/\s+/).map((key) => [key, rule]);

const IN_CALLS = new Map([
  ...ruled('envelope', 'request response body postData kwargs toolConfig config payload params data'),
  ...ruled(
    'repeated',
    `tools functions system instructions messages input contents systemInstruction system_instruction response_format
     output_config generationConfig`,
  ),
]);

const IN_TRACES = new Map([
  ...ruled(
    'nest',
    `resourceSpans resource_spans batches scopeSpans scope_spans instrumentationLibrarySpans spans data trace result
     observations runs child_runs attributes tags attrs`,
  ),
  ...ruled(
    'list',
    'gen_ai.input.messages gen_ai.system_instructions gen_ai.tool.definitions ai.prompt.messages inputMessages',
  ),
  ...ruled('input', 'input inputs input.value'),
]);
const NUMBERED = /^(gen_ai\.prompt|llm\.(input_messages|tools|request\.functions))\./;

/** Each record holds a whole request. */
export const CALLS: JsonLayout = (key) => IN_CALLS.get(key);

/** Requests lie in the attributes of spans, or in the input of a tracer's steps. */
export const TRACES: JsonLayout = (key) => IN_TRACES.get(key) ?? (NUMBERED.test(key) ? 'repeated' : undefined);

/** Each record adds to a conversation, and repeats nothing. */
export const ROWS: JsonLayout = () => undefined;
