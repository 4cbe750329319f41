import { join } from 'node:path';
import { applyFix } from '../../../../src/source/fixes/fix-all';
import { remedies } from '../../../../src/source/fixes/remedies';
import { project } from '../../project';
import { filesOf } from './fixture';

/** Opens files in which « and » mark a site. */
export async function marked(source, cause) {
  const entries = Object.entries(source);
  const files = Object.fromEntries(entries.map(([path, text]) => [path, text.replace(/[«»]/g, '')]));
  const [path, text] = entries.find(([, each]) => each.includes('«'));
  const { workspace, root } = await project(files);
  const span = workspace.file(join(root, path)).span(text.indexOf('«'), text.indexOf('»') - 1);
  return { workspace, root, files, site: { ...span, cause, message: '', severity: 'warning', related: [] } };
}

/** The remedies for the marked site, and the files after the first fix. */
export async function fixed(source, cause, evidence) {
  const { workspace, root, files, site } = await marked(source, cause);
  const result = remedies(workspace, site, evidence);
  if (result.fixes[0]) applyFix(workspace, result.fixes[0]);
  return { ...result, workspace, after: filesOf(workspace, root, files) };
}
