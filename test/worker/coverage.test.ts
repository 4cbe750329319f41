import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { coverageOf, isUnchanged } from '../../src/api/editor/coverage';
import { project } from '../source/project';

async function covered(files, sender) {
  const { root, workspace } = await project(files);
  const coverage = coverageOf(workspace, [join(root, sender)]);
  return Object.keys(coverage)
    .map((path) => relative(root, path).replaceAll('\\', '/'))
    .sort();
}

test('a proof covers the callers of the request, and what they import or load', async () => {
  const files = {
    'main.ts': "import { ask } from './llm/index.js';\nconst { notes } = await import('./notes.js');",
    'notes.ts': "export const notes = readFileSync('prompts/house-rules.md');",
    'prompts/house-rules.md': 'Be kind.',
    'llm/index.ts': "export * from './send-request.js';",
    'llm/send-request.ts': "import { clock } from '../clock.js';",
    'clock.ts': 'export const clock = 1;',
    'other-agent.ts': "import { clock } from './clock.js';",
    'send.test.ts': "import { ask } from './llm/send-request.js';",
    'README.md': 'See main.ts.',
    '.github/workflows/cacheblame.yml': 'name: Prompt cache',
  };
  expect(await covered(files, 'llm/send-request.ts')).toEqual([
    'clock.ts',
    'llm/index.ts',
    'llm/send-request.ts',
    'main.ts',
    'notes.ts',
    'prompts/house-rules.md',
  ]);
});

test('in Python it follows packages, and imports inside a function', async () => {
  const files = {
    'app/__init__.py': '',
    'app/cli.py': 'from app import agent\n',
    'app/agent.py': 'def ask():\n    from .prompt import build\n    import app.memory\n',
    'app/prompt.py': 'def build():\n    return env.get_template("system.j2")\n',
    'app/memory.py': 'NOTES = []\n',
    'app/system.j2': 'Be kind.',
    'app/billing.py': 'RATE = 1\n',
  };
  expect(await covered(files, 'app/agent.py')).toEqual([
    'app/__init__.py',
    'app/agent.py',
    'app/cli.py',
    'app/memory.py',
    'app/prompt.py',
    'app/system.j2',
  ]);
});

test('where the sender is not known, it covers all code', async () => {
  expect(await covered({ 'a.py': 'A = 1', 'b.ts': '', 'notes.md': 'Hello' }, 'gone.py')).toEqual(['a.py', 'b.ts']);
});

test('it holds while the covered text is the same, and again once a change is undone', async () => {
  const { root, workspace } = await project({ 'agent.py': 'A = 1\r\n', 'other.py': 'B = 1\n' });
  const agent = join(root, 'agent.py');
  const coverage = coverageOf(workspace, [agent]);
  const holdsWith = (file, text) => {
    workspace.update(file, text);
    return isUnchanged(workspace, coverage);
  };
  expect(holdsWith(join(root, 'other.py'), 'B = 2\n')).toBe(true);
  expect(holdsWith(agent, 'A = 2\r\n')).toBe(false);
  expect(holdsWith(agent, undefined)).toBe(false);
  expect(holdsWith(agent, 'A = 1\n')).toBe(true);
});
