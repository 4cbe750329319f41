// Installs the dependencies on a fresh clone, or when the lock file has changed since.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';

const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

// npm writes the lock file and its own copy a moment apart.
const SAME_INSTALL_MS = 5000;

if (modified('package-lock.json') > modified('node_modules/.package-lock.json') + SAME_INSTALL_MS) {
  // A global install from a git URL hands its own settings down to this command.
  const here = '--global=false --prefix=. --include=dev';
  execSync(`npm ci ${here} --ignore-scripts --no-audit --no-fund --loglevel=error`, { stdio: 'inherit' });
}
