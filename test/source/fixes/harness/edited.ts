import { join } from 'node:path';
import { afterAll, beforeAll, expect } from 'vitest';
import { remedies } from '../../../../src/source/fixes/remedies';
import { applied } from '../../../../src/source/syntax/change';
import { startAgents } from './agents';
import { marked } from './marked';
import { faults } from './wire';

/** The remedies for the site between « and », and `after(id)`, which gives the files with one of them applied. */
export async function offered(source, cause, evidence) {
  const { workspace, root, files, site } = await marked(source, cause);
  const { fixes, advice } = remedies(workspace, { ...site, hole: site }, evidence);
  const ids = fixes.map(({ id }) => id);
  function after(id = ids[0]) {
    expect(ids, advice?.reason).toContain(id);
    const { edits } = fixes[ids.indexOf(id)];
    const editsOf = (path) => edits.filter(({ file }) => file === join(root, path));
    return Object.fromEntries(Object.entries(files).map(([path, text]) => [path, applied(text, editsOf(path))]));
  }
  return { fixes, ids, advice, files, after };
}

/** `sent(files)` runs a program against the loopback provider, and gives the bodies. `mains` lists what has run. */
export function programRunner(language) {
  let agents;
  const mains = [];
  beforeAll(() => void (agents = startAgents(language)));
  afterAll(() => agents.stop());
  async function sent(files) {
    const name = `agent-${mains.length}`;
    mains.push(join(agents.write(name, files), Object.keys(files)[0]));
    const requests = await agents.run(name, files);
    expect(requests.flatMap(faults)).toEqual([]);
    return requests.map(({ body }) => body);
  }
  return { sent, mains };
}
