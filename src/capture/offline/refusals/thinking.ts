// Some Claude models take their thinking back only after the very text that it followed.
import { normalise } from '../../../core/apis/normalise';
import { digest } from '../../../core/base/digest';
import { asString, at, type JsonObject } from '../../../core/base/json';
import { blocksIn, objectsIn, type CheckedRequest, type ProviderRefusal } from './refusal';

export const CHANGED_HEAD = 'tools or system prompt changed before thinking';
const CHANGED_MESSAGES = 'messages changed before thinking';

const MESSAGE =
  'Invalid `signature` in `thinking` block. The block is bound to a different conversation. Remove the block, or set ' +
  '`thinking.block_binding.prefix_mismatch_behavior` to "drop_block".';

interface Prefix {
  head: string;
  messages: string;
}

export class BoundThinking {
  private readonly bySignature = new Map<string, Prefix>();

  /** Remembers what the thinking in a reply follows. */
  bind({ request, rules }: CheckedRequest, response: JsonObject): void {
    if (!rules.bindsThinking || request.thread) return;
    const prefix = { head: headDigest(request), messages: objectsIn(request.messages).reduce(extended, '') };
    for (const signature of signaturesIn(response)) this.bySignature.set(signature, prefix);
  }

  *refusals({ request, rules }: CheckedRequest): Generator<ProviderRefusal> {
    const dropsBlocks = at(request, 'thinking', 'block_binding', 'prefix_mismatch_behavior') === 'drop_block';
    if (!rules.bindsThinking || dropsBlocks) return;
    const head = headDigest(request);
    let messages = '';
    for (const [i, message] of objectsIn(request.messages).entries()) {
      // The reply that continues a paused turn may be joined to it, so only a message's first thinking is checked.
      const bound = this.bySignature.get(signaturesIn(message)[0] ?? '');
      if (bound && bound.head !== head) yield { rule: CHANGED_HEAD, message: `messages.${i}: ${MESSAGE}` };
      if (bound && bound.messages !== messages) yield { rule: CHANGED_MESSAGES, message: `messages.${i}: ${MESSAGE}` };
      messages = extended(messages, message);
    }
  }
}

function signaturesIn({ content }: JsonObject): string[] {
  return objectsIn(content)
    .filter(isThinking)
    .map(({ signature, data }) => asString(signature ?? data) ?? '');
}

function headDigest({ tools, system }: JsonObject): string {
  const loaded = objectsIn(tools).filter(({ defer_loading }) => !defer_loading);
  return digest(JSON.stringify([...loaded, ...blocksIn(system)].map((block) => normalise(block).value)));
}

/** The digest of some messages and one more. Earlier thinking may be left out, and markers may move. */
function extended(earlier: string, { role, content }: JsonObject): string {
  let prefix = earlier;
  for (const block of blocksIn(content).filter((one) => !isThinking(one))) {
    prefix = digest(JSON.stringify([prefix, role, normalise(block).value]));
  }
  return prefix;
}

function isThinking({ type }: JsonObject): boolean {
  return type === 'thinking' || type === 'redacted_thinking';
}
