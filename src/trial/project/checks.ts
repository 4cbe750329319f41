// The project's own type check and tests, which an edit must not make worse.
import { asObject, asString } from '../../core/base/json';
import type { Command } from '../../system/command';
import { problemLines, type Finished } from '../process';
import type { ProjectTools } from './tools';

const TYPE_CHECK_SCRIPTS = ['typecheck', 'type-check', 'check-types', 'test:types'];
/** `npm init` writes this one. */
const NO_TESTS = 'no test specified';

export function checksOf(tools: ProjectTools, language: 'python' | 'javascript'): Command[] {
  const checks =
    language === 'python' ? [pythonTypes(tools), pythonTests(tools)] : [nodeTypes(tools), nodeTests(tools)];
  return checks.filter((check) => check !== undefined);
}

/** The problems that only the edited code has. A check that failed before may go on failing in the same way. */
export function isWorse(edited: Finished, unedited: Finished): boolean {
  if (edited.code === 0 || edited.code === undefined) return false;
  return unedited.code === 0 || problemLines(edited.output).length > problemLines(unedited.output).length;
}

function nodeTypes(tools: ProjectTools): Command | undefined {
  const script = TYPE_CHECK_SCRIPTS.find((name) => scriptOf(tools, name));
  if (script) return ['npm', 'run', script];
  const tsc = tools.has('tsconfig.json') && tools.find('tsc');
  return tsc ? [tsc, '--noEmit'] : undefined;
}

function nodeTests(tools: ProjectTools): Command | undefined {
  const script = scriptOf(tools, 'test');
  return script && !script.includes(NO_TESTS) ? ['npm', 'test'] : undefined;
}

function scriptOf({ manifest }: ProjectTools, name: string): string | undefined {
  return asString(asObject(manifest.scripts)[name]);
}

function pythonTypes(tools: ProjectTools): Command | undefined {
  const mypy = (tools.has('mypy.ini', '.mypy.ini') || tools.pyproject.includes('[tool.mypy')) && tools.find('mypy');
  if (mypy) return [mypy, '.'];
  const pyright =
    (tools.has('pyrightconfig.json') || tools.pyproject.includes('[tool.pyright')) && tools.find('pyright');
  return pyright ? [pyright] : undefined;
}

function pythonTests(tools: ProjectTools): Command | undefined {
  const folder = ['tests', 'test'].find((name) => tools.has(name));
  const python = tools.find('python') ?? tools.find('python3');
  if (!folder || !python) return undefined;
  if (tools.find('pytest')) return [python, '-m', 'pytest', '-q', '--continue-on-collection-errors', folder];
  return [python, '-m', 'unittest', 'discover', '-s', folder];
}
