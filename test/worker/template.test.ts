// The built thread, since a template's own thread is started from beside it.
import { appendFileSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Remote } from '../../src/worker/remote';
import { folderWith } from '../logs/folder';

const TEMPLATE = resolve('examples/local-model/chat_template.jinja');
const LINES = readFileSync('examples/local-model/log.jsonl', 'utf8').split(/(?<=\n)/);

test('a followed log is rendered as it grows, and goes on without a template that fails', async () => {
  const path = folderWith({ 'log.jsonl': LINES.slice(0, 3).join(''), 'broken.jinja': '{% if %}' });
  const events = [];
  const remote = new Remote(resolve('dist/log-worker.js'), { onEvent: (event) => events.push(event), onCrash() {} });
  onTestFinished(() => remote.dispose());
  const latest = (type) => events.findLast((event) => event.type === type);
  const found = () =>
    latest('update').summary.findings.map(({ turnCount, templateLine }) => [turnCount, templateLine?.line]);

  await remote.call('open', { title: 'log', paths: [path('log.jsonl')] }, {}, null, TEMPLATE);
  expect(found()).toEqual([[1, 10]]);
  appendFileSync(path('log.jsonl'), LINES.slice(3).join(''));
  await vi.waitFor(() => expect(found()).toEqual([[2, 10]]), { timeout: 40_000 });

  await remote.call('useTemplate', path('broken.jinja'));
  expect(latest('error').message).toContain('broken.jinja');
  expect(found()).toEqual([[2, undefined]]);
});
