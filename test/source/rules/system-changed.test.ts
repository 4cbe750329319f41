import { lints } from '../check';

lints('system-changed', {
  'git status': `
    const status = () => execSync('git status --short').toString(); // <- info
    export const reply = (messages) => generateText({ model, messages, system: \`Changes: \${status()}\` });`,
  'search results': `
def reply(question, messages):
    found = store.similarity_search(question)  # <- info
    notes = "".join(each.page_content for each in found)
    return client.responses.create(model=model, input=messages, instructions=f"Notes: {notes}")`,
  'not git status that is read once': `
    const status = execSync('git status --short').toString();
    export const reply = (messages) => generateText({ model, messages, system: \`Changes: \${status}\` });`,
});
