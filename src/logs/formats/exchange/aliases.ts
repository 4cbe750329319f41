// The names under which loggers keep the parts of a call, as `plainName` spells them. docs/logs.md lists them.

export const ALIASES = {
  // The request.
  messages: /^(prompt|request|(input|request|prompt|chat)messages|messagessent)$/,
  model: /^(model(name|id|used)?|llm(model)?|deployment(name)?|engine)$/,
  system: /^system(prompt|message)$/,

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
