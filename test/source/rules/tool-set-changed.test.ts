import { lints } from '../check';

const ts = (body: string) => `export function reply(messages, mode, session) {
  ${body}
  return client.chat.completions.create({ model, messages, tools });
}`;
const py = (body: string) => `def reply(self, messages, mode):
    ${body}
    return client.chat.completions.create(model=model, messages=messages, tools=tools)`;

lints('tool-set-changed', {
  'a filter': ts("const tools = ALL.filter((tool) => mode === 'act' || tool.readOnly); // <- info"),
  'a filter ahead of a map': ts(`const allowed = NAMES[session.phase];
    const tools = ALL.filter(({ name }) => allowed.includes(name)) // <- info
      .map((tool) => ({ type: 'function', function: { name: tool.name } }));`),
  'a ternary': ts('const tools = session.planMode ? READ : ALL; // <- info'),
  'a conditional spread': ts("const tools = [read, ...(mode === 'act' ? [write] : [])]; // <- info"),
  'a conditional push': ts("const tools = [read];\nif (mode !== 'plan') tools.push(write); // <- info"),
  'a table of modes': ts('const tools = BY_MODE[mode]; // <- info'),
  'a comprehension': py('tools = [tool for tool in ALL if tool["name"] in ALLOWED[mode]]  # <- info'),
  'a loop that skips': py(`tools = []
    for tool in ALL:
        if mode == "plan" and tool.writes:
            continue
        tools.append(tool.schema)  # <- info`),
  'a helper with an early return': `
def tools_for(mode):
    if mode == "plan":
        return READ  # <- info
    return ALL
${py('tools = tools_for(mode)')}`,
  'a mode that a command switches': `
    let mode = 'plan';
    export const setMode = (next) => { mode = next; };
    export const reply = (messages) => streamText({ model, messages, tools,
      activeTools: mode === 'plan' ? ['read'] : ['read', 'write'], // <- warning
    });`,
  'not what a tool says of itself': ts('const tools = ALL.filter((tool) => tool.readOnly);'),
  'not a setting': ts("const tools = process.env.MODE === 'plan' ? READ : ALL;"),
  'not a constant': `const mode = 'plan';\nexport const reply = (input) => client.responses.create({ model, input, tools: BY_MODE[mode] });`,
  'not a filter that feeds allowed_tools': `
    export const reply = (input, mode) => client.responses.create({ model, input, tools: ALL,
      tool_choice: { type: 'allowed_tools', mode: 'auto', tools: ALL.filter((tool) => tool.modes.includes(mode)) } });`,
});
