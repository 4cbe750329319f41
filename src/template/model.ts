import { commonPrefix } from '../core/diff/text';
import type { Turn } from '../core/turns/turn';
import { addressOf, Engine, isAddress } from './engine';
import { readTemplates, type ChatTemplate } from './file';
import type { Chat } from './requests/chat';
import { Sandbox } from './sandbox';

/** The templates of the self-hosted model that the user has named, and its engine if that may be asked. */
export class Model {
  /** What the engine was started with, as far as its renderings have shown. */
  private defaults: Chat['variables'] = {};

  private constructor(
    private readonly sandboxes: [Sandbox, ...Sandbox[]],
    readonly engine?: Engine,
  ) {}

  /** `choice` is a file, or the address of an engine that some of these turns went to. */
  static async open(choice: string, turns: Turn[]): Promise<Model> {
    const engine = isAddress(choice) ? Engine.at(choice, turns.filter(isSelfHosted)) : undefined;
    const sandboxes: Sandbox[] = [];
    try {
      for (const template of engine ? [await engine.template()] : await readTemplates(choice)) {
        sandboxes.push(await Sandbox.open(template));
      }
    } catch (error) {
      for (const sandbox of sandboxes) sandbox.close();
      throw error;
    }
    return new Model(sandboxes as [Sandbox, ...Sandbox[]], engine);
  }

  get templates(): ChatTemplate[] {
    return this.sandboxes.map(({ template }) => template);
  }

  /** An engine is sent only the prompts that it has been sent before. */
  serves(turn: Turn): boolean {
    return isSelfHosted(turn) && (!this.engine || addressOf(turn) === this.engine.address);
  }

  sandboxFor({ tools }: Chat): Sandbox {
    const name = tools.length ? 'tool_use' : 'default';
    return this.sandboxes.find(({ template }) => template.name === name) ?? this.sandboxes[0];
  }

  withDefaults(chat: Chat): Chat {
    return { ...chat, variables: { ...this.defaults, ...chat.variables } };
  }

  /** Where the engine's own text first differs from what is rendered here. Undefined if nowhere, or with no engine. */
  async differenceFromEngine(chat: Chat): Promise<number | undefined> {
    if (!this.engine) return undefined;
    const theirs = await this.engine.render(chat);
    const sandbox = this.sandboxFor(chat);
    const ours = async (variables: Chat['variables']): Promise<string> => {
      const today = { ...chat, reply: undefined, time: Date.now(), variables: { ...variables, ...chat.variables } };
      const { prompt } = await sandbox.call('render', today);
      const { bos } = sandbox.template;
      return prompt.startsWith(bos) && !theirs.startsWith(bos) ? prompt.slice(bos.length) : prompt;
    };
    const text = await ours(this.defaults);
    if (text === theirs) return undefined;
    // No route tells that a server was started with reasoning off.
    const reasoningOff = { enable_thinking: false };
    if ((await ours(reasoningOff)) !== theirs) return commonPrefix(text, theirs);
    this.defaults = reasoningOff;
    return undefined;
  }

  close(): void {
    for (const sandbox of this.sandboxes) sandbox.close();
  }
}

/** A hosted provider's template is not the one that the user has. */
export function isSelfHosted({ rules, call }: Turn): boolean {
  return !call.failed && (rules.engine !== undefined || rules.provider === 'local' || rules.provider === null);
}
