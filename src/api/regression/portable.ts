// A test is recorded on one machine and runs on others, so its paths and its command must not be this machine's.
import { homedir } from 'node:os';
import { win32 } from 'node:path';
import { isInside } from '../../system/paths';
import type { CapturedProgram } from '../../trial/program';
import { Moves } from '../../trial/scratch/moves';
import { HOME, PROJECT } from './test-file';

const INTERPRETER = /^(?:node|bun|py|python[\d.]*)$/i;
const WINDOWS_EXTENSION = /\.(?:exe|cmd|bat)$/i;
/** `src\agent.js` or `--config=conf\a.json`. */
const WINDOWS_RELATIVE_PATH = /^(?:--[\w-]+=)?[\p{L}\p{N}_.@ -]+(?:\\[\p{L}\p{N}_.@ -]+)+$/u;

export function portablePaths({ folder, capturedFolder, otherSpellings }: CapturedProgram): Moves {
  const project = [folder, capturedFolder, ...otherSpellings].map((from) => ({ from, to: PROJECT }));
  return new Moves([{ from: homedir(), to: HOME }, ...project], { endsWithSlashes: true });
}

export function portableCommand({ command: [program = '', ...args], capturedFolder }: CapturedProgram): string[] {
  return [portableProgram(program, capturedFolder), ...args.map(portableArgument)];
}

/** An interpreter or an installed tool lies elsewhere on another machine, so it is taken from the path. */
function portableProgram(program: string, folder: string): string {
  // Windows' rules take both kinds of slash.
  const name = win32.basename(program).replace(WINDOWS_EXTENSION, '');
  if (INTERPRETER.test(name)) return name.replace(/^(?:py|python3\.\d+)$/i, 'python');
  const isOwn = win32.isAbsolute(program) ? isInside(program, folder) : /[\\/]/.test(program);
  return isOwn ? portableArgument(program) : name;
}

/** A relative path, such as `src\agent.js`. Other backslashes, such as those of a pattern or an escape, stay. */
function portableArgument(word: string): string {
  const isPath = WINDOWS_RELATIVE_PATH.test(word);
  return isPath && process.platform === 'win32' ? word.replaceAll('\\', '/') : word;
}
