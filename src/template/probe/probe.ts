// Lets sample conversations grow, and sees whether the template still renders their start the same way.
import type { JsonObject } from '../../core/base/json';
import type { RewriteKind } from '../../core/model/rendering';
import { divergenceOf, type Divergence } from '../divergence';
import { unlessRefused, type Renderer } from '../renderer';
import type { Chat, ChatMessage } from '../requests/chat';
import { textOf } from '../reshape';
import { answer, LATE_SYSTEM, OVERNIGHT_MS, question, sample, SYSTEM, TOOL, toolStep } from './samples';

/** What happens between the two requests of a probe. */
export type Occasion = 'user-turn' | 'tool-step' | 'turn-after-tools' | 'late-system' | 'next-day';

interface Growth {
  occasion: Occasion;
  earlier: Chat;
  later: Chat;
}

export interface Probe {
  /** The first of each kind. */
  rewrites: Map<RewriteKind, Divergence>;
  /** The later prompt of each growth, or undefined where the template refuses it. */
  prompts: (string | undefined)[];
  /** The occasions on which the template refused every sample. */
  untried: Occasion[];
  dropsLateSystem: boolean;
}

const OPENING = [SYSTEM, question(1)];

function growth(occasion: Occasion, history: ChatMessage[], added: ChatMessage[], tools = [TOOL]): Growth {
  return { occasion, earlier: sample(history, tools), later: sample([...history, ...added], tools) };
}

function overnight(chat: Chat): Growth {
  return { occasion: 'next-day', earlier: chat, later: { ...chat, time: chat.time + OVERNIGHT_MS } };
}

function withoutThinking({ occasion, earlier, later }: Growth): Growth {
  const variables = { enable_thinking: false };
  return { occasion, earlier: { ...earlier, variables }, later: { ...later, variables } };
}

const PLAIN_CHAT = growth('user-turn', [...OPENING, answer(1), question(2)], [answer(2), question(3)], []);

const LONG_CHAT_TURNS = 100;
const LONG_HISTORY = Array.from({ length: LONG_CHAT_TURNS }, (_, i) => [answer(i + 1), question(i + 2)]).flat();
const LONG_CHAT = growth('user-turn', [...OPENING, ...LONG_HISTORY.slice(0, -2)], LONG_HISTORY.slice(-2), []);

const GROWTHS: Growth[] = [
  growth('turn-after-tools', [...OPENING, ...toolStep(1, true)], [answer(1, true), question(2)]),
  growth('turn-after-tools', [...OPENING, ...toolStep(1)], [answer(1), question(2)]),
  growth('tool-step', [...OPENING, ...toolStep(1, true)], toolStep(2, true)),
  growth('user-turn', [...OPENING, answer(1, true), question(2)], [answer(2, true), question(3)]),
  PLAIN_CHAT,
  withoutThinking(PLAIN_CHAT),
  growth('late-system', OPENING, [answer(1), LATE_SYSTEM, question(2)], []),
  overnight(sample(OPENING)),
  overnight(sample(OPENING, [TOOL])),
  overnight(sample([question(1)])),
];

/** `variables` are set in every request. */
export function probe(renderer: Renderer, variables: JsonObject = {}): Probe {
  const withVariables = (chat: Chat): Chat => ({ ...chat, variables: { ...chat.variables, ...variables } });
  const result: Probe = { rewrites: new Map(), prompts: [], untried: [], dropsLateSystem: false };
  const tried = new Set<Occasion>();
  for (const { occasion, earlier, later } of GROWTHS) {
    const prompt = unlessRefused(() => renderer.prompt(withVariables(later)).text);
    const divergence = unlessRefused(() => divergenceOf(renderer, withVariables(earlier), withVariables(later)));
    result.prompts.push(prompt);
    if (prompt === undefined || divergence === undefined) continue;
    tried.add(occasion);
    if (divergence && !result.rewrites.has(divergence.kind)) result.rewrites.set(divergence.kind, divergence);
    if (occasion === 'late-system') result.dropsLateSystem = !prompt.includes(textOf(LATE_SYSTEM));
  }
  const slide = slideIn(renderer, withVariables(LONG_CHAT.earlier), withVariables(LONG_CHAT.later));
  if (slide && !result.rewrites.has(slide.kind)) result.rewrites.set(slide.kind, slide);
  const occasions = new Set(GROWTHS.map(({ occasion }) => occasion));
  result.untried = [...occasions].filter((occasion) => !tried.has(occasion));
  return result;
}

/** Where a template keeps only the newest messages. Comparing long chats is slow, so that needs a dropped message first. */
function slideIn(renderer: Renderer, earlier: Chat, later: Chat): Divergence | undefined {
  const prompt = unlessRefused(() => renderer.prompt(later).text);
  if (prompt === undefined || prompt.includes(textOf(question(2)))) return undefined;
  const divergence = unlessRefused(() => divergenceOf(renderer, earlier, later));
  return divergence ? { ...divergence, kind: 'rewrites-history' } : undefined;
}

/** The prompt of a conversation's first request, which no cure has a reason to change. */
export function firstPrompt(renderer: Renderer, variables: JsonObject = {}): string | undefined {
  return unlessRefused(() => renderer.prompt({ ...sample(OPENING, [TOOL]), variables }).text);
}

const SAMPLE_TEXT = /Sample [a-z]+( \d)?\./g;

/** Whether a changed template or setting still shows the model all that it did, and nothing twice. */
export function showsTheSame(original: Probe, changed: Probe): boolean {
  return original.prompts.every((prompt, i) => {
    if (prompt === undefined) return true;
    const before: string[] = prompt.match(SAMPLE_TEXT) ?? [];
    const after: string[] = changed.prompts[i]?.match(SAMPLE_TEXT) ?? [];
    const timesIn = (texts: string[], text: string): number => texts.filter((other) => other === text).length;
    const isKept = before.every((text) => after.includes(text));
    return isKept && after.every((text) => timesIn(after, text) <= Math.max(1, timesIn(before, text)));
  });
}

/** Whether a probe has no kind of rewrite that the original lacks. One that costs only the reply is a fair price. */
export function addsNoRewrite(original: Probe, changed: Probe): boolean {
  return [...changed.rewrites.keys()].every((kind) => original.rewrites.has(kind) || kind === 'changes-reply-opening');
}
