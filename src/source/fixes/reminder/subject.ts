// What the tagged text is about.
import type { Evidence } from '../../../core/model/evidence';
import { lookOf } from '../../blame/origins';
import { trace } from '../../flow/trace';
import { volatilesIn } from '../../flow/volatile';
import { blocksIn } from '../../prompt/blocks';
import { placeholdersIn } from '../../prompt/placeholders';
import { promptsWith } from '../../prompt/routes';
import { isToolDefinition } from '../../prompt/tools';
import type { Site } from '../../site';
import { callAround, callOf, nameOf, optionsOf, targetOf, valueAt } from '../../syntax/shapes';
import { constantOf, HOLE } from '../../syntax/strings';
import type { Node } from '../../syntax/tree';
import { words } from '../../syntax/words';
import { doubtAbout } from './doubts';
import type { Tagging } from './passages';
import { stringOf } from './text';
import { isPlainLabel } from './wording';

export interface Subject {
  /** Its name in the tags. That of a clock ends in `time`, which the lifting code knows it by. */
  topic: string;
  isClock: boolean;
  doubt: string | undefined;
}

const FILLER =
  /^(get|read|load|fetch|build|format|formatted|render|make|current|section|block|text|str|string|lines?|the|of|on|in|for|your|you|their|his|her|our|my|is|are|has|have|here|there|what|about|a|an|to|this|self|join|strip|trim|dumps|stringify|map|json|list|only|s)$/;

export function subjectOf(taggings: Tagging[], site: Site, evidence: Evidence | undefined): Subject {
  const sources = taggings.flatMap(({ source }) => source ?? []);
  const values = taggings.flatMap(({ chars, from, to }) => chars.slice(from, to)).flatMap(({ value }) => value ?? []);
  const kinds = new Set(
    [...sources, ...values].flatMap((source) => volatilesIn(trace(source, 200))).map(({ kind }) => kind),
  );
  const look = evidence?.change ? lookOf(evidence) : kinds.size === 1 && [...kinds][0];
  const hasBlock = taggings.some(({ chars, from, to }) => chars.slice(from, to).some(({ isBlock }) => isBlock));
  const showsClock = look === 'clock' && site.cause !== 'system-changed' && !hasBlock;
  const doubt = taggings.map((tagging) => doubtAbout(tagging, showsClock)).find(Boolean);
  // A clock with more text around it is neither small nor sure to be fit for a browser.
  const isClock = showsClock && !doubt;
  const name = isClock ? 'time' : nameFor(taggings).replace(/time$/, 'time-info');
  const tool = site.layer === 'tools' ? toolOf(sources, evidence) : undefined;
  return { topic: tool ? `${tool}-tool-${name}` : name, isClock, doubt };
}

function nameFor([first]: Tagging[]): string {
  const text = first ? stringOf(first.chars.slice(first.from, first.to)) : '';
  const label = text.split('\n').find((line) => /\p{L}/u.test(line)) ?? '';
  const source = first?.source;
  const holes = first?.chars.slice(first.from, first.to).filter(({ char, value }) => char === HOLE && !value) ?? [];
  const placeholders = holes.map(({ piece, start, end }) => piece?.file.text.slice(start, end) ?? '');
  const before = source && callAround(source)?.args[0];
  const callback = source?.closest('function');
  const mapped = callback && callAround(callback)?.name === 'map' ? callAround(callback)?.receiver : undefined;
  const candidates = [
    isPlainLabel(label) || /^\s*[#<]/.test(label) ? label.replace(/\s\w+=.*/, '').replace(/<\/.*/, '') : '',
    (before && constantOf(before)) ?? '',
    mapped ? nameOf(mapped) : '',
    ...placeholders.map((code) => blocksIn(code)[0]?.subject ?? placeholdersIn(code)[0]?.names.at(-1) ?? ''),
    ...(source
      ? [source, ...source.all('member'), ...source.all('name')]
          .filter((node) => !isFunctionOfValue(node))
          .map(nameOf)
          .filter((name) => !/^(is|has)[A-Z_]/.test(name))
      : []),
  ];
  const names = candidates.map((each) =>
    words(each)
      .split(' ')
      .filter((word) => /^[a-z]{2}/.test(word) && !FILLER.test(word)),
  );
  return (
    names
      .find(({ length }) => length > 0)
      ?.slice(0, 3)
      .join('-') ?? 'context'
  );
}

/** `tidy(note)` is about the note, and `loadNotes()` about the notes. */
function isFunctionOfValue(node: Node): boolean {
  const call = callOf(node) ?? callOf(node.parent);
  return call !== undefined && !call.receiver && call.args.length > 0 && !/[_A-Z]/.test(call.name);
}

/** A reminder has to say which tool it is about. */
function toolOf(sources: Node[], evidence: Evidence | undefined): string | undefined {
  const definition = sources
    .flatMap(promptsWith)
    .map(({ node }) => node.closest(isToolDefinition))
    .find(Boolean);
  const call = callOf(definition);
  const given = call
    ? optionsOf(call).find(({ key }) => key === 'name' || key === 'id')?.value
    : definition && valueAt(definition, 'name');
  const holder = definition?.parent && targetOf(definition.parent);
  const name = evidence?.tools?.[0] ?? (given && constantOf(given)) ?? holder?.text;
  return name?.replace(/[^\w-]/g, '');
}
