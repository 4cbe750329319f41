// Runs each agent as it is, with the dye, and with each reminder that is then offered, and compares what the provider got.
import { join, relative, sep } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Session } from '../../../../src/core/session';
import { blame } from '../../../../src/source/blame/blame';
import { dyeFor } from '../../../../src/source/fixes/reminder/dye';
import { moveToReminder } from '../../../../src/source/fixes/reminder/fix';
import { lint } from '../../../../src/source/lint/lint';
import { applied } from '../../../../src/source/syntax/change';
import { project } from '../../project';
import { notesAt, startAgents } from './agents';
import { agentFixtures, diffOf, FIXTURES } from './fixture';
import { faults } from './wire';

const REMINDER = /\s*<system-reminder[^>]*>[^]*?<\/system-reminder>/g;
const TIME = /09:\d\d/g;
const URLS = { messages: '/v1/messages', completions: '/v1/chat/completions', responses: '/v1/responses' };

const headOf = ({ system, tools }) =>
  [system, ...tools.map((tool) => `${tool.name} ${tool.description ?? ''}`)].join('\n');
const remindersIn = ({ parts }) => parts.flatMap(({ text, output }) => (text ?? output)?.match(REMINDER) ?? []);
const wordsIn = (text) => new Set(text.match(/\p{L}{3,}/gu));
/** The conversation as the program itself has it. */
const ownParts = ({ parts }) =>
  parts
    .map(({ role, text, output }) => `${role}: ${(text ?? output ?? '(call)').replace(REMINDER, '')}`)
    .filter((part) => part !== 'user: ');

/** Returns the files of the edited agents, which are there once the tests have run. */
export function testAgents(language) {
  const written = [];
  let agents;
  beforeAll(() => void (agents = startAgents(language)));
  afterAll(() => agents.stop());

  test.each(agentFixtures(language))('$name', async ({ name, files, changes, restart }) => {
    const before = await agents.run(`${name}-before`, files, { restart });
    const { workspace, root } = await project(files);
    const evidence = evidenceIn(before, changes);
    const [site] = blame(workspace, evidence);
    const edited = (edits) => {
      const paths = new Set(edits.map(({ file }) => file));
      const texts = [...paths].map((path) => [
        relative(root, path).replaceAll(sep, '/'),
        applied(
          workspace.text(path) ?? '',
          edits.filter(({ file }) => file === path),
        ),
      ]);
      return { ...files, ...Object.fromEntries(texts) };
    };

    const dye = dyeFor(workspace, site, evidence);
    const dyed = dye?.read(sessionOf(await agents.run(`${name}-dye`, edited(dye.edits), { restart })).turns());
    const { fixes } = moveToReminder(workspace, site, evidence, { dyed });
    const shown = `${fixes.map(({ id }) => id).join(', ')}\n${diffOf(files, edited(fixes[0].edits))}`;
    await expect(shown).toMatchFileSnapshot(join(FIXTURES, 'agents', `${name}.diff`));

    for (const fix of fixes) {
      const folder = `${name}-${fix.id}`;
      const after = await agents.run(folder, edited(fix.edits), { restart });
      written.push(...Object.keys(edited(fix.edits)).map((path) => join(agents.write(folder, {}), path)));
      expect(after, fix.id).toHaveLength(before.length);
      expectNothingLost(before, after, fix, changes);
      if (fix.placement === 'trailing' && before[0].body.cache_control) expectMarkerBeforeReminder(after);
      if (fix === fixes[0]) expectCachedHistory(after, fix);
      const { workspace: fixed } = await project(edited(fix.edits));
      const left = lint(fixed).filter(
        ({ cause, severity }) => severity !== 'hint' && /dynamic|system-ch|rewritten/.test(cause),
      );
      expect(left, fix.id).toEqual([]);
    }
  });
  return written;
}

function expectNothingLost(before, after, { id, placement }, changesNotes) {
  for (const [index, request] of after.entries()) {
    const place = `${id}, request ${index + 1}`;
    const old = headOf(before[index]);
    const reminders = remindersIn(request);
    expect(faults(request), place).toEqual([]);
    expect(headOf(request), place).toBe(headOf(after[0]));
    expect(ownParts(request), place).toEqual(ownParts(before[index]));
    const sent = wordsIn(headOf(request) + reminders.join('\n'));
    expect(
      [...wordsIn(old)].filter((word) => !sent.has(word)),
      place,
    ).toEqual([]);

    if (changesNotes) {
      const [notes] = [notesAt(0), notesAt(2)].map((each) => each.split('\n')[0]).filter((each) => old.includes(each));
      expect(
        reminders.findLast((text) => text.includes('likes')),
        place,
      ).toContain(notes);
    } else {
      // A stored clock may wait for the user's next message.
      const turn = after.slice(0, index + 1).findLastIndex(({ parts }) => !parts.some(isNewResult));
      const allowed = [old, placement === 'stored' ? headOf(before[turn]) : old].map((text) => text.match(TIME).at(-1));
      expect(allowed, place).toContain(reminders.join().match(TIME).at(-1));
    }
  }
}

function isNewResult({ result }, index, parts) {
  return result && !parts.slice(index).some(({ role }) => role === 'assistant');
}

function expectCachedHistory(requests, { placement }) {
  for (const [index, request] of requests.entries()) {
    const { items } = requests[index - 1] ?? request;
    if (placement === 'stored')
      expect(request.items.slice(0, items.length).map(withoutMarks)).toEqual(items.map(withoutMarks));
    else expect(remindersIn({ parts: request.parts.slice(0, -1) })).toEqual([]);
  }
}

function expectMarkerBeforeReminder(requests) {
  for (const { items } of requests) {
    const blocks = items.flatMap(({ content }) => content);
    expect(blocks.slice(-2).map((block) => block.cache_control?.type)).toEqual(['ephemeral', undefined]);
  }
}

const withoutMarks = (item) => JSON.stringify(item, (key, value) => (key === 'cache_control' ? undefined : value));

/** These prompts are too short to be cached, so the analysis would find nothing in them. */
function evidenceIn(requests, changesNotes) {
  const [first] = requests;
  const last = requests.findLast((request) => headOf(request) !== headOf(first));
  const layer = first.system === last.system ? 'tools' : 'system';
  const textOf = (request) => (layer === 'tools' ? request.tools[0].description : request.system);
  const value = changesNotes ? /likes "tea"\n.{0,4}has a cat|likes coffee/ : /(\d{4}-\d\d-\d\d.)?09:\d\d[\d:.]*Z?/;
  const [before, after] = [first, last].map((request) => value.exec(textOf(request)));
  const [left, right] = [before.input.slice(0, before.index), before.input.slice(before.index + before[0].length)];
  return {
    cause: changesNotes ? 'system-changed' : 'dynamic-value',
    api: { messages: 'anthropic', completions: 'openai-chat', responses: 'openai-responses' }[first.api],
    model: first.body.model,
    layer,
    change: { left, before: before[0], after: after[0], right },
    agent: { system: first.system, tools: first.tools.map(({ name }) => name) },
  };
}

function sessionOf(requests) {
  const session = new Session();
  for (const [index, { id, api, body, reply }] of requests.entries()) {
    const source = { file: 'log', line: index + 1 };
    const response = { ...reply, id, usage: undefined };
    session.add({ source, time: index * 1000, url: `http://localhost${URLS[api]}`, request: body, response });
  }
  return session;
}
