import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { asObject, asString, asText, at, isObject, type Json } from '../../../core/base/json';
import type { PromptLayer } from '../../../core/model/exchange';
import { amountOf, headersOf, parsedText } from '../../decoding/fields';
import type { Format } from '../../decoding/format';
import { isBehindLink } from '../../files/links';
import { TRACES } from '../../json/layouts';
import { usageOf } from '../../decoding/usage';
import { rebuild } from '../../rebuild/request';
import { timeOf } from '../../times/time';

/** A name from a log becomes part of a path only if it is one that Copilot gives. */
const SIDE_FILE = /^(system_prompt|tools)_\d+\.json$/;

/** Copilot Chat's agent debug log. The system prompt and the tools are in files beside it. */
export const copilotDebugLog: Format = {
  recognises: ({ sid, spanId, attrs }) => typeof sid === 'string' && typeof spanId === 'string' && isObject(attrs),
  open({ file, parser, outbox, include, expect }) {
    expect(TRACES);
    const sideFiles = new Map<string, Json | undefined>();
    const sideFile = (name: Json | undefined): Json | undefined => {
      const path = join(dirname(file), asText(name));
      if (!SIDE_FILE.test(asText(name)) || !existsSync(path) || isBehindLink(path, file)) return undefined;
      if (!sideFiles.get(path)) sideFiles.set(path, at(parsedText(readFileSync(path, 'utf8')), 'content'));
      return parsedText(sideFiles.get(path)) ?? sideFiles.get(path);
    };
    /** By the part of Copilot that sent it, the last request. */
    const latest = new Map<Json | undefined, string>();
    // Subagents have logs of their own.
    if (/debug-logs[\\/][^\\/]+[\\/]main\.jsonl$/.test(file)) include(dirname(file), '.jsonl');

    return (row, line) => {
      const attrs = asObject(row.attrs);
      if (row.type !== 'llm_request') {
        if (attrs.model && attrs.inputTokens) outbox.doubt(row.type, { file, line });
        return;
      }
      const system = sideFile(attrs.systemPromptFile);
      const tools = sideFile(attrs.toolsFile);
      const logged = parsedText(attrs.inputMessages) ?? attrs.inputMessages;
      const messages = Array.isArray(logged) && !isDelta(logged) ? logged : undefined;
      const hasOwnSystem = at(messages?.[0], 'role') === 'system';
      const pieces = {
        system: hasOwnSystem ? undefined : system,
        messages,
        tools: Array.isArray(tools) ? tools : undefined,
      };
      const rebuilt = rebuild({ model: attrs.model, provider: 'copilot', ...pieces }, parser);
      const lacksSystem: PromptLayer[] = messages && !hasOwnSystem && !system ? ['system'] : [];
      const missing = [...(rebuilt.missing ?? []), ...lacksSystem];
      const id = `${asText(row.sid)} ${asText(row.spanId)} ${asText(row.ts)}`;
      outbox.add({
        source: { file, line },
        id,
        time: timeOf(row.ts),
        firstByteMs: amountOf(attrs.ttft),
        durationMs: amountOf(row.dur),
        headers: headersOf({ 'user-agent': 'GitHubCopilotChat', 'x-session-id': row.sid }),
        ...rebuilt,
        missing: missing.length > 0 ? missing : undefined,
        follows: messages ? undefined : latest.get(attrs.debugName),
        response: {
          usage: usageOf({ input: attrs.inputTokens, output: attrs.outputTokens, read: attrs.cachedTokens }),
          error: row.status === 'error' ? { message: asString(attrs.error) } : undefined,
        },
      });
      latest.set(attrs.debugName, id);
    };
  },
};

/** A request that continues a stored response holds only what is new, which opens with a tool's result. */
function isDelta([opening]: Json[]): boolean {
  return at(opening, 'role') === 'tool' || at(opening, 'type') === 'function_call_output';
}
