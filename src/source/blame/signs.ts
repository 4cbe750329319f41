// What shows, apart from a recorded call, that some code is the agent that sent a request.
import type { Evidence } from '../../core/model/evidence';
import { trace } from '../flow/trace';
import { sinksOf } from '../prompt/sinks';
import type { Workspace } from '../semantic/workspace';
import type { SourceFile } from '../syntax/tree';
import { toolDefinitionsOf } from './definitions';
import { squeeze, type SourcePassage } from './passages';
import { search } from './search';

const MAX_TOOLS = 8;
/** One tool called `search` proves little. */
const LEAST_SHARE_OF_TOOLS = 1 / 3;
/** Fewer characters than this could open any prompt. */
const MIN_OPENING = 18;
const MAX_STEPS_TO_TEXT = 20;
const PROSE_WITHIN = 200;
const THREE_WORDS = /(\p{L}+,? ){3}/u;
/** As in `gpt-4o-2024-08-06` or `claude-sonnet-4-20250514`. */
const DATE_SUFFIX = /-\d{4}-?\d\d-?\d\d$/;

/** The passages that hold the start of a system prompt. Of two that start alike, the one that goes on alike. */
export function openingsOf(workspace: Workspace, system: string): SourcePassage[] {
  // A prompt that is put together from short lines has no long stretch in any one place.
  const firstLine = system.trim().replace(/\n.*/s, '');
  for (const text of [system, firstLine]) {
    if (squeeze(text).length < MIN_OPENING) continue;
    const matches = search(workspace, { left: '', before: '', after: text, right: '' }).filter(
      ({ tier, length }) => tier !== 'doubtful' && length >= MIN_OPENING,
    );
    const longest = Math.max(...matches.map(({ length }) => length));
    if (matches.length) return matches.filter(({ length }) => length === longest).map(({ passage }) => passage);
  }
  return [];
}

/** The files that define the agent's own tools, if enough of them are here. A name with `__` is an MCP server's. */
export function filesWithTools(workspace: Workspace, tools: string[]): SourceFile[] {
  const sample = tools.filter((name) => !name.includes('__')).slice(0, MAX_TOOLS);
  const defined = sample.map((name) => toolDefinitionsOf(workspace, name)).filter(({ length }) => length > 0);
  return defined.length >= sample.length * LEAST_SHARE_OF_TOOLS ? defined.flat().map(({ node }) => node.file) : [];
}

/** Many agents share a model, so its name counts only where no other system prompt is written down. */
export function filesWithModel(workspace: Workspace, { model, agent }: Evidence): SourceFile[] {
  if (!model || (agent?.system.trim() && hasSystemText(workspace))) return [];
  const undated = model.replace(/^.*\//, '').replace(DATE_SUFFIX, '');
  return workspace.files().filter((file) => file.grammar && !file.isTest && file.text.includes(undated));
}

function hasSystemText(workspace: Workspace): boolean {
  const isProse = (text: string): boolean => THREE_WORDS.test(text.slice(0, PROSE_WITHIN));
  return sinksOf(workspace, 'system').some((sink) =>
    trace(sink.node, MAX_STEPS_TO_TEXT).some(({ node }) => node.kind === 'string' && isProse(node.text)),
  );
}
