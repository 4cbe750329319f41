// A regression test: a program's input and the model's replies, without its prompts. docs/ci.md describes the file.
import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { inputSchema } from '../../capture/input/recording';
import type { JsonObject } from '../../core/base/json';
import { knownFindings } from '../baseline';

/** These stand for the two folders in every path of a test. */
export const PROJECT = '{project}';
export const HOME = '{home}';

const reply = z.object({
  time: z.number(),
  durationMs: z.number().optional(),
  format: z.string().nullable(),
  model: z.string().nullable(),
  question: z.string(),
  toolCalls: z.array(z.string()),
  response: z.custom<JsonObject>((value) => typeof value === 'object' && value !== null),
});

const testFile = z.object({
  cacheblame: z.literal('test'),
  version: z.literal(1),
  /** The finding that it was written for. */
  guards: z.string(),
  /** A program with its arguments, or a line for the shell. */
  command: z.union([z.array(z.string()).min(1), z.string()]),
  build: z.string().optional(),
  /** The project's folder, from the file's own. */
  folder: z.string(),
  /** From the project's folder. */
  cwd: z.string(),
  codeFiles: z.array(z.string()),
  known: knownFindings,
  start: z.number(),
  end: z.number().optional(),
  isTerminal: z.boolean(),
  services: z.array(z.string()),
  inputs: z.array(inputSchema),
  replies: z.array(reply).min(1),
});

export type TestFile = z.infer<typeof testFile>;
export type TestReply = z.infer<typeof reply>;

export async function readTest(file: string): Promise<TestFile> {
  try {
    return testFile.parse(JSON.parse(new TextDecoder().decode(await readFile(file))));
  } catch (error) {
    const field = error instanceof z.ZodError ? error.issues[0]?.path.join('.') : undefined;
    const reason = field === undefined ? (error as Error).message : `it is not a test of version 1 (see ${field}).`;
    throw new Error(`Cannot use the test ${file}: ${reason}`, { cause: error });
  }
}

/** One line for each input and reply, so that a reviewer can read the conversation. */
export function testText({ inputs, replies, ...head }: TestFile): string {
  const lines = (items: unknown[]): string => items.map((item) => `\n    ${JSON.stringify(item)}`).join(',');
  const start = JSON.stringify(head, null, 2).slice(0, -'\n}'.length);
  return `${start},\n  "inputs": [${lines(inputs)}\n  ],\n  "replies": [${lines(replies)}\n  ]\n}\n`;
}
