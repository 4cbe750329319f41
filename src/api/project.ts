import { stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Finding } from '../core/findings/findings';
import type { Source } from '../core/model/exchange';
import type { Part } from '../core/parts/part';
import { blame } from '../source/blame/blame';
import { locatePart } from '../source/blame/part';
import { callsModel } from '../source/prompt/model-calls';
import { Workspace } from '../source/semantic/workspace';
import { isInside, pathFrom, realPath, spelledUnder } from '../system/paths';
import type { SourceOptions } from './options';

/** The source under one folder, whose files are named from there. */
export class Project {
  private constructor(
    readonly root: string,
    readonly workspace: Workspace,
  ) {}

  static async open(
    folder: string,
    {
      grammars = dirname(fileURLToPath(import.meta.url)),
      isConfined,
      unsaved = {},
      isLintOnly,
    }: SourceOptions & { grammars?: string; isLintOnly?: boolean } = {},
  ): Promise<Project> {
    const kind = await stat(folder).catch((error: NodeJS.ErrnoException) => {
      const reason = error.code === 'ENOENT' ? 'there is no such folder.' : error.message;
      throw new Error(`Cannot read ${folder}: ${reason}`, { cause: error });
    });
    const root = kind.isDirectory() ? resolve(folder) : dirname(resolve(folder));
    const workspace = await Workspace.read([folder], { grammars, isLintOnly });
    for (const [file, text] of Object.entries(unsaved)) workspace.update(spelledUnder(root, file), text);
    if (!isLintOnly || callsModel(workspace)) await workspace.loadParser();
    const project = new Project(root, workspace);
    for (const { path } of isConfined ? [...workspace.files(), ...workspace.helperFiles()] : []) {
      if (project.textOf(path) === undefined) workspace.set(path, undefined);
    }
    return project;
  }

  nameOf(file: string): string {
    return pathFrom(this.root, file);
  }

  /** The text of a file, for quoting. Nothing for one that a link leads to from outside the folder. */
  textOf(file: string): string | undefined {
    const text = this.workspace.text(file);
    return text !== undefined && isInside(realPath(file), realPath(this.root)) ? text : undefined;
  }

  /** Each line once. */
  linesOf(places: Source[]): Source[] {
    const lines = places.map(({ file, line }) => ({ file: this.nameOf(file), line }));
    return [...new Map(lines.map((one) => [`${one.file}:${one.line}`, one])).values()];
  }

  /** The line where a tool or a section is written. `text` is the part as it was sent. */
  locatePart(part: Part, text: string): Source | undefined {
    const place = locatePart(this.workspace, part, text);
    return place && { file: this.nameOf(place.file), line: place.line };
  }

  /** The lines that may have caused a finding, likeliest first. */
  locate({ evidence }: Finding): Source[] {
    return this.linesOf(blame(this.workspace, evidence));
  }
}
