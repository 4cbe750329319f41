// The GitHub workflow that runs one regression test.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { shellLine } from '../../core/base/shell-line';
import { isInside, pathFrom, realPath } from '../../system/paths';

export interface WorkflowOptions {
  name: string;
  repository: string;
  folder: string;
  testFile: string;
  /** A pinned copy of Cacheblame, as the user names it. */
  install: string;
  isPython: boolean;
  /** The variables that the test needs. */
  secrets: string[];
}

interface WorkflowStep {
  name?: string;
  uses?: string;
  with?: Record<string, string>;
  run?: string;
  'working-directory'?: string;
  env?: Record<string, string>;
}

/** The first whose file the project has. */
const NODE_INSTALLS = {
  'pnpm-lock.yaml': 'corepack enable && pnpm install --frozen-lockfile',
  'yarn.lock': 'corepack enable && yarn install --frozen-lockfile',
  'bun.lock': 'npm install --global bun && bun install --frozen-lockfile',
  'package-lock.json': 'npm ci',
  'package.json': 'npm install',
};
const PYTHON_INSTALLS = {
  'uv.lock': 'pip install uv && uv sync --locked && echo "$PWD/.venv/bin" >> "$GITHUB_PATH"',
  'requirements.txt': 'pip install -r requirements.txt',
  'pyproject.toml': 'pip install -e .',
};

const TOOL_FOLDER = '"$RUNNER_TEMP/cacheblame"';
const GIT_URL = /^(?:git\+(?:https|ssh|file):\/\/|git:\/\/|github:)[^#\s]+#[\w./-]+$/;
const TARBALL = /\.(?:tgz|tar\.gz)$/;

export function workflowText(options: WorkflowOptions): string {
  const { name, repository, folder, testFile, isPython, secrets } = options;
  const dependencies = Object.entries(isPython ? PYTHON_INSTALLS : NODE_INSTALLS).find(([file]) =>
    existsSync(join(folder, file)),
  );
  const steps: WorkflowStep[] = [
    { uses: 'actions/checkout@v5' },
    { uses: 'actions/setup-node@v5', with: { 'node-version': '22' } },
  ];
  if (isPython) steps.push({ uses: 'actions/setup-python@v6', with: { 'python-version': '3.12' } });
  if (dependencies) {
    const directory = literal(pathFrom(repository, folder));
    steps.push({ name: 'Install the dependencies', run: dependencies[1], 'working-directory': directory });
  }
  const test: WorkflowStep = {
    name: 'Replay the recorded conversation',
    run: `${TOOL_FOLDER}/node_modules/.bin/cacheblame test --yes ${literal(shellLine([`./${pathFrom(repository, testFile)}`]))}`,
  };
  if (secrets.length) test.env = Object.fromEntries(secrets.map((secret) => [secret, `\${{ secrets.${secret} }}`]));
  const install = `npm install --prefix ${TOOL_FOLDER} ${literal(shellLine([pinnedCopy(options)]))}`;
  steps.push({ name: 'Install Cacheblame', run: install }, test);

  const workflow = {
    name: `Prompt cache: ${name}`,
    on: ['push', 'pull_request'],
    permissions: { contents: 'read' },
    jobs: { test: { 'runs-on': 'ubuntu-latest', 'timeout-minutes': 15, steps } },
  };
  const comment = '# The name cacheblame on npm is not ours, so never install it by name or run it with npx.';
  return `${comment}\n${stringify(workflow, { lineWidth: 0 })}`;
}

function pinnedCopy({ install, repository, folder }: WorkflowOptions): string {
  if (GIT_URL.test(install) || (TARBALL.test(install) && install.startsWith('https://'))) {
    if (URL.parse(install.replace(/^git\+/, ''))?.password) throw new Error('Give the URL without its password.');
    return install;
  }
  const path = realPath(resolve(folder, install));
  if (TARBALL.test(path) && existsSync(path) && isInside(path, repository)) return `./${pathFrom(repository, path)}`;
  throw new Error(
    `The workflow cannot install ${install}. Name a .tgz file in the repository, its https URL, or a git URL that ends in a commit or tag, such as git+https://host/cacheblame.git#v1.`,
  );
}

/** GitHub would evaluate ${{ … }}. */
function literal(text: string): string {
  return text.replaceAll('${{', "${{ '${{' }}");
}
