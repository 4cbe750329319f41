// Opens the extension on the example, or where there is no editor prints the example's diagnosis.
import { execSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const run = (command) => execSync(command, { stdio: 'inherit' });
const editor = ['code', 'code-insiders', 'codium', 'code-server'].find(
  (name) => spawnSync(`${name} --version`, { shell: true }).status === 0,
);

console.log('Installing what is needed, and building cacheblame.vsix…\n');
execSync('npm run package', { stdio: ['ignore', 'ignore', 'inherit'] });

if (editor) {
  // The editor gets a profile and a copy of the example of its own, so nothing of the user's changes.
  const folder = mkdtempSync(join(tmpdir(), 'cacheblame-'));
  const project = join(folder, 'example');
  cpSync('examples/typescript', project, { recursive: true });
  cpSync('examples/demo.jsonl', join(project, 'demo.jsonl'));
  mkdirSync(join(project, '.vscode'));
  const settings = {
    'cacheblame.logs': ['demo.jsonl'],
    'typescript.validate.enable': false,
    'workbench.startupEditor': 'none',
    'workbench.secondarySideBar.defaultVisibility': 'hidden',
  };
  writeFileSync(join(project, '.vscode', 'settings.json'), JSON.stringify(settings, null, 2));
  const profile = `--user-data-dir "${join(folder, 'profile')}" --extensions-dir "${join(folder, 'extensions')}"`;
  run(`${editor} ${profile} --install-extension cacheblame.vsix`);
  run(`${editor} ${profile} --disable-workspace-trust "${project}"`);
} else {
  run('node dist/cli.js report examples/demo.jsonl --source examples/typescript');
  console.log();
  run('node dist/cli.js diff examples/demo.jsonl --turn 10');
  console.log(
    '\nNo VS Code on the PATH. To get the sidebar, install cacheblame.vsix with "Extensions: Install from VSIX".',
  );
}
