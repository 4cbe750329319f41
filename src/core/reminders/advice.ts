import { at } from '../base/json';
import { count, excerpt, percent } from '../base/format';
import type { ReminderAdvice } from '../model/evidence';
import type { Turn } from '../turns/turn';
import { isToolStep, ORDINARY_LENGTH, savedOver, type Profile } from './profile';

/** A stored reminder is the default, and only a section of this many tokens is worth another choice. */
const LARGE = 200;

export function reminderAdvice(agent: Turn[], profile: Profile): ReminderAdvice {
  const length = Math.max(profile.length, ORDINARY_LENGTH);
  const isLarge = profile.size >= LARGE;
  const trailingHarm = harmOf(agent);
  const trailingLoss =
    isLarge && profile.length > 1 && savedOver(length, 'trailing', profile) < 0
      ? `This section of about ${count(profile.size)} tokens changes on ${percent(profile.rate)} of requests, and a trailing reminder would be paid for in full on every one.`
      : undefined;
  // It must win on this log too, or the replay would speak against the advice.
  const isCheaper = [profile.length, length].every(
    (requests) => savedOver(requests, 'trailing', profile) > savedOver(requests, 'stored', profile),
  );
  // No request's end is used again after a trailing reminder, so such a cache bills each turn twice.
  const mustStore = agent.some(({ rules }) => rules.readsWholeUnits);
  const isTrailing = isLarge && isCheaper && !mustStore && !trailingHarm && !trailingLoss && profile.length > 1;
  return { cheaper: isTrailing ? 'trailing' : 'stored', trailingHarm, trailingLoss };
}

function harmOf(agent: Turn[]): string | undefined {
  const delta = agent.find(({ call }) => call.sent.base)?.call.sent.base;
  if (delta) return `With ${delta.path} the provider stores all input, so a reminder cannot be taken back.`;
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
