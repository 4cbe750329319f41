import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CAUSE_IDS } from '../../src/core/model/evidence';
import { blame } from '../../src/source/blame/blame';
import { lint } from '../../src/source/lint/lint';
import type { Workspace } from '../../src/source/semantic/workspace';
import { project } from './project';

const CLOCK = '\nexport const buildSystemPrompt = () => `Now: ${new Date()}`;';
const AGENTS = {
  'agent.ts': `import * as fs from 'node:fs';
export class Agent {
  history = [];
  constructor(private mode, { tools = [] }) { this.all = tools; }
  get system() { return \`Now: \${new Date().toISOString().slice(0, 19)}\` + fs.readdirSync('.').join(); }
  async reply(text) {
    this.history.push({ role: 'user', content: text });
    while (this.history.length > 9) this.history.shift();
    const tools = this.all.filter((tool) => this.mode === 'act' || tool.safe);
    const messages = [...this.history.slice(-9), { role: 'user', content: TEXT.replace('{now}', reminder()) }];
    return client.messages.create({ model: big ? 'a' : 'b', system: this.system, tools, messages, prompt_cache_key: uuid() });
  }
}`,
  'agent.py': `from datetime import datetime
TEXT = "Now: {now} %s"
@agent.instructions
def system_prompt(self, *rest, **more):
    for key, value in more.items(): parts.append(f"{key}: {value:%H}")
    return TEXT.format(now=datetime.now()) % ", ".join(set(rest) | {"a", "b"})
def summarize(history, mode="plan"):
    del history[:-4]
    options = {"model": "a", "tools": [t for t in ALL if mode == "plan"], "cache_control": {}}
    options["messages"] = [SystemMessage("Summarize the chat")] + history[-4:] + [{"role": "user", "content": REMINDER}]
    return client.messages.create(**options)`,
};

function analyse(workspace: Workspace) {
  const change = { left: 'Now: ', before: '09:15:21', after: '09:15:42', right: '' };
  const blamed = CAUSE_IDS.flatMap((cause) =>
    blame(workspace, { cause, api: 'anthropic', model: 'a', layer: 'system', change, tools: ['a'], param: 'tools' }),
  );
  const linted = lint(workspace);
  for (const { file, start, end } of [...linted, ...blamed].flatMap((site) => [site, ...site.related])) {
    expect(0 <= start && start <= end && end <= workspace.text(file)!.length).toBe(true);
  }
  return linted;
}

test.each(Object.entries(AGENTS))(
  'half-typed %s gives the same sites as when it is opened afresh',
  async (name, text) => {
    const [edited, fresh] = [await project({ [name]: text }), await project({})];
    const cut = fc.record({
      at: fc.nat(text.length),
      length: fc.nat(30),
      typed: fc.constantFrom('', ...'([{"`\n.,=)'),
    });
    const property = fc.property(fc.array(cut, { minLength: 1, maxLength: 3 }), (cuts) => {
      const damaged = cuts.reduce(
        (all, { at, length, typed }) => all.slice(0, at) + typed + all.slice(at + length),
        text,
      );
      edited.workspace.update(join(edited.root, name), damaged);
      fresh.workspace.update(join(fresh.root, name), undefined);
      fresh.workspace.update(join(fresh.root, name), damaged);
      const places = (workspace: Workspace) => analyse(workspace).map(({ cause, start, end }) => [cause, start, end]);
      expect(places(edited.workspace)).toEqual(places(fresh.workspace));
    });
    fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 60) });
  },
);

const chain = (length: number, line: (index: number) => string) =>
  Array.from({ length }, (_, index) => line(index)).join('\n');

test.each([
  ['deep brackets', `const system = { system: ${'['.repeat(20_000)}${']'.repeat(20_000)} };`],
  ['a long sum', `const systemPrompt = ${"'Now: ' + a + ".repeat(5000)}'';`],
  ['a long member chain', `f({ system: a${'.b()'.repeat(1000)} });`],
  [
    'a long chain of variables',
    `${chain(5000, (index) => `const v${index + 1} = v${index};`)}\nf({ system: v5000.x() });`,
  ],
  [
    'calls that double',
    `${chain(60, (index) => `const f${index + 1} = (x) => f${index}(x) + f${index}(x + 1);`)}\nf({ system: f60() });`,
  ],
  [
    'cycles',
    'let a = b, b = a; class A extends B {} class B extends A {} const f = () => f(); g({ system: a.x + new A().y + f() });',
  ],
  ['many writes', `let text = '';\n${chain(3000, () => 'text += text;')}\nf({ system: text });`],
  ['many prompts', `let systemPrompt = '';\n${chain(1500, () => "systemPrompt += 'Now: ' + systemPrompt;")}`],
  ['unclosed placeholders', `const systemPrompt = 'Now: ${'{{ {% <%= $'.repeat(20_000)}';`],
])('%s do not hide a fault beside them', async (_, source) => {
  const { workspace } = await project({ 'a.ts': source + CLOCK });
  expect(analyse(workspace).map(({ cause }) => cause)).toEqual(['dynamic-value']);
});
