// Edits that are put together and tried, but not yet written.
import { createTwoFilesPatch, diffLines } from 'diff';
import type { Finding } from '../../core/findings/findings';
import { editedTexts } from '../../source/edit/edited-texts';
import type { Fix, RemedyOptions } from '../../source/site';
import type { ChangedFile, Choice } from '../choice';
import type { Project } from '../project';
import { candidatesFor, type Candidates } from './candidates';

export interface EditDraft {
  fixes: Fix[];
  /** The edited text, by each file's path. */
  files: ReadonlyMap<string, string>;
}

export const NO_EDITS: EditDraft = { fixes: [], files: new Map() };

/** The project's source, with any draft laid over it. */
export class Drafts {
  private readonly originals = new Map<string, string | undefined>();
  private readonly candidatesByDraft = new Map<EditDraft, Map<Finding, Candidates>>();

  constructor(readonly project: Project) {}

  /** Makes the workspace hold this draft, so that blame and further edits see it. */
  private show({ files }: EditDraft): void {
    const { workspace } = this.project;
    for (const file of files.keys()) {
      if (!this.originals.has(file)) this.originals.set(file, workspace.text(file));
    }
    for (const [file, original] of this.originals) workspace.set(file, files.get(file) ?? original);
  }

  /** Lays a draft over the workspace, and gives the edits for a finding there. Without options, that is done once. */
  candidates(draft: EditDraft, finding: Finding, options: RemedyOptions = {}): Candidates {
    this.show(draft);
    const { workspace } = this.project;
    if (options.call ?? options.dyed) return candidatesFor(workspace, finding, options);
    const byFinding = this.candidatesByDraft.get(draft) ?? new Map<Finding, Candidates>();
    const candidates = byFinding.get(finding) ?? candidatesFor(workspace, finding);
    byFinding.set(finding, candidates);
    this.candidatesByDraft.set(draft, byFinding);
    return candidates;
  }

  /** `edits` are for the text of `draft`. */
  withEdits(draft: EditDraft, edits: Fix['edits']): EditDraft['files'] {
    return new Map([...draft.files, ...editedTexts(edits, (file) => this.textOf(file, draft))]);
  }

  withFix(draft: EditDraft, fix: Fix): EditDraft {
    return { fixes: [...draft.fixes, fix], files: this.withEdits(draft, fix.edits) };
  }

  textOf(file: string, draft: EditDraft = NO_EDITS): string | undefined {
    const original = this.originals.has(file) ? this.originals.get(file) : this.project.workspace.text(file);
    return draft.files.get(file) ?? original;
  }

  changes(base: EditDraft, draft: EditDraft): Pick<Choice, 'files' | 'addedLines' | 'removedLines' | 'patch'> {
    const files = [...draft.files]
      .map(([file, after]) => ({ file, before: this.textOf(file, base), after }))
      .filter(({ before, after }) => before !== after);
    let addedLines = 0;
    let removedLines = 0;
    for (const { added, removed, count } of files.flatMap(({ before, after }) => diffLines(before ?? '', after))) {
      if (added) addedLines += count;
      if (removed) removedLines += count;
    }
    return { files, addedLines, removedLines, patch: files.map((file) => this.patchOf(file)).join('') };
  }

  private patchOf({ file, before, after }: ChangedFile): string {
    const name = this.project.nameOf(file);
    const oldName = before === undefined ? '/dev/null' : `a/${name}`;
    const patch = createTwoFilesPatch(oldName, `b/${name}`, before ?? '', after, undefined, undefined, { context: 3 });
    return patch.replace(/^=+\n/, '');
  }
}
