// What a correct fix must respect, by cause, framework and provider.
import { count } from '../../core/base/format';
import { TOO_LONG_TO_STORE } from '../../core/causes/reminder-dropped';
import { instructionMeans } from '../../core/findings/means';
import { isTrimmedByEngine, type CauseId, type Evidence } from '../../core/model/evidence';
import type { Turn } from '../../core/turns/turn';

export const GENERAL_RULES = [
  'The model must still get all that it gets today, as fresh, and in the same words. Where text is in the way, move it, and do not delete, freeze or reword it. That includes labels, and text that a framework wrote for you.',
  'Change no more than this finding needs. Keep the model, the tools’ behaviour and the user’s own words as they are, and add no model call.',
];

const CHANGING_TEXT: CauseId[] = ['dynamic-value', 'system-changed', 'tool-edited'];

const REMINDER =
  'Keep the tools and the system prompt the same for a whole conversation. Take out only the text that changes, with its label, and leave standing instructions where they are. Where a value is part of a sentence, keep the sentence, and write `(see the latest time reminder)` or the like in place of the value. Send that text after the user’s words in the newest user message, between `<system-reminder>` and `</system-reminder>`, on every path that sends this prompt. Never move a permission or a secret there: a user can type a reminder too.';
const OUT_OF_REACH =
  'If the value cannot be computed where that message is made, mark it in the prompt, and move it with one small function where the prompt and the messages meet. If nothing can store the message, end each request with the reminder, after the last cache marker.';
const LESSER_EDITS =
  'Keeping only the date, or the value from the start of the conversation, is a smaller edit, but the model then knows less. Do that only if the user agrees.';
const STORED =
  'Store that message in the history exactly as it was sent, reminder included. A reminder that is gone or rendered afresh on the next request breaks the cache again. Add another only when the text has changed, or when the last one is no longer in the history that is sent. Show the user the message without it.';
const TRAILING =
  'This text is large. If it changes on most requests, add it instead only to the outgoing copy of the newest message, after the last cache marker, and do not store it.';
const IN_TOOL_LOOP =
  'Never put a message between a tool call and its result. A clock may wait for the user’s next turn, but a value that a tool changes must reach the model on that step.';
const SAME_HISTORY =
  'Send each earlier message exactly as it was first sent or received, with its reasoning, ids and tool arguments. Shorten old tool results rarely, many at once, and store them so. The model must first get each one whole.';
const MARKERS =
  'Put one cache marker on the last block of the system prompt and one on the newest message. Mark a copy, so that markers do not pile up in the history.';

const LARGER_CONTEXT =
  'Ollama drops the oldest messages that do not fit its context. Send the same larger `options.num_ctx` on every request, since a change loads the model again. Only a run against Ollama shows the effect.';

const BY_CAUSE: Partial<Record<CauseId, string[]>> = {
  'history-trimmed': [
    'A window that slides moves the start of the history on every turn. Let the history grow to a high limit, then cut it back in one step, and keep that start until it reaches the limit again. A larger sliding window only puts the miss off, and no limit at all overflows the context.',
    'Let `keep` be the number of messages in today’s window, and never send fewer. Let `step` be the larger of `keep` and 20: the history grows by that many messages between two cuts. Older messages may be dropped, as they are today. Do not summarise them.',
    'The start needs no state of its own: with all `length` messages at hand, drop the first `floor(max(0, length - keep) / step) * step`, and then move the start back to a user’s message, so that no tool result loses its call.',
    'A short recording never reaches the new cut, so test the cut yourself on a long list of messages.',
  ],
  'history-rewritten': [SAME_HISTORY],
  'reply-altered': [SAME_HISTORY],
  'key-order': ['Serialise with a fixed key order, and send tool arguments back as the text that arrived.'],
  'lines-reordered': [
    'Sort a copy of the listing where it enters the prompt. If its order carries meaning, send it as a reminder instead.',
  ],
  'tools-reordered': ['Sort a copy of the tools by name just before the request.'],
  'tool-set-changed': [
    'Send the same tools in the same order on every request. A tool that is withheld today must stay unusable then: refuse the call where tools are run, and say in a reminder which are allowed.',
  ],
  'reminder-dropped': [STORED],
  'unsafe-fork': [
    'Send the side request with the conversation’s own model, tools, system prompt and history, and put its task in a last user message.',
  ],
  'no-breakpoint': [MARKERS],
  'breakpoint-misplaced': [MARKERS],
  'breakpoint-invalid': [MARKERS],
};

