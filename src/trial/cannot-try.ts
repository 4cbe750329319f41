/** Why a trial can show nothing, either way. The reason tells each interface what to offer. */
export class CannotTry extends Error {
  override readonly name = 'CannotTry';

  constructor(
    message: string,
    readonly reason: 'no-command' | 'cannot-drive' | 'needs-values' | 'no-consent' | 'other' = 'other',
  ) {
    super(message);
  }
}
