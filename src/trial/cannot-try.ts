/** Why a trial can show nothing, either way. The message says what to do. */
export class CannotTry extends Error {
  override readonly name = 'CannotTry';
}
