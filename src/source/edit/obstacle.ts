import { isUtf8 } from 'node:buffer';
import { accessSync, constants, existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';

/** Why a file may not be edited or made, as the end of a sentence that starts with its name. */
export function obstacleTo(file: string): string | undefined {
  try {
    accessSync(existsSync(file) ? file : dirname(file), constants.W_OK);
    return !existsSync(file) || isUtf8(readFileSync(file))
      ? undefined
      : 'is not valid UTF-8, so writing it would damage it.';
  } catch {
    return 'cannot be written.';
  }
}
