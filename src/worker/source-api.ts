import { remedies } from '../source/fixes/remedies';
import { problemsOf, type Problem } from '../source/fixes/problems';
import type { Edit, Site } from '../source/site';
import { Workspace } from '../source/semantic/workspace';
import type { Mark, Marks, Place, PlacedFix, SourceApi, SourceEvent } from './protocol';

const MOST_RIVALS = 4;

export function sourceApi(grammars: string, emit: (event: SourceEvent) => void): SourceApi {
  let opening: Promise<Workspace> | undefined;
  let stop = new AbortController();
  const fixable = new Map<string, boolean>();

  function current(): Promise<Workspace> {
    if (!opening) throw new Error('The source has not been read yet.');
    return opening;
  }

  return {
    async open(roots) {
      stop.abort();
      stop = new AbortController();
      fixable.clear();
      const progress = (done: number, total: number): void => emit({ type: 'progress', share: done / total });
      await (opening = Workspace.open(roots, { grammars, signal: stop.signal, progress }));
    },
    cancel: () => stop.abort(),
    async update(files) {
      const workspace = await current();
      let isChanged = false;
      for (const { file, text } of files) {
        const before = workspace.text(file);
        if (text === undefined) await workspace.reload(file);
        else workspace.update(file, text);
        isChanged ||= workspace.text(file) !== before;
      }
      return isChanged;
    },
    async marks(findings, withLint) {
      const workspace = await current();
      const result: Marks = { marks: [], blamed: {} };
      for (const problem of problemsOf(workspace, findings)) {
        const { site, finding } = problem;
        const mark = site && markOf(workspace, site, problem);
        if (mark && (finding || withLint)) result.marks.push(mark);
        if (!finding) continue;
        // Working out a fix can take seconds in a large project, so typing elsewhere does not repeat it.
        const place = site
          ? `${finding.id} ${site.file} ${workspace.text(site.file)?.slice(site.start, site.end)}`
          : '';
        if (site && !fixable.has(place))
          fixable.set(place, remedies(workspace, site, finding.evidence).fixes.length > 0);
        result.blamed[finding.id] = { mark, hasFix: fixable.get(place) ?? false };
      }
      return result;
    },
    async remedies(site, evidence) {
      const workspace = await current();
      const { fixes, advice } = remedies(workspace, site, evidence);
      const placed = (edits: Edit[]): PlacedFix['edits'] =>
        byLine(workspace, edits).map((edit) => ({ ...placeOf(workspace, edit), text: edit.text }));
      return { advice, fixes: fixes.map((fix) => ({ ...fix, edits: placed(fix.edits) })) };
    },
  };
}

function markOf(workspace: Workspace, site: Site, { finding, others, isCertain }: Problem<{ id: string }>): Mark {
  const rivals = others
    .slice(0, MOST_RIVALS)
    .map((other) => ({ ...other, message: 'The traffic also fits this line.' }));
  const known = new Set([site, ...site.related].map(({ file, line }) => `${file}:${line}`));
  const steps = [...site.related, ...rivals.filter(({ file, line }) => !known.has(`${file}:${line}`))];
  const related = steps.map((step) => ({ ...placeOf(workspace, step), message: step.message }));
  return { ...placeOf(workspace, site), site, related, finding: finding?.id, isCertain };
}

/** The preview lists each edit with a tick of its own, so the two halves of a change to one line become one. */
function byLine(workspace: Workspace, edits: Edit[]): Edit[] {
  const joined: Edit[] = [];
  for (const edit of edits) {
    const last = joined.at(-1);
    const between = last?.file === edit.file ? workspace.text(edit.file)?.slice(last.end, edit.start) : undefined;
    if (!last || between === undefined || between.includes('\n')) joined.push({ ...edit });
    else Object.assign(last, { end: edit.end, text: last.text + between + edit.text });
  }
  return joined;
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
