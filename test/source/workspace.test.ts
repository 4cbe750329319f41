import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { lint, suspects } from '../../src/source/lint/lint';
import { Workspace } from '../../src/source/semantic/workspace';
import { syntax } from '../../src/source/syntax/parser';
import { grammars, project } from './project';

const names = (workspace: Workspace) => workspace.files().map((file) => file.relativePath);
const CLOCK = 'export const buildSystemPrompt = () => `Now: ${new Date()}`;';

test('reads only what people wrote', async () => {
  const { workspace } = await project({
    '.gitignore': 'secret/\r\n*.gen.ts\r\n',
    'a.ts': '',
    'a.gen.ts': '',
    'secret/b.ts': '',
    'lib/.gitignore': 'c.py\n!kept.gen.ts',
    'lib/c.py': '',
    'lib/kept.gen.ts': '',
    'lib/prompt.md': '',
    'node_modules/d/index.js': '',
    'env/pyvenv.cfg': '',
    'env/e.py': '',
    'types.d.ts': '',
    'packed.js': 'a=1;'.repeat(5000),
    'huge.ts': '\n'.repeat(1_000_001),
    'picture.png': '',
  });
  expect(names(workspace)).toEqual(['a.ts', 'lib/kept.gen.ts', 'lib/prompt.md']);
});

test("obeys the repository's ignore file above a root, unless it ignores the root", async () => {
  const { root } = await project({
    '.git/HEAD': '',
    '.gitignore': 'old.ts\ntmp/',
    'app/old.ts': '',
    'app/a.ts': '',
    'tmp/b.ts': '',
  });
  expect(names(await Workspace.open([join(root, 'app')], { grammars }))).toEqual(['a.ts']);
  expect(names(await Workspace.open([join(root, 'tmp')], { grammars }))).toEqual(['b.ts']);
});

test('opens a single file, reports progress and can be cancelled', async () => {
  const { root } = await project({ 'a.ts': CLOCK, 'b.ts': CLOCK });
  const steps: number[][] = [];
  const workspace = await Workspace.open([join(root, 'a.ts')], { grammars, progress: (...step) => steps.push(step) });
  expect(lint(workspace)).toHaveLength(1);
  expect(steps).toEqual([[1, 1]]);
  await expect(Workspace.open([root], { grammars, signal: AbortSignal.abort() })).rejects.toThrow(/abort/);
  await expect(Workspace.open([join(root, 'none')], { grammars })).rejects.toThrow(/none/);
});

test('a byte order mark and CRLF change no finding', async () => {
  const { workspace } = await project({ 'a.ts': `\uFEFF// 😀\r\n${CLOCK}\r\n` });
  const [{ file, start, end, line }] = lint(workspace);
  expect([workspace.text(file)!.slice(start, end), line]).toEqual(['new Date()', 2]);
});

test('passes over an update to an ignored, unsupported or outside file', async () => {
  const { workspace, root } = await project({ '.gitignore': 'secret/' });
  for (const name of ['secret/a.ts', 'node_modules/a.ts', 'a.rs', '../a.ts']) workspace.update(join(root, name), CLOCK);
  expect(names(workspace)).toEqual([]);
});

test('lint follows edits, new files and deletions in other files', async () => {
  const { workspace, root } = await project({
    'agent.ts':
      "import { stamp } from './stamp';\nexport const reply = (name) => generateText({ model, system: stamp() + name });",
  });
  const after = (name: string, text: string | undefined) => {
    workspace.update(join(root, name), text);
    return lint(workspace).map(({ file, line }) => [file.slice(root.length + 1), line]);
  };
  expect(lint(workspace)).toEqual([]);
  expect(after('stamp.ts', 'export const stamp = () => Date.now();')).toEqual([['stamp.ts', 1]]);
  expect(after('stamp.ts', '\nexport const stamp = () => Date.now();')).toEqual([['stamp.ts', 2]]);
  expect(after('stamp.ts', undefined)).toEqual([]);
  expect(after('main.ts', "import { reply } from './agent';\nwhile (true) reply(Math.random());")).toEqual([
    ['main.ts', 2],
  ]);
  expect(after('main.ts', '')).toEqual([]);
});

test('where no model is called, lint parses no file', async () => {
  const { workspace } = await project({
    'sms.ts': 'export const text = (to, body) => twilio.messages.create({ to, body });',
    'roles.ts':
      "export const root = () => ({ role: 'system', content: `${Date.now()}`, instructions: '', tools: [] });",
    'test/agent.test.ts': CLOCK,
  });
  const parse = vi.spyOn(syntax, 'parse');
  onTestFinished(() => parse.mockRestore());
  expect(lint(workspace)).toEqual([]);
  expect(parse).not.toHaveBeenCalled();
});

test('a file with no sign of a request is linted while it is open, and blame sees it always', async () => {
  const { workspace, root } = await project({
    'agent.ts': 'export const ask = (input) => client.responses.create({ model, input });',
    'tutor.ts': 'export const tutor = () => `You are a patient tutor for school mathematics. Now: ${new Date()}`;',
  });
  expect(lint(workspace)).toEqual([]);
  expect(lint(workspace, [join(root, 'tutor.ts')])).toMatchObject([{ severity: 'hint' }]);
  expect(suspects(workspace)).toHaveLength(1);
});

test('finds the files with a whole word, in any script', async () => {
  const { workspace } = await project({ 'a.ts': 'größe2 = 时间;', 'b.ts': 'größe = "x时间";', 'c.md': 'größe' });
  const holders = (word) => workspace.filesWith(word).map((file) => file.relativePath);
  expect(['größe', 'größe2', '时间', 'gr', ''].map(holders)).toEqual([['b.ts'], ['a.ts'], ['a.ts'], [], []]);
});
