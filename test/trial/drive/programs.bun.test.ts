import { testChat, testFilter, testScript, testServer } from './programs';

testChat('a readline chat on a terminal', ['bun', 'chat.mjs'], { terminal: true });
testChat('prompt() and the lines of console', ['bun', 'bun-chat.mjs']);
testFilter('a filter', ['bun', 'filter.mjs']);
testServer('an http.Server', ['bun', 'server.mjs']);
testServer('Bun.serve', ['bun', 'bun-server.mjs']);
testScript('a script', ['bun', 'script.mjs']);
