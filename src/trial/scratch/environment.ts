// Points a program's variables at the scratch copy, and leaves its toolchains where they are.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { variableIn, withVariables, type Environment } from '../../system/environment';
import { isInside } from '../../system/paths';
import { linkFolder } from './dependencies';
import type { Moves } from './moves';

const HOME_VARIABLES = ['XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'XDG_STATE_HOME', 'APPDATA', 'LOCALAPPDATA'];

/** These name code or certificates, which a trial only reads. */
const READ_ONLY = /^(?:\w*PATH|NODE_OPTIONS|BUN_OPTIONS|PYTHONPYCACHEPREFIX|\w*_CA_\w+|SSL_CERT_\w+|\w+_SOCK|_)$/i;

/** Where each tool looks under the home folder, unless its variable is set. */
const UNIX_TOOLCHAINS = {
  PYTHONUSERBASE: '.local',
  PYENV_ROOT: '.pyenv',
  ASDF_DATA_DIR: '.asdf',
  MISE_DATA_DIR: '.local/share/mise',
  VOLTA_HOME: '.volta',
  UV_PYTHON_INSTALL_DIR: '.local/share/uv/python',
  POETRY_VIRTUALENVS_PATH: `${process.platform === 'darwin' ? 'Library/Caches' : '.cache'}/pypoetry/virtualenvs`,
};
const WINDOWS_TOOLCHAINS = {
  PYTHONUSERBASE: 'AppData/Roaming/Python',
  MISE_DATA_DIR: 'AppData/Local/mise',
  VOLTA_HOME: 'AppData/Local/Volta',
  UV_PYTHON_INSTALL_DIR: 'AppData/Roaming/uv/python',
  POETRY_VIRTUALENVS_PATH: 'AppData/Local/pypoetry/Cache/virtualenvs',
};
const TOOLCHAINS = process.platform === 'win32' ? WINDOWS_TOOLCHAINS : UNIX_TOOLCHAINS;

/** Apple's Python keeps what pip installs here. There is a folder for each version, so no one variable can name it. */
const MAC_USER_PACKAGES = 'Library/Python';

/** Without these, a tool would write through the links to the real dependencies. */
const KEEP_DEPENDENCIES = {
  PYTHONDONTWRITEBYTECODE: '1',
  UV_NO_SYNC: '1',
  pnpm_config_verify_deps_before_run: 'false',
};

/** On Windows, Python takes a console for Unicode, but a trial's pipes for a code page that lacks most characters. */
const PYTHON_STREAMS = { PYTHONUNBUFFERED: '1', PYTHONIOENCODING: 'utf-8' };

/** The home folder, then the folders of settings and data that lie outside it. */
export function homeFolders(env: Environment): string[] {
  const others = HOME_VARIABLES.map((name) => variableIn(env, name) ?? '').filter(
    (path) => path && !isInside(path, homedir()),
  );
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
  const programFolders = (variableIn(env, 'PATH') ?? '').split(delimiter).filter(Boolean);
  const moved: Environment = {};
  for (const [name, value] of Object.entries(env)) {
    if (!value) continue;
    const holdsPrograms = programFolders.some((folder) => isInside(folder, value));
    const isHome = HOME_VARIABLES.includes(name.toUpperCase());
    const isToolchain = name.toUpperCase() in TOOLCHAINS || READ_ONLY.test(name) || (holdsPrograms && !isHome);
    moved[name] = isToolchain ? project.inText(value) : all.inText(value);
  }
  const folders = { ...homeVariables(all.inText(homedir())), TMPDIR: temporary, TEMP: temporary, TMP: temporary };
  return withVariables(env, toolchainVariables(), moved, folders, KEEP_DEPENDENCIES, PYTHON_STREAMS);
}

export function linkUserPackages(homeCopy: string): void {
  const packages = join(homedir(), MAC_USER_PACKAGES);
  if (existsSync(packages)) linkFolder(packages, join(homeCopy, MAC_USER_PACKAGES));
}

function toolchainVariables(): Environment {
  const variables: Environment = {};
  for (const [name, folder] of Object.entries(TOOLCHAINS)) {
    if (existsSync(join(homedir(), folder))) variables[name] = join(homedir(), folder);
  }
  // With PYTHONUSERBASE set, Apple's Python would not find the packages in that folder.
  if (existsSync(join(homedir(), MAC_USER_PACKAGES))) delete variables.PYTHONUSERBASE;
  return variables;
}

function homeVariables(home: string): Environment {
  const [, drive, path] = /^([a-z]:)(.*)$/i.exec(home) ?? [];
  return { HOME: home, USERPROFILE: home, HOMEDRIVE: drive, HOMEPATH: path };
}
