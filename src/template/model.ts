import { commonPrefix } from '../core/diff/text';
import type { Turn } from '../core/turns/turn';
import { addressOf, EngineClient, isAddress } from './engine';
import { readTemplates, type ChatTemplate } from './file';
import type { Chat } from './requests/chat';
import { Sandbox } from './sandbox';

/** The settings that an engine has no endpoint for. Each of `SETUPS` is tried until one renders as the engine does. */
type Setup = Pick<Chat, 'variables' | 'keepsParts'>;

const USUAL_SETUP: Setup = { variables: {} };
const REASONING_OFF = { enable_thinking: false };
const SETUPS: Setup[] = [
  USUAL_SETUP,
  { variables: REASONING_OFF },
  { variables: {}, keepsParts: true },
  { variables: REASONING_OFF, keepsParts: true },
];

/** The templates of the self-hosted model that the user has named, and its engine if that may be asked. */
export class Model {
  private setup = USUAL_SETUP;

  private constructor(
    private readonly sandboxes: [Sandbox, ...Sandbox[]],
    readonly engine?: EngineClient,
  ) {}

  /** `choice` is a file, or the address of an engine that some of these turns went to. */
  static async open(choice: string, turns: Turn[]): Promise<Model> {
    const engine = isAddress(choice) ? EngineClient.at(choice, turns.filter(isSelfHosted)) : undefined;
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

  withSetup(chat: Chat, setup = this.setup): Chat {
    return { ...chat, keepsParts: setup.keepsParts, variables: { ...setup.variables, ...chat.variables } };
  }

  /** Where the engine's own text first differs from what is rendered here. Undefined if nowhere, or with no engine. */
  async differenceFromEngine(chat: Chat): Promise<number | undefined> {
    if (!this.engine) return undefined;
    const theirs = await this.engine.render(chat);
    const sandbox = this.sandboxFor(chat);
    const ours = async (setup: Setup): Promise<string> => {
      const today = { ...this.withSetup(chat, setup), reply: undefined, time: Date.now() };
      const { prompt } = await sandbox.call('render', today);
      const { bos } = sandbox.template;
      return prompt.startsWith(bos) && !theirs.startsWith(bos) ? prompt.slice(bos.length) : prompt;
    };
    const text = await ours(this.setup);
    if (text === theirs) return undefined;
    for (const setup of SETUPS) {
      if (setup === this.setup || (await ours(setup)) !== theirs) continue;
      this.setup = setup;
      return undefined;
    }
    return commonPrefix(text, theirs);
  }

  close(): void {
    for (const sandbox of this.sandboxes) sandbox.close();
  }
}

/** A hosted provider's template is not the one that the user has. */
export function isSelfHosted({ rules, call }: Turn): boolean {
  return !call.failed && (rules.engine !== undefined || rules.provider === 'local' || rules.provider === null);
}
