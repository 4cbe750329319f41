// `--proxy` and `--offline` set base URLs for programs with no hook. Two clients stop at the mere sight of one:
// `new AzureOpenAI({ endpoint })` throws, and Gemini CLI asks for a gateway's login. The hook sees their requests without
// it, so a program that has such a client is not shown the variable, and only passes it on to its children.
import type * as ChildProcess from 'node:child_process';
import type * as Fs from 'node:fs';
import { createRequire, syncBuiltinESMExports } from 'node:module';
import { join, resolve } from 'node:path';
import { variableIn, withVariables, type Environment } from '../../../system/environment';
import { realPath } from '../../../system/paths';
import { meantUrl } from '../../offline/address';
import { hiddenVariable, isProxyUrl, upstreamVariable, VENDOR_URLS } from '../../variables';
import { OFFLINE_VARIABLE } from '../protocol';
import { load, observe, wrap } from './guarded';

const CLIENTS = [
  { packageName: 'openai', variable: 'OPENAI_BASE_URL', vendor: VENDOR_URLS.openai },
  { packageName: '@google/gemini-cli', variable: 'GOOGLE_GEMINI_BASE_URL', vendor: VENDOR_URLS.gemini },
] as const;

export function hideOurBaseUrls(): void {
  const { env } = process;
  for (const { packageName, variable, vendor } of CLIENTS) {
    const upstream = meantUrl(env[upstreamVariable(variable)] ?? '').replace(/\/$/, '');
    // With another upstream the user has set the variable, and the client would see one with no capture too.
    if (!isProxyUrl(env[variable] ?? '') || upstream !== vendor || !isInstalled(packageName)) continue;
    env[hiddenVariable(variable)] = env[variable];
    delete env[variable];
  }
  // In a worker, the main thread has hidden them already.
  if (CLIENTS.some(({ variable }) => env[hiddenVariable(variable)])) showToChildren();
}

function isInstalled(packageName: string): boolean {
  const { existsSync } = load('node:fs') as typeof Fs;
  const entry = realPath(resolve(process.argv[1] ?? 'eval'));
  const folders = createRequire(entry).resolve.paths(packageName) ?? [];
  return folders.some((folder) => existsSync(join(folder, packageName)));
}

function showToChildren(): void {
  const children = load('node:child_process') as typeof ChildProcess;
  // `spawn`, `exec`, `execFile` and `fork` all come down to this method.
  observe(children.ChildProcess.prototype, 'spawn', (_child, args) => {
    const options = args[0] as { envPairs: string[] };
    options.envPairs = Object.entries(withBaseUrls(fromPairs(options.envPairs))).map((pair) => pair.join('='));
  });
  for (const name of ['spawnSync', 'execSync', 'execFileSync']) {
    wrap(children, name, (_self, [command, ...rest], original) => {
      const lists = rest.filter(Array.isArray) as unknown[];
      const options = rest.find((arg) => arg && !Array.isArray(arg)) as { env?: Environment } | undefined;
      return original(command, ...lists, { ...options, env: withBaseUrls(options?.env ?? process.env) });
    });
  }
  syncBuiltinESMExports();
}

function withBaseUrls(env: Environment): Environment {
  const changes: Environment = {};
  for (const { variable } of CLIENTS) {
    const ours = variableIn(env, hiddenVariable(variable));
    changes[hiddenVariable(variable)] = undefined;
    // Offline, ours also wins over one that the program has since read from an env file.
    if (ours && (!variableIn(env, variable) || variableIn(env, OFFLINE_VARIABLE))) changes[variable] = ours;
  }
  return withVariables(env, changes);
}

function fromPairs(pairs: string[]): Environment {
  const env: Environment = {};
  for (const pair of pairs) {
    // On Windows, a name may itself start with an equals sign.
    const end = pair.indexOf('=', 1);
    env[pair.slice(0, end)] = pair.slice(end + 1);
  }
  return env;
}
