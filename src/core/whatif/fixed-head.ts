// The tools and system prompt of an agent, with what changes between its requests taken out.
import { toolName } from '../apis/message';
import { once } from '../base/memoise';
import { faultsIn, type Finding } from '../findings/findings';
import type { Block, Content } from '../model/block';
import type { Prompt } from '../model/prompt';
import { cutterOf, type CutText, type ChangeKind, type Piece } from '../reminders/pieces';
import type { Turn } from '../turns/turn';
import { markLast } from './draft';
import type { Traffic } from './traffic';

/** `lifted` goes into reminders. */
export type HeadFixer = (prompt: Prompt) => Pick<Prompt, 'tools' | 'system'> & { lifted: Piece[] };

/** A block's content, parted. `fixed` is undefined where nothing of it stays. */
type Splitter = (content: Content) => { fixed?: Content; lifted: Piece[] };

/** Each placement of a reminder is planned anew, and parts the same texts. */
const splittersOf = once<Turn[], Map<string, Splitter>>(() => new Map());

/** Takes out what the `findings` are about, and leaves in what the traffic's other findings are about. */
export function headFixer(agent: Turn[], findings: Finding[], traffic: Traffic): HeadFixer {
  const members = new Set(agent.map(({ n }) => n));
  const splitter = (
    place: string,
    versions: Content[][],
    isHere: (finding: Finding) => boolean,
    rest: (content: Content, text: string) => Content,
  ): Splitter | undefined => {
    const has = (some: Finding[], isValue: boolean): boolean =>
      some.some(
        (one) =>
          isHere(one) &&
          one.turns.some(
            (n) =>
              members.has(n) &&
              faultsIn(one, traffic.turns[n - 1]).some(({ cause }) => (cause === 'dynamic-value') === isValue),
          ),
      );
    const section = has(findings, false);
    // A number inside a changing section has no finding of its own, and goes with the section.
    const value = has(findings, true) || (section && !has(traffic.findings, true));
    if (!section && !value) return undefined;
    const key = `${value} ${section} ${place}`;
    const known = splittersOf(agent);
    if (!known.has(key)) known.set(key, splitting(cutterOf(versions), { fixed: false, value, section }, rest));
    return known.get(key);
  };

  const systems = agent.filter(({ prompt }) => !prompt.missing.includes('system')).map(({ prompt }) => prompt.system);
  const inSystem = splitter(
    'system',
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
        `tool ${name}`,
        versions.map(({ content }) => [content]),
        isHere,
        (first) => first,
      ),
    );
  }

  return (prompt) => {
    const lifted: Piece[] = [];
    const fixedOf = (blocks: Block[], splitterOf: (block: Block) => Splitter | undefined): Block[] => {
      const kept: Block[] = [];
      for (const block of blocks) {
        const parts = splitterOf(block)?.(block.content) ?? { fixed: block.content, lifted: [] };
        lifted.push(...parts.lifted);
        if (parts.fixed) kept.push(parts.fixed === block.content ? block : { ...block, content: parts.fixed });
        else markLast(kept, block.mark);
      }
      return kept;
    };
    const tools = inTools.size ? fixedOf(prompt.tools, (tool) => inTools.get(toolName(tool))) : prompt.tools;
    const system = fixedOf(prompt.system, (block) => (isText(block) ? inSystem : undefined));
    return { tools, system, lifted };
  };
}

/** Versions whose fixed sentences are the same get one content, which `rest` makes from the first of them. */
function splitting(
  cut: (content: Content) => CutText,
  isLifted: Record<ChangeKind, boolean>,
  rest: (content: Content, text: string) => Content,
): Splitter {
  const done = new Map<Content, ReturnType<Splitter>>();
  const byWording = new Map<string, Content>();
  return (content) => {
    let parts = done.get(content);
    if (parts) return parts;
    const { pieces, common } = cut(content);
    const kept = pieces.filter(({ changeKind }) => !isLifted[changeKind]);
    // What is lifted leaves its blank lines behind, and they must not tell two versions apart.
    const wording = [
      common,
      ...kept.filter(({ changeKind }) => changeKind !== 'fixed').map((piece) => piece.text),
    ].join('\n');
    const text = byWording.has(wording) ? '' : kept.map((piece) => piece.text).join('');
    if (text.trim()) byWording.set(wording, rest(content, text));
    parts = { fixed: byWording.get(wording), lifted: pieces.filter(({ changeKind }) => isLifted[changeKind]) };
    done.set(content, parts);
    return parts;
  };
}

function isText({ content }: Block): boolean {
  return content.kind === 'text';
}
