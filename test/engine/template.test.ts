// From a real engine's miss to the line of its template, and back to full hits.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { cacheblame } from '../cli/product';
import { CALLING_REPLY, logReasoningAgent } from './reasoning-agent';
import { startEngine } from './server';

const TEMPLATE = resolve('examples/local-model/chat_template.jinja');
const STRIPPING_LINE = 10;
const folder = mkdtempSync(join(tmpdir(), 'cacheblame-template-'));
let engine;

async function json(...args) {
  const { stdout, stderr } = await cacheblame(folder, [...args, '--json']);
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

const verdictsOf = ({ turns }) => turns.map(({ verdict }) => verdict).join(' ');
const errorsOf = ({ turns }) => turns.map(({ tokens }) => Math.abs(tokens.predictedRead - tokens.read));

beforeAll(async () => {
  engine = await startEngine({ template: readFileSync(TEMPLATE, 'utf8'), reply: CALLING_REPLY });
  await logReasoningAgent(engine, join(folder, 'log.jsonl'));
});

afterAll(async () => {
  await engine.stop();
  rmSync(folder, { recursive: true });
});

test('a miss leads to the line of the template and to its message', async () => {
  const report = await json('report', 'log.jsonl', '--template', TEMPLATE);
  expect(verdictsOf(report)).toBe('first hit miss hit miss hit');
  expect(report.findings).toMatchObject([
    { cause: 'template-rewrote', turns: [3, 5], locations: [{ file: TEMPLATE, line: STRIPPING_LINE }] },
  ]);
  expect(report.turns[2].mismatch.path).toBe('messages[2]');
  expect(Math.max(...errorsOf(report))).toBeLessThanOrEqual(2);
});

test('the engine gives its template and its own tokens', async () => {
  const { rendered } = await json('diff', 'log.jsonl', '--template', engine.url);
  expect(rendered).toMatchObject({ tokenizer: 'engine', doubt: null, rewrite: { line: STRIPPING_LINE } });
  const tokens = rendered.chunks.flatMap(({ before = [] }) => before.map(({ text }) => text));
  expect(tokens).toContain(' name the bench.\n');
});

test('the offered edit ends the misses, and the original is then not blamed', async () => {
  await json('template', TEMPLATE, '--output', 'edited.jinja');
  const edited = await startEngine({
    template: readFileSync(join(folder, 'edited.jinja'), 'utf8'),
    reply: CALLING_REPLY,
  });
  onTestFinished(() => edited.stop());
  await logReasoningAgent(edited, join(folder, 'edited.jsonl'));

  const right = await json('report', 'edited.jsonl', '--template', edited.url);
  expect(verdictsOf(right)).toBe('first hit hit hit hit hit');
  expect(Math.max(...errorsOf(right))).toBeLessThanOrEqual(2);
  const wrong = await json('report', 'edited.jsonl', '--template', TEMPLATE);
  expect(wrong.findings).toEqual([]);
  expect(wrong.turns[2].rendered).toMatchObject({ rewrite: null, doubt: expect.stringContaining('the engine') });
});
