// Builds the package when npm packs it or installs it from a git URL.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';

await import('./install.mjs');
await import('./build.mjs');
(await import('./types.mjs')).writeTypes('dist/types');

// For a global install from git, npm first links its temporary clone into place, unpacks the package through that link,
// and then deletes the clone. An empty folder in place of the link gets the files instead.
const clone = realpathSync('.');
const prefix = process.env.npm_config_global_prefix ?? '';
const link = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'cacheblame');
if (basename(clone).startsWith('git-clone') && existsSync(link) && realpathSync(link) === clone) {
  unlinkSync(link);
  mkdirSync(link);
}
