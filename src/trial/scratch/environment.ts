// Points a program's variables at the scratch copy, and leaves its toolchains where they are.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import type { Environment } from '../../system/environment';
import { isInside } from '../../system/paths';
import type { Moves } from './moves';

const HOME_VARIABLES = ['XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'XDG_STATE_HOME', 'APPDATA', 'LOCALAPPDATA'];

/** These name code or certificates, which a trial only reads. */
const READ_ONLY = /^(?:\w*PATH|NODE_OPTIONS|BUN_OPTIONS|PYTHONPYCACHEPREFIX|\w*_CA_\w+|SSL_CERT_\w+|\w+_SOCK|_)$/i;

/** Where each tool looks under the home folder, unless its variable is set. */
const TOOLCHAINS = {
  PYTHONUSERBASE: '.local',
  PYENV_ROOT: '.pyenv',
  ASDF_DATA_DIR: '.asdf',
  MISE_DATA_DIR: '.local/share/mise',
  VOLTA_HOME: '.volta',
  UV_PYTHON_INSTALL_DIR: '.local/share/uv/python',
  POETRY_VIRTUALENVS_PATH: '.cache/pypoetry/virtualenvs',
};

/** Without these, a tool would write through the links to the real dependencies. */
const KEEP_DEPENDENCIES = {
  PYTHONDONTWRITEBYTECODE: '1',
  UV_NO_SYNC: '1',
  pnpm_config_verify_deps_before_run: 'false',
};

/** The home folder, then the folders of settings and data that lie outside it. */
export function homeFolders(env: Environment): string[] {
  const others = HOME_VARIABLES.map((name) => env[name] ?? '').filter((path) => path && !isInside(path, homedir()));
  return [...new Set([homedir(), ...others])];
}

export interface ScratchPaths {
  /** Moves the project alone. */
  project: Moves;
  /** Moves the project and the home folders. */
  all: Moves;
  temporary: string;
}

export function scratchEnvironment(env: Environment, { project, all, temporary }: ScratchPaths): Environment {
  const programFolders = (env.PATH ?? '').split(delimiter).filter(Boolean);
  const result: Environment = {};
  for (const [name, folder] of Object.entries(TOOLCHAINS)) {
    if (existsSync(join(homedir(), folder))) result[name] = join(homedir(), folder);
  }
  for (const [name, value] of Object.entries(env)) {
    if (!value) continue;
    const holdsPrograms = programFolders.some((folder) => isInside(folder, value));
    const isToolchain = name in TOOLCHAINS || READ_ONLY.test(name) || (holdsPrograms && !HOME_VARIABLES.includes(name));
    result[name] = isToolchain ? project.inText(value) : all.inText(value);
  }
  const home = all.inText(homedir());
  const folders = { HOME: home, USERPROFILE: home, TMPDIR: temporary, TEMP: temporary, TMP: temporary };
  return { ...env, ...result, ...folders, ...KEEP_DEPENDENCIES, PYTHONUNBUFFERED: '1' };
}
