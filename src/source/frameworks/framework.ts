// What a file in this folder tells about one SDK or framework.
import type { Api } from '../../core/model/evidence';
import type { Rules } from '../../core/providers/provider';
import type { CallNode, Node } from '../syntax/tree';

export interface Framework {
  /** A file that this does not match has nothing of it, and is spared from being parsed. */
  hint: RegExp;
  /** The names, as imported, of the calls that `requestAt` is asked about. `|` stands for that operator. */
  calls?: RegExp;
  requestAt?(node: Node): ModelRequest | undefined;
  /** The system prompt, or the function for it, that this call or decorated function hands over in a way of its own. */
  promptAt?(node: Node): Node | undefined;
  /** The place in this call that keeps only the latest messages. */
  windowAt?(call: CallNode): Node | undefined;
  /** Whether this call strips messages that the last request sent whole. */
  rewritesHistory?(call: CallNode): boolean;
}

/** Code that sends a prompt to a model, or sets up an agent that does. */
export interface ModelRequest {
  node: Node;
  /** The wire format, where the code tells it. */
  api: Api | undefined;
  /** Its named arguments, also those that come from an object built beforehand. */
  options: Map<string, Node>;
  messages: Node | undefined;
  /** Some of its arguments come from where they cannot be seen. */
  hasUnseenOptions: boolean;
  /** The expressions that its system prompt and tools are among. */
  prompts: Node[];
  /** The expressions that tell the model and its host. */
  endpoint: Node[];
  /** It was told by its names alone, and not by an import or an SDK's own call. */
  isGuessed?: boolean;
  /** The framework runs the conversation. */
  isAgent?: boolean;
  /** Its tools are an object with their names as keys. */
  hasToolMap?: boolean;
  /** How the reminder helper is attached here, or a sentence on why it cannot be. */
  helperSetup?: () => HelperSetup | string;
  marking?: Marking;
  /** The code that limits the tools without changing the list, given the code for the allowed names. */
  allowedTools?: (names: string) => string;
}

/** The functions are those of `templates/reminders`, in camel case. */
export interface HelperSetup {
  hook: Hook;
  /** The function for the hook that leaves a reminder in the history. */
  stored?: string;
  /** The messages are the program's own list, in which `keepReminders` can store one. */
  hasOwnList?: boolean;
  /** The functions for the hook that end each request with a reminder, by where the model's cache has its entries. */
  trailing?: Partial<Record<Rules['entries'], string>>;
  /** Takes the place of `trailing.anywhere` where no message may follow a tool's result. */
  inResult?: string;
  /** It also moves text out of tool descriptions. */
  movesToolText?: boolean;
}

/** Where a function is attached. An `adapter` turns the function into what the place takes. */
export type Hook =
  /** It gets the named options of a call. */
  | { kind: 'options'; call: CallNode; position: number }
  /** It gets an object or dict of options. */
  | { kind: 'record'; node: Node }
  /** It gets a value, which `first` may get before it. */
  | { kind: 'value'; node: Node; first?: string; adapter?: string }
  /** It gets the result of a LangChain runnable. */
  | { kind: 'pipe'; node: Node }
  /** It joins the end of a list among the options of a call. */
  | { kind: 'list'; call: CallNode; option: string; adapter?: string };

/** How a request asks Claude to cache it. */
export type Marking =
  /** With a marker under these keys of its options. */
  | { kind: 'option'; path: string[] }
  /** With a marker among the options that follow the messages. */
  | { kind: 'call-option'; call: CallNode }
  | { kind: 'middleware'; call: CallNode; module: string; name: string; args: string };

/** The code that a hook changes, which may be in another file than the request. */
export function hookedAt(hook: Hook): Node {
  return 'call' in hook ? hook.call.node : hook.node;
}
