import { fileURLToPath } from 'node:url';

/** The path of a file or folder that the build puts beside the running bundle. */
export function bundled(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url));
}
