// What a request is for, as far as its text tells.
import { toolName } from '../apis/message';
import { memoisedLast } from '../base/memoise';
import { startsWithReminder, withoutReminders } from '../base/prose';
import { skeleton } from '../diff/dynamic';
import { isSimilar } from '../diff/text';
import { isReply, sameContents, type Block } from '../model/block';
import { nextReply, type History } from '../model/history';
import type { Prompt } from '../model/prompt';
import { modelKey } from '../providers';

/** Copilot repeats some rules in each user message, and they speak of summaries. */
const STANDING_RULES = /<reminderInstructions>[^]*?(?:<\/reminderInstructions>|$)/;
const TITLE =
  /\b(title|titel|titre|t[ií]tulo)\b|\bname (for )?(this|the) (chat|conversation|session|thread)|标题|タイトル/i;
const TRANSFER = /^(transfer|delegate|route|switch|escalate)[_-]?(back[_-]?)?to|hand_?off/i;
const ROLE = /^\W*(you are|you're|act as|你是)[^.。\n]{1,120}/i;

export function isReminder({ content }: Block): boolean {
  return (
    content.kind === 'control' ||
    content.role === 'system' ||
    content.role === 'developer' ||
    startsWithReminder(content.text)
  );
}

export function asksForSummary(prompt: Prompt): boolean {
  return /summar|compact|condens|recap|hand-?off|总结|摘要|要約/i.test(instructions(prompt));
}

/** A call such as a title or a router's: it may quote the conversation, but does a job of its own. */
export function isOtherJob(earlier: Prompt, later: Prompt): boolean {
  if (isHandOff(earlier, later)) return true;
  if (hasSimilarSystem(earlier, later)) return false;
  const isSummary = asksForSummary(later) && !asksForSummary(earlier);
  if (earlier.api !== later.api) return !isSummary;
  if (later.tools.length > 0 && hasSameToolNames(earlier, later)) return false;
  if (!later.tools.length && TITLE.test(instructions(later))) return true;
  return modelKey(earlier.model) !== modelKey(later.model) && !isSummary;
}

/** Another agent takes the history over. Its one cold turn is the design, and no fault. */
function isHandOff(earlier: Prompt, later: Prompt): boolean {
  if (sameContents(earlier.system, later.system)) return false;
  const added = later.messages.slice(later.messages.sameLength(earlier.messages));
  const transfer = added.findLast(({ content }) => content.kind === 'call' && TRANSFER.test(content.name ?? ''));
  const isNew = transfer && !earlier.messages.some(({ content }) => content === transfer.content);
  const before = systemText(earlier);
  const after = systemText(later);
  if (isNew) return !hasSameToolNames(earlier, later) || skeleton(before) !== skeleton(after);
  if (!before || !after || hasSimilarSystem(earlier, later)) return false;
  const isSideCall = asksForSummary(later) || (earlier.tools.length > 0 && later.tools.length === 0);
  if (isSideCall) return false;
  const was = skeleton(ROLE.exec(before)?.[0] ?? '');
  const is = skeleton(ROLE.exec(after)?.[0] ?? '');
  const own = new Set(earlier.tools.map(toolName));
  const shared = later.tools.filter((tool) => own.has(toolName(tool))).length;
  const opening = (text: string): string => skeleton(text.slice(0, 200).split('\n', 1)[0] ?? '');
  return was && is ? was !== is : shared * 2 < later.tools.length && opening(before) !== opening(after);
}

/** Whether two requests come from one agent, even if its prompt has changed a little. */
export function isSameAgent(a: Prompt, b: Prompt): boolean {
  if (!a.system.length && !b.system.length) return hasSameToolNames(a, b);
  return hasSimilarSystem(a, b);
}

export function hasSimilarSystem(a: Prompt, b: Prompt): boolean {
  return sameContents(a.system, b.system) || areSimilar(a.system, b.system);
}

/** Several steps of the analysis ask this of a turn and its parent. */
const areSimilar = memoisedLast((a: Block[], b: Block[]) => isSimilar(joinedText(a), joinedText(b)));

export function hasSameToolNames(a: Prompt, b: Prompt): boolean {
  const names = ({ tools }: Prompt): string => tools.map(toolName).sort().join();
  return sameContents(a.tools, b.tools) || names(a) === names(b);
}

export function systemText({ system }: Prompt): string {
  return joinedText(system);
}

function joinedText(blocks: Block[]): string {
  return blocks.map(({ content }) => content.text).join('\n');
}

/** What the user first asked, without the context that a client puts around it. */
export function openingQuestion(messages: History): string {
  const texts = messages
    .slice(0, nextReply(messages, 0) || undefined)
    .filter((block) => !isReminder(block))
    .map(({ content }) => withoutReminders(content.text).trim());
  return texts.findLast((text) => text && !text.startsWith('<')) ?? texts.findLast(Boolean) ?? '';
}

/** The start of the system prompt and both ends of the last thing asked. */
function instructions(prompt: Prompt): string {
  const last = prompt.messages.findLast((block) => block.content.kind === 'text' && !isReply(block));
  const ask = last ? last.content.text.replace(STANDING_RULES, '') : '';
  return `${systemText(prompt).slice(0, 400)}\n${ask.slice(0, 600)}\n${ask.slice(-400)}`;
}
