// The tools and system prompt of an agent, with what changes between its requests taken out.
import { toolName } from '../apis/message';
import type { Finding } from '../findings';
import { textOf, type Block, type Content, type Prompt } from '../prompt';
import type { Turn } from '../turn';
import { withMark } from './draft';
import { motionsOf, sentencesOf, type Motion } from './moving-text';
import type { Traffic } from './traffic';

export interface FixedHead extends Pick<Prompt, 'tools' | 'system'> {
  moved: Record<Exclude<Motion, 'fixed'>, string[]>;
}

/** Sorts a sentence into what stays, or the kind of reminder that it goes into. */
type Sorter = (sentence: string) => Motion;

/** Takes out what the `findings` are about, and leaves in what the traffic's other findings are about. */
export function headFixer(agent: Turn[], findings: Finding[], traffic: Traffic): (prompt: Prompt) => FixedHead {
  const members = new Set(agent.map(({ n }) => n));
  const sorter = (versions: Content[][], isHere: (finding: Finding) => boolean): Sorter | undefined => {
    const has = (some: Finding[], isValue: boolean): boolean =>
      some.some(
        (one) => (one.cause === 'dynamic-value') === isValue && isHere(one) && one.turns.some((n) => members.has(n)),
      );
    const section = has(findings, false);
    // A number inside a changing section has no finding of its own, and goes with the section.
    const value = has(findings, true) ? 'value' : section && !has(traffic.findings, true) ? 'section' : 'fixed';
    if (!section && value === 'fixed') return undefined;
    const goes: Record<Motion, Motion> = { fixed: 'fixed', value, section: section ? 'section' : 'fixed' };
    const motionOf = motionsOf(versions);
    return (sentence) => goes[motionOf(sentence)];
  };

  const systems = agent.filter(({ prompt }) => !prompt.missing.includes('system')).map(({ prompt }) => prompt.system);
  const inSystem = sorter(
    systems.map((blocks) => blocks.filter(isText).map(({ content }) => content)),
    ({ evidence }) => evidence.layer === 'system',
  );
  const inTools = new Map<string, { first: Content; sort: Sorter }>();
  for (const name of new Set(findings.flatMap(({ evidence }) => evidence.tools ?? []))) {
    const versions = agent.flatMap(({ prompt }) => prompt.tools.find((tool) => toolName(tool) === name)?.content ?? []);
    const [first] = versions;
    const sort = sorter(
      versions.map((content) => [content]),
      ({ evidence }) => evidence.tools?.includes(name) ?? false,
    );
    if (first && sort) inTools.set(name, { first, sort });
  }

  const stripped = new Map<string, Content>();
  return (prompt) => {
    const moved: FixedHead['moved'] = { value: [], section: [] };
    const kept = (content: Content, sort: Sorter): string[] =>
      sentencesOf(content).filter((sentence) => {
        const motion = sort(sentence);
        if (motion !== 'fixed') moved[motion].push(sentence.trim());
        return motion === 'fixed';
      });
    const tools = prompt.tools.map((block) => {
      const moving = inTools.get(toolName(block));
      if (!moving) return block;
      const [own, first] = [kept(block.content, moving.sort), sentencesOf(moving.first)];
      const isCured = wording(own) === wording(first.filter((sentence) => moving.sort(sentence) === 'fixed'));
      return isCured ? { ...block, content: moving.first } : block;
    });
    const system: Block[] = [];
    for (const block of prompt.system) {
      const text = inSystem && isText(block) ? kept(block.content, inSystem) : undefined;
      const key = text && wording(text);
      if (text && key) {
        const content = stripped.get(key) ?? traffic.store.block(block.path, text.join(''), block.content.role).content;
        stripped.set(key, content);
        system.push({ ...block, content, raw: textOf(content) });
      } else if (!text) system.push(block);
      else if (block.mark) system.push(...system.splice(-1).map((last) => withMark(last, block.mark)));
    }
    return { tools, system, moved };
  };
}

function isText({ content }: Block): boolean {
  return content.kind === 'text';
}

/** A section that is taken out leaves its blank lines behind, and any line that the fixed text has too. */
function wording(sentences: string[]): string {
  return [...new Set(sentences.map((sentence) => sentence.trim()))].filter(Boolean).join('\n');
}
