import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { resolve } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { folderWith } from '../logs/folder';
import { cacheblame } from './product';

const EXAMPLE = resolve('examples/local-model');
const LOG = readFileSync(resolve(EXAMPLE, 'log.jsonl'), 'utf8');
const TEMPLATE = readFileSync(resolve(EXAMPLE, 'chat_template.jinja'), 'utf8');

function run(files, ...args) {
  const path = folderWith({ 'log.jsonl': LOG, 'chat.jinja': TEMPLATE, ...files });
  return cacheblame(path('.'), args).then((result) => ({ ...result, path }));
}

test('report and diff lead to the line', async () => {
  expect((await run({}, 'report', 'log.jsonl', '--template', 'chat.jinja')).stdout).toContain(
    'Template: chat.jinja:10',
  );
  const { stdout } = await run({}, 'diff', 'log.jsonl', '--turn', '3', '--template', 'chat.jinja');
  expect(stdout).toMatch(/chat.jinja:10[^]*first mismatch: messages\[2\][^]*− <think>/);
});

test('a template that does not fit the bill gets no line', async () => {
  const other = `{{ messages | length }}${TEMPLATE}`;
  const { stdout } = await run({ 'chat.jinja': other }, 'report', 'log.jsonl', '--template', 'chat.jinja', '--json');
  const { findings, turns } = JSON.parse(stdout);
  expect(findings.flatMap(({ locations }) => locations)).toEqual([]);
  expect(turns[2].rendered.doubt).toContain('but the engine');
});

test('a template that refuses a request says so, and the report goes on', async () => {
  const refusing = '{{ raise_exception("Roles must alternate") }}';
  const { code, stdout } = await run({ 'chat.jinja': refusing }, 'report', 'log.jsonl', '--template', 'chat.jinja');
  expect(code).toBe(0);
  expect(stdout).toContain('Roles must alternate');
});

test('an edit is written only to a new file', async () => {
  const { code, stderr, path } = await run({}, 'template', 'chat.jinja', '--output', 'chat.jinja');
  expect([code, stderr]).toEqual([2, expect.stringContaining('exists already')]);
  expect(readFileSync(path('chat.jinja'), 'utf8')).toBe(TEMPLATE);
});

const doubling = (start) =>
  `{% set ns = namespace(x=${start}) %}{% for i in range(60) %}{% set ns.x = ns.x + ns.x %}{% endfor %}`;

test('a template that does not end is stopped', async () => {
  const path = folderWith({
    'chat.jinja': '{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}',
    'fast-clock.cjs':
      'const real = process.cpuUsage; process.cpuUsage = (start) => start ? { ...real(start), user: real(start).user * 10 } : real();',
  });
  const { code, stderr } = await cacheblame(path(), ['template', 'chat.jinja'], {
    NODE_OPTIONS: '--require ./fast-clock.cjs',
  });
  expect([code, stderr]).toEqual([2, expect.stringContaining('stopped: it ran for more than 10 seconds')]);
});

test.each([
  [doubling('"x"'), 'text of more than 16,000,000 characters'],
  [doubling('[1]'), 'list of more than 100,000 items'],
  ['{{ range(9999999999) }}', 'list of more than 100,000 items'],
  ['x'.repeat(500_001), 'limit is 500,000 characters'],
  ['{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}', 'too deep'],
  ['{{ if .System }}{{ .System }}{{ end }}', 'Go template'],
  ['{% if %}', 'as a Jinja template'],
])('a template is stopped at a limit, or refused (%#)', async (text, message) => {
  const { code, stderr } = await run({ 'chat.jinja': text }, 'template', 'chat.jinja');
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});

describe('asking an engine', () => {
  async function serve(answer) {
    const requests = [];
    const server = createServer((request, response) => {
      requests.push(request);
      answer(response);
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => void server.close());
    return { requests, url: `http://127.0.0.1:${server.address().port}` };
  }

  test('happens only if the user names the address, and the agent used it', async () => {
    const used = await serve((response) => response.end('{}'));
    const other = await serve((response) => response.end('{}'));
    const files = { 'log.jsonl': LOG.replaceAll('http://127.0.0.1:8080', used.url) };
    await run(files, 'report', 'log.jsonl', '--template', 'chat.jinja');
    const { code, stderr } = await run(files, 'report', 'log.jsonl', '--template', other.url);
    expect([code, stderr]).toEqual([2, expect.stringContaining(`The agent used ${used.url}.`)]);
    expect([...used.requests, ...other.requests]).toEqual([]);
  });

  test('sends no key, and follows no redirect', async () => {
    const target = await serve((response) => response.end('{}'));
    const engine = await serve((response) => response.writeHead(307, { location: target.url }).end());
    const log = LOG.replaceAll('http://127.0.0.1:8080', engine.url)
      .replaceAll('/completions"', '/completions?key=dummy"')
      .replaceAll('"request":', '"headers":{"authorization":"Bearer dummy"},"request":');
    const { stderr } = await run({ 'log.jsonl': log }, 'report', 'log.jsonl', '--template', `${engine.url}/v1`);
    expect(stderr).toContain('no redirect is followed');
    expect(target.requests).toEqual([]);
    expect(engine.requests.map(({ url, rawHeaders }) => [url, ...rawHeaders].join().includes('dummy'))).toEqual([
      false,
    ]);
  });
});
