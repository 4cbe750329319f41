import { excerpt } from '../base/format';
import { at } from '../base/json';
import { isToolStep } from '../model/history';
import type { Turn } from '../turns/turn';

const TRAILING_ON_ENGINE =
  'A self-hosted engine caches the reply behind the reminder, so taking the reminder back loses that reply, and on a recurrent model about 500 tokens more.';

/** Why a trailing reminder would harm an agent's requests, as a sentence. */
export function trailingHarm(agent: Turn[]): string | undefined {
  const delta = agent.find(({ call }) => call.sent.base)?.call.sent.base;
  if (delta) return `With ${delta.path} the provider stores all input, so a reminder cannot be taken back.`;
  if (agent.some(({ rules }) => rules.engine)) return TRAILING_ON_ENGINE;
  const bound = agent.find((turn) => turn.rules.bindsThinking && thinks(turn));
  if (bound) {
    return `${nameOf(bound)} binds its thinking to everything before it, so a request that no longer has the reminder can be refused.`;
  }
  // Where entries end at markers, the reminder is a part of its own. Elsewhere it goes inside the tool result.
  const dropping = agent.find(
    (turn) =>
      turn.rules.dropsReasoning && turn.rules.entries === 'marked' && isToolStep(turn.prompt.messages) && thinks(turn),
  );
  return dropping && `On ${nameOf(dropping)}, text after a tool result makes the provider drop the model's thinking.`;
}

function thinks({ prompt, call, rules }: Turn): boolean {
  const setting = prompt.params.find(({ name }) => name === 'thinking')?.value ?? null;
  const isOn = setting === null ? rules.thinksByDefault === true : at(setting, 'type') !== 'disabled';
  return isOn || prompt.messages.thinkings > 0 || call.reply().some(({ content }) => content.kind === 'thinking');
}

function nameOf({ prompt }: Turn): string {
  return excerpt(prompt.model ?? 'this model');
}
