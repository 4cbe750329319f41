import { Template } from '@huggingface/jinja';
import { expect, test } from 'vitest';
import { divergenceOf } from '../../src/template/divergence';
import { answer, question, sample, SYSTEM, TOOL, toolStep } from '../../src/template/probe/samples';
import { rendererOf } from './templates';

const promptOf = (text, messages, tools = []) => rendererOf(text).prompt(sample(messages, tools)).text;

test('each piece of the text has the line that wrote it', () => {
  const text = [
    '{# {{ not a tag }} #}{% macro wrap(x) %}[{{ x }}]{% endmacro %}',
    '{% set braces = {"a": {"b": "}} %}"}} %}',
    'Opening',
    '{% for m in messages %}{% generation %}',
    '  {%- if m.role == "system" %}{{ m.content }}',
    '  {%- elif m.role == "user" %}',
    '    {{- wrap(m.content) }}',
    '  {%- else %}A{% endif %}',
    '{%- endgeneration %}{% endfor %}',
    '{{ braces.a.b }}',
  ].join('\n');
  const chat = sample([SYSTEM, question(1), answer(1), question(2)]);
  for (const source of [text, text.replaceAll('\n', '\r\n')]) {
    const trace = rendererOf(source).prompt(chat);
    expect(trace.text).toBe(new Template(text).render({ messages: chat.messages }));
    expect(trace.outputs.map(({ span }) => span.line)).toEqual([3, 5, 7, 8, 7, 10]);
    expect(trace.decisions.slice(0, 3).map(({ span, isTaken }) => [span.line, isTaken])).toEqual([
      [5, true],
      [5, false],
      [6, true],
    ]);
  }
});

test('what a loop writes before `continue` is kept, as in Jinja', () => {
  const text = '{% for m in messages %}{{ m.content }}{% continue %}!{% endfor %}';
  expect(promptOf(text, [question(1)])).toBe('Sample question 1.');
});

test('lists and dictionaries are equal by what they hold, as in Jinja', () => {
  const text = '{% for m in messages if m == messages[-1] and [] == [] and [1] != [2] %}{{ m.content }}{% endfor %}';
  expect(promptOf(text, [question(1), answer(1), question(1)])).toBe('Sample question 1.'.repeat(2));
});

test('text parts are joined with a line break, unless the template needs parts or the engine keeps them', () => {
  const parts = { ...question(1), content: ['one', 'two'] };
  const ofParts = '{% for p in m.content %}({{ p.text }}){% endfor %}';
  const either = '{% if m.content is string %}({{ m.content }}){% else %}' + ofParts + '{% endif %}';
  const loop = (body) => `{% for m in messages %}${body}{% endfor %}`;
  expect(promptOf(loop('{{ m.content }}'), [parts])).toBe('one\ntwo');
  expect(promptOf(loop(either), [parts])).toBe('(one\ntwo)');
  expect(rendererOf(loop(either)).prompt({ ...sample([parts]), keepsParts: true }).text).toBe('(one)(two)');
  expect(promptOf(loop(ofParts), [question(1)])).toBe('(Sample question 1.)');
});

test('arguments go in as an object, unless the template can only use a string', () => {
  const loop = (body) => `{% for m in messages %}{% for c in m.tool_calls or [] %}${body}{% endfor %}{% endfor %}`;
  const messages = [question(1), ...toolStep(1)];
  expect(promptOf(loop('{{ c.function.arguments | tojson }}'), messages, [TOOL])).toBe('{"key": "sample-argument"}');
  expect(promptOf(loop('{{ c.function.arguments.strip() }}'), messages, [TOOL])).toBe('{"key":"sample-argument"}');
});

test('a developer is the system, whose prompt joins the next message where the template has no such role', () => {
  const all = '{% for m in messages %}{{ m.role }}:{{ m.content }};{% endfor %}';
  const users = '{% for m in messages if m.role == "user" %}{{ m.content }}{% endfor %}';
  const developer = { ...SYSTEM, role: 'developer' };
  expect(promptOf(all, [developer, question(1)])).toBe('system:Sample instructions.;user:Sample question 1.;');
  expect(promptOf(users, [developer, question(1)])).toBe('Sample instructions.\nSample question 1.');
});

test('the date is that of the request', () => {
  const text = '{{ strftime_now("%A, %B %-d %Y") }} {{ date_string }}';
  expect(promptOf(text, [question(1)])).toBe('Tuesday, March 10 2026 10 Mar 2026');
});

test('a mismatch leads back to its message, also where messages say the same', () => {
  const renderer = rendererOf('{% for m in messages %}<{{ m.role }}>{{ m.content | trim }}{% endfor %}');
  const said = (n, content) => ({ path: `messages[${n}]`, role: n % 2 ? 'assistant' : 'user', content });
  const earlier = sample([said(0, 'ok'), said(1, 'ok'), said(2, 'ok at 9:15 \n')]);
  const later = sample([said(0, 'ok'), said(1, 'ok'), said(2, 'ok at 9:42 \n')]);
  expect(divergenceOf(renderer, earlier, later).mismatch).toMatchObject({ path: 'messages[2]', before: '15' });
});
