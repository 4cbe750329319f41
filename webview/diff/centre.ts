/** What lies this near to the bottom has no room to show its lines. */
const MARGIN_PX = 60;
const SHARE_ABOVE_TARGET = 0.4;

/** Scrolls the blocks so that something starts near their middle. `scrollIntoView` would also move the page around them. */
export function centre(target: Range | Element | null | undefined): void {
  const main = document.querySelector('main');
  if (!target || !main) return;
  main.scrollTop +=
    target.getBoundingClientRect().top - main.getBoundingClientRect().top - main.clientHeight * SHARE_ABOVE_TARGET;
}

/** Leaves the advice at the top in view, unless that would hide the target. */
export function reveal(target: Element | null): void {
  if (target && target.getBoundingClientRect().top > window.innerHeight - MARGIN_PX) centre(target);
}
