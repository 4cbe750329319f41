// Python opens the terminal for these, so the Node programs are here too.
import { expect, test } from 'vitest';
import { record, replay } from './harness';
import { testChat } from './programs';

const terminal = true;

testChat('a readline chat on a terminal', [process.execPath, 'chat.mjs'], { terminal });
testChat('input() with getpass', ['python3', 'chat.py', 'input'], { terminal });
testChat('sys.stdin.readline on a terminal', ['python3', 'chat.py', 'readline'], { terminal });
testChat('prompt_toolkit', ['python3', 'chat.py', 'prompt_toolkit'], { terminal });

test('a program that draws its own input line gets the edited text, and then Enter', async () => {
  const captured = await record(
    [process.execPath, 'screen.mjs'],
    async ({ see, type }) => {
      await see('ask>');
      type('Hello thare\x7f\x7f\x7fere');
      await see('there');
      type('\r');
      await see('answered');
      type('\x03');
    },
    { terminal },
  );
  expect(captured.bodies[0].messages.at(-1).content).toBe('Hello there');
  expect(await replay(captured)).toMatchObject({ code: 'running', failure: undefined, bodies: captured.bodies });
});
