// The tools and system prompt of an agent, with what changes between its requests taken out.
import { toolName } from '../apis/message';
import type { Finding } from '../findings';
import type { Block, Content, Prompt } from '../prompt';
import type { Turn } from '../turn';
import { markLast } from './draft';
import { motionsOf, sentencesOf, type Motion } from './moving-text';
import type { Traffic } from './traffic';

/** The sentences that go into each kind of reminder. */
export type Moved = Record<Exclude<Motion, 'fixed'>, string[]>;

export type HeadFixer = (prompt: Prompt) => Pick<Prompt, 'tools' | 'system'> & Moved;

/** A block's content, parted. `fixed` is undefined where nothing of it stays. */
type Splitter = (content: Content) => { fixed?: Content } & Moved;

/** Takes out what the `findings` are about, and leaves in what the traffic's other findings are about. */
export function headFixer(agent: Turn[], findings: Finding[], traffic: Traffic): HeadFixer {
  const members = new Set(agent.map(({ n }) => n));
  const splitter = (
    versions: Content[][],
    isHere: (finding: Finding) => boolean,
    rest: (content: Content, text: string) => Content,
  ): Splitter | undefined => {
    const has = (some: Finding[], isValue: boolean): boolean =>
      some.some(
        (one) => (one.cause === 'dynamic-value') === isValue && isHere(one) && one.turns.some((n) => members.has(n)),
      );
    const section = has(findings, false) ? 'section' : 'fixed';
    // A number inside a changing section has no finding of its own, and goes with the section.
    const value = has(findings, true) ? 'value' : has(traffic.findings, true) ? 'fixed' : section;
    if (section === 'fixed' && value === 'fixed') return undefined;
    const goes: Record<Motion, Motion> = { fixed: 'fixed', value, section };
    const motionOf = motionsOf(versions);
    return splitting((sentence) => goes[motionOf(sentence)], rest);
  };

  const systems = agent.filter(({ prompt }) => !prompt.missing.includes('system')).map(({ prompt }) => prompt.system);
  const inSystem = splitter(
    systems.map((blocks) => blocks.filter(isText).map(({ content }) => content)),
    ({ evidence }) => evidence.layer === 'system',
    ({ role }, text) => traffic.store.block('system', text, role).content,
  );
  const inTools = new Map<string, Splitter | undefined>();
  for (const name of new Set(findings.flatMap(({ evidence }) => evidence.tools ?? []))) {
    const versions = agent.flatMap(({ prompt }) => prompt.tools.find((tool) => toolName(tool) === name) ?? []);
    const isHere = ({ evidence }: Finding): boolean => evidence.tools?.includes(name) ?? false;
    // A schema cannot be cut like prose, so a definition stays as it first came.
    inTools.set(
      name,
      splitter(
        versions.map(({ content }) => [content]),
        isHere,
        (first) => first,
      ),
    );
  }

  return (prompt) => {
    const moved: Moved = { value: [], section: [] };
    const fixedOf = (blocks: Block[], splitterOf: (block: Block) => Splitter | undefined): Block[] => {
      const kept: Block[] = [];
      for (const block of blocks) {
        const parts = splitterOf(block)?.(block.content) ?? { fixed: block.content, value: [], section: [] };
        [moved.value, moved.section] = [moved.value.concat(parts.value), moved.section.concat(parts.section)];
        if (parts.fixed) kept.push(parts.fixed === block.content ? block : { ...block, content: parts.fixed });
        else markLast(kept, block.mark);
      }
      return kept;
    };
    const tools = fixedOf(prompt.tools, (tool) => inTools.get(toolName(tool)));
    const system = fixedOf(prompt.system, (block) => (isText(block) ? inSystem : undefined));
    return { tools, system, ...moved };
  };
}

/** Versions whose fixed sentences are the same get one content, which `rest` makes from the first of them. */
function splitting(sort: (sentence: string) => Motion, rest: (content: Content, text: string) => Content): Splitter {
  const done = new Map<Content, ReturnType<Splitter>>();
  const byWording = new Map<string, Content>();
  return (content) => {
    let parts = done.get(content);
    if (parts) return parts;
    const sorted: Record<Motion, string[]> = { fixed: [], value: [], section: [] };
    for (const sentence of sentencesOf(content)) sorted[sort(sentence)].push(sentence);
    const trimmed = (sentences: string[]): string[] => sentences.map((sentence) => sentence.trim());
    // A section that is taken out leaves its blank lines behind, and any line that the fixed text has too.
    const wording = [...new Set(trimmed(sorted.fixed))].filter(Boolean).join('\n');
    if (wording && !byWording.has(wording)) byWording.set(wording, rest(content, sorted.fixed.join('')));
    parts = { fixed: byWording.get(wording), value: trimmed(sorted.value), section: trimmed(sorted.section) };
    done.set(content, parts);
    return parts;
  };
}

function isText({ content }: Block): boolean {
  return content.kind === 'text';
}
