/** What a trial will really do. The user sees it before anything runs. */
export interface TrialPlan {
  /** The program, or the driver that takes its place. */
  command: string[];
  /** It runs before each run of the command. */
  build: string | null;
  /** The project's own formatters, type check and tests, which run on each edit. */
  checks: string[];
  /** The folder that is copied. */
  folder: string;
  /** The recorded replies make the program run these tools. */
  toolCalls: { name: string; count: number }[];
  /** The addresses on this machine that the captured run connected to. */
  localServices: string[];
  /** The variables that must hold a value which the capture withheld, each with what it stands for. */
  asks: { name: string; purpose: string }[];
  /** How many typed lines and HTTP requests the recording gives the program. */
  inputs: number;
  mostRuns: number;
  /** A run ends once it has sent no request for this long. */
  timeLimitSeconds: number;
}
