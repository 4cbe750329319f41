import { expect, test } from 'vitest';
import { checkTemplate } from '../../src/template/check';
import { templatesIn } from '../../src/template/file';
import { HOISTING, MOVING_TOOLS, rendererOf, STRIPPING, strippingIf, template } from './templates';

const check = (text, file = undefined) => checkTemplate(rendererOf(text, file));
const found = (text) => check(text).findings.map(({ kind, line }) => `${kind} ${line}`);

test('a template that only appends has no findings', () => {
  expect(check(template())).toMatchObject({ findings: [], edit: null, notes: [] });
});

test.each([
  ['strips-reasoning 3', STRIPPING],
  ['moves-tools 3', MOVING_TOOLS],
  ['hoists-system 1', HOISTING],
  ['prints-date 1', template({ head: '{{- strftime_now("%d %b") }}' })],
  ['prints-time 1', template({ head: '{{- strftime_now("%H:%M:%S") }}' })],
  ['prints-time 1', template({ head: '{{- strftime_now("%Y-%m-%d %H:%M") }}' })],
  ['rewrites-history 3', template({ body: '{%- if loop.revindex < 3 %}{{- "recent: " }}{%- endif %}' })],
  ['changes-reply-opening 7', template().replace("'<assistant>'", "'<assistant><think>'")],
])('finds %s', (expected, text) => {
  expect(found(text)[0]).toBe(expected);
});

test('a template that keeps only the last messages rewrites the history', () => {
  const text =
    '{% for m in messages[-20:] %}<{{ m.role }}>{{ m.content }}{% endfor %}{% if add_generation_prompt %}<assistant>{% endif %}';
  expect(check(text).findings).toMatchObject([{ kind: 'rewrites-history', severity: 'warning' }]);
});

test('a tag that is never closed is named by its line', () => {
  expect(() => check('Hello\n{% for m in messages %}{{ m.content }')).toThrow('the tag on line 2 is never closed');
});

test('the template’s own switch comes first, and then no edit is offered', () => {
  const { findings, edit } = check(strippingIf('m.reasoning_content and (keep_thoughts or loop.index0 > ns.last)'));
  expect(findings[0].switch).toEqual({ keep_thoughts: true });
  expect(edit).toBeNull();
});

test('a variable that hides all reasoning is no switch', () => {
  const { findings } = check(strippingIf('m.reasoning_content and not drop_all and loop.index0 > ns.last'));
  expect(findings[0].switch).toBeNull();
});

test.each([
  [STRIPPING, '{%- if m.reasoning_content %}'],
  [MOVING_TOOLS, '{%- if tools and m == users[0] %}'],
])('an edit is offered with a warning, and leaves no finding', (text, after) => {
  const { edit } = check(text);
  expect(edit.changes).toMatchObject([{ line: 3, after }]);
  expect(edit.warning).toContain('can change the answers');
  expect(found(edit.template)).toEqual([]);
});

test('no edit is offered that would repeat the tools or drop them', () => {
  const { findings, edit } = check(
    template({ head: '', body: '{%- if loop.revindex == 1 %}{{- tools | tojson }}{%- endif %}' }),
  );
  expect(findings[0].kind).toBe('moves-tools');
  expect(edit).toBeNull();
});

test('says what it could not try, and what the template drops', () => {
  const refusing = template({ body: "{%- if m.role == 'tool' %}{{- raise_exception('No tools') }}{%- endif %}" });
  expect(check(refusing).notes.join()).toContain('could not render tool calls');
  const dropping = template({ content: "{%- if m.role != 'system' or loop.first %}{{- m.content }}{%- endif %}" });
  expect(check(dropping).notes.join()).toContain('silently leaves out');
  expect(() => check('<h1>{{ title }}</h1>')).toThrow('no chat template');
});

test('in a JSON file, a finding and its edit lie in the string that holds the template', () => {
  const config = { bos_token: { content: '<s>' }, chat_template: `{#- é🦜 "quoted" #}${STRIPPING}` };
  const json = JSON.stringify(config, null, 2).replace('é', '\\u00e9');
  const { findings, edit } = check(json, 'tokenizer_config.json');
  expect(findings[0]).toMatchObject({ line: 3, location: { line: 5 } });
  const [{ range, text }] = edit.changes;
  expect(JSON.parse(json.slice(0, range[0]) + text + json.slice(range[1])).chat_template).toBe(edit.template);
});

test('of several named templates, those for a chat and for tools are read', () => {
  const chat_template = ['default', 'rag', 'tool_use'].map((name) => ({ name, template: name }));
  const templates = templatesIn('tokenizer_config.json', JSON.stringify({ chat_template }));
  expect(templates.map(({ text }) => text)).toEqual(['default', 'tool_use']);
  expect(() => templatesIn('tokenizer_config.json', '{}')).toThrow('chat_template.jinja');
});
