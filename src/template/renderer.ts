import type { ChatTemplate } from './file';
import { compile, type JinjaProgram } from './jinja/program';
import { run, type Trace } from './jinja/trace';
import { LimitError } from './limits';
import { answer, ARGUMENT, question, sample, SYSTEM, TOOL, toolStep } from './probe/samples';
import type { Chat } from './requests/chat';
import { AS_SENT, textOf, variablesFor, type Abilities } from './reshape';

/** Renders requests with one template, as an engine does. It runs the template, so it belongs in the thread. */
export class Renderer {
  readonly program: JinjaProgram;
  private readonly abilities: Abilities;

  constructor(readonly template: ChatTemplate) {
    this.program = compile(template.text);
    this.abilities = this.findAbilities();
  }

  /** The text that the model goes on from. A request that ends with the start of a reply has it continued. */
  prompt(chat: Chat): Trace {
    const last = chat.messages.at(-1);
    if (last?.role !== 'assistant') return this.run(chat, this.abilities, true);
    const opening = this.run({ ...chat, messages: chat.messages.slice(0, -1) }, this.abilities, true);
    return { ...opening, text: opening.text + textOf(last) };
  }

  /** What the cache holds after a turn: its prompt, and as much of its reply as the template can tell. */
  cached(chat: Chat, prompt = this.prompt(chat)): Trace {
    const { reply } = chat;
    if (!reply) return prompt;
    const whole = unlessRefused(() =>
      this.run({ ...chat, messages: [...chat.messages, reply] }, this.abilities, false),
    );
    const reasoning = reply.reasoning?.trim() ?? '';
    if (whole?.text.startsWith(prompt.text) && whole.text.includes(reasoning, prompt.text.length)) return whole;
    return { ...prompt, text: prompt.text + reasoning + textOf(reply) };
  }

  private run(chat: Chat, abilities: Abilities, opensReply: boolean): Trace {
    const { bos, eos } = this.template;
    const variables = {
      ...variablesFor(chat, abilities),
      bos_token: bos,
      eos_token: eos,
      add_generation_prompt: opensReply,
    };
    return run(this.program, variables, new Date(chat.time));
  }

  private findAbilities(): Abilities {
    const shows = (text: string, chat: Chat, abilities: Partial<Abilities>): boolean =>
      this.sampleText(chat, abilities)?.includes(text) ?? false;
    const content = this.findContentForm();
    const withCall = sample([question(1), ...toolStep(1)], [TOOL]);
    const withReasoning = sample([question(1), answer(1, true), question(2)]);
    return {
      content,
      // A template for tool use may fail without tools.
      hasSystemRole: [[], [TOOL]].some((tools) =>
        shows(textOf(SYSTEM), sample([SYSTEM, question(1)], tools), { content }),
      ),
      takesReasoningAsPart:
        this.template.text.includes('[THINK]') &&
        shows(textOf(answer(1)), withReasoning, { content, takesReasoningAsPart: true }),
      takesObjectArguments: shows(ARGUMENT, withCall, { content, takesObjectArguments: true }),
      isHarmony: this.template.text.includes('<|channel|>'),
    };
  }

  /** A template takes parts if it renders one part as it does the bare text, and not as a list. */
  private findContentForm(): Abilities['content'] {
    const chat = sample([question(1)]);
    const fromString = this.sampleText(chat, { content: 'string' });
    const fromParts = this.sampleText(chat, { content: 'parts' });
    const text = textOf(question(1));
    if (!fromString?.includes(text)) return fromParts?.includes(text) ? 'parts' : 'string';
    return fromParts === fromString ? 'either' : 'string';
  }

  private sampleText(chat: Chat, abilities: Partial<Abilities>): string | undefined {
    return unlessRefused(() => this.run(chat, { ...AS_SENT, ...abilities }, true).text);
  }
}

/** Undefined where the template raises an error, as many do for a conversation that their model was not trained on. */
export function unlessRefused<T>(render: () => T): T | undefined {
  try {
    return render();
  } catch (error) {
    if (error instanceof LimitError) throw error;
    return undefined;
  }
}
