// Settings that send a provider's requests to another host, and that lose to a base URL in the environment.
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { asString, at } from '../core/base/json';
import { tryParse } from '../logs/stream/parse';
import { variableIn, type Environment } from '../system/environment';
import { VARIABLES, VENDOR_URLS, type Provider } from './variables';

/** Gives a variable's value, from the environment or the project. */
type LookUp = (name: string) => string | undefined;

/** Names the first such setting, if there is one. */
export async function findGateway(provider: Provider, lookUp: LookUp, env: Environment): Promise<string | undefined> {
  const aliases = VARIABLES.filter((variable) => variable.alias && variable.provider === provider);
  const rivals = [...aliases.map(({ name }) => name), ...(provider === 'openai' ? ['AZURE_OPENAI_ENDPOINT'] : [])];
  if (!/^(?:|false|0|no)$/i.test(lookUp('LANGSMITH_GATEWAY') ?? '')) return 'LANGSMITH_GATEWAY';
  return (
    rivals.find(lookUp) ?? (provider === 'anthropic' ? findProfile(lookUp('ANTHROPIC_CONFIG_DIR'), env) : undefined)
  );
}

/** Any profile counts, since a program can choose one by name. */
async function findProfile(configFolder: string | undefined, env: Environment): Promise<string | undefined> {
  const under = (variable: string, path: string): string | undefined => {
    const folder = variableIn(env, variable);
    return folder && join(folder, path);
  };
  const roots = configFolder
    ? [configFolder]
    : [under('XDG_CONFIG_HOME', 'anthropic'), under('HOME', '.config/anthropic'), under('APPDATA', 'Anthropic')];
  for (const root of roots) {
    if (!root) continue;
    const folder = join(root, 'configs');
    for (const name of await readdir(folder).catch(() => [])) {
      const text = name.endsWith('.json') ? await readFile(join(folder, name)).catch(() => undefined) : undefined;
      const url = asString(at(tryParse(new TextDecoder().decode(text)), 'base_url'));
      if (url && url.replace(/\/+$/, '') !== VENDOR_URLS.anthropic) return `profile ${join(folder, name)}`;
    }
  }
  return undefined;
}
