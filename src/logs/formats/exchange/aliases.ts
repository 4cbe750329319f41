// Every name that this format knows. Fields are spelled as by `plainName`: in lower case, with no underscores.
// A record that keeps its request or its counts under any other name is refused. docs/logs.md lists the names.

export const ALIASES = {
  // The request.
  messages: /^(prompt|request|(input|request|prompt|chat)messages|messagessent)$/,
  model: /^(model(name|id|used)?|llm(model)?|deployment(name)?|engine)$/,
  system: /^system(prompt|message)$/,
  /** What lies under such a name came back, so the request is not looked for there. */
  neverRequest: /response|output|result|reply|completion$/,

  // When it was sent, best first.
  start: /^(start(ed)?(at|time)?|request(ed|created)?(at|time|timestamp)|sentat)$/,
  time: /^(time(local|iso8601)?|timestamp(ms|utc|iso)?|ts(ms)?|t|datetime|asctime|when|at|utc|epoch(ms)?|(iso|unix|event|log|local)time)$/,
  end: /^((created|logged|recorded|captured|received|completed|finished|ended)(at)?|endtime|date)$/,
  /** Firestore, MongoDB and protobuf wrap a time in an object. */
  wrappedTime: /^(seconds|\$date|timestamp)$/,

  // How it ended.
  reply:
    /^((raw|llm|api|model|assistant|full)?(response|output|completion|reply|answer|result)(body|text|content|json|data|message|chunks|events)?|resp?(body|text|json|data)?|(stream|sse)?(chunks|events))$/,
  error: /^(err(or)?|exc(eption)?)(message|msg|text|details?|info|type)?$/,
  /** The values of `status` that stand for an error. */
  failed: /^(error|failed|failure|timeout)$/i,
  status: /^(http|response)?status(code)?$/,
  cost: /^(response)?cost(usd)?$/,

  // Its token counts.
  usage: /^((token|llm)?usage(metadata|stats)?|tokens|tokencounts?|metrics)$/,
  looseCount: /^(?!max|min|.*budget).*(tokens|tokencount)$|^tokens(in|out|input|output|prompt|completion|cached)$/,
  input: /^((input|prompt|in)(tokens|tokencount)?|tokens(in|input|prompt))$/,
  output: /^((output|completion|out)(tokens|tokencount)?|tokens(out|output|completion))$/,
  read: /^((cached|cache(read|hit))(input|prompt)?(tokens|tokencount)?|tokenscached)$/,
  written: /^cache(write|written|creation|created?)(input)?(tokens|tokencount)?$/,
  total: /^total(tokens|tokencount)?$/,
  details: /^(input|prompt).*details$/,
  /** No provider spells a count so, which shows that the logger has renamed them. */
  renamedCount: /^(input|prompt|in|tokens.+|cached|cache(read|hit|write|written|creation|created?)(tokens)?)$/,
  /** Counts under a name with one of these words are those of many calls. */
  sums: /session|conversation|thread|total|summary|cumulat|running|aggregat|sofar|daily|quota|budget|limit|previous/,

  // The record.
  label: /^(type|event(type)?|kind|direction|phase|msg|message)$/,
  /** Fields of a logger's that are not read, and that no API takes. */
  other:
    /^(url|headers|firstbytems|durationms|sentfrom|stack|choices|candidates|content|(finish|stop)reason|model(name|used)|(system|user)(prompt|message)|level(name)?|elapsed(ms)?|(response|usage)?metadata.+)$/,
};

/** What joins the records of one call, best first. */
export const CALL_IDS = [/^customid$/, /^(request|req|call|correlation|run)?id$/, /^spanid$/, /^traceid$/];

/** The words in a record's label that say what kind of record it is. */
export const LABELS = {
  start: /request|\breq\b|start|begin|sending/,
  storedChat: /\b(saved|stored|persisted|loaded|restored)\b/,
  incoming: /\b(incoming|inbound|received)\b/,
  otherService: /^\W*(db|database|sql|redis|tool|embed\w*|rerank\w*|moderation|webhook)\b/,
};

/** The fields that some API takes in a request body. */
export const API_FIELDS = [
  // The prompt, and its caching.
  /^(model(id)?|messages|input|contents|request|instructions|system(instruction)?|prompt(cache.+)?|cache.+)$/,
  // Tools.
  /^(tools|tool(choice|config)|functions|functioncall|paralleltoolcalls|mcpservers|websearch.+|container)$/,
  // Thinking, and the form of the reply.
  /^(think(ing)?.*|reasoning(effort)?|enable.+|(response)?format|output(config|format)|text|verbosity|modalities)$/,
  // History that the provider keeps.
  /^(previous.+id|conversation|thread|contextmanagement|truncation|include|store|generate)$/,
  // Who serves it, and for whom.
  /^(anthropic.+|betas|speed|servicetier|provider|sessionid|user|metadata|usage|stream.*|inferencegeo)$/,
  // Sampling.
  /^(max.+|temperature|top[pk]|stop(sequences)?|seed|n|(frequency|presence)penalty|logitbias|(top)?logprobs)$/,
  // Groups of settings.
  /^((generation|inference|guardrail|performance)?config|safety.+|options|keepalive|parameters)$/,
  /^(extra(body|headers)|additionalmodel.+|chattemplate.*)$/,
];
