import { expect, test } from 'vitest';
import { filesIn, place, QUESTIONS, writeFiles } from './programs';

const AGENT = `import sqlite3
from pathlib import Path

from anthropic import Anthropic

folder = Path.home() / ".ferry"
rules = (folder / "rules.txt").read_text() * 300
db = sqlite3.connect(folder / "history.db")
db.execute("CREATE TABLE turns (role, content)")
client = Anthropic()
for question in ${JSON.stringify(QUESTIONS)}:
    db.execute("INSERT INTO turns VALUES ('user', ?)", [question])
    messages = [{"role": role, "content": content} for role, content in db.execute("SELECT * FROM turns")]
    reply = client.messages.create(model="claude-sonnet-4-6", max_tokens=50, system=rules, messages=messages)
    db.execute("INSERT INTO turns VALUES ('assistant', ?)", [reply.content[0].text])
db.commit()
`;

test('a Python package with an editable install is tried in its copy, with its settings and a new database', async () => {
  const agent = place({ 'src/ferry/__init__.py': '', 'src/ferry/agent.py': AGENT });
  writeFiles(agent.home, { '.ferry/rules.txt': 'Answer questions about the harbour ferry, briefly. ' });
  const site = (await agent.run('python3', ['-m', 'site', '--user-site'])).stdout.trim();
  writeFiles(site, { 'ferry.pth': `${agent.project}/src\n` });
  await agent.cacheblame(['run', '--offline', '--out', agent.log, '--', 'python3', '-m', 'ferry.agent']);
  const home = filesIn(agent.home);
  expect(await agent.json('fix')).toMatchObject({ code: 0, files: ['src/ferry/agent.py'] });
  expect(filesIn(agent.home)).toEqual(home);
});
