import { overruledByLint } from '../warnings';
import type { Evidence } from '../../core/model/evidence';
import { locatePart } from '../../source/blame/part';
import { isSameSpan, problemsOf, type Problem } from '../../source/fixes/problems';
import { remediesFor } from '../../source/fixes/remedies';
import { callsModel } from '../../source/prompt/model-calls';
import { Workspace } from '../../source/semantic/workspace';
import type { Fix, Site } from '../../source/site';
import { coverageOf, isUnchanged } from './coverage';
import type { SourceMark, SourceMarks, Place, SourceApi, SourceEvent } from './protocol';

const MOST_RIVALS = 4;

export function sourceApi(grammars: string, emit: (event: SourceEvent) => void): SourceApi {
  let opening: Promise<Workspace> | undefined;
  let stop = new AbortController();
  let problems: Problem<{ id: string; evidence: Evidence }>[] = [];
  const offers = new Map<string, Pick<Fix, 'placement'> | undefined>();

  function current(): Promise<Workspace> {
    if (!opening) throw new Error('The source has not been read yet.');
    return opening;
  }

  return {
    async open(roots) {
      stop.abort();
      stop = new AbortController();
      offers.clear();
      const progress = (done: number, total: number): void => emit({ type: 'progress', share: done / total });
      opening = Workspace.read(roots, { grammars, signal: stop.signal, progress });
      await opening;
    },
    cancel: () => stop.abort(),
    async update(files) {
      const workspace = await current();
      let isChanged = false;
      for (const { file, text } of files) {
        const before = workspace.text(file);
        if (text === undefined) workspace.reload(file);
        else workspace.update(file, text);
        isChanged ||= workspace.text(file) !== before;
      }
      return isChanged;
    },
    async marks(findings, withLint, openFiles) {
      const workspace = await current();
      if (findings.length || callsModel(workspace)) await workspace.loadParser();
      const result: SourceMarks = { marks: [], blamed: {} };
      problems = problemsOf(
        workspace,
        overruledByLint(workspace, findings).filter(({ fixed }) => !fixed),
        openFiles,
      );
      for (const problem of problems) {
        const { site, finding } = problem;
        const mark = site && markOf(workspace, site, problem);
        if (mark && (finding || withLint)) result.marks.push(mark);
        if (!finding) continue;
        // Working out a fix can take seconds in a large project, so typing elsewhere does not repeat it.
        const place = site && `${finding.id} ${site.file} ${workspace.text(site.file)?.slice(site.start, site.end)}`;
        if (place && !offers.has(place)) {
          const [fix] = remediesFor(workspace, problem).fixes;
          offers.set(place, fix && { placement: fix.placement });
        }
        result.blamed[finding.id] = { mark, fix: offers.get(place ?? '') };
      }
      return result;
    },
    async offers(site) {
      const workspace = await current();
      const problem = problems.find((each) => each.site?.cause === site.cause && isSameSpan(each.site, site));
      if (!problem) throw new Error('The code has changed since this fix was offered.');
      const { fixes, advice, canPoint = false } = remediesFor(workspace, problem);
      return { fixes: fixes.map(({ id, title }) => ({ id, title })), hasAdvice: advice !== undefined, canPoint };
    },
    async locatePart(part, text) {
      const workspace = await current();
      await workspace.loadParser();
      const span = locatePart(workspace, part, text);
      return span && placeOf(workspace, span);
    },
    async cover(files) {
      const workspace = await current();
      await workspace.loadParser();
      return coverageOf(workspace, files);
    },
    isUnchanged: async (coverage) => isUnchanged(await current(), coverage),
  };
}

function markOf(workspace: Workspace, site: Site, { finding, others, isCertain }: Problem<{ id: string }>): SourceMark {
  const rivals = others
    .slice(0, MOST_RIVALS)
    .map((other) => ({ ...other, message: 'The traffic also fits this line.' }));
  const known = new Set([site, ...site.related].map(({ file, line }) => `${file}:${line}`));
  const steps = [...site.related, ...rivals.filter(({ file, line }) => !known.has(`${file}:${line}`))];
  const related = steps.map((step) => ({ ...placeOf(workspace, step), message: step.message }));
  return { ...placeOf(workspace, site), site, related, finding: finding?.id, isCertain };
}

/** Lines and columns mean the same to the editor whatever line ends a file has. Offsets do not. */
function placeOf(workspace: Workspace, { file, start, end }: { file: string; start: number; end: number }): Place {
  const text = workspace.text(file) ?? '';
  const position = (offset: number): [number, number] => [
    (workspace.file(file)?.lineOf(offset) ?? text.slice(0, offset).split('\n').length) - 1,
    offset && offset - text.lastIndexOf('\n', offset - 1) - 1,
  ];
  return { file, range: [...position(start), ...position(end)] };
}
