import type { Format } from '../decoding/format';
import { bedrock, bedrockBody } from './bedrock';
import { capture } from './capture';
import { cassette } from './cassette';
import { claudeDump } from './claude/dump';
import { claudeStream } from './claude/stream';
import { claudeTap } from './claude-tap';
import { claudeTrace } from './claude-trace';
import { claudeTranscript } from './claude/transcript';
import { cline, clineCompanion } from './cline/format';
import { codexRollout } from './codex/format';
import { copilotDebugLog } from './copilot/debug-log';
import { copilotReplay } from './copilot/replay';
import { exchangeLog } from './exchange/format';
import { geminiCli } from './gemini-cli';
import { har } from './har';
import { lists } from './lists';
import { litellm } from './litellm';
import { openCode } from './opencode/format';
import { pi } from './pi';
import { langfuse } from './traces/langfuse';
import { langsmith } from './traces/langsmith';
import { openTelemetry } from './traces/opentelemetry';

export interface Formats {
  /** In the order in which they are asked whether they know a record. */
  all: Format[];
  /** The one that the user named. It also reads a named file that it does not know. */
  chosen?: { name: string; format: Format };
}

/** The most particular first: most records that hold a body would also pass as an exchange log. */
export function createFormats(name?: string): Formats {
  const sessions = {
    'claude-code': claudeTranscript(),
    'claude-code-dump': claudeDump(),
    codex: codexRollout(),
    'copilot-debug-log': copilotDebugLog,
    'gemini-cli': geminiCli,
    pi,
    opencode: openCode(),
    cline,
  };
  // These may also lie in a list inside a record.
  const calls = {
    'claude-agent-sdk': claudeStream,
    opentelemetry: openTelemetry(),
    langfuse: langfuse(),
    langsmith: langsmith(),
    'copilot-replay': copilotReplay,
    bedrock,
    har,
    'claude-tap': claudeTap,
    cassette,
    'claude-trace': claudeTrace,
    litellm,
    exchange: exchangeLog,
  };
  // Their header or their place on disk leaves nothing to guess.
  const certain = [capture, bedrockBody, clineCompanion];
  const byName = new Map(Object.entries({ capture, ...sessions, ...calls }));
  if (name === undefined) return { all: [...certain, ...byName.values(), lists(Object.values(calls))] };
  const format = byName.get(name);
  if (!format)
    throw new RangeError(`There is no log format "${name}". The formats are ${[...byName.keys()].sort().join(', ')}.`);
  return { all: [...certain, format, lists([format])], chosen: { name, format } };
}

export const SUPPORTED =
  'Cacheblame reads exchange logs and request bodies in JSON, its own captures, sessions of Claude Code, the Claude ' +
  'Agent SDK, Cline, Codex, Copilot Chat, Gemini CLI, OpenCode and pi, OpenTelemetry spans, Langfuse and LangSmith ' +
  'exports, Bedrock invocation logs, VCR cassettes, HAR files, and logs of LiteLLM, claude-trace and claude-tap.';
