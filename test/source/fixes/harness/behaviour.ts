// Runs each agent before and after the first fixes, and compares what the provider got.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { applyFirstFixes } from './first-fixes';
import { lint } from '../../../../src/source/lint/lint';
import { project } from '../../project';
import { notesAt, startAgents, timeAt } from './agents';
import { agentFixtures, diffOf, filesOf, FIXTURES } from './fixture';
import { faults } from './wire';

const squeezed = (text) => text.replace(/\s+/g, ' ').replace(/ "/g, '"').trim();
const headOf = ({ system, tools }) =>
  [system, ...tools.map((tool) => `${tool.name} ${tool.description ?? ''}`)].join('\n');
const REMINDER = /\s*<system-reminder>[^]*?<\/system-reminder>/g;
const POINTER = /\(see the latest \[[\w-]+\] reminder\)/g;
const remindersIn = ({ parts }) => parts.flatMap(({ text, output }) => (text ?? output)?.match(REMINDER) ?? []);
/** The conversation as the program itself has it. */
const ownParts = ({ parts }) =>
  parts
    .map(({ role, text, output }) => `${role}: ${(text ?? output ?? '(call)').replace(REMINDER, '')}`)
    .filter((part) => part !== 'user: ');

/** Returns the folders of the fixed agents, which are there once the tests have run. */
export function testAgents(language) {
  const fixed = [];
  let agents;
  beforeAll(() => void (agents = startAgents(language)));
  afterAll(() => agents.stop());

  test.each(agentFixtures(language))(
    '$name',
    async ({ name, files, moves, changes, restart, placement = 'stored' }) => {
      const before = await agents.run(`${name}-before`, files, { restart });
      expect(new Set(before.map(headOf)).size).toBeGreaterThan(1);

      const { workspace, root } = await project(files);
      // Lint cannot know that a file changes, so for those the traffic has to show it.
      const findings = changes ? [{ evidence: evidenceIn(before) }] : [];
      expect(applyFirstFixes(workspace, findings)[0]?.fix.placement).toBe(placement);
      const edited = filesOf(workspace, root, files);
      await expect(diffOf(files, edited)).toMatchFileSnapshot(join(FIXTURES, 'agents', `${name}.diff`));
      expect(lint(workspace)).toEqual([]);
      expect(applyFirstFixes(workspace, findings)).toEqual([]);

      const after = await agents.run(name, edited, { restart });
      fixed.push(...Object.keys(edited).map((path) => join(agents.write(name, {}), path)));
      expect(after).toHaveLength(before.length);
      const moved = new RegExp(moves, 'g');
      for (const [index, request] of after.entries()) {
        const previous = after[index - 1] ?? request;
        expect(faults(request)).toEqual([]);
        expect(request.body.tools).toEqual(previous.body.tools);
        expect(request.system).toBe(previous.system);
        if (placement === 'stored') expect(request.items.slice(0, previous.items.length)).toEqual(previous.items);
        else expect(remindersIn({ parts: request.parts.slice(0, -1) })).toEqual([]);
        // Nothing but the fact has left the prompt, and the conversation is as it was.
        expect(squeezed(headOf(request).replace(POINTER, ''))).toBe(squeezed(headOf(before[index]).replace(moved, '')));
        expect(ownParts(request)).toEqual(ownParts(before[index]));
        // A stored clock is renewed when the user speaks.
        const turn = after.slice(0, index + 1).findLastIndex(({ parts }) => !parts.at(-1).result);
        const latest = remindersIn(request).findLast((text) => (changes ? /likes/ : /09:\d\d/).test(text));
        expect(latest).toContain(changes ? notesAt(index) : timeAt(placement === 'stored' ? turn : index));
      }
      if (changes && placement === 'stored') {
        const versions = after.filter((_, index) => !index || notesAt(index) !== notesAt(index - 1));
        expect(remindersIn(after.at(-1)).filter((text) => text.includes('likes'))).toHaveLength(versions.length);
      }
    },
  );
  return fixed;
}

function evidenceIn(requests) {
  const [{ system, api }] = requests;
  const [left, right] = system.split(notesAt(0));
  return {
    cause: 'system-changed',
    api: { messages: 'anthropic', completions: 'openai-chat', responses: 'openai-responses' }[api],
    model: null,
    layer: 'system',
    change: { left, before: notesAt(0), after: notesAt(2), right },
  };
}
