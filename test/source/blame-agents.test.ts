import { relative, sep } from 'node:path';
import { describe, expect, test } from 'vitest';
import { blame } from '../../src/source/blame/blame';
import { project } from './project';

const SHARED = 'Answer briefly, and never guess a price.';
const CLOCK = 'Time: ${new Date()}';
const OPENING = `You answer questions for a bakery. ${SHARED}\n`;
const prompt = (shop, last) => `\`You answer questions for a ${shop}. ${SHARED}\\n${last}\``;
const send = (system) => `client.messages.create({ model, system: ${system}, messages })`;

/** Each layout has a bakery, whose traffic is blamed, and a bank that shares its wording and its clock. */
const LAYOUTS = {
  'two folders': (last) => ({
    files: {
      'bakery/main.ts': `${send(prompt('bakery', last))};`,
      'bank/main.ts': `${send(prompt('bank', CLOCK))};`,
    },
    stack: ['bakery/main.ts:1'],
    line: 'bakery/main.ts:1',
  }),
  'one folder, with prompts that are built by callbacks': (last) => ({
    files: {
      'bakery.ts': `import { parts } from './bakery-parts';\n${send('render(parts)')};`,
      'bakery-parts.ts': `export const parts = [() => ${prompt('bakery', last)}];`,
      'bank.ts': `import { parts } from './bank-parts';\n${send('render(parts)')};`,
      'bank-parts.ts': `export const parts = [() => ${prompt('bank', CLOCK)}];`,
    },
    stack: ['bakery.ts:2'],
    line: 'bakery-parts.ts:1',
  }),
  'one file': (last) => ({
    files: {
      'main.ts': `const bake = (messages) => ${send(prompt('bakery', last))};
        const bank = (messages) => ${send(prompt('bank', CLOCK))};`,
    },
    stack: ['main.ts:1'],
    line: 'main.ts:1',
  }),
  'two programs with one adapter': (last) => ({
    files: {
      'llm.ts': `export const ask = (text, messages) => ${send('text')};`,
      'bakery.ts': `import { ask } from './llm';\nask(${prompt('bakery', last)}, history);`,
      'bank.ts': `import { ask } from './llm';\nask(${prompt('bank', CLOCK)}, history);`,
    },
    stack: ['llm.ts:1', 'bakery.ts:2'],
    line: 'bakery.ts:2',
  }),
  'one program with one adapter': (last) => ({
    files: {
      'main.ts': `const ask = (text, messages) => ${send('text')};
        ask(${prompt('bakery', last)}, history);
        ask(${prompt('bank', CLOCK)}, history);`,
    },
    stack: ['main.ts:1', 'main.ts:2'],
    line: 'main.ts:2',
  }),
};

async function blamed({ files, stack }, isCapture) {
  const { workspace, root } = await project(files);
  const frames = stack.map((frame) => ({ file: `/app/${frame.split(':')[0]}`, line: Number(frame.split(':')[1]) }));
  const sites = blame(workspace, {
    cause: 'dynamic-value',
    api: 'anthropic',
    model: null,
    layer: 'system',
    change: { left: `${OPENING}Time: `, before: '09:15:21', after: '09:15:42', right: '' },
    agent: { system: `${OPENING}Time: 09:15:42`, tools: [] },
    ...(isCapture && { sentFrom: [frames[0]], stacks: [frames] }),
  });
  return [...new Set(sites.map(({ file, line }) => `${relative(root, file).replaceAll(sep, '/')}:${line}`))];
}

describe.each([
  ['a capture', true],
  ['a log with no frames', false],
])('with %s, a finding stays with its agent', (_, isCapture) => {
  test.each(Object.entries(LAYOUTS))('in %s, also once its line is deleted', async (_, layout) => {
    expect(await blamed(layout(CLOCK), isCapture)).toEqual([layout(CLOCK).line]);
    expect(await blamed(layout(''), isCapture)).toEqual([]);
  });
});

test('a plugin that no file imports is still blamed', async () => {
  const files = {
    'main.ts': `for (const name of names) await import(name);\n${send('hooks.render()')};`,
    'plugins/clock.ts': `export default (hooks) => hooks.on('prompt', () => \`${CLOCK}\`);`,
  };
  expect(await blamed({ files, stack: ['main.ts:2'] }, true)).toEqual(['plugins/clock.ts:1']);
});

test('a line that another request shares is still blamed where the sender takes it as a callback', async () => {
  const files = {
    'main.ts': `const clock = () => \`${CLOCK}\`;
      hooks.on('prompt', clock);
      const bake = (messages) => ${send('hooks.render()')};
      const title = (messages) => ${send('clock()')};`,
  };
  expect(await blamed({ files, stack: ['main.ts:3'] }, true)).toEqual(['main.ts:1']);
});
