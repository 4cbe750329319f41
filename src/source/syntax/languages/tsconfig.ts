import { dirname } from 'node:path';
import { createPathsMatcher, getTsconfig, type TsConfigJson } from 'get-tsconfig';
import type { SourceFile } from '../tree';

export interface Tsconfig {
  /** Undefined where there is no such file. */
  options: TsConfigJson.CompilerOptions | undefined;
  /** The paths that a module name may stand for. */
  aliases(module: string): string[];
}

const NONE: Tsconfig = { options: undefined, aliases: () => [] };
const byFolder = new Map<string, Tsconfig>();
const reads = new Map<string, unknown>();

/** The nearest `tsconfig.json`, as it was when it was first asked for. */
export function tsconfigOf({ path }: SourceFile): Tsconfig {
  const folder = dirname(path);
  const tsconfig = byFolder.get(folder) ?? read(folder);
  byFolder.set(folder, tsconfig);
  return tsconfig;
}

function read(folder: string): Tsconfig {
  try {
    const found = getTsconfig(folder, 'tsconfig.json', reads);
    if (!found) return NONE;
    return { options: found.config.compilerOptions ?? {}, aliases: createPathsMatcher(found) ?? (() => []) };
  } catch {
    // It extends a package that is not installed.
    return { ...NONE, options: {} };
  }
}
