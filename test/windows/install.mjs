// Installs Windows builds of Node and Python from conda-forge, for Wine. Usage: node test/windows/install.mjs FOLDER
import { execFileSync } from 'node:child_process';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';

const folder = resolve(process.argv[2]);
const draft = `${folder}.draft`;
const packages = [`nodejs=${process.env.WINDOWS_NODE ?? '22'}`, 'python=3.12'];

if (!existsSync(folder)) {
  rmSync(draft, { recursive: true, force: true });
  const options = ['--quiet', '--yes', '--platform=win-64', '--channel=conda-forge', '--always-copy'];
  execFileSync('micromamba', ['create', ...options, `--prefix=${draft}`, ...packages], { stdio: 'inherit' });
  // Linux keeps this folder apart from Python's `Lib`, and Wine may then open the wrong one.
  rmSync(join(draft, 'lib'), { recursive: true, force: true });
  // Wine 8 crashes in this module, which Python can do without.
  rmSync(join(draft, 'DLLs', '_wmi.pyd'), { force: true });
  renameSync(draft, folder);
}
