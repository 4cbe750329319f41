import { expect, test } from 'vitest';
import { blame } from '../../src/source/blame/blame';
import { filesOf } from './check';
import { project } from './project';

const change = { left: 'Be kind.\n\n## Notes\n- likes tea', before: '', after: '\n- has a cat', right: '' };
const evidence = { cause: 'system-changed', api: 'anthropic', model: null, layer: 'system', change } as const;
const PYTHON = `
def ask(messages):
    client.messages.create(model=model, system=builder.render(), messages=messages)`;
const SCRIPT =
  '\nexport const ask = (messages) => client.messages.create({ model, system: builder.render(), messages });';

test.each([
  ['a callback', 'builder.on("prompt", () => `## Notes\\n${store.notes()}`);' + SCRIPT, 'store.notes()'],
  ['a callback beside its heading', 'builder.section("Notes", () => store.notes());' + SCRIPT, 'store.notes()'],
  [
    'a callback in a record',
    'builder.use([{ title: "Notes", body: async (user) => { return store.notes(user); } }]);' + SCRIPT,
    'store.notes(user)',
  ],
  ['a dict of sections', 'builder.use({"Notes": store.notes(), "Rules": RULES})' + PYTHON, 'store.notes()'],
  ['a lambda beside its heading', 'builder.section("Notes", lambda: store.notes())' + PYTHON, 'store.notes()'],
  [
    'a function that is passed by name',
    'def notes():\n    return store.notes()\nbuilder.section("Notes", notes)' + PYTHON,
    'store.notes()',
  ],
  [
    'a partial',
    'def notes(store):\n    return f"## Notes\\n{store.notes()}"\nbuilder.add(partial(notes, store))' + PYTHON,
    'store.notes()',
  ],
  [
    'a partial beside its heading',
    'def notes(store):\n    return store.notes()\nbuilder.section("Notes", functools.partial(notes, store))' + PYTHON,
    'store.notes()',
  ],
  [
    'a partial that is given its heading',
    'def section(title, body):\n    return f"## {title}\\n{body}"\nnotes = partial(section, "Notes")\nbuilder.add(notes(store.notes()))' +
      PYTHON,
    'store.notes()',
  ],
  [
    'a loop that adds to the text',
    'let text = "Be kind.\\n\\n## Notes\\n";\nconst all = store.notes();\nfor (const note of all) text += `- ${note}\\n`;' +
      SCRIPT,
    'note',
  ],
])('a section that is built by %s has a hole', async (_, source, expected) => {
  const { workspace } = await project(filesOf(source));
  const [{ hole }] = blame(workspace, evidence);
  expect(hole && workspace.text(hole.file).slice(hole.start, hole.end)).toBe(expected);
});
