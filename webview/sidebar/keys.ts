const IS_MAC = navigator.userAgent.includes('Macintosh');

/** How a key with Ctrl, or on macOS with Cmd, reads in a tooltip. */
export function shortcut(key: string): string {
  return IS_MAC ? `⌘${key}` : `Ctrl+${key}`;
}

export function isShortcut({ key, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent, wanted: string): boolean {
  return key === wanted && (IS_MAC ? metaKey : ctrlKey) && !shiftKey && !altKey;
}

/** Keeps a key from the editor, which would run its own command for it too. */
export function consume(event: KeyboardEvent): void {
  event.preventDefault();
  event.stopPropagation();
}
