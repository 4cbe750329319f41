import { gateway } from 'ai';
import { liftFromSystem } from './chat';
import { dueReminders, liftFromTools, newestIndex, withLastPart, withText, type Sections } from './core';

type Metadata = Record<string, Record<string, unknown> | undefined>;

interface ModelPart {
  type: string;
  output?: { type: string; value?: unknown };
  providerOptions?: Metadata;
  providerMetadata?: Metadata;
}

interface PromptMessage {
  role: string;
  content: string | ModelPart[];
}

interface CallOptions {
  prompt: PromptMessage[];
  tools?: unknown[];
  providerOptions?: Metadata;
}

interface CallResult {
  content?: ModelPart[];
  stream?: ReadableStream<ModelPart>;
}

type Send = (options: CallOptions) => Promise<CallResult>;

/** Moves tagged text to the newest message. Each reply's metadata keeps the reminder that came before it. */
export function withModelReminders<Model>(model: Model): Model {
  return aroundCalls(model, async (options, send) => {
    const sections: Sections = new Map();
    const tools = liftFromTools(options.tools, sections);
    const prompt: PromptMessage[] = [];
    for (const message of liftFromSystem(options.prompt, sections)) {
      if (newestIndex(prompt) === prompt.length - 1) addToPrompt(prompt, keptIn(message));
      prompt.push(message);
    }
    const reminders = dueReminders(sections, prompt, prompt[newestIndex(prompt)]?.role === 'tool');
    addToPrompt(prompt, reminders);
    const result = await send({ ...options, prompt, tools });
    return reminders ? keeping(reminders, result) : result;
  });
}

function keeping(text: string, result: CallResult): CallResult {
  const keep = (part: ModelPart): ModelPart =>
    ['text', 'text-start', 'text-end', 'tool-call'].includes(part.type)
      ? { ...part, providerMetadata: { ...part.providerMetadata, reminders: { text } } }
      : part;
  const transform = (part: ModelPart, output: TransformStreamDefaultController<ModelPart>): void =>
    output.enqueue(keep(part));
  const stream = result.stream?.pipeThrough(new TransformStream({ transform }));
  return { ...result, content: result.content?.map(keep), stream };
}

function keptIn({ role, content }: PromptMessage): string {
  const parts = role === 'assistant' && Array.isArray(content) ? content : [];
  const text = parts.find((part) => part.providerOptions?.reminders)?.providerOptions?.reminders?.text;
  return typeof text === 'string' ? text : '';
}

/** Moves tagged text to the end of each request. */
export function withTrailingModelReminders<Model>(model: Model): Model {
  return aroundCalls(model, (options, send) => {
    const [lifted, reminders] = liftFromCall(options);
    addToPrompt(lifted.prompt, reminders);
    return send(lifted);
  });
}

/** Moves tagged text into a last message of each request, behind Claude's cache breakpoint. */
export function withTrailingClaudeModelReminders<Model>(model: Model): Model {
  return aroundCalls(model, (options, send) => {
    const [lifted, reminders] = liftFromCall(options);
    if (!reminders) return send(lifted);
    // A breakpoint on the whole request would land on the reminder, which the next request lacks.
    const { cacheControl, ...anthropic } = options.providerOptions?.anthropic ?? {};
    addAfterPrompt(lifted.prompt, reminders, cacheControl ? { anthropic: { cacheControl } } : {});
    return send({ ...lifted, providerOptions: { ...options.providerOptions, anthropic } });
  });
}

/** Moves tagged text into a last message of each request. A breakpoint before it keeps the rest cached. */
export function withTrailingMarkedModelReminders<Model>(model: Model): Model {
  return aroundCalls(model, (options, send) => {
    const [lifted, reminders] = liftFromCall(options);
    addAfterPrompt(lifted.prompt, reminders, { openai: { promptCacheBreakpoint: { mode: 'explicit' } } });
    return send(lifted);
  });
}

function liftFromCall(options: CallOptions): [CallOptions, string] {
  const sections: Sections = new Map();
  const lifted = { prompt: liftFromSystem(options.prompt, sections), tools: liftFromTools(options.tools, sections) };
  return [{ ...options, ...lifted }, dueReminders(sections, options.prompt, false)];
}

/** A user message after a tool's result would drop the model's reasoning, so the reminder goes inside. */
function addToPrompt(prompt: PromptMessage[], reminders: string): void {
  const index = newestIndex(prompt);
  const message = prompt[index];
  if (!message || !reminders) return;
  const { output } = (message.content as ModelPart[])[message.content.length - 1] ?? {};
  if (message.role === 'user') {
    prompt[index] = { ...message, content: withText(message.content, reminders) };
  } else if (output?.value === undefined) {
    prompt.splice(index + 1, 0, { role: 'user', content: withText([], reminders) });
  } else {
    const value = output.type.endsWith('json') ? JSON.stringify(output.value) : (output.value as string | unknown[]);
    const extended = { ...output, type: output.type.replace('json', 'text'), value: withText(value, reminders) };
    prompt[index] = { ...message, content: withLastPart(message.content, { output: extended }) };
  }
}

function addAfterPrompt(prompt: PromptMessage[], reminders: string, mark: Metadata): void {
  const index = newestIndex(prompt);
  const message = prompt[index];
  if (!message || !reminders) return;
  const { providerOptions } = (message.content as ModelPart[])[message.content.length - 1] ?? {};
  const content = withLastPart(message.content, { providerOptions: { ...mark, ...providerOptions } });
  prompt.splice(index, 1, { ...message, content }, { role: 'user', content: withText([], reminders) });
}

/** Like `wrapLanguageModel`, for a model of any version of the provider specification. */
function aroundCalls<Model>(model: Model, around: (options: CallOptions, send: Send) => Promise<CallResult>): Model {
  if (typeof model !== 'object' || model === null) return model;
  return new Proxy(model, {
    get(target, key) {
      const member: unknown = Reflect.get(target, key);
      if (key !== 'doGenerate' && key !== 'doStream') return member;
      return (options: CallOptions) => around(options, (member as Send).bind(target));
    },
  });
}

/** The model that the AI SDK takes an id for. */
export function modelFor<Model>(id: Model): Model {
  const provider = (globalThis as { AI_SDK_DEFAULT_PROVIDER?: unknown }).AI_SDK_DEFAULT_PROVIDER ?? gateway;
  return typeof id === 'string' ? ((provider as typeof gateway).languageModel(id) as Model) : id;
}

/** A Mastra processor that wraps the model of each step, whichever way the agent names it. */
export function reminderProcessor(wrap: <Model>(model: Model) => Model): {
  id: string;
  processInputStep<Model>(step: { model: Model }): { model: Model };
} {
  return { id: 'reminders', processInputStep: ({ model }) => ({ model: wrap(model) }) };
}
