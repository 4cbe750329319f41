// Finds the chat templates in a Jinja file, a tokenizer_config.json or a chat_template.json.
import { readFile, stat } from 'node:fs/promises';
import { count } from '../core/base/format';
import { asArray, asObject, asString, at, type Json, type JsonObject } from '../core/base/json';
import type { Source } from '../core/model/exchange';
import { LIMITS } from './limits';

export interface ChatTemplate {
  /** A path, or the address of the engine that gave it. */
  file: string;
  /** Some models have a second template, named `tool_use`, for requests with tools. */
  name: string;
  text: string;
  bos: string;
  eos: string;
  /** In a JSON file: the string that holds it, as it is written there. */
  literal?: { start: number; line: number; text: string };
}

/** A Jinja file does not name the model's first and last token. Each counts as one token, whatever its spelling. */
const USUAL_TOKENS = { bos: '<s>', eos: '</s>' };

const GO_ACTION = /\{\{-? ?(if |range )?\.(System|Prompt|Messages)\b/;
const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;
const JSON_CHARACTER = /\\u.{4}|\\.|[^]/g;

export async function readTemplates(file: string): Promise<ChatTemplate[]> {
  if (/\.gguf$/i.test(file)) {
    throw new Error(`${file} is a model. Give its chat template, or the address of the llama-server that runs it.`);
  }
  const found = await stat(file).catch(() => undefined);
  if (!found?.isFile()) throw new Error(`Cannot read the template ${file}: there is no such file.`);
  if (found.size > LIMITS.fileBytes) {
    throw new Error(`${file} is too large for a chat template: the limit is ${count(LIMITS.fileBytes)} bytes.`);
  }
  return templatesIn(file, new TextDecoder().decode(await readFile(file)));
}

export function templatesIn(file: string, text: string): ChatTemplate[] {
  if (GO_ACTION.test(text) && !text.includes('{%')) {
    throw new Error(`${file} is a Go template, as Ollama has. Give the model's Jinja template instead.`);
  }
  const templates = /\.json$/i.test(file)
    ? templatesInJson(file, text)
    : [{ file, name: 'default', text, ...USUAL_TOKENS }];
  for (const template of templates) checkSize(template);
  return templates;
}

export function checkSize({ file, text }: ChatTemplate): void {
  if (text.length > LIMITS.templateCharacters) {
    throw new Error(
      `The template in ${file} is too long: the limit is ${count(LIMITS.templateCharacters)} characters.`,
    );
  }
}

/** Where a line of a template stands in its file. */
export function locationOf({ file, literal }: ChatTemplate, line: number): Source {
  return { file, line: literal?.line ?? line };
}

/** Where a character of a template stands in its file. */
export function offsetInFile({ literal }: ChatTemplate, offset: number): number {
  if (!literal) return offset;
  const characters = [...literal.text.slice(1).matchAll(JSON_CHARACTER)];
  return literal.start + 1 + (characters[offset]?.index ?? 0);
}

/** A piece of a template, as it is written in its file. */
export function textInFile({ literal }: ChatTemplate, text: string): string {
  return literal ? JSON.stringify(text).slice(1, -1) : text;
}

function templatesInJson(file: string, text: string): ChatTemplate[] {
  const config = parseConfig(file, text);
  const entries =
    typeof config.chat_template === 'string' ? [{ template: config.chat_template }] : config.chat_template;
  const templates: ChatTemplate[] = [];
  for (const entry of asArray(entries)) {
    const name = asString(at(entry, 'name')) ?? 'default';
    const template = asString(at(entry, 'template'));
    if (template === undefined || !['default', 'tool_use'].includes(name)) continue;
    templates.push({
      file,
      name,
      text: template,
      bos: tokenIn(config.bos_token),
      eos: tokenIn(config.eos_token),
      literal: literalOf(template, text),
    });
  }
  if (!templates.length) {
    throw new Error(`${file} has no chat_template. Newer models keep it in chat_template.jinja, in the same folder.`);
  }
  return templates;
}

function parseConfig(file: string, text: string): JsonObject {
  try {
    return asObject(JSON.parse(text) as Json);
  } catch (error) {
    throw new Error(`${file} is not JSON: ${(error as Error).message}`, { cause: error });
  }
}

function tokenIn(token: Json | undefined): string {
  return asString(token) ?? asString(at(token, 'content')) ?? '';
}

function literalOf(template: string, json: string): ChatTemplate['literal'] {
  for (const { 0: text, index: start } of json.matchAll(JSON_STRING)) {
    if (text.length > template.length && JSON.parse(text) === template) {
      return { start, line: json.slice(0, start).split('\n').length, text };
    }
  }
  return undefined;
}
