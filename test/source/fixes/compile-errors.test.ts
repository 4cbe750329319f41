import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { EditPlan } from '../../../src/source/edit/plan';
import { helperCode } from '../../../src/source/fixes/reminder/helper/helper-code';
import { insertion } from '../../../src/source/syntax/change';
import { project } from '../project';

// As in a checkout with CRLF.
vi.mock('../../../templates/reminders/core.ts?raw', async (original) => ({
  default: (await original()).default.replaceAll('\n', '\r\n'),
}));

async function userFile() {
  const { root, workspace } = await project({ 'agent.js': 'const rules = 1;\n' });
  return { root, file: workspace.file(join(root, 'agent.js')) };
}

test('the helper does not depend on the line ends of its templates', async () => {
  const { header, body } = helperCode((await userFile()).file, ['reminder']);
  expect(header).toMatch(/^(?:\/\/.*\n?)+$/);
  expect(body).not.toContain('\r');
});

test.for(['function a( {', 'export const a = 1;\nfunction a() {}', 'export function a(text: string) {}'])(
  'a new file that does not compile is refused: %j',
  async (text) => {
    const { root, file } = await userFile();
    const plan = new EditPlan();
    plan.create(join(root, 'helper.js'), text, file);
    expect(() => plan.finish()).toThrow('would not compile');
  },
);

test('an edit that declares a name twice is refused', async () => {
  const { file } = await userFile();
  const plan = new EditPlan();
  plan.add(insertion(file, 0, 'let rules;\n'));
  expect(() => plan.finish()).toThrow('would not fit');
});
