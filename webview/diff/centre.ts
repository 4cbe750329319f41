/** Scrolls the blocks so that something starts near their middle. `scrollIntoView` would also move the page around them. */
export function centre(target: Range | Element | null | undefined): void {
  const main = document.querySelector('main');
  if (!target || !main) return;
  main.scrollTop += target.getBoundingClientRect().top - main.getBoundingClientRect().top - main.clientHeight * 0.4;
}
