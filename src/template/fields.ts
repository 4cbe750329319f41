// Leads from a place in the rendered text back to the request: each text gets a mark at its end, and is rendered again.
import { isObject, type Json } from '../core/base/json';
import { commonPrefix } from '../core/diff/text';
import { unlessRefused, type Renderer } from './renderer';
import { isSystem, type Chat, type ChatMessage } from './requests/chat';
import { parsedArguments } from './reshape';

/** A text of the request, and where the template put it. */
export interface RenderedField {
  kind: 'tool' | 'system' | 'reasoning' | 'message';
  path: string;
  /** Where it ends in the rendered text. */
  end: number;
}

type Marker = (text: string, kind: RenderedField['kind'], path: string) => string;

/** Unicode sets these two aside for a program's own use. */
const MARK = /\ufdd0(\d+)\ufdd1/;

/** In the order of `text`, which is what the cache holds of this chat. It ends early if a mark changes the rendering. */
export function fieldsIn(renderer: Renderer, chat: Chat, text: string): RenderedField[] {
  const marked: Omit<RenderedField, 'end'>[] = [];
  const mark: Marker = (value, kind, path) => {
    const trimmed = value.trimEnd();
    if (!trimmed) return value;
    marked.push({ kind, path });
    return `${trimmed}\ufdd0${marked.length - 1}\ufdd1${value.slice(trimmed.length)}`;
  };
  const pieces = unlessRefused(() => renderer.cached(markedChat(chat, mark)).text.split(MARK)) ?? [];

  const fields: RenderedField[] = [];
  let unmarked = '';
  for (let i = 0; i + 1 < pieces.length; i += 2) {
    unmarked += pieces[i];
    const field = marked[Number(pieces[i + 1])];
    if (field) fields.push({ ...field, end: unmarked.length });
  }
  const agreed = commonPrefix(unmarked, text);
  return fields.filter(({ end }) => end <= agreed);
}

function markedChat(chat: Chat, mark: Marker): Chat {
  return {
    ...chat,
    messages: chat.messages.map((message) => markedMessage(message, mark)),
    tools: chat.tools.map((tool) => ({
      ...tool,
      description: mark(tool.description, 'tool', tool.path),
      parameters: withStrings(tool.parameters, (text, key) =>
        key === 'description' ? mark(text, 'tool', tool.path) : text,
      ),
    })),
    reply: chat.reply && markedMessage(chat.reply, mark),
  };
}

function markedMessage(message: ChatMessage, mark: Marker): ChatMessage {
  const { path, content, reasoning, calls } = message;
  const markText = (text: string): string => mark(text, isSystem(message) ? 'system' : 'message', path);
  return {
    ...message,
    content: typeof content === 'string' ? markText(content) : content.map(markText),
    reasoning: reasoning && mark(reasoning, 'reasoning', path),
    calls: calls?.map((call) => ({ ...call, arguments: JSON.stringify(withStrings(parsedArguments(call), markText)) })),
  };
}

function withStrings(value: Json, change: (text: string, key: string) => string, key = ''): Json {
  if (typeof value === 'string') return change(value, key);
  if (Array.isArray(value)) return value.map((item) => withStrings(item, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, inner]) => [name, withStrings(inner ?? null, change, name)]),
  );
}
