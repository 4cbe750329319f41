import { modelOf, wireFormatOf, type WireFormat } from '../../../core/apis/endpoint';
import { asObject, type JsonObject } from '../../../core/base/json';
import { wholeRequest, type Exchange } from '../../../core/model/exchange';
import { hostOf, hostProviderOf, providerOf, rulesFor } from '../../../core/providers';
import type { ProviderId } from '../../../core/providers/provider';
import { claudeRefusals } from './claude';
import { converseRefusals } from './converse';
import { geminiRefusals } from './gemini';
import { chatRefusals, responsesRefusals } from './openai';
import type { CheckedRequest, ProviderRefusal } from './refusal';
import { BoundThinking, CHANGED_HEAD } from './thinking';

interface Api {
  refusals(checked: CheckedRequest): Iterable<ProviderRefusal>;
  /** Whose API it is, and then the clouds that serve it. */
  hosts: ProviderId[];
}

const APIS: Partial<Record<WireFormat, Api>> = {
  anthropic: { refusals: claudeRefusals, hosts: ['anthropic', 'bedrock', 'vertex', 'azure'] },
  'openai-chat': { refusals: chatRefusals, hosts: ['openai'] },
  'openai-responses': { refusals: responsesRefusals, hosts: ['openai'] },
  gemini: { refusals: geminiRefusals, hosts: ['google', 'vertex'] },
  converse: { refusals: converseRefusals, hosts: ['anthropic', 'bedrock'] },
};

/** Refuses what the real provider would, but nothing of a kind that it has been seen to accept. */
export class Validator {
  private readonly thinking = new BoundThinking();
  private waived: Set<string> | undefined;

  /** `accepted` are the exchanges of a recording that got a reply. */
  constructor(private readonly accepted?: Exchange[]) {}

  refusalOf(exchange: Exchange): ProviderRefusal | undefined {
    for (const refusal of this.broken(exchange, this.thinking)) {
      this.waived ??= this.waivedRules();
      if (!this.waived.has(keyOf(exchange, refusal))) return refusal;
    }
    return undefined;
  }

  noteReply(exchange: Exchange, response: JsonObject): void {
    this.thinking.bind(this.checked(exchange), response);
  }

  private *broken(exchange: Exchange, thinking: BoundThinking): Generator<ProviderRefusal> {
    const format = wireFormatOf(exchange);
    const checked = this.checked(exchange);
    // Without a recording, nothing shows how strict a server other than the maker's is.
    if (!format || (!this.accepted && !checked.isForMaker)) return;
    yield* APIS[format]?.refusals(checked) ?? [];
    if (format !== 'anthropic') return;
    for (const refusal of thinking.refusals(checked)) {
      // A changing system prompt is what a scripted run is there to find, so it must not end that run.
      if (this.accepted || refusal.rule !== CHANGED_HEAD) yield refusal;
    }
  }

  private waivedRules(): Set<string> {
    const waived = new Set<string>();
    const thinking = new BoundThinking();
    for (const exchange of this.accepted ?? []) {
      for (const refusal of this.broken(exchange, thinking)) waived.add(keyOf(exchange, refusal));
      thinking.bind(this.checked(exchange), asObject(exchange.response));
    }
    return waived;
  }

  private checked(exchange: Exchange): CheckedRequest {
    const { url, headers } = exchange;
    const request = wholeRequest(exchange);
    const model = modelOf(exchange) ?? '';
    const format = wireFormatOf(exchange);
    const hosts = (format && APIS[format]?.hosts) ?? [];
    const host = hostProviderOf({ model, url })?.id;
    // A server on this machine, or a company's own, mostly passes a request on as it is. The recording shows where not.
    const mayPassOn = (host === undefined || host === 'local') && (this.accepted !== undefined || !hostOf(url));
    const isMakersHost = mayPassOn || (host !== undefined && hosts.includes(host));
    return {
      request,
      model,
      rules: rulesFor({ model, url }),
      isForMaker: isMakersHost && providerOf({ model })?.id === hosts[0],
      hasRecording: this.accepted !== undefined,
      hasBeta: Boolean(headers?.['anthropic-beta']) || request.anthropic_beta !== undefined,
    };
  }
}

function keyOf(exchange: Exchange, { rule }: ProviderRefusal): string {
  return `${wireFormatOf(exchange)} ${rule}`;
}
