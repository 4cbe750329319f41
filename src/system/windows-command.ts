// On Windows, npm, npx and most tools that they install are batch files, which only cmd.exe can run. It reads its own
// command line, and would take the backslashes with which Node quotes an argument for part of that argument.
import { statSync } from 'node:fs';
import { win32 } from 'node:path';
import { variableIn, type Environment } from './environment';

export interface Invocation {
  file: string;
  args: string[];
  /** Whether the arguments are quoted already. */
  isVerbatim?: boolean;
}

interface Place {
  cwd: string;
  env: Environment;
  isFile?: (path: string) => boolean;
}

export function onWindows(program: string, args: string[], place: Place): Invocation {
  const file = findProgram(program, place) ?? program;
  const lineStart = args.findIndex((arg) => /^\/[ck]$/i.test(arg)) + 1;
  if (/^cmd(?:\.exe)?$/i.test(win32.basename(file)) && lineStart > 0) {
    return throughCmd(file, args.slice(0, lineStart), lineOf(args.slice(lineStart), place));
  }
  if (!/\.(?:bat|cmd)$/i.test(file)) return { file, args };

  if (args.some((arg) => /[\r\n]/.test(arg))) {
    throw new Error('A batch file cannot take an argument with a line break.');
  }
  const cmd = variableIn(place.env, 'ComSpec') ?? 'cmd.exe';
  return throughCmd(cmd, ['/d', '/e:on', '/v:off', '/c'], [file, ...args].map(asText).join(' '));
}

/** As cmd.exe looks: in the current folder, then along the path, and with each extension. */
function findProgram(program: string, { cwd, env, isFile = isFileOnDisk }: Place): string | undefined {
  const onPath = /[\\/]/.test(program) ? [] : (variableIn(env, 'PATH') ?? '').replaceAll('"', '').split(';');
  const extensions = (variableIn(env, 'PATHEXT') ?? '.COM;.EXE;.BAT;.CMD').toLowerCase().split(';').filter(Boolean);
  const names = extensions.map((extension) => program + extension);
  if (win32.extname(program)) names.unshift(program);
  const paths = ['', ...onPath].flatMap((folder) => names.map((name) => win32.resolve(cwd, folder, name)));
  return paths.find((path) => isFile(path));
}

/** With `/s`, cmd.exe takes the outer quotes off, and leaves all others. */
function throughCmd(file: string, switches: string[], line: string): Invocation {
  const args = ['/s', ...switches.filter((one) => one.toLowerCase() !== '/s'), `"${line}"`];
  return { file, args, isVerbatim: true };
}

/** What follows `cmd /c` is a whole line, or else words, whose operators and variables are meant for cmd.exe. */
function lineOf(words: string[], place: Place): string {
  const [first = ''] = words;
  if (words.length === 1 && findProgram(first, place) === undefined) return first;
  return words.map((word) => (/^[^\s"]+$/.test(word) ? word : inQuotes(word))).join(' ');
}

/** `%cd:~,%` expands to nothing, and keeps the percent sign before it from starting a variable. */
function asText(word: string): string {
  return /^[\w./:\\-]+$/.test(word) ? word : inQuotes(word).replaceAll('%', '%%cd:~,%');
}

/** A doubled quote keeps cmd.exe inside the quotes, also when a batch file expands the argument again. */
function inQuotes(word: string): string {
  return `"${word.replace(/(\\*)("|$)/g, '$1$1$2$2')}"`;
}

function isFileOnDisk(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
