import { asArray, asObject, asString, isObject, type Json, type JsonObject } from '../../core/base/json';
import { withoutReminders } from '../../core/base/prose';

export interface Tool {
  name: string;
  schema: JsonObject;
}

/** What the script needs to know of a request, in any wire format. */
export interface Situation {
  tools: Tool[];
  /** The user's newest words. */
  question: string;
  /** What tools returned since the model last spoke. */
  results: string[];
}

export type ScriptedReply = { text: string } | { tool: string; input: JsonObject };

/** The agent really runs what is called, so only tools whose names say that they read are ever called. */
const READS = ['get', 'find', 'list', 'lookup', 'search'];

/** Calls a tool whose subject the user names, repeats what it returned, and otherwise just answers. */
export function chooseReply({ tools, question, results }: Situation): ScriptedReply {
  if (results.length > 0) return { text: results.join(' ').slice(0, 400) };
  const said = words(question);
  const tool = tools.find(({ name }) => {
    const [verb = '', ...subject] = words(name);
    return READS.includes(verb) && subject.length > 0 && subject.every((word) => said.includes(word));
  });
  if (!tool) return { text: 'Noted. This is a scripted reply from the offline provider.' };
  return { tool: tool.name, input: asObject(invent({ ...tool.schema, type: 'object' }, question)) };
}

/** The text of a string, a block or a list of blocks. Reminders are the agent's words, not the user's. */
export function textOf(content: Json | undefined): string {
  if (Array.isArray(content)) return content.map(textOf).join(' ').trim();
  const text = asString(isObject(content) ? content.text : content) ?? '';
  return withoutReminders(text).trim();
}

/** The items at the end of a history that came after the model last spoke. */
export function sinceModel(history: Json | undefined, isModel: (item: JsonObject) => boolean): JsonObject[] {
  const items = asArray(history).filter(isObject);
  return items.slice(items.findLastIndex(isModel) + 1);
}

function words(text: string): string[] {
  return (text.match(/[A-Z]?[a-z]+|[A-Z]+/g) ?? []).map((word) => word.toLowerCase());
}

function invent(schema: JsonObject, question: string): Json {
  if (Array.isArray(schema.enum)) return schema.enum[0] ?? null;
  switch (asString(schema.type)?.toLowerCase()) {
    case 'object': {
      const names = asArray(schema.required).filter((name) => typeof name === 'string');
      return Object.fromEntries(
        names.map((name) => [name, invent(asObject(asObject(schema.properties)[name]), question)]),
      );
    }
    case 'array':
      return [];
    case 'boolean':
      return false;
    case 'integer':
    case 'number':
      return 1;
    default:
      // A word with a digit in it is most likely the id that the tool wants.
      return question.match(/[\w-]+/g)?.find((word) => /\d/.test(word)) ?? question;
  }
}
