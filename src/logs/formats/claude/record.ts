// What the rows of a Claude Code transcript say of the conversation.
import { asArray, asString, at, type Json, type JsonObject } from '../../../core/base/json';
import { typedIn } from '../../../core/lineage/typed';
import type { RecordedMessage } from '../../../core/model/client-record';
import { asOpening, summaryMessage, textsIn } from '../../rebuild/recorded';

/** A command that goes to the model opens with its message, and one such as /clear with its name. */
const COMMAND = /^\s*<command-message>[^]*?<command-name>([^<]*)<\/command-name>(?:\s*<command-args>([^<]*))?/;

/** The fields in which an attachment of an older version holds what the model was given. */
const ATTACHED: Record<string, string> = {
  hook_additional_context: 'content',
  skill_listing: 'content',
  deferred_tools_delta: 'addedLines',
  agent_listing_delta: 'addedLines',
  mcp_instructions_delta: 'addedBlocks',
  edited_text_file: 'snippet',
};

/** Nothing for a row that the model never sees. */
export function recordedIn(row: JsonObject): RecordedMessage | undefined {
  const content = at(row.message, 'content');
  if (row.type === 'attachment') return attachedIn(row);
  if (row.type === 'assistant') {
    return at(row.message, 'model') === '<synthetic>' ? undefined : { role: 'assistant', content };
  }
  if (row.type !== 'user') return undefined;
  if (row.isCompactSummary) return summaryMessage(content);
  return { role: row.isMeta ? 'system' : 'user', content };
}

function attachedIn({ attachment, rendered }: JsonObject): RecordedMessage | undefined {
  const type = asString(at(attachment, 'type')) ?? '';
  // What the user types while the agent works is queued, and joins the next request.
  if (type === 'queued_command') return { role: 'user', content: at(attachment, 'prompt') };
  let texts: (Json | undefined)[] = asArray(rendered).map((part) => at(part, 'content'));
  if (!rendered && Object.hasOwn(ATTACHED, type)) texts = [at(attachment, ATTACHED[type] ?? '')].flat();
  const content = texts.filter((text) => typeof text === 'string').join('\n');
  return content ? { role: 'system', content } : undefined;
}

/** The start of what the user typed in a row, if anything. */
export function typedInClaude(row: JsonObject): string | undefined {
  if (row.type !== 'user' || row.isMeta || row.isCompactSummary) return undefined;
  const texts = textsIn(at(row.message, 'content'));
  const [, command, args = ''] = COMMAND.exec(texts[0] ?? '') ?? [];
  if (command) return asOpening(`${command} ${args}`);
  const prompts = texts.filter((text) => !text.startsWith('<command-name>'));
  return asOpening(prompts.map(typedIn).findLast(Boolean));
}

export function isToolResult(row: JsonObject): boolean {
  return at(asArray(at(row.message, 'content'))[0], 'type') === 'tool_result';
}