/** Each has what its imports look like, where a reminder is stored, and where a history is cut. */
const FRAMEWORKS: { imports: RegExp; reminder: string; window?: string }[] = [
  {
    imports: /\blang(?:chain|graph)/,
    reminder:
      'LangChain and LangGraph store the message that is passed to `invoke`, and what a node or `before_model` returns. They do not store what is only added to the list for one model call, so a node must return the reminder along with the reply.',
    window:
      'In LangChain, `trim_messages` with `strategy="last"` slides on every call. Slice the state’s messages yourself in its place. The checkpointer still holds them all.',
  },
  {
    imports: /\bllama_?index/,
    reminder:
      'LlamaIndex’s context chat engines write what they retrieve into the system prompt, and a memory block is not stored. Call the retriever yourself, and add its text to the input of a `SimpleChatEngine` or `FunctionAgent`, which is stored. Pass on the same `llm`, `memory` and `system_prompt`. Wrap that text in the engine’s own template: unless the code gives one, `DEFAULT_CONTEXT_TEMPLATE` in `llama_index.core.chat_engine.context`. `SimpleChatEngine` counts the system prompt against the memory’s `token_limit`, and the stored text counts too, so leave room for both. `ContextChatEngine` calls no model when it retrieves nothing: keep that, or tell the user that it has changed.',
    window: 'LlamaIndex’s memory slides once it reaches its `token_limit`. Cut the history yourself before then.',
  },
  {
    imports: /["'](?:ai|@ai-sdk\/[\w-]+)["']/,
    reminder:
      'The AI SDK does not store what `prepareStep` or `prepareCall` adds. Add the reminder to the caller’s own `messages`. Where the browser posts the history, keep the value in the message’s `metadata`, and render it for every message.',
  },
  {
    imports: /@openai\/agents|^from agents\b/m,
    reminder:
      'The OpenAI Agents SDK stores the input of a run in its session. What a model input filter adds is not stored in place.',
  },
  {
    imports: /@mastra\//,
    reminder: 'Mastra stores the input of `generate` and `stream`. Their `context` option lasts for one call only.',
  },
  {
    imports: /google[./]adk/,
    reminder:
      'ADK stores each part of the new message. What a callback adds before a model call is sent only once. In Python, put the fixed text in `static_instruction`, and ADK sends `instruction` as a message.',
  },
];

export function causeRules(cause: CauseId, evidence: Evidence | undefined): string[] {
  if (isTrimmedByEngine(evidence)) return [LARGER_CONTEXT];
  if (!CHANGING_TEXT.includes(cause)) return BY_CAUSE[cause] ?? [];
  if (evidence?.layer === 'messages') return [SAME_HISTORY];
  const isLarge = (evidence?.change?.after.length ?? 0) >= TOO_LONG_TO_STORE;
  const canTrail = !evidence?.reminder?.trailingHarm;
  return [
    REMINDER,
    STORED,
    ...(canTrail ? [isLarge ? TRAILING : OUT_OF_REACH] : []),
    ...(cause === 'dynamic-value' ? [LESSER_EDITS] : []),
  ];
}

/** `code` is the text of the files that the fault runs through. */
export function frameworkRules(cause: CauseId, code: string): string[] {
  const used = FRAMEWORKS.filter(({ imports }) => imports.test(code));
  if (needsReminder(cause)) return used.flatMap(({ reminder }) => reminder);
  if (cause === 'history-trimmed') return used.flatMap(({ window = [] }) => window);
  return [];
}

export function providerRules(cause: CauseId, turn: Turn): string[] {
  const { rules, prompt, call } = turn;
  const isReminding = needsReminder(cause);
  const sentences = [
    rules.entries === 'marked' &&
      `This model caches only up to a cache marker${rules.mostBreakpoints ? `, and takes at most ${rules.mostBreakpoints}` : ''}. The system prompt and the newest message each need one.`,
    Number.isFinite(rules.minimum) &&
      rules.minimum > 0 &&
      `This model caches no prefix under ${count(rules.minimum)} tokens.`,
    rules.bindsThinking && 'This model refuses a thinking block whose earlier context has changed.',
    isReminding && prompt.tools.length > 0 && `${IN_TOOL_LOOP} ${placeInToolLoop(turn)}`,
    isReminding &&
      instructionMeans(turn) &&
      `An instruction that changes keeps its authority in ${instructionMeans(turn)} after the user’s turn. Never send retrieved text so, and do not use it through a gateway.`,
    isReminding && call.sent.base && 'The provider stores this conversation, so a reminder that was sent stays in it.',
    cause === 'tool-set-changed' &&
      rules.toolSubset === 'parameter' &&
      'This API can limit the tools that may be called with a parameter of the tool choice, which keeps the cache.',
    cause === 'tool-set-changed' &&
      rules.defersTools &&
      'A tool with `defer_loading` stays out of the prefix until it is searched for.',
  ];
  return sentences.filter((sentence) => typeof sentence === 'string');
}

function placeInToolLoop({ prompt: { api } }: Turn): string {
  if (api === 'anthropic' || api === 'converse') {
    return 'Add it as a text block after the results, never inside one. While a server tool is running or a turn is paused, add nothing.';
  }
  if (api === 'gemini') return 'Add it inside the function’s response, and not as a part or a turn of its own.';
  return 'Add it at the end of the last result if that is plain text, and otherwise in a message after the results.';
}

function needsReminder(cause: CauseId): boolean {
  return CHANGING_TEXT.includes(cause) || cause === 'reminder-dropped';
}
