// Code that hands a changing value to the reminder helper has no finding left.
import { describe } from 'vitest';
import { TEMPLATES } from '../../../src/source/fixes/reminder/helper/templates';
import { lints } from '../check';

/** The helper's shared part, its stored form and its trailing form, as one file. */
function helperIn(language) {
  const text = TEMPLATES[language].texts.slice(0, 3).join('\n');
  return text.replace(/^(import .* from '\.\/core';|from \.core import .*)$/gm, '');
}

describe('in TypeScript', () => {
  const program = (request, mark = '') => ({
    'reminders.ts': helperIn('typescript'),
    'agent.ts': `import { keepReminders, reminder, withClaudeReminders } from './reminders';
const messages = [];
export async function reply(text) {
  messages.push({ role: 'user', content: text });
  const now = new Date().toISOString();${mark}
  const system = \`Be exact. Time: \${reminder('time', now)}\`;
  const answer = await client.messages.create(${request});
  messages.push({ role: 'assistant', content: answer.content });
}`,
  });
  lints('dynamic-value', {
    'a stored reminder': program('{ model, cache_control, system: keepReminders(system, messages), messages }'),
    'a trailing reminder, whose helper sets the marker': program('withClaudeReminders({ model, system, messages })'),
    'a request without the helper': program('{ model, cache_control, system, messages }', ' // <- warning'),
    'a clock that is not marked': program(
      '{ model, cache_control, system: keepReminders(system + now, messages), messages }',
      ' // <- warning',
    ),
  });
});

describe('in Python', () => {
  const program = (request, mark = '') => ({
    'reminders.py': helperIn('python'),
    'agent.py': `from datetime import datetime
from reminders import keep_reminders, reminder, with_claude_reminders
messages = []
def reply(text):
    messages.append({"role": "user", "content": text})
    now = datetime.now()${mark}
    system = f"Be exact. Time: {reminder('time', now)}"
    answer = client.messages.create(${request})
    messages.append({"role": "assistant", "content": answer.content})`,
  });
  lints('dynamic-value', {
    'a stored reminder': program(
      'model=model, cache_control=CACHE, system=keep_reminders(system, messages), messages=messages',
    ),
    'a trailing reminder, whose helper sets the marker': program(
      '**with_claude_reminders(model=model, system=system, messages=messages)',
    ),
    'a request without the helper': program(
      'model=model, cache_control=CACHE, system=system, messages=messages',
      '  # <- warning',
    ),
  });
});
