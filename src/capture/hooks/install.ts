import { mkdir, readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { OWNER_ONLY_FOLDER } from '../../logs/store/files';

/**
 * Copies the hooks to a folder that an update of the extension leaves in place. Node does not start if a file in its
 * NODE_OPTIONS is missing or half written, so each is replaced in one step.
 */
export async function installHooks(from: string, to: string): Promise<void> {
  await mkdir(to, { recursive: true, mode: OWNER_ONLY_FOLDER });
  for (const entry of await readdir(from, { withFileTypes: true })) {
    const source = join(from, entry.name);
    const target = join(to, entry.name);
    if (entry.isDirectory()) {
      await installHooks(source, target);
      continue;
    }
    const bytes = await readFile(source);
    if ((await readFile(target).catch(() => undefined))?.equals(bytes)) continue;
    await writeFile(`${target}.${process.pid}`, bytes);
    await rename(`${target}.${process.pid}`, target);
  }
}
