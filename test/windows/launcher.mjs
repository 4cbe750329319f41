// Runs on Windows, and starts the tests' commands there. Wine cannot give a program a pipe that Linux made.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const server = createServer(async (request, response) => {
  const { command, cwd, env, input, isVerbatim } = await json(request);
  const [file, ...args] = command;
  const options = { cwd, env, windowsVerbatimArguments: isVerbatim };
  const child = execFile(file, args, options, (error, stdout, stderr) => {
    response.end(JSON.stringify({ code: error ? error.code : 0, stdout, stderr }));
  });
  child.stdin.on('error', () => undefined).end(input);
});
server.listen(0, '127.0.0.1', () => {
  const { PATH, SystemRoot, ComSpec, PATHEXT, NODE_OPTIONS } = process.env;
  // Windows itself spells it so.
  const env = { Path: PATH, SystemRoot, ComSpec, PATHEXT, NODE_OPTIONS };
  writeFileSync(process.argv[2], JSON.stringify({ port: server.address().port, env }));
});
