// Clients whose code is not the user's, and what their users can do about each cause.
import type { CauseId } from '../model/evidence';
import { BY_ENGINE, FALLBACK, type Fault } from '../model/fault';
import type { Simulated } from '../turns/turn';
import { BILLING_BLOCK } from './dynamic-value';
import { mcpServer } from './miss-context';

interface Client {
  name: string;
  /** Matches its user agent, or in a log without headers the start of its system prompt. */
  opening: RegExp;
  /** A header that only it sends. The readers of its own logs set it too. */
  header?: string;
  /** The file of instructions that it puts into the prompt. */
  notes: string;
  compact: string;
  /** Its choice in the list of models that switches between them by itself. */
  router?: string;
}

const CLIENTS: Client[] = [
  {
    name: 'Claude Code',
    opening: /^(claude-cli\/|x-anthropic-billing-header|You are Claude Code|You are a Claude agent, built on)/,
    header: 'x-claude-code-session-id',
    notes: 'CLAUDE.md',
    compact: '/compact',
  },
  {
    name: 'Codex',
    opening: /^(codex[_-]|You are Codex)/,
    header: 'thread-id',
    notes: 'AGENTS.md',
    compact: '/compact',
  },
  {
    name: 'Gemini CLI',
    opening: /^(GeminiCLI|You are Gemini CLI)/,
    notes: 'GEMINI.md',
    compact: '/compress',
    router: 'Auto',
  },
  {
    name: 'pi',
    opening: /^(pi(-coding-agent)?([ /]|$)|You are an expert coding assistant operating inside pi\b)/,
    notes: 'AGENTS.md',
    compact: '/compact',
  },
  {
    name: 'Copilot Chat',
    opening:
      /^(GitHubCopilotChat|You are an expert AI programming assistant, working with a user in the VS Code editor)/,
    notes: 'copilot-instructions.md',
    compact: '/compact',
    router: 'Auto',
  },
  { name: 'Cline', opening: /^(Cline\/|You are Cline,)/, notes: '.clinerules', compact: '/smol' },
  { name: 'Roo Code', opening: /^(RooCode\/|You are Roo,)/, notes: 'AGENTS.md', compact: 'Condense Context' },
  { name: 'OpenCode', opening: /^(opencode\/|You are OpenCode)/i, notes: 'AGENTS.md', compact: '/compact' },
];

/** The Agent SDK runs Claude Code with a system prompt and tools that the user's own program gives it. */
const AGENT_SDK = /sdk-(ts|py)\b|sdk_(ts|py)\b/;
/** A client names itself within so many characters of its system prompt. */
const OPENING_LENGTH = 200;

export function clientOf({ prompt, call }: Simulated): Client | undefined {
  const headers = call.exchange.headers ?? {};
  const openings = [
    headers['user-agent'] ?? '',
    prompt.system[0] ? prompt.system[0].content.text.slice(0, OPENING_LENGTH) : '',
  ];
  if (openings.some((text) => AGENT_SDK.test(text))) return undefined;
  return CLIENTS.find(
    ({ opening, header }) => openings.some((text) => opening.test(text)) || (header !== undefined && header in headers),
  );
}

/** The name of the client that sent these turns. Its side requests may not show whose they are, so most is enough. */
export function soleClientOf(turns: Simulated[]): string | undefined {
  const names = turns.map((turn) => clientOf(turn)?.name);
  const first = names.find((name) => name !== undefined);
  return names.filter((name) => name === first).length > turns.length / 2 ? first : undefined;
}

/** Undefined where the usual cure needs no change to the client. */
export function clientCure(
  { name, notes, compact, router }: Client,
  { cause, key, tools = [] }: Fault,
): string | undefined {
  if ([BILLING_BLOCK, BY_ENGINE, FALLBACK, 'images'].includes(key)) return undefined;
  const own = `This loss is ${name}'s own`;
  const report = 'If it repeats on the newest version, report it to the makers with this diff.';
  const ofTools = tools.some(mcpServer)
    ? `Connect MCP servers before you start a session of ${name}, and leave them as they are until the task is done.`
    : `Switch MCP servers, plugins and modes before you start a task. If you switched none, this loss is ${name}'s own.`;
  const ofPrompt = `Change ${notes}, settings and the working folder between sessions. If you changed none, this loss is ${name}'s own.`;
  const ofRouter = router ? ` On ${router}, ${name} switches by itself, so pick one model instead.` : '';
  const cures: Partial<Record<CauseId, string | undefined>> = {
    'tool-set-changed': ofTools,
    'tool-edited': ofTools,
    'tools-reordered': tools.some(mcpServer) ? ofTools : `${own}. ${report}`,
    'system-changed': ofPrompt,
    'model-changed': `Switch models between tasks, in a new session or just after ${compact}, when there is little to send again.${ofRouter}`,
    'params-changed': `Set effort, thinking and speed before a task starts. If you changed none, this loss is ${name}'s own.`,
    expired: `Run ${compact} before a break, or start a new session after one, so that less is sent again.`,
    unexplained: `This log shows nothing that you did: the loss is ${name}'s own, or the provider's. If it repeats, check any gateway in between.`,
    'route-changed': undefined,
    'below-minimum': undefined,
    'caching-off': undefined,
    'system-hoisted': `The gateway between ${name} and the model moves it. Have the gateway send such messages in the user role, or use another.`,
  };
  return cause in cures ? cures[cause] : `${own}, and no setting of yours fixes it. ${report}`;
}
