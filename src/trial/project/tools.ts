// Finds the programs that a project uses, and the settings that show that it does.
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { asObject, type JsonObject } from '../../core/base/json';
import { tryParse } from '../../logs/stream/parse';
import { variableIn } from '../../system/environment';

const LOCAL_PROGRAMS = ['node_modules/.bin', '.venv/bin', 'venv/bin', '.venv/Scripts', 'venv/Scripts'];
const ENDINGS = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];

export class ProjectTools {
  readonly manifest: JsonObject;
  readonly pyproject: string;

  constructor(readonly folder: string) {
    this.manifest = asObject(tryParse(this.textOf('package.json')));
    this.pyproject = this.textOf('pyproject.toml');
  }

  has(...names: string[]): boolean {
    return names.some((name) => existsSync(join(this.folder, name)));
  }

  /** The project's own copy of a program, or else the one on the path. Nothing is ever installed. */
  find(program: string): string | undefined {
    const folders: string[] = [];
    for (let folder = this.folder; dirname(folder) !== folder; folder = dirname(folder)) {
      folders.push(...LOCAL_PROGRAMS.map((name) => join(folder, name)));
    }
    folders.push(...(variableIn(process.env, 'PATH') ?? '').split(delimiter).filter(Boolean));
    const paths = folders.flatMap((folder) => ENDINGS.map((ending) => join(folder, program + ending)));
    return paths.find((path) => existsSync(path));
  }

  private textOf(name: string): string {
    return this.has(name) ? new TextDecoder().decode(readFileSync(join(this.folder, name))) : '';
  }
}
