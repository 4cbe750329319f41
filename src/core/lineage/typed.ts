// Tells what the user typed from what a client sends in the user's name.
import { withoutReminders } from '../base/prose';

/** The tags that Cline, Copilot and others put around what the user typed, and Claude Code around a slash command. */
const TYPED = /<(task|user_?(?:request|query|message|input)|feedback|command-name)(?: [^>]*)?>([^<]+)/i;
const LEADING_ELEMENT = /^\s*<([\w-]+)[^>]*>[^]*?<\/\1>/;

/** How the project notes, the summaries and the notices of coding agents begin. */
const CLIENT_TEXTS = [
  '# AGENTS.md instructions',
  '[Request interrupted by user',
  'Another language model started to solve',
  'Base directory for this skill',
  'Caveat: The messages below',
  'The conversation history before this point was compacted',
  'The user opened the file',
  'The user selected the',
  'This is the Gemini CLI.',
  'This session is being continued from',
];

/** A user's message without what the client put around it. Empty where all of it is the client's. */
export function typedIn(message: string): string {
  let text = withoutReminders(message).trim();
  const wrapped = text.startsWith('<') ? TYPED.exec(text)?.[2] : undefined;
  if (wrapped) return wrapped.trim();
  while (LEADING_ELEMENT.test(text)) text = text.replace(LEADING_ELEMENT, '').trim();
  return CLIENT_TEXTS.some((start) => text.startsWith(start)) ? '' : text;
}
