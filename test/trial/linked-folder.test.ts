// As with macOS's /var and /tmp, the user reaches the project through a link.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Project } from '../../src/api/project';
import { cacheblame } from '../cli/product';
import { link } from '../links';
import { grammars } from '../source/project';
import { place, SCRIPT } from './programs';

test('a command that names the project through a link runs the copy, and an annotation names the file', async () => {
  const agent = place({ 'agent.mjs': SCRIPT });
  const linked = join(agent.root, 'linked');
  link(agent.project, linked, 'junction');
  await agent.cacheblame(['run', '--offline', '--out', agent.log, '--', 'node', join(linked, 'agent.mjs')]);

  const checked = await cacheblame(linked, ['check', agent.log, '--source', '.'], { GITHUB_WORKSPACE: linked });
  expect(checked.stdout).toContain('::error file=model.mjs,');
  agent.mark();
  expect(await agent.json('verify')).toMatchObject({ code: 0, state: 'proven' });
});

test('an unsaved text counts, whichever way the editor spells its path', async () => {
  const { root, project } = place({});
  link(project, join(root, 'linked'), 'junction');
  const unsaved = { [join(root, 'linked', 'model.mjs')]: 'unsaved' };
  const opened = await Project.open(project, { grammars, unsaved });
  expect(opened.workspace.files().map(({ text }) => text)).toEqual(['unsaved']);
});
