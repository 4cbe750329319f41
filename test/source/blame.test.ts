import { relative, sep } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Evidence } from '../../src/core/model/evidence';
import { blame } from '../../src/source/blame/blame';
import { lint } from '../../src/source/lint/lint';
import { filesOf } from './check';
import { project } from './project';

type Files = Parameters<typeof filesOf>[0];
const base = { cause: 'dynamic-value', api: 'anthropic', model: null, layer: 'system' } as const;

/** `sent` is the text on the wire, with the change written as `[before|after]`. */
function changed(sent: string, more: Partial<Evidence> = {}): Evidence {
  const [, left, before, after, right] = /^([^]*)\[([^|[]*)\|([^\]]*)\]([^]*)$/.exec(sent)!;
  return { ...base, change: { left: left.slice(-400), before, after, right: right.slice(0, 400) }, ...more };
}

/** The lines that end in `#1`, `#2`… must be blamed first, in that order. */
function blames(cases: Record<string, [Files, Partial<Evidence>]>) {
  test.each(Object.entries(cases))('%s', async (_, [source, evidence]) => {
    const files = filesOf(source);
    const expected = Object.entries(files)
      .flatMap(([name, text]) =>
        text.split('\n').map((line, index) => [/#(\d)$/.exec(line)?.[1], `${name}:${index + 1}`]),
      )
      .filter(([rank]) => rank)
      .sort()
      .map(([, place]) => place);
    const clean = Object.entries(files).map(([name, text]) => [name, text.replace(/ *(\/\/ )?#\d$/gm, '')]);
    const { workspace, root } = await project(Object.fromEntries(clean));
    const found = blame(workspace, { ...base, ...evidence }).map(
      ({ file, line }) => `${relative(root, file).replaceAll(sep, '/')}:${line}`,
    );
    expect(expected.length ? found.slice(0, expected.length) : found).toEqual(expected);
  });
}

describe('a section', () => {
  const listed = { cause: 'system-changed' } as const;
  blames({
    'is blamed where it is written, and not where its data is': [
      {
        'seed.ts': "export const notes = [{ text: 'The customer likes green tea' }];",
        'agent.ts': `import { notes } from './seed';
const system = () => \`Be kind.\\n\\n## Notes\\n\${notes.map((note) => note.text).join('\\n')}\`; // #1
export const ask = (messages) => client.messages.create({ system: system(), messages });`,
      },
      changed('Be kind.\n\n## Notes\nThe customer likes green tea[|\nThe customer lives in Leeds]', listed),
    ],
    'is blamed where its helper is called, and not in the helper': [
      {
        'builder.ts': `export class Builder {
  chunks = [];
  tagged(tag, body) {
    this.chunks.push([\`<\${tag}>\`, body, \`</\${tag}>\`].join('\\n'));
    return this;
  }
}`,
        'agent.ts': `import { Builder } from './builder';
export function ask(messages, tasks) {
  const { chunks } = new Builder()
    .tagged('manual', manual)
    .tagged('open_tasks', tasks.join('\\n')); // #1
  return client.messages.create({ system: chunks.join('\\n'), messages });
}`,
      },
      changed('</manual>\n<open_tasks>\n[call the bank|post the letter]\n</open_tasks>', listed),
    ],
    'is blamed at its entry in a dict of sections': [
      `def ask(messages, memory):
    sections = {
        "Role": "You are a concierge.",
        "What you remember": memory.render(), #1
    }
    client.messages.create(system="\\n".join(f"## {k}\\n{v}" for k, v in sections.items()), messages=messages)`,
      changed('## Role\nYou are a concierge.\n## What you remember\n[tea|coffee and cake]', listed),
    ],
    'is found in the loop of an included template': [
      {
        'main.j2': 'Be kind.\n{% include "basket.j2" %}\n',
        'basket.j2': '## Basket\n{% for item in items %} #1\n- {{ item }}\n{% endfor %}\n',
        'agent.py': `def ask(messages, basket):
    client.messages.create(system=env.get_template("main.j2").render(items=basket), messages=messages)`,
      },
      changed('Be kind.\n## Basket\n- tea\n[|- milk\n]', listed),
    ],
  });
});

describe('a value', () => {
  blames({
    'is traced from its label to its birth': [
      {
        'clock.ts': 'export const stamp = () => new Date().toISOString(); // #1',
        'prompt.ts':
          "import { stamp } from './clock';\nexport const text = () => `Be brief.\n## Time\n${stamp()}`; // #2",
        'log.ts': 'export const log = () => console.log(`Time ${new Date()}`);',
      },
      changed('Be brief.\n## Time\n[2026-01-02T09:15:21Z|2026-01-02T09:15:42Z]'),
    ],
    'is found by the words after it, among doubled percent signs': [
      `PROMPT = '''Discounts never exceed 15%% of the basket.
%(name)s holds %(points)d loyalty points, worth 1%% each.''' #1
system = PROMPT % values`,
      changed('Discounts never exceed 15% of the basket.\nDana holds [940|905] loyalty points, worth 1% each.'),
    ],
    'is told from the other holes of its template': [
      `def text(user):
    started = time.time()
    token = uuid.uuid4() #1
    return f"""User: {user}
        Started: {started}
        Trace: {token} #2
        Be brief."""`,
      changed('User: ann\nStarted: 1767345321.5\nTrace: [0b1c2d3e-aa|9f8e7d6c-bb]\nBe brief.'),
    ],
    'is found through escapes, joined literals and other scripts': [
      `const now = Date.now(); // #1
       const text = 'Caf\\u00e9 \\"Nord\\"\\n' +
         '現在時刻：' + now; // #2`,
      changed('Café "Nord"\n現在時刻：[1767345321000|1767345342000]'),
    ],
    'is found by the text after it': [
      'const now = Date.now(); // #1\nconst text = `${now} is the time in milliseconds.`; // #2',
      changed('[1767345321000|1767345342000] is the time in milliseconds.'),
    ],
    'follows a constant that ends in its label': [
      {
        'text.ts': "export const HEAD = 'Be brief. The clock reads';",
        'agent.ts':
          "import { HEAD } from './text';\nconst now = new Date(); // #1\nconst text = `${HEAD} ${now}`; // #2",
      },
      changed('Be brief. The clock reads [09:15:21|09:15:42]'),
    ],
    'fills a placeholder in a template file': [
      {
        'prompts/main.j2':
          'Be brief.\n{% if user %}Hello {{ user }}.{% endif %}\nLocal time: {{ facts.now | upper }} #2',
        'agent.py': `from datetime import datetime
def text():
    facts = {"id": uuid.uuid4(),
             "now": datetime.now()} #1
    return env.get_template("main.j2").render(user="a", facts=facts)
def other():
    return "Sent {facts}".format(facts=datetime.now())`,
      },
      changed('Be brief.\nHello a.\nLocal time: 2026-01-02 [09:15:21|09:15:42]'),
    ],
    'fills a placeholder in quoted YAML, by replace': [
      {
        'agent.yaml': 'name: a\nprompt: "Be brief.\\nRequest id: __REQUEST__" #2',
        'agent.ts': "const id = crypto.randomUUID(); // #1\nconst text = config.prompt.replace('__REQUEST__', id);",
      },
      changed('Be brief.\nRequest id: [0b1c2d3e|9f8e7d6c]'),
    ],
    'fills a positional placeholder': [
      'TEXT = "User %s, clock %s" #2\nimport time\nnow = time.time() #1\ntext = TEXT % (user, now)',
      changed('User ann, clock [1767345321.5|1767345342.1]'),
    ],
    'in a signed link is born where the link is signed': [
      'export const link = (key) => getSignedUrl(client, key); // #1',
      changed('https://files.example/a.png?X-Amz-Date=[20260102T091521Z|20260102T091542Z]', { layer: 'messages' }),
    ],
    'with no words beside it is left to the rules': [
      'export const reply = (messages) => generateText({ model, messages, system: String(Date.now()) }); // #1',
      changed('[1767345321000|1767345342000]'),
    ],
    'whose text is not in the workspace has no line': [
      'export const buildSystemPrompt = () => `Help with recipes. Current time: ${new Date()}`;',
      changed('You review pull requests.\nBuild started at [09:15:21|09:15:42]\nAnswer in the language of the author.'),
    ],
  });

  test('has the span and hole that lint gives', async () => {
    const { workspace } = await project({
      'a.ts': 'const now = () => new Date();\nexport const buildSystemPrompt = () => `Time: ${now()}`;',
    });
    const [{ file, start, end, hole }] = lint(workspace);
    const [birth, text] = blame(workspace, changed('Time: [09:15:21|09:15:42]'));
    expect(birth).toMatchObject({ file, start, end, hole });
    expect(text).toMatchObject({ ...hole, hole });
    expect(workspace.text(file)!.slice(hole!.start, hole!.end)).toBe('now()');
  });
});

describe('a section', () => {
  const cause = 'system-changed';
  blames({
    'is found far below its heading': [
      `const notes = readFileSync('NOTES.md', 'utf8'); // #2
       const text = \`# Rules\\n\${RULES}\\n# What you remember\\n\${notes}\`; // #1`,
      changed(`# Rules\nBe brief.\n# What you remember\n${'- likes tea\n'.repeat(25)}[|- has a cat]`, { cause }),
    ],
    'follows its heading as an argument': [
      'notes = load_notes() #2\nbuilder.add("Tools", tools)\nbuilder.add("Your notes", notes) #1',
      changed('## Tools\nnone\n## Your notes\n- tea[|, cats]', { cause }),
    ],
    'follows its heading in the next statement': [
      "parts.push('Open files:');\nparts.push(openFiles.join()); // #1",
      changed('Open files:\n[a.ts|b.ts]', { cause }),
    ],
    'shows state that is written elsewhere': [
      'class A:\n  def move(self, path):\n    self.folder = path #2\n  def text(self):\n    return f"Folder: {self.folder}" #1',
      changed('Folder: [/a|/b]', { cause }),
    ],
    'is fixed text that comes and goes': [
      "let text = 'Be brief.';\nif (planning) text += ' Do not edit any file until the plan is approved.'; // #1",
      changed('Be brief.[| Do not edit any file until the plan is approved.]', { cause }),
    ],
    'is a file in the workspace whose heading is out of sight': [
      {
        'NOTES.md': 'The van is in the shop until Friday.\nDana prefers early mornings for visits. #2',
        'agent.py': 'notes = Path("NOTES.md").read_text() #1',
      },
      changed('The van is in the shop until Friday.\n[|Dana prefers early mornings for visits.]', { cause }),
    ],
    'lists a folder': [
      "const names = readdirSync('.'); // #1\nconst text = `Files: ${names.join(', ')}`; // #2",
      changed('Files: [a, b|b, a]', { cause: 'lines-reordered' }),
    ],
    'is an object with its keys in another order': [
      'facts = json.dumps(profile) #1\ntext = f"Profile: {facts}" #2',
      changed('Profile: {["a": 1, "b": 2|"b": 2, "a": 1]}', { cause: 'key-order' }),
    ],
  });
});

describe('tools', () => {
  const layer = 'tools';
  const send = 'client.messages.create({ model, messages, tools });';
  blames({
    'that come and go are blamed on the choice, then on the definition': [
      `const write = { name: 'write_file', description: 'Writes.', input_schema }; // #2
       const tools = [read];
       if (user.isAdmin) tools.push(write); // #1
       ${send}`,
      { cause: 'tool-set-changed', layer, tools: ['write_file'] },
    ],
    'in another order for no known reason are blamed on the list that the request is given': [
      `const tools = [...registry.values()]; // #2\n${send} // #1`,
      { cause: 'tools-reordered', layer, tools: ['a', 'b'] },
    ],
    'in another order are blamed on a sort that does not go by name': [
      `const tools = all.toSorted((a, b) => uses[b.name] - uses[a.name]); // #1\n${send} // #2`,
      { cause: 'tools-reordered', layer, tools: ['a', 'b'] },
    ],
    'in another order are blamed on the last sort, also where it is made in place': [
      `tools = sorted(hub.offered, key=lambda tool: tool.rank)
tools.sort(key=lambda tool: uses[tool.name]) #1
client.messages.create(model=model, messages=messages, tools=tools) #2`,
      { cause: 'tools-reordered', layer, tools: ['a', 'b'] },
    ],
    'in another order are blamed on the request where their list cannot be followed': [
      `def ask(hub, messages):
    options = dict(model=model)
    options.update(tools=hub.offered) #1
    return client.messages.create(messages=messages, **options)`,
      { cause: 'tools-reordered', layer, tools: ['a', 'b'] },
    ],
    'that are edited are blamed on the hole in their description': [
      `const other = { name: 'list', description: \`Known agents: \${all}\`, input_schema };
       const tool = {
         name: 'delegate',
         description: \`Known agents: \${names}\`, // #1
         input_schema };`,
      changed('Known agents: [ann|ann, bob]', { cause: 'tool-edited', layer, tools: ['delegate'] }),
    ],
    'are found as a decorated function': [
      '@tool\ndef lookup(order): #1\n    pass',
      { cause: 'tool-edited', layer, tools: ['lookup'] },
    ],
    'are found as a class, through a constant': [
      'NAME = "web-search"\nclass Search(Tool): #1\n    name = NAME',
      { cause: 'key-order', layer, tools: ['web-search'] },
    ],
  });
});

describe('a history', () => {
  const layer = 'messages';
  blames({
    'that is cut in steps, which lint lets pass': [
      `if (history.length > 100) history = history.slice(-40); // #1
       client.messages.create({ model, messages: history });`,
      { cause: 'history-trimmed', layer },
    ],
    'that is cut behind a decorator, on its way to a file': [
      {
        'store.py': `def save(messages, keep):
    rules = messages[1:]
    kept = messages[:1] + messages[1 + max(0, len(messages) - keep) :] #1
    json.dump(kept, open("chat.json", "w"))`,
        'agent.py': '@remember\ndef ask(messages):\n    client.messages.create(model=model, messages=messages) #2',
      },
      { cause: 'history-trimmed', layer },
    ],
    'whose old results are cleared': [
      `const CLEARED = '(result removed to save space)'; // #2
       for (const message of old) message.content = CLEARED; // #1`,
      changed('[total 12|(result removed to save space)]', { cause: 'history-rewritten', layer }),
    ],
    'whose old results are shortened': [
      `for (const message of history.slice(0, -2)) {
         message.content = message.content.slice(0, 20); // #1
       }
       client.messages.create({ model, messages: history });`,
      changed('total 12 and so on a[nd so forth|]', { cause: 'history-rewritten', layer }),
    ],
    'that loses a reminder': [
      `const NOTE = '<system-reminder>Keep to the plan.</system-reminder>'; // #2
       const sent = [...history, { role: 'user', content: NOTE }]; // #1
       client.messages.create({ model, messages: sent });`,
      changed('[<system-reminder>Keep to the plan.</system-reminder>|]', { cause: 'reminder-dropped', layer }),
    ],
    'that a call forks from': [
      `const JUDGE = 'Decide whether the task is finished, and say why.'; // #2
       client.messages.create({ model, system: JUDGE, messages: history }); // #1`,
      changed('[|Decide whether the task is finished, and say why.]', { cause: 'unsafe-fork' }),
    ],
    'whose tool arguments are written again': [
      'const call = { name, arguments: JSON.stringify(input) }; // #1',
      changed('{["a":1,"b":2|"b":2,"a":1]}', { cause: 'key-order', layer }),
    ],
  });
});

describe('traffic from elsewhere', () => {
  const agent = (text: string, rank = '') => `const system = '${text} Time: ' + new Date();
    client.messages.create({ model: 'claude-opus-4-5', system, tools, messages: history.slice(-9) }); ${rank}`;
  const trimmed = { cause: 'history-trimmed', layer: 'messages', model: 'claude-opus-4-5' } as const;
  const baker = 'You answer questions for a bakery.';
  const banker = 'You explain statements for a bank.';
  blames({
    'is not blamed on a pattern': [agent(baker), { ...trimmed, agent: { system: banker, tools: ['balance'] } }],
    'from a known client is not blamed on a label': [
      agent(baker),
      changed('Time: [09:15:21|09:15:42]', { agent: { client: 'Claude Code', system: baker, tools: [] } }),
    ],
    'from a known client is blamed on a file that it sends': [
      { 'CLAUDE.md': '# Rules\nAlways run the formatter before you commit anything. #1' },
      changed('# Rules\n[|Always run the formatter before you commit anything.]', {
        cause: 'system-changed',
        agent: { client: 'Claude Code', system: '', tools: [] },
      }),
    ],
    'is told from that of the agent next door': [
      { 'bakery/agent.ts': agent(baker), 'bank/agent.ts': agent(banker, '// #1') },
      { ...trimmed, agent: { system: `${banker} Time: 09:15`, tools: [] } },
    ],
    'is ours by its model where the system prompt is not written down': [
      "client.messages.create({ model: 'claude-opus-4-5', system: await load(), messages: history.slice(-9) }); // #1",
      { ...trimmed, agent: { system: banker, tools: [] } },
    ],
  });
});

describe('a request', () => {
  const layer = 'params';
  const title = "client.messages.create({ model: 'claude-haiku-4-5', messages: [{ role: 'user', content }] });";
  blames({
    'whose model is chosen for each turn': [
      `const model = hard ? 'claude-opus-4-5' : 'claude-haiku-4-5'; // #1
       client.messages.create({ model, messages }); // #2`,
      { cause: 'model-changed', layer },
    ],
    'whose effort changes': [
      `def reply(messages, hard):
    effort = "high" if hard else "low" #1
    return client.responses.create(model=model, input=messages, reasoning={"effort": effort}) #2`,
      { cause: 'params-changed', api: 'openai-responses', layer, param: 'reasoning.effort' },
    ],
    'whose cache key is set by a wrapper': [
      'def prepare(body, count):\n    body["prompt_cache_key"] = f"chat-{count}" #1',
      { cause: 'cache-key-changed', api: 'openai-responses', layer, param: 'prompt_cache_key' },
    ],
    'with no marker': [
      `${title}
       other.chat.completions.create({ model, messages });
       client.messages.create({ model: 'claude-opus-4-5', messages }); // #1`,
      { cause: 'no-breakpoint', model: 'claude-opus-4-5', layer: null },
    ],
    'whose marker expired': [
      `${title}
       const system = [{ type: 'text', text, cache_control: { type: 'ephemeral' } }]; // #1
       client.messages.create({ model, system, messages }); // #2`,
      { cause: 'expired', layer: null },
    ],
    'with no explanation has no line': [title, { cause: 'unexplained', layer: null }],
  });
});
