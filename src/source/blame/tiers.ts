// How blame orders the places that it finds.

/** What speaks for a place, strongest first. */
export const TIERS = [
  // Its fixed text is in the traffic: right beside the change, or further off, as a heading is.
  'text-on-both-sides',
  'text-on-one-side',
  'text-nearby',
  // Its code does what the traffic shows, as a slice does for a trimmed history.
  'pattern',
  // It defines a tool that the traffic names.
  'definition',
  // It is the request, or what is passed to it.
  'request',
  // Only a rule suspects it.
  'lint-only',
  // Something speaks against it: it is a log line, a doc, a constant or data.
  'doubtful',
] as const;

export type Tier = (typeof TIERS)[number];
