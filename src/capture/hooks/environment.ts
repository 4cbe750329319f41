import { delimiter, join } from 'node:path';
import { variableIn, type Environment } from '../../system/environment';
import { withSlashes } from '../../system/paths';
import { CHANNEL_VARIABLE } from './protocol';

/** The variables that load the hooks in `folder` into every Node, Bun and Python program, beside what `env` loads. */
export function hookVariables(folder: string, channel: string, env: Environment): Record<string, string> {
  const script = withSlashes(join(folder, 'node.cjs'));
  function added(name: string, ours: string, separator: string): string {
    const own = variableIn(env, name);
    return own?.includes(ours) ? own : [ours, own].filter(Boolean).join(separator);
  }
  return {
    [CHANNEL_VARIABLE]: channel,
    NODE_OPTIONS: added('NODE_OPTIONS', `--require ${quoted(script)}`, ' '),
    BUN_OPTIONS: added('BUN_OPTIONS', quoted(`--preload=${script}`), ' '),
    PYTHONPATH: added('PYTHONPATH', join(folder, 'python'), delimiter),
  };
}

/** Only where it must be: some tools split NODE_OPTIONS at spaces and pass the pieces on. */
function quoted(word: string): string {
  return /[\s"'\\]/.test(word) ? `"${word.replace(/["\\]/g, '\\$&')}"` : word;
}
