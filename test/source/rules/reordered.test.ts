import { describe } from 'vitest';
import { lints } from '../check';

const send = 'client.chat.completions.create({ model, messages, tools });';
const pySend = 'client.chat.completions.create(model=model, messages=messages, tools=tools)';

describe('tools', () => {
  lints('tools-reordered', {
    'whose keys are copied from a set into a dict': `
FIELDS = {"name", "description"}  # <- warning key-order
def reply(messages, spec):
    tool = {key: value for key, value in spec.items()}
    for field in FIELDS:
        tool[field] = spec["function"][field]
    return client.responses.create(model=model, input=messages, tools=[tool])`,
    'from a server': `
      const listed = await mcp.listTools(); // <- hint
      const tools = listed.tools.map((tool) => ({ name: tool.name, description: tool.description, parameters: {} }));
      ${send}`,
    'from each of several servers': `
      const tools = [];
      for (const server of servers) tools.push(...(await server.listTools()).tools); // <- info
      ${send}`,
    'from a folder': `
      const tools = [];
      for (const file of readdirSync('tools')) tools.push((await import(file)).default); // <- hint
      ${send}`,
    'as they finish': `
      const tools = [];
      await Promise.all(servers.map(async (server) => {
        tools.push(...(await server.load())); // <- warning
      }));
      ${send}`,
    shuffled: `const tools = [...ALL].sort(() => Math.random() - 0.5); // <- warning\n${send}`,
    'shuffled in place': `tools = list(ALL)\nrandom.shuffle(tools)  # <- warning\n${pySend}`,
    'from a set of names': `names = {"a", "b"}  # <- warning\ntools = [SPECS[name] for name in names]\n${pySend}`,
    'from a registry whose entries come and go': `
class Registry:
    def __init__(self): self.tools = {}
    def register(self, tool): self.tools[tool.name] = tool
    def unregister(self, name): self.tools.pop(name)
    def schemas(self): return [tool.schema() for tool in self.tools.values()]  # <- hint
tools = Registry().schemas()
${pySend}`,
    'with an enum from a set': `
tools = [{"name": "a", "parameters": {"enum": list(set(KINDS))}}]  # <- warning tool-edited
${pySend}`,
    'not when a copy is sorted': `const tools = [...(await mcp.listTools()).tools].sort(byName);\n${send}`,
    'not when sorted in place': `tools = [load(name) for name in os.listdir("tools")]\ntools.sort(key=name_of)\n${pySend}`,
    'not when a map is sorted': `
      const found = await mcpClient.tools();
      const tools = Object.fromEntries(Object.entries(found).sort());
      streamText({ model, messages, tools });`,
    'not a JavaScript set, which keeps its order': `const tools = [...new Set(ALL)];\n${send}`,
    'not a set that only filters': `KEEP = {"a", "b"}\ntools = [tool for tool in ALL if tool["name"] in KEEP]\n${pySend}`,
    'with keys from a set': `
KEYS = {"name", "parameters"}  # <- warning key-order
tools = [{key: tool[key] for key in KEYS} for tool in ALL]
${pySend}`,
  });
});

describe('listings', () => {
  lints('lines-reordered', {
    'of a folder': `
      export const buildSystemPrompt = () => \`Files: \${readdirSync('.').join(', ')}\`; // <- hint`,
    'of files that are read in a loop': `
def system_prompt():
    text = "Skills:"
    for path in Path("skills").glob("*.md"):  # <- info
        text += path.read_text()
    return text`,
    'of a union of sets': `
def system_prompt(extra):
    return "Modules: " + ", ".join(set(BASE) | set(extra))  # <- info`,
    'not a sorted one': 'def system_prompt():\n    return ", ".join(sorted(os.listdir(".")))',
    'not a count': 'def system_prompt():\n    return f"{len(os.listdir())} files"',
    'not a request for each file': `
for name in os.listdir("."):
    client.responses.create(model=model, instructions=f"Review {name}", input="Go")`,
  });
});
