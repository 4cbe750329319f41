// Replays the reminder fix: changing text leaves the tools and the system prompt, and follows the newest message.
import type { BlockStore } from '../apis/block-store';
import { fold } from '../base/chain';
import { REMINDER_END, reminderStart } from '../base/prose';
import { isMarkable } from '../cache/breakpoints';
import { isReply, type Block, type Content } from '../model/block';
import type { Placement } from '../model/evidence';
import { isToolStep } from '../model/history';
import { timeless, type Piece } from '../reminders/pieces';
import type { Turn } from '../turns/turn';
import { reminder, rewriting, withPrompt, type Draft, type RequestRewrite } from './draft';
import type { HeadFixer } from './fixed-head';
import { appended, patching, type Patch, type Patches } from './patches';

export interface Lift {
  fix: HeadFixer;
  placement: Placement;
}

const VANISHED = 'This no longer applies.';

export function lifting(store: BlockStore, lifts: Map<Turn, Lift>): RequestRewrite[] {
  const lifted = new Map<Turn, Map<string, string>>();
  const textsOf = ({ turn }: Draft, placement: Placement): Map<string, string> | undefined =>
    lifts.get(turn)?.placement === placement ? lifted.get(turn) : undefined;

  const strip = rewriting((draft) => {
    const head = lifts.get(draft.turn)?.fix(draft.prompt);
    if (!head) return draft;
    lifted.set(draft.turn, byKey(head.lifted));
    return withPrompt(draft, { tools: head.tools, system: head.system });
  });

  const said = new Map<Content, [key: string, text: string][]>();
  const tellings = new Map<Patches, Map<string, string>>();
  const storing = patching((input, kept) => {
    const texts = textsOf(input, 'stored');
    const isRetry = input.parent && !input.turn.reset && input.retoldBlocks === input.prompt.messages.length;
    if (!texts || isRetry) return [];
    const told = fold(
      kept,
      tellings,
      new Map<string, string>(),
      (all, { blocks }: Patch) => new Map([...all, ...blocks.flatMap(({ content }) => said.get(content) ?? [])]),
    );
    const isStep = isToolStep(input.prompt.messages);
    const news = [...new Set([...texts.keys(), ...told.keys()])].flatMap((key): [string, string][] => {
      const text = texts.get(key) ?? VANISHED;
      const last = told.get(key);
      return text === last || (isStep && last !== undefined && timeless(text) === timeless(last)) ? [] : [[key, text]];
    });
    if (!news.length) return [];
    const block = remindersOf(store, news, isStep && input.prompt.api !== 'gemini');
    said.set(block.content, news);
    return appended(input, [block]);
  });

  const trailing = rewriting((draft) => {
    const texts = textsOf(draft, 'trailing');
    if (!texts?.size) return draft;
    const { messages, caching, api } = draft.prompt;
    const { entries } = draft.turn.rules;
    const end = messages.findLastIndex((block) => !isReply(block)) + 1;
    const last = messages.findLastIndex((block, i) => i < end && isMarkable(block));
    const mark = messages.at(last)?.mark ?? caching.automatic ?? (entries === 'messages' ? {} : undefined);
    const marked = messages.withMarkAt(last, mark);
    const block = remindersOf(store, [...texts], isToolStep(messages) && entries === 'anywhere' && api !== 'gemini');
    const prompt = {
      messages: marked.take(end).concat([block, ...marked.slice(end)]),
      caching: { ...caching, automatic: undefined },
    };
    return { ...withPrompt(draft, prompt), added: [...draft.added, block] };
  });
  return [strip, storing, trailing];
}

function byKey(pieces: Piece[]): Map<string, string> {
  const texts = new Map<string, string>();
  for (const { key, text } of pieces) texts.set(key, (texts.get(key) ?? '') + text);
  return texts;
}

/** Each section has its own tags and a word for its topic. Inside a tool result it starts no user turn. */
function remindersOf(store: BlockStore, texts: [key: string, text: string][], isInResult: boolean): Block {
  const sections = texts.map(([, text]) => `[topic]\n${text.trim()}`);
  return reminder(store, sections.join(`\n${REMINDER_END}\n${reminderStart()}\n`), isInResult ? 'tool' : 'user');
}
