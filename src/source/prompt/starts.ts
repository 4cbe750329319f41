// The files that lint starts from, told by their text. Any other file is parsed only if a trail leads into it.
import { once } from '../../core/base/memoise';
import { showsModelCall } from './model-calls';
import type { Workspace } from '../semantic/workspace';
import type { SourceFile } from '../syntax/tree';

/** After a name: it is given a value, and not a type. */
const IS_GIVEN = String.raw`\W{0,2}\s*(=[^=]|:(?!\s*(string|str|boolean|Optional|list|z\.|\w+(\[\]|;|<)))|[,}])`;

/** `system_prompt = …`, `def build_system_prompt`, and `role: 'system'` or `SystemMessage(…)`. */
const SETS_SYSTEM_PROMPT = [
  new RegExp(
    String.raw`(?<!\.)(system_?(prompt|instruction)|SYSTEM_PROMPT)s?\W?\s*(=[^=]|:\s*(f?["'\x60]|[\w.]+\())`,
    'i',
  ),
  /(function|def) \w*system_?(prompt|instruction|message)|\.system_?prompt\s*\+?=[^=]|@\w+\.(system_prompt|instructions)\b/i,
  /\brole\W{0,2}\s*[:=]\s*(\W|\w+\.)(system|developer)\b\W?(?!\s*[|;])|\bSystem\w*(Message|Prompt)\w*(\.from\w+)?\(/i,
];
const SENDS_HISTORY =
  /\b(a?invoke|a?stream|a?generate|chat|a?complete|a?completion|(call|ask|query)_?(llm|model))\([^)]{0,120}(messages|history)/i;
const GIVES_MESSAGES = new RegExp(String.raw`\b(messages|instructions)${IS_GIVEN}`, 'g');
const GIVES_PREFIX = new RegExp(String.raw`\b(model|tools|system\w*)${IS_GIVEN}`);
const NEARBY = 200;
/** A tool's description that is an f-string or a template literal, or an `enum` that is computed. */
const FILLS_DESCRIPTION = /(description\W{0,2}\s*[:=(]|\.describe\()\s*\(?\s*(f["']|`[^`]*\$\{)|\benum\W?:\s*list\(/;
const READS_CHANGING_VALUE = /\b(Date|now|today|random|uuid\w*|set|listdir|glob)\(/;

/** Where to look for prompts and requests. With traffic to explain, that is all code but tests. */
export function filesToSearch(workspace: Workspace): SourceFile[] {
  return workspace.files().filter((file) => !file.isTest && (!workspace.isLintOnly || canMatter(file)));
}

export const canMatter = once((file: SourceFile): boolean => {
  const { grammar, text } = file;
  if (!grammar) return false;
  if (showsModelCall(file) || SENDS_HISTORY.test(text) || buildsRequest(text)) return true;
  return (
    SETS_SYSTEM_PROMPT.some((sign) => sign.test(text)) ||
    (FILLS_DESCRIPTION.test(text) && READS_CHANGING_VALUE.test(text))
  );
});

function buildsRequest(text: string): boolean {
  return [...text.matchAll(GIVES_MESSAGES)].some(({ index }) =>
    GIVES_PREFIX.test(text.slice(Math.max(0, index - NEARBY), index + NEARBY)),
  );
}
