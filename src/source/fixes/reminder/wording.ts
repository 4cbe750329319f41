// Tells a fact from an instruction by its words. Only English is read: any other sentence counts as an instruction,
// which stays where it is.
import { HOLE } from '../../syntax/strings';
import { words as wordsIn } from '../../syntax/words';

const LEAD_IN =
  /^\W*((please )?(note|remember|keep in mind|be aware)( that)?|fyi|for (your )?(reference|context))\b[:,]?\s*/i;
const OBLIGES = new RegExp(
  String.raw`\b(must|should|shall|never|always|do not|don't|cannot|can't|may not|only|please|ensure|make sure|avoid|unless|` +
    String.raw`if|when(ever)?|you(?: are|'re) (an?|the|${HOLE})|your (job|task|role|goal|name)|you (may|can|will|need|have to|help|assist|work|serve|answer))(?![\w-])|` +
    '请|必须|不要|你是|ください',
  'i',
);
const VERBS =
  'use|answer|reply|respond|treat|assume|greet|tell|ask|keep|be|act|say|write|refuse|follow|obey|include|mention|consider|' +
  'give|help|call|speak|talk|suggest|prefer|resolve|interpret|convert|calculate|compute|base|refer|rely|cite|sign|stay|take|do';
const COMMAND = new RegExp(
  String.raw`(^\W*|[,;(—–] ?|\b(?:so|and|then|but) |\s- )(${VERBS})\s+(?!of\b|ur[li]\b|id\b|dir|path|branch)\S`,
  'im',
);
/** An unknown word with an object after it, as in "Stamp every reply". */
const UNKNOWN_COMMAND =
  /^\W*(?!(?:here|there|today|now|currently|presently|it|this|that|at|in|on|for|as|of|about|from|with|by|what|and|is|are|below)\b)[a-z]+(?<!ing|ed|ly|[^s]s) (each|every|all|any|it|them|everything|the|this|these|your|an?)\b/im;
const STATES = /[:：=>#[*]|\b(is|are|was|were|has|have)\b|'s\b/i;
/** "Generated at", "The window closes on". */
const REPORTS = /^\W*(\w+ed|the|this|today|last)\b.* (at|on|in|as of) /i;
const PERMISSION =
  /^(allow(ed|list)?|permitted|permissions?|forbidden|denied|authori[sz](ed|ation)|privileges?|mode|roles?|access|approv(al|ed)|sandbox|restrictions?|admin|scopes?|clearance|secret|nonce|canary|password)$/;
const RULES =
  /^(rules?|instructions?|polic(y|ies)|guidelines?|guidance|directives?|constraints?|persona|personality|tone|follow|obey|skills?)$/;
const FORBIDS = /\b(must|never|do not|don't|cannot|can't|may not|forbidden|refuse)\b/i;
const COMMON = new Set(
  `a about account active an and are articles as at balance branch budget by cart clock context conversation count credits
  current currently customer date day directory docs documents environment facts far files following for from generated git
  has have here history id in info information is it items its last latest left level lines list local location log logs
  memories memory message messages name notes now number of on open order orders plan profile received recent relevant
  remain remaining remember request results retrieved right s search server session so state status step summary system
  task tasks that the there this tickets time timestamp timezone to today todo todos tokens turn turns used user utc we
  what with working workspace you your zone`.split(/\s+/),
);
const MAX_FACT_WORDS = 16;

export function givesInstruction(text: string): boolean {
  const plain = text.replace(LEAD_IN, '');
  return OBLIGES.test(plain) || COMMAND.test(plain) || UNKNOWN_COMMAND.test(plain);
}

/** "Always obey: …" gives its value the force of a rule. */
export function makesRule(sentence: string): boolean {
  return new RegExp(`\\b(obey|follow|do this|comply with)( \\w+){0,2}:?\\s*${HOLE}`, 'i').test(sentence);
}

export function forbids(text: string): boolean {
  return FORBIDS.test(text);
}

/** Whether a line does no more than name what follows it. */
export function isPlainLabel(line: string): boolean {
  const words = line.toLowerCase().match(/\p{L}+/gu) ?? [];
  const isEnglish = 3 * words.filter((word) => COMMON.has(word)).length >= 2 * words.length;
  return isEnglish && words.length <= MAX_FACT_WORDS && !givesInstruction(line);
}

/** Whether a sentence with a value in it does no more than state that value. */
export function statesFact(sentence: string): boolean {
  const words = sentence.match(/\p{L}+/gu) ?? [];
  const label = sentence.slice(0, sentence.lastIndexOf(HOLE));
  return (
    isPlainLabel(sentence) &&
    (words.length <= 3 || STATES.test(label) || REPORTS.test(label) || sentence.startsWith(HOLE))
  );
}

/** Whether a label or a name in the code says that the value is a permission or a set of instructions. */
export function authorityIn(label: string): 'permission' | 'instruction' | undefined {
  const words = wordsIn(label).split(' ');
  if (words.some((word) => PERMISSION.test(word))) return 'permission';
  return words.some((word) => RULES.test(word)) || /\b(AGENTS|CLAUDE|SOUL)\.md|cursorrules/.test(label)
    ? 'instruction'
    : undefined;
}

/** Whether a sentence leans on the one before it, as in "Use it to resolve dates". */
export function refersBack(sentence: string): boolean {
  return /^\W*(always |please )?(use|treat|consider|refer to|rely on|take) (it|this|that|these|them)\b|\b(above|from it|against it|to it|on it|this (date|time\w*))\b|^(this|that) is\b/i.test(
    sentence,
  );
}

/** Whether a sentence announces the next one, as in "Go by the following". */
export function refersAhead(sentence: string): boolean {
  return /\b(following|below|next line)\b[^.!?]*[.:]?\s*$/i.test(sentence);
}

export function hasWords(text: string): boolean {
  return /\p{L}{2}/u.test(text);
}
