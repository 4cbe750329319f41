// What drove one launch of a program, as a capture stores it. docs/privacy.md describes the lines.
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import { inputIdPrefix, surroundingsIdPrefix } from '../../logs/store/format';

/** How a value is escaped where it stands. */
const escape = z.enum(['json', 'url']).optional();

/** A value that the server gave out, such as a session's id. `reply` is the id of an earlier request. */
const replyReference = z.object({ reply: z.string(), field: z.string(), escape });

/** The value of a variable. With a `purpose` it was withheld, and the user is asked unless there is a stand-in. */
const variableReference = z.object({
  variable: z.string().regex(/^\w+$/),
  purpose: z.string().optional(),
  standIn: z.string().optional(),
  escape,
});

const template = z.array(z.union([z.string(), replyReference, variableReference]));

const common = {
  id: z.string(),
  /** Epoch milliseconds, by the clock that also stamps the model calls. */
  time: z.number(),
  /** How far the program's own clock was ahead of that one, because something had shifted it. */
  clockShift: z.number().optional(),
};

const typedInput = z.object({
  ...common,
  kind: z.literal('typed'),
  text: template,
  /** The key that follows the text, such as Enter. Piped text has none. */
  key: z.string(),
  /** The answer to a yes-or-no prompt, which returns no text. */
  choice: z.boolean().optional(),
});

const endOfInput = z.object({ ...common, kind: z.literal('end') });

const requestInput = z.object({
  ...common,
  kind: z.literal('request'),
  port: z.number(),
  method: z.string(),
  path: template,
  headers: z.record(z.string(), template),
  body: template,
  status: z.number().optional(),
  /** Absent if the server never ended its reply. */
  durationMs: z.number().optional(),
});

export const inputSchema = z.discriminatedUnion('kind', [typedInput, endOfInput, requestInput]);

const surroundings = z.object({
  /** Whether standard input was a terminal. */
  isTerminal: z.boolean(),
  /** The addresses on this machine that the program connected to, such as `localhost:5432`. */
  services: z.array(z.string()),
  /** Whether there was more input than a capture keeps. */
  isCut: z.boolean(),
});

const line = z.object({ id: z.string(), input: inputSchema.optional(), surroundings: surroundings.optional() });

export type Template = z.infer<typeof template>;
export type TemplatePart = Template[number];
export type VariableReference = z.infer<typeof variableReference>;
export type RequestInput = z.infer<typeof requestInput>;
export type Input = z.infer<typeof inputSchema>;
export type Surroundings = z.infer<typeof surroundings>;

export interface Recording extends Surroundings {
  /** In the order of their times. */
  inputs: Input[];
  /** The variables that must hold a value which the capture withheld, each with what it stands for. */
  asks: { name: string; purpose: string }[];
}

/** For a program that needs no input, or that something else drives. */
export const EMPTY_RECORDING: Recording = { isTerminal: false, services: [], isCut: false, inputs: [], asks: [] };

/** What drove the launch that began at `launchTime`. It is empty for an old capture, and for any other kind of log. */
export async function readRecording(log: string, launchTime: number): Promise<Recording> {
  const starts = [`{"id":"${inputIdPrefix(launchTime)}`, `{"id":"${surroundingsIdPrefix(launchTime)}`];
  const byId = new Map<string, z.infer<typeof line>>();
  let isDamaged = false;
  for await (const text of createInterface({ input: createReadStream(log) })) {
    if (!starts.some((start) => text.startsWith(start))) continue;
    const record = parseLine(text);
    // A later line with the same id takes the place of the earlier one.
    if (record) byId.set(record.id, record);
    else isDamaged = true;
  }
  const inputs = [...byId.values()].map((record) => record.input).filter((one) => one !== undefined);
  inputs.sort((a, b) => a.time - b.time);
  const found = [...byId.values()].map((record) => record.surroundings).filter((one) => one !== undefined);
  return {
    isTerminal: found.some(({ isTerminal }) => isTerminal),
    services: [...new Set(found.flatMap(({ services }) => services))],
    isCut: isDamaged || found.some(({ isCut }) => isCut),
    inputs,
    asks: asksOf(inputs),
  };
}

function parseLine(text: string): z.infer<typeof line> | undefined {
  try {
    return line.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

export function partsOf(one: Input): TemplatePart[] {
  if (one.kind === 'end') return [];
  return one.kind === 'typed' ? one.text : [...one.path, ...Object.values(one.headers).flat(), ...one.body];
}

export function asksOf(inputs: Input[]): Recording['asks'] {
  const asks = new Map<string, string>();
  for (const part of inputs.flatMap(partsOf)) {
    if (typeof part === 'string' || 'reply' in part) continue;
    if (part.purpose !== undefined && part.standIn === undefined) asks.set(part.variable, part.purpose);
  }
  return [...asks].map(([name, purpose]) => ({ name, purpose }));
}
