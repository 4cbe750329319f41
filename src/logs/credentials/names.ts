// Tells a credential by what it is called, in any spelling: clientSecret, CLIENT_SECRET or x-client-secret.
import { rememberedByName } from '../json/remembered';

/** Wherever these stand in a name. */
const SECRET_WORD = /(?:^| )(?:secrets?|passwords?|passwd|passphrase|credentials?|connection string|access key)(?: |$)/;
/** As its last word. `max_tokens`, `key_id` and `auth_type` are no secrets. */
const SECRET_ENDING =
  /(?:(?:^| )(?:authorization|authentication|auth|bearer|cookies?|jwt|pwd|pass|pat|dsn|sas|creds)|token|secret|password|(?: |api|access|private)keys?)(?: string| value| json| base64| pem| header)?$/;
/** Keys and tokens that open nothing. */
const HARMLESS =
  /(?:cache|idempotency|routing|partition|sort|primary|foreign|public|group|filter|metadata|id|text|content|conversation|thread) keys?$|(?:page|continuation|next|stop|bos|eos|pad|first|last|per|max|min|special) token$/;

export const isSecretName = rememberedByName((name) => {
  const words = (name.match(/[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])/g) ?? []).join(' ').toLowerCase();
  return SECRET_WORD.test(words) || (SECRET_ENDING.test(words) && !HARMLESS.test(words));
});

/** In a URL's query or among headers, a bare `key` and a signature are credentials too. */
export const isSecretParameter = rememberedByName(
  (name) =>
    isSecretName(name) ||
    /(?:^|[-_])(?:key|sig|sign|signature|hmac|hm|code|policy|accessid|accesskeyid)$|signature$/i.test(name),
);
