// Whether the code in a workspace is the agent that sent a request, and which part of it.
import { dirname, relative, sep } from 'node:path';
import type { Evidence } from '../../core/model/evidence';
import { trace } from '../flow/trace';
import { sinksOf } from '../prompt/sinks';
import type { Workspace } from '../semantic/workspace';
import { isSameFile } from '../syntax/file';
import type { Candidate, Sender } from './candidate';
import { definitionsOf } from './definitions';
import { search } from './search';

const MIN_TEXT_SCORE = 0.2;
const MAX_TOOLS = 8;
const MIN_OPENING = 20;

export function senderOf(workspace: Workspace, { agent, model, sentFrom = [] }: Evidence): Sender {
  if (agent?.client) return { isHere: false, nearness: () => 1 };
  if (!agent || (!agent.system.trim() && !agent.tools.length)) return { isHere: true, nearness: () => 1 };
  const senders = workspace.files().filter((file) => sentFrom.some((line) => isSameFile(file, line.file)));
  const written = [...senders.map(({ path }) => path), ...filesWithText(workspace, agent.system)];
  const signs = written.length ? written : filesWithTools(workspace, agent.tools);
  // A prompt that is put together from short lines has no long stretch in any one place.
  const opening = agent.system.trim().replace(/\n.*/s, '');
  if (!signs.length && opening.length >= MIN_OPENING) signs.push(...filesWithText(workspace, opening));
  // Many agents share a model, so its name counts only where no other system prompt is written down.
  if (!signs.length && model && !(agent.system.trim() && hasSystemText(workspace)))
    signs.push(...filesWithModel(workspace, model));
  const nearness = (files: string[]): number =>
    Math.max(
      0.4,
      ...files.flatMap((file) => signs.map((sign) => (file === sign ? 1 : 0.9 * 0.75 ** stepsBetween(file, sign)))),
    );
  return { isHere: signs.length > 0, nearness: signs.length ? nearness : () => 1 };
}

/** A guess from a pattern alone is worth nothing in code that did not send the request. */
export function weigh({ site, score, isSeen }: Candidate, sender: Sender): number {
  if (!isSeen && !sender.isHere) return 0;
  const nearness = sender.nearness([site, site.hole ?? site, ...site.related].map(({ file }) => file));
  return score * (isSeen ? 0.5 + nearness / 2 : nearness);
}

function filesWithText(workspace: Workspace, system: string): string[] {
  const matches = search(workspace, { left: '', before: '', after: system.slice(0, 1000), right: '' });
  const enough = Math.max(MIN_TEXT_SCORE, (matches[0]?.score ?? 0) * 0.8);
  return matches.filter(({ score }) => score >= enough).map(({ text }) => text.file);
}

/** One tool called `search` proves little, so a third of them must be defined here. */
function filesWithTools(workspace: Workspace, tools: string[]): string[] {
  const sample = tools.filter((name) => !name.includes('__')).slice(0, MAX_TOOLS);
  const defined = sample.map((name) => definitionsOf(workspace, name)).filter(({ length }) => length > 0);
  return defined.length * 3 >= sample.length ? defined.flat().map(({ node }) => node.file.path) : [];
}

function filesWithModel(workspace: Workspace, model: string): string[] {
  const undated = model.replace(/^.*\//, '').replace(/-\d{4}-?\d\d-?\d\d$/, '');
  return workspace
    .files()
    .flatMap((file) => (file.grammar && !file.isTest && file.text.includes(undated) ? [file.path] : []));
}

function hasSystemText(workspace: Workspace): boolean {
  const isProse = (text: string): boolean => /(\p{L}+,? ){3}/u.test(text.slice(0, 200));
  return sinksOf(workspace, 'system').some((sink) =>
    trace(sink.node, 20).some(({ node }) => node.kind === 'string' && isProse(node.text)),
  );
}

function stepsBetween(a: string, b: string): number {
  return relative(dirname(a), dirname(b)).split(sep).filter(Boolean).length;
}
