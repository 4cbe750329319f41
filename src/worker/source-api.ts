import { readFile } from 'node:fs/promises';
import { blame } from '../source/blame';
import { isSupported } from '../source/file';
import { remedies } from '../source/fixes/remedies';
import { keyOf, lint } from '../source/lint';
import type { Site } from '../source/site';
import { Workspace } from '../source/workspace';
import type { Mark, Marks, Place, SourceApi, SourceEvent } from './protocol';

const MOST_CANDIDATES = 5;

export function sourceApi(grammars: string, emit: (event: SourceEvent) => void): SourceApi {
  let opening: Promise<Workspace> | undefined;
  let stop = new AbortController();

  function current(): Promise<Workspace> {
    if (!opening) throw new Error('The source has not been read yet.');
    return opening;
  }

  return {
    async open(roots) {
      stop.abort();
      stop = new AbortController();
      const progress = (done: number, total: number): void => emit({ type: 'progress', share: done / total });
      await (opening = Workspace.open(roots, { grammars, signal: stop.signal, progress }));
    },
    cancel: () => stop.abort(),
    async update(files) {
      const workspace = await current();
      for (const { file, text } of files.filter(({ file }) => isSupported(file))) {
        workspace.update(file, text ?? (await readFile(file, 'utf8').catch(() => undefined)));
      }
    },
    async marks(findings, withLint) {
      const workspace = await current();
      const marks = new Map((withLint ? lint(workspace) : []).map((site) => [keyOf(site), markOf(workspace, site)]));
      const blamed: Marks['blamed'] = {};
      for (const { id, evidence } of findings) {
        const sites = blame(workspace, evidence).slice(0, MOST_CANDIDATES);
        const [likeliest] = sites;
        const hasFix = likeliest !== undefined && remedies(workspace, likeliest, evidence).fixes.length > 0;
        blamed[id] = { candidates: sites.map((site) => markOf(workspace, site)), hasFix };
        // Findings come costliest first, so a line that two of them name keeps the costlier.
        if (likeliest && !marks.get(keyOf(likeliest))?.finding)
          marks.set(keyOf(likeliest), { ...markOf(workspace, likeliest), finding: id });
      }
      return { marks: [...marks.values()], blamed };
    },
    async remedies(site, evidence) {
      const workspace = await current();
      const { fixes, advice } = remedies(workspace, site, evidence);
      return {
        advice,
        fixes: fixes.map((fix) => ({
          ...fix,
          edits: fix.edits.map((edit) => ({ ...placeOf(workspace, edit), text: edit.text })),
        })),
      };
    },
  };
}

function markOf(workspace: Workspace, site: Site): Mark {
  return {
    ...placeOf(workspace, site),
    site,
    related: site.related.map((step) => ({ ...placeOf(workspace, step), message: step.message })),
  };
}

/** Lines and columns mean the same to the editor whatever line ends a file has. Offsets do not. */
function placeOf(workspace: Workspace, { file, start, end }: { file: string; start: number; end: number }): Place {
  const source = workspace.file(file);
  const position = (offset: number): [number, number] => [
    (source?.lineOf(offset) ?? 1) - 1,
    offset && offset - (source?.text.lastIndexOf('\n', offset - 1) ?? -1) - 1,
  ];
  return { file, range: [...position(start), ...position(end)] };
}
