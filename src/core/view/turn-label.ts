import { excerpt } from '../base/format';
import { asString, at, isObject, type Json } from '../base/json';
import { once } from '../base/memoise';
import { typedIn } from '../lineage/typed';
import { isReply, type Block, type Content } from '../model/block';
import { lastReplyStart, tailStart } from '../model/history';
import { recordOf, shownPrompt } from '../turns/shown';
import { calledName } from '../turns/tool-calls';
import type { Turn } from '../turns/turn';

/** What is newest in a turn's prompt. */
export interface TurnLabel {
  /** `notice`: the client reports on a background task. `summary`: it asks for a summary. `none`: the log does not say. */
  kind: 'message' | 'tool' | 'notice' | 'summary' | 'none';
  /** One short line of untrusted text. */
  text: string;
  /** The name of the tool, or of the first of several. */
  tool?: string;
}

const LONGEST_LABEL = 80;
const UNNAMED_RESULT: TurnLabel = { kind: 'tool', text: 'Tool result' };
const MEDIA: TurnLabel = { kind: 'message', text: 'An image or a file' };
const NO_LABEL: TurnLabel = { kind: 'none', text: 'No message in the log' };

const SUMMARY_REQUEST =
  /\b(?:create|write|provide) an? (?:detailed |concise |handoff )+summary (?:of (?:the|this|our) conversation|for another LLM)|\bconversation to summari[sz]e/i;
/** Whether a text asks for a summary shows within so many characters. */
const SUMMARY_REQUEST_CHARS = 1000;
/** The arguments that say most about a call, the most telling first. */
const TELLING_ARGUMENTS = ['file_path', 'filePath', 'path', 'command', 'cmd', 'pattern', 'query', 'description'];

/** Reads only the end of the history, and each distinct block once. */
export function labelOf(turn: Turn): TurnLabel {
  const { prompt, call, parent } = turn;
  const lacksHistory = prompt.missing.includes('messages') && !recordOf(turn);
  const messages = lacksHistory ? call.sent.messages : shownPrompt(turn).messages;
  const start = tailStart(messages);
  const added = messages.slice(start).filter((block) => !isReply(block));
  const labels = added.map(({ content }) => labelOfMessage(content)).filter((label) => label !== undefined);
  const ofMessage = labels.findLast((label) => label !== MEDIA) ?? labels.at(-1);
  const hasResults = added.some(({ content }) => content.kind === 'result' || content.role === 'tool');
  // Text that comes with a tool's result is nearly always the client's own.
  if (ofMessage && (!hasResults || ofMessage.kind === 'summary')) return ofMessage;
  const reply = start > 0 ? messages.slice(lastReplyStart(messages), start) : (parent?.call.reply() ?? []);
  return labelOfCalls(reply) ?? (hasResults ? UNNAMED_RESULT : labelWithoutMessages(turn));
}

/** A log without messages may still tell what the user typed first. */
function labelWithoutMessages({ call, parent }: Turn): TurnLabel {
  const { opening } = call.exchange;
  return opening && !parent ? { kind: 'message', text: excerpt(opening, LONGEST_LABEL) } : NO_LABEL;
}

const labelOfMessage = once((content: Content): TurnLabel | undefined => {
  if (content.role !== 'user') return undefined;
  if (content.kind === 'media') return MEDIA;
  const text = content.text;
  if (text.includes('<task-notification>')) return { kind: 'notice', text: 'Background task finished' };
  const typed = typedIn(text);
  if (SUMMARY_REQUEST.test(typed.slice(0, SUMMARY_REQUEST_CHARS))) return { kind: 'summary', text: 'Summary request' };
  return typed ? { kind: 'message', text: excerpt(typed, LONGEST_LABEL) } : undefined;
});

function labelOfCalls(reply: Block[]): TurnLabel | undefined {
  const calls = reply.map(({ content }) => content).filter(({ kind }) => kind === 'call');
  const [first] = calls;
  if (!first) return undefined;
  const text = calls.length > 1 ? `${describeCall(first)} and ${calls.length - 1} more` : describeCall(first);
  return { kind: 'tool', text, tool: excerpt(calledName(first), LONGEST_LABEL) };
}

const describeCall = once((call: Content): string => {
  const subject = subjectOf(argumentsOf(call));
  return excerpt(subject ? `${calledName(call)}: ${subject}` : calledName(call), LONGEST_LABEL);
});

export function argumentsOf({ value }: Content): Json | undefined {
  const body = value.function ?? value.custom ?? value.toolUse ?? value.functionCall ?? value.function_call ?? value;
  const given = at(body, 'input') ?? at(body, 'arguments') ?? at(body, 'args');
  if (typeof given !== 'string') return given;
  try {
    return JSON.parse(given) as Json;
  } catch {
    // A custom tool takes free text.
    return given;
  }
}

function subjectOf(given: Json | undefined): string | undefined {
  if (!isObject(given)) return asString(given);
  const name = [...TELLING_ARGUMENTS, ...Object.keys(given)].find((key) => wordsOf(given[key]));
  if (name === undefined) return undefined;
  const words = wordsOf(given[name]);
  return /path$/i.test(name) ? words.split(/[\\/]/).findLast(Boolean) : words;
}

function wordsOf(value: Json | undefined): string {
  if (Array.isArray(value)) return value.filter((item) => typeof item === 'string').join(' ');
  return typeof value === 'string' || typeof value === 'number' ? String(value) : '';
}
